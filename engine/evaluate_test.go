package engine

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/search"
)

func TestTheSizeOfAChange(t *testing.T) {
	for _, tc := range []struct {
		buggy, fixed string
		want         changeSize
	}{
		{"f('a', b,)", `f("a", b);`, changeSize{0, 0, false}},
		{"f('a b')", "f('c d e')", changeSize{1, 1, true}},
		{"x = a < b", "x = a <= b", changeSize{1, 1, true}},
		{"f(a, b)", "f(b, a)", changeSize{1, 1, false}},
		{"x = Map()", "x = new Map()", changeSize{0, 1, true}},
		{"() => { return f() }", "() => { f() }", changeSize{1, 0, true}},
		{"f(a)", "f(a, g(b))", changeSize{0, 4, true}},
		{"f(a.c)", "f(a.b, a.c)", changeSize{0, 3, true}},
		{"f(a, b, c)", "f(a)", changeSize{2, 0, false}},
		{"x = [a]", "x = [a, b]", changeSize{0, 1, false}},
		{"f(a)", "f(a.b)", changeSize{0, 2, false}},
		{"f(a)", "await f(a)", changeSize{0, 1, false}},
		{"f(a);\ng(1, 2, 3);\nh(b)", "f(x);\ng(1, 2, 3);\nh(y)", changeSize{2, 2, false}},
		{"f(a)", "", changeSize{4, 0, false}},
	} {
		sample, _ := label(data.Pair{Buggy: tc.buggy, Fixed: tc.fixed})
		if got := measureChange(sample.buggy.Tree, sample.fixed.Tree); got != tc.want {
			t.Errorf("%q to %q is %+v, want %+v", tc.buggy, tc.fixed, got, tc.want)
		}
	}
}

// fixedAnswers is a decoder that gives the same predictions for every line, and records the exports that it was shown.
type fixedAnswers struct {
	predictions []prediction
	exports     map[string][]string
}

func (*fixedAnswers) Supports() search.Options { return search.Options{} }

func (d *fixedAnswers) Start(source *data.Source, _ int) (query, error) {
	d.exports = source.Exports
	return func(searchOptions) (iter.Seq[prediction], error) { return slices.Values(d.predictions), nil }, nil
}

func TestPatchesOfSeveralLinesAreScored(t *testing.T) {
	const buggy = "function f(a) {\n  use(a.b);\n  done();\n}\n"
	replace := func(old, text string, score float64) prediction {
		start := strings.Index(buggy, old)
		return prediction{Patch: data.Patch{Start: start, End: start + len(old), Text: text}, Probability: score}
	}
	guard, spread := replace("use", "if (!a) return;\n  use", 0.65), replace("a.b)", "\n    a.c\n  )", 0.2)
	decoder := &fixedAnswers{predictions: []prediction{guard, spread}}
	pairs := []data.Pair{
		{Fixed: string(guard.Patch.Apply([]byte(buggy))), Kind: "guard", Path: "a.ts"},
		{Fixed: strings.Replace(buggy, "a.b", "a.c", 1), Kind: "name"},
		{Fixed: strings.Replace(buggy, "  use(a.b);\n", "", 1), ImportedExports: "./use\tuse\n"},
	}
	for i := range pairs {
		pairs[i].Buggy, pairs[i].Line = buggy, 2
	}
	got, err := (&Evaluator{Pairs: pairs, Search: Search{Raw: true}, Workers: 1}).Evaluate(t.Context(), &Model{decoder: decoder})
	must(t, err)
	if !slices.Equal(got.Ranks, []int{1, 2, 0}) || got.NewTokens != (NewTokens{1, Accuracy{0, 1, 1, 0}}) || got.Small.Location.Top3 != 1 {
		t.Errorf("the ranks are %v, new tokens %+v, and the small fixes %+v", got.Ranks, got.NewTokens, got.Small)
	}
	for name, tc := range map[string]struct {
		got     Scores
		samples int
		top1    float64
	}{
		"guard": {got.ByKind["guard"], 1, 1}, "name": {got.ByKind["name"], 1, 0}, "typescript": {got.ByLanguage["typescript"], 1, 1},
		"javascript": {got.ByLanguage["javascript"], 2, 0}, "0-2": {got.BySize["0-2"], 1, 0}, "6-10": {got.BySize["6-10"], 2, 0.5},
		"small": {got.Small, 1, 0}, "deletions": {got.Deletions, 1, 0}, "no deletions": {got.NoDeletions, 2, 0.5},
	} {
		if tc.got.Samples != tc.samples || tc.got.Strict.Top1 != tc.top1 {
			t.Errorf("%s has %d samples at %g, want %d at %g", name, tc.got.Samples, tc.got.Strict.Top1, tc.samples, tc.top1)
		}
	}
	if got.Calibration.Bins[6].Samples != 3 || len(got.ByKind) != 2 || !slices.Equal(decoder.exports["./use"], []string{"use"}) {
		t.Errorf("the calibration is %+v, the kinds %v, and the exports %v", got.Calibration, got.ByKind, decoder.exports)
	}
}

func TestWorkersThatShareAModelScoreAsOneDoes(t *testing.T) {
	model, err := Open(BuiltIn)
	must(t, err)
	defer model.Close()
	var pairs []data.Pair
	for i := range 8 {
		fixed := goldenSource(i)
		pairs = append(pairs, data.Pair{ID: fmt.Sprint(i), Buggy: strings.Replace(fixed, []string{"sum +=", "sum *"}[i%2], []string{"summ +=", "sum +"}[i%2], 1), Fixed: fixed})
	}
	one, err := (&Evaluator{Pairs: pairs, Workers: 1}).Evaluate(t.Context(), model)
	must(t, err)
	several, err := (&Evaluator{Pairs: pairs, Workers: 4}).Evaluate(t.Context(), model)
	must(t, err)
	if one.Strict.Top5 == 0 || !reflect.DeepEqual(one, several) {
		t.Errorf("one worker gives %+v, and four %+v", one, several)
	}
}
