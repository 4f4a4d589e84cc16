package candidates

import (
	"cmp"
	"context"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/templates"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/trace"
)

// Tracer evaluates expressions in the unpatched file while the tests run. Each answer has an entry for each point.
type Tracer interface {
	Values(ctx context.Context, points []trace.Point) ([][]trace.Value, error)
	Tallies(ctx context.Context, points []trace.Point, ofFailing bool) ([]trace.Tally, error)
}

// Traced lists the patches that add a condition to a line, which would change what each failing test does there, and what few
// passing tests do. That takes three runs of tests. The best come first, and they are yet to pass [File.Check].
func (f *File) Traced(ctx context.Context, line int, tracer Tracer) (all []Candidate, err error) {
	f.mutex.Lock()
	spots := f.templates.Spots(line)
	f.mutex.Unlock()
	var points []trace.Point
	for _, spot := range spots {
		points = append(points, spot.Subjects())
	}
	if len(points) == 0 {
		return nil, nil
	}
	values, err := tracer.Values(ctx, points)
	if err != nil || len(slices.Concat(values...)) == 0 {
		return nil, err
	}
	weights := make([][]float64, len(spots))
	f.mutex.Lock()
	for i, spot := range spots {
		points[i], weights[i] = spot.Conditions(values[i])
	}
	f.mutex.Unlock()
	failing, err := tracer.Tallies(ctx, points, true)
	if err != nil || !slices.ContainsFunc(failing, func(t trace.Tally) bool { return t.Reached > 0 }) {
		return nil, err
	}
	passing, err := tracer.Tallies(ctx, points, false)
	if err != nil {
		return nil, err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for i, spot := range spots {
		for _, form := range spot.Forms() {
			for _, c := range choose(weights[i], form, failing[i], passing[i]) {
				if patch := spot.Patch(form, c.condition, c.value); utf8.ValidString(patch.Text) {
					all = append(all, Candidate{Patch: patch, Score: c.score, Origin: "trace", LastResort: true})
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	return all, nil
}

// choice is a condition, and the value at which it is to change what the program does.
type choice struct {
	condition int
	value     bool
	score     float64
}

// choose scores the conditions for one form.
func choose(weights []float64, form templates.Form, failing, passing trace.Tally) (chosen []choice) {
	const (
		// formShare turns a form's weight into the chance that it is the fix of a faulty line.
		formShare = 0.04
		// unlisted stands for the conditions that are not among these, so that one poor condition does not get the whole share.
		unlisted = 0.01
		// Conditions that arise equally often in the failing tests mostly arise at the same moments, so one's failure speaks against the rest.
		repeatDiscount = 0.3
		maxChosen      = 20
	)
	count := func(counts []int, index int) int {
		if index < len(counts) {
			return counts[index]
		}
		return 0 // no test reached the point
	}
	total := unlisted
	for condition, weight := range weights {
		for _, value := range []bool{true, false} {
			at := trace.Case(condition, form.When, value)
			if count(failing.Tests, at) < max(failing.Reached, 1) || count(failing.Throws, condition) > 0 {
				continue
			}
			// A condition that never has the other value only disguises a constant.
			otherwise := 0
			for _, own := range []bool{true, false} {
				other := trace.Case(condition, own, !value)
				otherwise += count(failing.Tests, other) + count(passing.Tests, other)
			}
			if otherwise == 0 {
				continue
			}
			// A passing test may go on passing though the program takes another path in it, but not if it throws.
			changed := float64(count(passing.Tests, at) + 10*count(passing.Throws, condition))
			score := weight / 2 * math.Pow(1+3*changed, -1.5)
			chosen, total = append(chosen, choice{condition, value, score}), total+score
		}
	}
	byScore := func(a, b choice) int { return cmp.Compare(b.score, a.score) }
	slices.SortStableFunc(chosen, byScore)
	repeats := map[int]float64{}
	for i, c := range chosen {
		times := failing.Times[trace.Case(c.condition, form.When, c.value)]
		chosen[i].score *= formShare * form.Weight / total * math.Pow(repeatDiscount, repeats[times])
		repeats[times]++
	}
	slices.SortStableFunc(chosen, byScore)
	return chosen[:min(len(chosen), maxChosen)]
}
