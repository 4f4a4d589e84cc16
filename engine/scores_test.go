package engine

import (
	"math"
	"slices"
	"strconv"
	"testing"
)

func TestIntervalsWidenWithTheSamplesOfOneCommit(t *testing.T) {
	for _, perCommit := range []int{1, 10} {
		const samples, share = 2000, 0.2
		outcomes := make([]outcome, samples)
		for i := range outcomes {
			commit := i / perCommit
			outcomes[i] = outcome{traits: traits{commit: strconv.Itoa(commit)}, strict: 1 + commit%5}
		}
		want := 1.96 * math.Sqrt(share*(1-share)*float64(perCommit)/samples)
		s := summarise(outcomes)
		if s.Strict != (Accuracy{share, 0.6, 1, 0}) || math.Abs(s.StrictHigh.Top1-share-want) > want/5 || math.Abs(share-s.StrictLow.Top1-want) > want/5 {
			t.Errorf("%d a commit: got %+v, want %g ± %g", perCommit, s, share, want)
		}
	}
}

func TestConfidenceCountsOnlyFirstPatches(t *testing.T) {
	table := confidenceOf([]outcome{{score: 0.75, strict: 1}, {score: 0.5, strict: 2}, {score: 0.25, strict: 1}, {}})
	for _, want := range []Confidence{{0, 0.75, 2.0 / 3, 0.5}, {0.5, 0.5, 0.5, 0.625}, {0.7, 0.25, 1, 0.75}, {0.9, 0, 0, 0}} {
		if !slices.Contains(table, want) {
			t.Errorf("%+v lacks %+v", table, want)
		}
	}
}

func TestCalibrationWeighsEachBinByItsSamples(t *testing.T) {
	c := calibrationOf([]outcome{{score: 1, strict: 1}, {score: 0.9, strict: 2}, {score: 0.25, strict: 1}, {score: 0.05}, {}})
	want := (2*(0.95-0.5) + (1 - 0.25) + 0.05) / 4
	if c.Samples != 4 || math.Abs(c.Error-want) > 1e-12 || c.Bins[9] != (CalibrationBin{0.9, 2, 0.5, 0.95}) || c.Bins[2] != (CalibrationBin{0.2, 1, 1, 0.25}) {
		t.Errorf("got %+v, want an error of %g", c, want)
	}
}
