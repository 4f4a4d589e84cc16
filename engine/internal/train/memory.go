package train

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/kernels"
)

// What training holds, in copies of the weights.
const (
	deviceCopies     = 4 // the weights, the gradient and Adam's two moments
	checkpointCopies = 3 // the weights and the moments
	// The initial weights and two checkpoints: the first is kept in case the run diverges.
	savingCopies = 1 + 2*checkpointCopies
	// The initial weights, and the zeros that Adam starts from.
	startingCopies = 2
)

// largeBytes is where a model's size is worth a trial allocation, or a garbage collection.
const largeBytes = 32 << 20

// checkMemory refuses a network that is too large to train, before any of its memory is taken.
func checkMemory(device program.Device, network model.Network, o model.Options, hostCopies int) error {
	floats := bridge.Parameters(network).Floats()
	onHost, onDevice := 4*floats*hostCopies, 4*floats*deviceCopies
	if partsOf(o) > 1 {
		onDevice += 4 * floats
	}
	if o.Optimizer == "muon" {
		onDevice += 4 * floats
	}
	if o.Average > 0 { // each checkpoint has a copy too
		onHost, onDevice = onHost+4*floats*(hostCopies/checkpointCopies), onDevice+4*floats
	}
	if opened, known := device.(*kernels.Device); !known || opened.Kind == "cpu" {
		onHost, onDevice = onHost+onDevice, 0
	}
	err := kernels.CheckHostMemory(onHost)
	if err == nil && onDevice >= largeBytes {
		var trial *program.Buffer
		trial, err = program.EmptyBuffer(device, onDevice/4)
		trial.Close()
	}
	if err != nil {
		return fmt.Errorf("cannot train %.1f million weights: %w", float64(floats)/1e6, withRemedy(err, "--width, --layers or --values"))
	}
	return nil
}

// CheckMemory refuses a new run whose model cannot fit, whatever its vocabulary will be. It
// needs no data, so it can spare reading them. Train checks again, with the model's full size.
func (run Run) CheckMemory(device program.Device) error {
	if run.Init != "" || run.Resume && exists(filepath.Join(run.Folder, checkpointFile)) {
		return nil // the size is that of the stored model
	} else if err := run.Options.Check(); err != nil {
		return err
	}
	smallest, err := newNetwork(nil, run.Options)
	if err != nil {
		return err
	}
	return checkMemory(device, smallest, run.Options, savingCopies)
}

// sampleBytes is about the least that one sample takes on the host while its batch is packed.
const sampleBytes = 8 << 10

// checkBatchMemory refuses a batch that cannot be packed. Whether its step fits is known only later.
func checkBatchMemory(device program.Device, corpus model.Corpus, o model.Options) error {
	samples := o.Batch
	if o.Pretrain == 0 { // only mutants have no end
		train, _ := corpus.Len()
		samples = min(samples, train)
	}
	if err := kernels.CheckHostMemory(samples / (partsOf(o) * device.Ranks().Count) * sampleBytes); err != nil {
		return fmt.Errorf("cannot pack %d samples: %w", samples, withRemedy(err, "--batch, or raise --accumulate"))
	}
	return nil
}

func newNetwork(corpus model.Corpus, o model.Options) (model.Network, error) {
	architecture, err := model.Lookup(o.Model)
	if err != nil {
		return nil, err
	}
	return architecture.New(o, corpus)
}

func freshIfItFits(device program.Device, corpus model.Corpus, o model.Options, hostCopies int) (*checkpoint.Checkpoint, error) {
	network, err := newNetwork(corpus, o)
	if err == nil {
		err = checkMemory(device, network, o, hostCopies)
	}
	if err != nil {
		return nil, err
	}
	return &checkpoint.Checkpoint{Name: o.Model, Model: network, Weights: bridge.Parameters(network).Initial(o.Seed)}, nil
}

// collectOldCheckpoints frees them before another is made. Go would wait until the heap had doubled.
func collectOldCheckpoints(network model.Network) {
	if 4*bridge.Parameters(network).Floats() >= largeBytes {
		runtime.GC()
	}
}
