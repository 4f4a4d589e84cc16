package repair

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

func TestTheQueueOrdersSinglesPairsAndSecondTries(t *testing.T) {
	source := make(chan edit, 5)
	for i, chance := range []float64{0.4, 0.3, 0.2, 0.1, 0.0001} {
		// The second edit overlaps the first, and the last is in another file.
		start, path := []int{0, 0, 2, 4, 6}[i], []string{"a.js", "b.js"}[i/4]
		source <- edit{Patch: data.Patch{Start: start, End: start + 1, Text: string(rune('A' + i))}, path: path, chance: chance, priority: chance}
	}
	close(source)
	verdicts := map[string]testrun.Verdict{
		"A×1": {Progress: 0.5, Remaining: []testrun.ID{{Name: "second"}}},
		"B×1": {TimedOut: true}, "B×10": {TimedOut: true},
		"C×1": {TimedOut: true, GotFurther: true},
	}
	var order []string
	q := queue{source: source}
	for j, ok := q.take(); ok; j, ok = q.take() {
		name := fmt.Sprintf("%s×%g", j.patch([]byte("-------")).Text, j.patience)
		order = append(order, name)
		q.learn(j, verdicts[name])
	}
	if want := []string{"A×1", "B×1", "C×1", "D×1", "C×10", "A-C×1", "A---D×1", "B×10", "E×1"}; !slices.Equal(order, want) {
		t.Errorf("the order is %v, want %v", order, want)
	}
}

func TestAPatchThatOverrunsIsSoonTriedAgainWhereFewDo(t *testing.T) {
	priorityAfter := func(others testrun.Verdict) float64 {
		var q queue
		for range 500 {
			q.learn(edit{}.alone(), others)
		}
		q.learn(edit{priority: 1}.alone(), testrun.Verdict{TimedOut: true})
		return q.waiting[len(q.waiting)-1].priority
	}
	if rare, common := priorityAfter(testrun.Verdict{}), priorityAfter(testrun.Verdict{TimedOut: true}); rare < 0.1 || common > 0.01 {
		t.Errorf("the priority is %g if no other patch overruns, and %g if all do", rare, common)
	}
}

func TestTheSearchGoesOnAfterADeletionPasses(t *testing.T) {
	source, err := data.ParseSource(slicer.JavaScript, []byte("a();"))
	must(t, err)
	s := searcher{proposals: proposals{sources: map[string]*data.Source{"a.js": source}}, options: Options{Top: 1, Budget: time.Hour}, result: &Result{}}
	before := time.Now()
	s.keep(&job{edits: []edit{{Patch: data.Patch{End: 4}, path: "a.js", isLastResort: true}}, chance: 0.5}, false)
	firstStop := s.stopTime
	s.keep(&job{edits: []edit{{Patch: data.Patch{End: 1, Text: "b"}, path: "a.js"}}, chance: 0.001}, false)
	if firstStop.Sub(before) < time.Second || s.stopTime.After(time.Now()) || s.result.Patches[0].Text != "b" {
		t.Errorf("the search was to stop at %v and then at %v, with %+v", firstStop, s.stopTime, s.result.Patches)
	}
}
