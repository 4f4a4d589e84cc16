package engine

import (
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

func TestAScanScoresARepairByHowLikelyTheModelFindsIt(t *testing.T) {
	const broken = 0.001
	for _, c := range []struct{ ifBroken, least, most float64 }{{0.8, 0.4, 0.41}, {0.002, 0.001, 0.002}} {
		repair := proposal{prediction: prediction{Probability: broken * c.ifBroken}, Verdict: slicer.Verdict{Repairs: true}}
		if score := reorder([]proposal{repair}, broken)[0].Probability; score < c.least || score > c.most {
			t.Errorf("a repair of probability %g, if its line is broken, scores %g", c.ifBroken, score)
		}
	}
}

func TestNeutralPatchesComeLastAndHarmfulOnesNotAtAll(t *testing.T) {
	const text = "export function area(shape) {\n  let size = shape.width * shape.height;\n  return size;\n}\n"
	source, err := data.ParseSource(slicer.JavaScript, []byte(text))
	must(t, err)
	var predictions []prediction
	for i, change := range [][2]string{{"let", "const"}, {"size =", "sise ="}, {"*", "+"}, {"width", "depth"}} {
		start := strings.Index(text, change[0])
		patch := data.Patch{Start: start, End: start + len(change[0]), Text: change[1]}
		predictions = append(predictions, prediction{Patch: patch, Probability: 0.4 / float64(1+i)})
	}
	ask := func(searchOptions) (iter.Seq[prediction], error) { return slices.Values(predictions), nil }
	for search, want := range map[Search][]string{
		{Top: 5}:            {"+", "depth", "const"},
		{Top: 1}:            {"+"},
		{Top: 5, Raw: true}: {"const", "sise =", "+", "depth"},
	} {
		best, err := ranking{source: source, line: 2, search: search}.best(t.Context(), ask)
		must(t, err)
		var got []string
		for i, p := range best {
			got = append(got, p.Patch.Text)
			if i > 0 && p.Probability > best[i-1].Probability {
				t.Errorf("%+v: the score of %q is above the one before", search, p.Patch.Text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v: got %q, want %q", search, got, want)
		}
	}
}
