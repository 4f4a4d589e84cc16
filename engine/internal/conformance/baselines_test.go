package conformance

import (
	"math"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/modeltest"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/model"
)

func shortBaselineRun(name string, steps int) model.Options {
	options := train.DefaultOptions(name)
	options.Width, options.Layers, options.MaxLine, options.Rows, options.Dropout = 16, 2, 24, 30, 0.1
	options.Batch, options.Steps, options.Epochs, options.Warmup = 4, steps, 0, 0
	return options
}

func shortBaselineRuns(steps int) []model.Options {
	return []model.Options{shortBaselineRun("tufano", steps), shortBaselineRun("sequencer", steps), shortBaselineRun("coconut", steps)}
}

// The search carries states and convolutions' inputs from step to step, and merges the ways to write a token. Training does neither.
func TestABaselinesSearchGivesTheProbabilityThatTrainingScores(t *testing.T) {
	buggy := strings.Replace(cart, "item.count", "item.price", 1)
	for _, options := range shortBaselineRuns(60) {
		options.Rate, options.Dropout, options.Schedule = 0.02, 0, "constant"
		if options.Model == "tufano" {
			options.Width, options.Layers, options.Rate, options.Steps = 32, 1, 0.01, 150 // it has a whole function to learn
		}
		set := modeltest.Pairs(t, options.Model, data.Pair{Buggy: buggy, Fixed: cart})
		loss, trained := trainToTheEnd(t, set, options)
		onEachDevice(t, func(t *testing.T, device program.Device) {
			best := predict(t, device, trained, buggy, 3, 4)[0]
			if fixed := string(best.Patch.Apply([]byte(buggy))); fixed != cart {
				t.Fatalf("with a loss of %g, %s finds %+v", loss, options.Model, best)
			}
			if whole := math.Exp(-loss); options.Model != "tufano" {
				wantClose(t, options.Model, []float64{best.Probability}, []float64{whole}, 1e-4, 0)
			} else if whole < 0.5 || best.Probability < whole { // its loss also counts the rest of the function
				t.Errorf("tufano gives the line %g, and the whole function %g", best.Probability, whole)
			}
		})
	}
}
