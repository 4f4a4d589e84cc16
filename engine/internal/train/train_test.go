package train

import (
	"math"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/kernels"
)

func TestTheRateWarmsUpThenFollowsItsSchedule(t *testing.T) {
	for schedule, want := range map[string][6]float64{
		"constant": {1, 2, 2, 2, 2, 2},
		"linear":   {1, 2, 2, 1.5, 1, 0.5},
		"cosine":   {1, 2, 2, 1 + math.Sqrt2/2, 1, 1 - math.Sqrt2/2},
	} {
		for i, rate := range want {
			if got := (Options{Rate: 2, Warmup: 2, Schedule: schedule}).rateAt(i+1, len(want)); math.Abs(got-rate) > 1e-12 {
				t.Errorf("%s: step %d has rate %g, want %g", schedule, i+1, got, rate)
			}
		}
	}
}

func smallRun(t *testing.T) (*kernels.Device, *Data, Options) {
	device, err := kernels.Open(kernels.Options{Device: "cpu", Threads: 1})
	must(t, err)
	t.Cleanup(func() { must(t, device.Close()) })
	options := DefaultOptions("katana")
	options.Width, options.Layers, options.Values, options.Batch, options.Epochs = 8, 1, 10, 4, 2
	return device, GraphData(&data.Dataset{Context: data.Single, Train: data.Generate(10, 12, 1)}), options
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Adam's first step moves a weight by the rate, against its gradient's sign.
func TestTheFirstStepOfEachOptimizer(t *testing.T) {
	for _, optimizer := range []string{"adam", "adamw"} {
		device, set, options := smallRun(t)
		options.Optimizer, options.Rate, options.WeightDecay, options.Clip = optimizer, 0.01, 0.5, 0
		start := Fresh(set, options)
		trainer, err := New(device, set, options, start, 0)
		must(t, err)
		defer trainer.Close()
		_, err = trainer.Step()
		must(t, err)
		gradient, err := trainer.Gradient()
		must(t, err)
		end, err := trainer.Snapshot()
		must(t, err)
		for _, p := range start.Model.Layout().Trained() {
			for i, weight := range p.In(start.Weights) {
				want, g := float64(weight), float64(p.In(gradient)[i])
				if p.Role == nn.Decayed && optimizer == "adam" {
					g += 0.5 * want
				} else if p.Role == nn.Decayed {
					want *= 1 - 0.01*0.5
				}
				want -= 0.01 * g / (math.Abs(g) + 1e-8)
				if got := float64(p.In(end.Weights)[i]); !(math.Abs(got-want) < 1e-6) {
					t.Fatalf("%s: %s[%d] = %g, want %g", optimizer, p.Name, i, got, want)
				}
			}
		}
	}
}

func TestAFolderTakesOneRunAtATime(t *testing.T) {
	device, set, options := smallRun(t)
	run, graphs := Run{Options: options, Folder: t.TempDir(), Resume: true}, 0
	second := run
	run.OnStep = func(step Step, _ *float64) {
		graphs += step.Graphs
		if _, err := Train(t.Context(), device, set, second); err == nil || !strings.Contains(err.Error(), "another process") {
			t.Errorf("a second run gave %v", err)
		}
	}
	steps, err := Train(t.Context(), device, set, run)
	if err != nil || steps != 6 || graphs != 20 {
		t.Errorf("two epochs of 10 graphs took %d steps and %d graphs: %v", steps, graphs, err)
	}
}
