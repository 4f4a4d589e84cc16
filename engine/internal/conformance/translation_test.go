package conformance

import (
	"math"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/modeltest"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/model"
)

func shortLineRun(name string, width, steps int) model.Options {
	options := train.DefaultOptions(name)
	options.Width, options.Layers, options.Values, options.Dropout = width, 1, 300, 0.1
	options.Batch, options.Steps, options.Epochs, options.Warmup = 4, steps, 0, 0
	if options.MaxLine = 40; options.Rows > 0 {
		options.Rows = 48
	}
	return options
}

// trainToTheEnd returns the validation loss, and the model.
func trainToTheEnd(t *testing.T, set model.Corpus, options model.Options) (float64, *checkpoint.Checkpoint) {
	trainer, err := train.New(portable(t), set, options, modeltest.Untrained(t, set, options), 0)
	must(t, err)
	defer trainer.Close()
	for range options.Steps {
		_, err := trainer.Step()
		must(t, err)
	}
	validation, err := trainer.Validate()
	must(t, err)
	trained, err := trainer.Snapshot()
	must(t, err)
	return validation.Loss, trained
}

// The search caches keys and values and reorders them with its beam; training does neither.
func TestALinesSearchGivesTheProbabilityThatTrainingScores(t *testing.T) {
	buggy := strings.Replace(cart, "item.count", "item.price", 1)
	for _, name := range []string{"seq2seq", "edits-context"} {
		options := shortLineRun(name, 16, 40)
		options.Layers, options.Rate, options.Dropout = 2, 0.02, 0
		set := modeltest.Pairs(t, name, data.Pair{Buggy: buggy, Fixed: cart})
		loss, trained := trainToTheEnd(t, set, options)
		onEachDevice(t, func(t *testing.T, device program.Device) {
			best := predict(t, device, trained, buggy, 3, 4)[0]
			if fixed := buggy[:best.Patch.Start] + best.Patch.Text + buggy[best.Patch.End:]; fixed != cart {
				t.Fatalf("%s finds %+v", name, best)
			}
			wantClose(t, name, []float64{best.Probability}, []float64{math.Exp(-loss)}, 1e-4, 0)
		})
	}
}
