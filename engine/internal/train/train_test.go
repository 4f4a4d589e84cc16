package train

import (
	"math"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/modeltest"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/kernels"
)

func TestTheRateWarmsUpThenFollowsItsSchedule(t *testing.T) {
	for schedule, want := range map[string][6]float64{
		"constant": {1, 2, 2, 2, 2, 2},
		"wsd":      {1, 2, 2, 2, 4.0 / 3, 2.0 / 3},
		"linear":   {1, 2, 2, 1.5, 1, 0.5},
		"cosine":   {1, 2, 2, 1 + math.Sqrt2/2, 1, 1 - math.Sqrt2/2},
	} {
		for i, rate := range want {
			if got := rateAt(model.Options{Rate: 2, Warmup: 2, Schedule: schedule, Cooldown: 0.5}, i+1, len(want)); math.Abs(got-rate) > 1e-12 {
				t.Errorf("%s: step %d has rate %g, want %g", schedule, i+1, got, rate)
			}
		}
	}
}

func smallRun(t *testing.T) (*kernels.Device, model.Corpus, model.Options) {
	device, err := kernels.Open(kernels.Options{Device: "cpu", Threads: 1})
	must(t, err)
	t.Cleanup(func() { must(t, device.Close()) })
	options := DefaultOptions("katana")
	options.Width, options.Layers, options.Values, options.Batch, options.Epochs = 8, 1, 10, 4, 2
	return device, modeltest.Graphs(t, &data.Dataset{Context: data.Single, Train: data.Generate(10, 12, 1)}), options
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
		start := modeltest.Untrained(t, set, options)
		trainer, err := New(device, set, options, start, 0)
		must(t, err)
		defer trainer.Close()
		_, err = trainer.Step()
		must(t, err)
		gradient, err := trainer.Gradient()
		must(t, err)
		end, err := trainer.Snapshot()
		must(t, err)
		for _, p := range bridge.Parameters(start.Model).Trained() {
			for i, weight := range p.In(start.Weights) {
				want, g := float64(weight), float64(p.In(gradient)[i])
				if p.Role == program.Decayed && optimizer == "adam" {
					g += 0.5 * want
				} else if p.Role == program.Decayed {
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
	run, graphs := Run{Recipe: Recipe{Options: options}, Folder: t.TempDir(), Resume: true}, 0
	second := run
	run.OnStep = func(step Step, _ *float64) {
		graphs += step.Graphs
		if _, err := Train(t.Context(), device, set, second); err == nil || !strings.Contains(err.Error(), "another process") {
			t.Errorf("a second run gave %v", err)
		}
	}
	outcome, err := Train(t.Context(), device, set, run)
	if err != nil || outcome.Steps != 6 || graphs != 20 {
		t.Errorf("two epochs of 10 graphs took %d steps and %d graphs: %v", outcome.Steps, graphs, err)
	}
}

func TestAHugeGraphIsCountedAndLeftOut(t *testing.T) {
	device, _, options := smallRun(t)
	graphs := append(data.Generate(10, 12, 1), data.Generate(1, 20_001, 1)...)
	run, nodes := Run{Recipe: Recipe{Options: options}, Folder: t.TempDir(), Overwrite: true}, 0
	run.OnStep = func(step Step, _ *float64) {
		nodes += step.Nodes
		if step.TooLong != 1 {
			t.Errorf("%d graphs count as too large", step.TooLong)
		}
	}
	if _, err := Train(t.Context(), device, modeltest.Graphs(t, &data.Dataset{Train: graphs, Valid: graphs[9:]}), run); err != nil || nodes != 2*10*12 {
		t.Errorf("two epochs took %d nodes: %v", nodes, err)
	}
	if _, err := Train(t.Context(), device, modeltest.Graphs(t, &data.Dataset{Train: graphs[10:]}), run); err == nil || !strings.Contains(err.Error(), "raise --node-budget") {
		t.Errorf("with that graph alone, the run gives %v", err)
	}
}

// cramped asks for more memory than any machine has, where an allocation is over its limit.
type cramped struct {
	*kernels.Device
	limit int
}

func (d cramped) Alloc(bytes int) (uint64, error) {
	if bytes > d.limit {
		bytes = 1 << 50
	}
	return d.Device.Alloc(bytes)
}

func TestRunningOutOfMemoryNamesTheFlagToLower(t *testing.T) {
	device, set, options := smallRun(t)
	run := Run{Recipe: Recipe{Options: options}, Folder: t.TempDir()}
	for limit, flag := range map[int]string{0: "out of memory; lower --width", 4 * len(modeltest.Untrained(t, set, options).Weights): "out of memory; lower --batch or --node-budget"} {
		if _, err := Train(t.Context(), cramped{device, limit}, set, run); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("got %v, want %q", err, flag)
		}
	}
}

// The held-out graphs are those of training, so the model ends up right on all of them.
func TestValidationCountsRightChoices(t *testing.T) {
	device, _, options := smallRun(t)
	graphs := data.Generate(4, 12, 1)
	options.Width, options.Rate, options.Dropout, options.Values = 32, 0.01, 0, 5000
	set := modeltest.Graphs(t, &data.Dataset{Train: graphs, Valid: graphs})
	trainer, err := New(device, set, options, modeltest.Untrained(t, set, options), 0)
	must(t, err)
	defer trainer.Close()
	before, err := trainer.Validate()
	for i := 0; i < 100 && err == nil; i++ {
		_, err = trainer.Step()
	}
	must(t, err)
	if after, err := trainer.Validate(); err != nil || before.Samples != 0 || before.Choices > 0.6 || after.Samples != 1 || after.Choices != 1 {
		t.Errorf("accuracy goes from %+v to %+v (%v)", before, after, err)
	}
}
