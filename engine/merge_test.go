package engine

import (
	"errors"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// refusing is a decoder that can use no line.
type refusing struct{ *fixedAnswers }

func (refusing) Start(*data.Source, int) (query, error) { return nil, errors.New("too long") }

func TestAnEnsembleAveragesTheScoresOfPatchesThatGiveTheSameCode(t *testing.T) {
	source := []byte("f('a');")
	patch := func(text string) data.Patch { return data.Patch{Start: 2, End: 5, Text: text} }
	answering := func(predictions ...prediction) *Model {
		return &Model{decoder: &fixedAnswers{predictions: predictions}}
	}
	first := answering(prediction{Patch: patch("1"), Probability: 0.5}, prediction{Patch: patch("'b'"), Probability: 0.25}, prediction{Patch: patch(" 1"), Probability: 0.125})
	second := answering(prediction{MatchesUnknown: func([]byte) bool { return true }, Probability: 0.5}, prediction{Patch: patch(`"b"`), Probability: 0.375}, prediction{Patch: patch("2"), Probability: 0.125})
	none := &Model{decoder: refusing{}}

	merged := Merge(first, none, second, answering())
	defer merged.Close()
	got, err := merged.Fix(slicer.JavaScript, source, 1, Search{Raw: true})
	if want := []Patch{{patch("'b'"), 0.625 / 4}, {patch("1"), 0.5 / 4}, {patch("2"), 0.125 / 4}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
	if _, err := Merge(none, none).Fix(slicer.JavaScript, source, 1, Search{}); !errors.Is(err, ErrInput) {
		t.Errorf("where no model can use the line, the error is %v", err)
	}
}
