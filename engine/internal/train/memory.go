package train

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/program"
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
func checkMemory(device program.Device, network model.Network, o Options, hostCopies int) error {
	floats := network.Layout().Floats()
	onHost, onDevice := 4*floats*hostCopies, 4*floats*deviceCopies
	if o.parts() > 1 {
		onDevice += 4 * floats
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
	return checkMemory(device, families[run.Options.Model].fresh(&Data{}, run.Options), run.Options, savingCopies)
}

// sampleBytes is about the least that one sample takes on the host while its batch is packed.
const sampleBytes = 8 << 10

// checkBatchMemory refuses a batch that cannot be packed. Whether its step fits is known only later.
func checkBatchMemory(device program.Device, set *Data, o Options) error {
	samples := o.Batch
	if o.Pretrain == 0 { // only mutants have no end
		samples = min(samples, set.Samples())
	}
	if err := kernels.CheckHostMemory(samples / (o.parts() * device.Ranks().Count) * sampleBytes); err != nil {
		return fmt.Errorf("cannot pack %d samples: %w", samples, withRemedy(err, "--batch, or raise --accumulate"))
	}
	return nil
}

// FreshToRehearse is Fresh for a run that saves nothing. It refuses a model that does not fit.
func FreshToRehearse(device program.Device, set *Data, o Options) (*checkpoint.Checkpoint, error) {
	if err := checkBatchMemory(device, set, o); err != nil {
		return nil, err
	}
	return freshIfItFits(device, set, o, startingCopies)
}

func freshIfItFits(device program.Device, set *Data, o Options, hostCopies int) (*checkpoint.Checkpoint, error) {
	network := families[o.Model].fresh(set, o)
	if err := checkMemory(device, network, o, hostCopies); err != nil {
		return nil, err
	}
	return &checkpoint.Checkpoint{Model: network, Weights: network.Layout().Initial(o.Seed)}, nil
}

// collectOldCheckpoints frees them before another is made. Go would wait until the heap had doubled.
func collectOldCheckpoints(network model.Network) {
	if 4*network.Layout().Floats() >= largeBytes {
		runtime.GC()
	}
}

// sourceBudget watches the memory of the training sources as they are read.
type sourceBudget struct{ unchecked int }

// sourceReserve is the room that must be left, for the sources until the next check and for the garbage of reading them.
const sourceReserve = 256 << 20

func (b *sourceBudget) add(bytes int) error {
	if b.unchecked += bytes; b.unchecked < sourceReserve/4 {
		return nil
	}
	b.unchecked = 0
	if err := kernels.CheckHostMemory(sourceReserve); err != nil {
		return fmt.Errorf("this model keeps its training sources in memory, and to read on %w; train on fewer", err)
	}
	return nil
}
