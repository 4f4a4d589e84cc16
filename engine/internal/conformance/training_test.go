package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/modeltest"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/kernels"
)

// history is what a short run of the whole model computes.
type history struct {
	losses, norms []float64
	firstGradient []float64
	heldOutLoss   float64
	end           *checkpoint.Checkpoint
}

// trainingGraphs has every edit, and sizes that make batches outgrow their planned memory.
func trainingGraphs() []data.Graph {
	return slices.Concat(data.Generate(8, 12, 1), data.Generate(4, 45, 2), data.Generate(4, 4, 3))
}

func trainBriefly(t *testing.T, device program.Device, options model.Options) (h history) {
	set := modeltest.Graphs(t, &data.Dataset{Train: trainingGraphs(), Valid: data.Generate(4, 20, 4)})
	if options.Model != "katana" {
		set = trainingSources(t, options.Model)
	}
	trainer, err := train.New(device, set, options, modeltest.Untrained(t, set, options), 0)
	must(t, err)
	defer trainer.Close()
	for range options.Steps {
		step, err := trainer.Step()
		must(t, err)
		h.losses, h.norms = append(h.losses, step.Loss), append(h.norms, step.GradientNorm)
		if step.Number == 1 {
			gradient, err := trainer.Gradient()
			must(t, err)
			h.firstGradient = convert[float64](gradient)
		}
	}
	validation, err := trainer.Validate()
	must(t, err)
	h.heldOutLoss = validation.Loss
	h.end, err = trainer.Snapshot()
	must(t, err)
	return h
}

func shortRun(width, layers, values, steps int) model.Options {
	options := train.DefaultOptions("katana")
	options.Width, options.Layers, options.Values = width, layers, values
	options.Batch, options.Steps, options.Epochs = 6, steps, 0
	return options
}

func withMuon(options model.Options) model.Options {
	options.Optimizer, options.Average = "muon", 0.9
	return options
}

func portable(t *testing.T) program.Device {
	return open(t, kernels.Options{Device: "cpu", Path: "portable", Threads: 1})
}

// Adam scales even a gradient of pure rounding noise to a full step, so runs
// drift apart slowly, and later steps get a wider margin than the first.
func TestTrainingMatchesThePortableCPU(t *testing.T) {
	for name, options := range map[string]model.Options{
		"the paper's size":          shortRun(128, 4, 5000, 3),
		"tanto":                     shortTantoRun(64, 3),
		"muon":                      withMuon(shortTantoRun(16, 3)),
		"edits-context":             shortLineRun("edits-context", 64, 3),
		"tufano":                    shortBaselineRun("tufano", 3),
		"sequencer":                 shortBaselineRun("sequencer", 3),
		"coconut":                   shortBaselineRun("coconut", 3),
		"odd width, several epochs": shortRun(18, 2, 30, 8),
	} {
		t.Run(name, func(t *testing.T) {
			want := trainBriefly(t, portable(t), options)
			onEachDevice(t, func(t *testing.T, device program.Device) {
				got := trainBriefly(t, device, options)
				wantClose(t, "first loss", got.losses[:1], want.losses[:1], tolerance, 0)
				wantClose(t, "first gradient", got.firstGradient, want.firstGradient, 1e-3, 0)
				wantClose(t, "losses", got.losses, want.losses, 2e-4, 0)
				wantClose(t, "gradient norms", got.norms, want.norms, 2e-3, 0)
				wantClose(t, "held-out loss", []float64{got.heldOutLoss}, []float64{want.heldOutLoss}, 2e-4, 0)
			})
		})
	}
}

func TestTrainingRepeatsBitForBit(t *testing.T) {
	t.Run("katana", func(t *testing.T) { wantRepeats(t, shortRun(64, 2, 300, 4)) })
	t.Run("tanto", func(t *testing.T) { wantRepeats(t, shortTantoRun(16, 2)) })
	t.Run("muon", func(t *testing.T) { wantRepeats(t, withMuon(shortTantoRun(16, 2))) })
	t.Run("sequencer", func(t *testing.T) { wantRepeats(t, shortBaselineRun("sequencer", 2)) })
	t.Run("seq2seq", func(t *testing.T) { wantRepeats(t, shortLineRun("seq2seq", 16, 2)) })
}

func wantRepeats(t *testing.T, options model.Options) {
	repeats := map[string][]kernels.Options{}
	for _, path := range kernels.CPUPaths() {
		for _, threads := range []int{1, 2, 7} {
			repeats[path] = append(repeats[path], kernels.Options{Device: "cpu", Path: path, Threads: threads})
		}
	}
	if testCUDA {
		repeats = map[string][]kernels.Options{
			"cuda":         {{Device: "cuda"}, {Device: "cuda"}},
			"cuda in bf16": {{Device: "cuda", Precision: "bf16"}, {Device: "cuda", Precision: "bf16"}},
		}
	}
	for name, devices := range repeats {
		t.Run(name, func(t *testing.T) {
			want := trainBriefly(t, open(t, devices[0]), options).end.Weights
			for _, device := range devices[1:] {
				if !slices.Equal(trainBriefly(t, open(t, device), options).end.Weights, want) {
					t.Errorf("%+v ends with other weights than %+v", device, devices[0])
				}
			}
		})
	}
}

// padded asks for the shapes that a GPU replays, and notes which it gets.
type padded struct {
	program.Device
	lists *[]string
}

func (d padded) Replays() bool { return true }

func (d padded) Run(calls []kernels.Call) error {
	*d.lists = append(*d.lists, fmt.Sprint(calls))
	return d.Device.Run(calls)
}

func TestPaddingChangesNothingButTheShapes(t *testing.T) {
	options, device := shortRun(18, 2, 30, 60), padded{portable(t), new([]string)}
	got, want := trainBriefly(t, device, options), trainBriefly(t, portable(t), options)
	if !slices.Equal(got.end.Weights, want.end.Weights) || !slices.Equal(got.losses, want.losses) {
		t.Errorf("with padding the losses are %v, and without %v", got.losses, want.losses)
	}
	// By then the planned memory has stopped moving. The nodes round up to 128 or 256.
	if shapes := slices.Compact(slices.Sorted(slices.Values((*device.lists)[30:60]))); len(shapes) > 2 {
		t.Errorf("the last 30 steps took %d shapes", len(shapes))
	}
}

func TestBF16TrainsLikeFP32(t *testing.T) {
	options := shortRun(32, 2, 30, 6)
	want := trainBriefly(t, portable(t), options)
	onEachDeviceIn(t, "bf16", func(t *testing.T, device program.Device) {
		wantClose(t, "losses", trainBriefly(t, device, options).losses, want.losses, 1.0/256, 0)
	})
}

// The gradient passes through some fifty roundings, and through ReLUs and maxima that a rounding can tip.
func TestEachModelsGradientInBF16(t *testing.T) {
	for _, options := range append(shortBaselineRuns(1), shortRun(128, 4, 5000, 1), shortTantoRun(96, 1), shortLineRun("edits-context", 64, 1)) {
		t.Run(options.Model, func(t *testing.T) {
			want := trainBriefly(t, portable(t), options)
			onEachDeviceIn(t, "bf16", func(t *testing.T, device program.Device) {
				got := trainBriefly(t, device, options)
				wantClose(t, "loss", got.losses, want.losses, 1.0/256, 0)
				wantClose(t, "held-out loss", []float64{got.heldOutLoss}, []float64{want.heldOutLoss}, 1.0/64, 0)
				a, b := got.firstGradient, want.firstGradient
				if cosine := dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b)); !(cosine > 0.98) {
					t.Errorf("the gradient's cosine with fp32's is %g", cosine)
				} else {
					t.Logf("the gradient's cosine with fp32's is %g", cosine)
				}
			})
		})
	}
}

func TestASteadyStepAllocatesNothing(t *testing.T) {
	options := shortRun(8, 2, 10, 60)
	set := modeltest.Graphs(t, &data.Dataset{Train: slices.Repeat(data.Generate(1, 20, 1), options.Batch*2*options.Steps)})
	trainer, err := train.New(portable(t), set, options, modeltest.Untrained(t, set, options), 0)
	must(t, err)
	defer trainer.Close()
	step := func() { _, err = trainer.Step() }
	for range 10 {
		step()
	}
	if allocations := testing.AllocsPerRun(49, step); allocations > 0 || err != nil {
		t.Errorf("a step makes %g allocations (%v)", allocations, err)
	}
}

// counting records the traffic between host and device.
type counting struct {
	program.Device
	allocations, runs, uploads, downloaded int
}

func (d *counting) Alloc(size int) (uint64, error) { d.allocations++; return d.Device.Alloc(size) }
func (d *counting) Run(calls []kernels.Call) error { d.runs++; return d.Device.Run(calls) }

func (d *counting) Upload(address uint64, from []byte) error {
	d.uploads++
	return d.Device.Upload(address, from)
}

func (d *counting) Fill(address uint64, bytes int, write func([]byte)) error {
	d.uploads++
	return d.Device.Fill(address, bytes, write)
}

func (d *counting) Download(to []byte, address uint64) error {
	d.downloaded += len(to)
	return d.Device.Download(to, address)
}

func TestAStepStaysOnTheDevice(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device program.Device) {
		options, counted := shortRun(8, 1, 10, 2), &counting{Device: device}
		set := modeltest.Graphs(t, &data.Dataset{Train: data.Generate(options.Batch, 20, 1)})
		trainer, err := train.New(counted, set, options, modeltest.Untrained(t, set, options), 0)
		must(t, err)
		defer trainer.Close()
		for range options.Steps {
			*counted = counting{Device: device}
			_, err := trainer.Step()
			must(t, err)
		}
		// One batch goes in; a loss per graph and the gradient's norm, padded to 16 bytes, come back.
		if want := (counting{device, 0, 1, 1, 16 + 4*options.Batch}); *counted != want {
			t.Errorf("a steady step's traffic is %+v, want %+v", *counted, want)
		}
	})
}
