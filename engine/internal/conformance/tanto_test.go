package conformance

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/modeltest"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/model"
)

const cart = `function total(items, taxRate) {
  let sum = 0;
  for (const item of items) sum += item.price * item.count;
  log("total of the cart", sum);
  return round(sum * taxRate, 2);
}
`

// trainingSources has a fix of each kind, one of them spelt.
func trainingSources(t *testing.T, name string) model.Corpus {
	var pairs []data.Pair
	for _, bug := range [][2]string{
		{"item.count", "item.price"}, {"total of", "totl of"}, {", 2)", ")"}, {"return ", ""}, {", sum)", ", sum, items)"}, {"= 0", "= 1"},
	} {
		pairs = append(pairs, data.Pair{ID: bug[0], Buggy: strings.Replace(cart, bug[0], bug[1], 1), Fixed: cart})
	}
	return modeltest.Pairs(t, name, pairs...)
}

func shortTantoRun(width, steps int) model.Options {
	options := train.DefaultOptions("tanto")
	options.Width, options.Layers, options.Rows, options.Dropout = width, 1, 8, 0.1
	options.Batch, options.Steps, options.Epochs, options.Warmup = 4, steps, 0, 0
	return options
}

func TestPaddingLeavesSequenceModelsLossesAlone(t *testing.T) {
	for _, options := range append(shortBaselineRuns(3), shortTantoRun(16, 8), shortLineRun("edits-context", 16, 8)) {
		got, want := trainBriefly(t, padded{portable(t), new([]string)}, options), trainBriefly(t, portable(t), options)
		wantClose(t, "first gradient", got.firstGradient, want.firstGradient, tolerance, 0)
		wantClose(t, "losses", got.losses, want.losses, 2e-4, 0)
	}
}

// Each op's gradient is checked alone; this checks how the model joins them.
func TestATransformersGradientIsItsLossesSlope(t *testing.T) {
	for _, options := range []model.Options{shortTantoRun(16, 1), shortLineRun("edits-context", 16, 1)} {
		t.Run(options.Model, func(t *testing.T) { wantSlopes(t, options) })
	}
}

func wantSlopes(t *testing.T, options model.Options) {
	set, device := trainingSources(t, options.Model), portable(t)
	options.Batch = 14 // all of the data
	start := modeltest.Untrained(t, set, options)
	firstStep := func(weights []float32) (float64, []float32) {
		moved := *start
		moved.Weights = weights
		trainer, err := train.New(device, set, options, &moved, 0)
		must(t, err)
		defer trainer.Close()
		step, err := trainer.Step()
		must(t, err)
		gradient, err := trainer.Gradient()
		must(t, err)
		return step.Loss, gradient
	}
	_, gradient := firstStep(start.Weights)
	for _, p := range bridge.Parameters(start.Model).All() {
		own := convert[float64](p.In(gradient))
		length := math.Sqrt(dot(own, own))
		if length == 0 {
			t.Errorf("%s has no gradient", p.Name)
			continue
		}
		// The step moves the loss well past its rounding, and few ReLUs past their kinks.
		step := min(2e-4/length, 0.004)
		lossAt := func(distance float64) float64 {
			weights := slices.Clone(start.Weights)
			for i, g := range own {
				p.In(weights)[i] += float32(distance * g / length)
			}
			loss, _ := firstStep(weights)
			return loss
		}
		wantClose(t, p.Name, []float64{(lossAt(step) - lossAt(-step)) / (2 * step)}, []float64{length}, 0.02, 2e-4)
	}
}
