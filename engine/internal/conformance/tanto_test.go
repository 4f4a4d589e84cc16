package conformance

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	scene "github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/jobs"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/tanto"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/slicer"
)

const cart = `function total(items, taxRate) {
  let sum = 0;
  for (const item of items) sum += item.price * item.count;
  log("total of the cart", sum);
  return round(sum * taxRate, 2);
}
`

// trainingSources has a fix of each kind, one of them spelt.
func trainingSources(t *testing.T, model string) *train.Data {
	pairs := func(yield func(data.Pair, error) bool) {
		for _, bug := range [][2]string{
			{"item.count", "item.price"}, {"total of", "totl of"}, {", 2)", ")"}, {"return ", ""}, {", sum)", ", sum, items)"}, {"= 0", "= 1"},
		} {
			if !yield(data.Pair{ID: bug[0], Buggy: strings.Replace(cart, bug[0], bug[1], 1), Fixed: cart}, nil) {
				return
			}
		}
	}
	set, err := train.PairData(train.InputOf(model), pairs, pairs)
	must(t, err)
	return set
}

func shortTantoRun(width, steps int) train.Options {
	options := train.DefaultOptions(tanto.Name)
	options.Width, options.Layers, options.Rows, options.Dropout = width, 1, 8, 0.1
	options.Batch, options.Steps, options.Epochs, options.Warmup = 4, steps, 0, 0
	return options
}

func TestPaddingLeavesTransformersLossesAlone(t *testing.T) {
	for _, options := range []train.Options{shortTantoRun(16, 8), shortLineRun("edits-context", 16, 8)} {
		got, want := trainBriefly(t, padded{portable(t), new([]string)}, options), trainBriefly(t, portable(t), options)
		wantClose(t, "first gradient", got.firstGradient, want.firstGradient, tolerance, 0)
		wantClose(t, "losses", got.losses, want.losses, 2e-4, 0)
	}
}

// Each op's gradient is checked alone; this checks how the model joins them.
func TestATransformersGradientIsItsLossesSlope(t *testing.T) {
	for _, options := range []train.Options{shortTantoRun(16, 1), shortLineRun("edits-context", 16, 1)} {
		t.Run(options.Model, func(t *testing.T) { wantSlopes(t, options) })
	}
}

func wantSlopes(t *testing.T, options train.Options) {
	set, device := trainingSources(t, options.Model), portable(t)
	options.Batch = 14 // all of the data
	start := train.Fresh(set, options)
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
	for _, p := range start.Model.Layout().List {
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

func TestTantosSearchMatchesThePortableCPU(t *testing.T) {
	trained := trainBriefly(t, portable(t), shortTantoRun(16, 8)).end
	network := trained.Model.(*tanto.Model)
	source, err := data.ParseSource(slicer.JavaScript, []byte(cart))
	must(t, err)
	view, err := scene.NewFile(source, network.Vocabulary, network.Config.Settings()).Scene(5)
	must(t, err)
	search := func(t *testing.T, device program.Device) (edits []data.Edit, probabilities []float64) {
		weights, err := program.NewBuffer(device, trained.Weights)
		must(t, err)
		defer weights.Close()
		searcher := network.NewSearcher(device, weights, jobs.NewLane())
		defer searcher.Close()
		look, err := searcher.Look(view)
		must(t, err)
		predictions, err := look.Search(3, 4)
		must(t, err)
		for _, p := range predictions[:4] {
			edits, probabilities = append(edits, p.Edit), append(probabilities, p.Probability)
		}
		return edits, probabilities
	}
	wantThePortableSearch(t, search)
}
