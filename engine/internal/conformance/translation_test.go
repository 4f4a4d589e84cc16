package conformance

import (
	"math"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/internal/translation"
	"github.com/tanto-repair/tanto/slicer"
)

func shortLineRun(model string, width, steps int) train.Options {
	options := train.DefaultOptions(model)
	options.Width, options.Layers, options.Values, options.Dropout = width, 1, 300, 0.1
	options.Batch, options.Steps, options.Epochs, options.Warmup = 4, steps, 0, 0
	if options.MaxLine = 40; options.Rows > 0 {
		options.Rows = 48
	}
	return options
}

// The search caches keys and values and reorders them with its beam; training does neither.
func TestALinesSearchGivesTheProbabilityThatTrainingScores(t *testing.T) {
	buggy := strings.Replace(cart, "item.count", "item.price", 1)
	pair := func(yield func(data.Pair, error) bool) { yield(data.Pair{Buggy: buggy, Fixed: cart}, nil) }
	code, err := data.ReadCode(slicer.JavaScript, buggy)
	must(t, err)
	for _, model := range []string{"seq2seq", "edits-context"} {
		options := shortLineRun(model, 16, 40)
		options.Layers, options.Rate, options.Dropout = 2, 0.02, 0
		set, err := train.PairData(train.InputOf(model), pair, pair)
		must(t, err)
		trainer, err := train.New(portable(t), set, options, train.Fresh(set, options), 0)
		must(t, err)
		defer trainer.Close()
		for range options.Steps {
			_, err := trainer.Step()
			must(t, err)
		}
		loss, err := trainer.Validate()
		must(t, err)
		trained, err := trainer.Snapshot()
		must(t, err)
		network := trained.Model.(*translation.Model)
		view, err := network.View(code, nil, 3)
		must(t, err)
		onEachDevice(t, func(t *testing.T, device program.Device) {
			weights, err := program.NewBuffer(device, trained.Weights)
			must(t, err)
			defer weights.Close()
			searcher := network.NewSearcher(device, weights)
			defer searcher.Close()
			found, err := searcher.Search(view, translation.Beam{Width: 3, Wanted: 3})
			must(t, err)
			if want := strings.TrimSpace(strings.Split(cart, "\n")[2]); found[0].Text != want {
				t.Fatalf("%s finds %+v", model, found)
			}
			wantClose(t, model, []float64{found[0].Probability}, []float64{math.Exp(-loss.Loss)}, 1e-4, 0)
		})
	}
}
