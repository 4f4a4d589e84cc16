package repair

import (
	"slices"
	"testing"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/localize"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
)

func TestALineRisesWithTheEffectOfItsCandidates(t *testing.T) {
	var (
		f       feedback
		chances []float64
	)
	for line, effect := range []testrun.Effect{testrun.KeepsFailure, testrun.UnknownEffect, testrun.ChangesFailure, testrun.FixesFailure} {
		for range 100 {
			f.add(place{"a.js", line}, effect)
		}
		chances = append(chances, f.revised(localize.Suspect{Path: "a.js", Line: line, Score: 0.5}))
	}
	if !slices.IsSorted(chances) || len(slices.Compact(chances)) != 4 || chances[0] < 0.1 || chances[1] != 0.5 || chances[3] >= 1 {
		t.Errorf("a chance of a half becomes %v", chances)
	}
}

func TestACostlyTraceComesLater(t *testing.T) {
	var c costs
	atFirst := c.traceScore()
	c.tests.add(10 * time.Millisecond)
	c.traces.add(4 * time.Second)
	if got := c.traceScore(); got > atFirst/10 || got == 0 {
		t.Errorf("the score went from %g to %g", atFirst, got)
	}
}
