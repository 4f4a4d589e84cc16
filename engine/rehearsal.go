package engine

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/kernels"
)

// Cost is what the ops of one kernel took.
type Cost = program.Cost

// Rehearsal runs a fresh model over a data set without end, for measurements, and saves nothing.
type Rehearsal struct {
	trainer   *train.Trainer
	inference bool
}

// NewRehearsal prepares whole training steps or, for inference, the forward pass and loss alone.
func NewRehearsal(device *kernels.Device, set *Data, options Options, inference bool) (*Rehearsal, error) {
	options.Steps, options.Epochs = math.MaxInt, 0
	if err := options.Check(); err != nil {
		return nil, err
	}
	fresh, err := train.FreshToRehearse(device, set, options)
	if err != nil {
		return nil, err
	}
	trainer, err := train.New(device, set, options, fresh, 0)
	if err != nil {
		return nil, err
	}
	return &Rehearsal{trainer, inference}, nil
}

// Step runs the next batch, and waits for its loss.
func (r *Rehearsal) Step() (Step, error) { return r.trainer.Rehearse(r.inference, nil) }

// Prepack packs the first batches now, and repeats them after the next step, so that steps wait for no packing.
func (r *Rehearsal) Prepack(batches int) error {
	if batches < 1 {
		return fmt.Errorf("the number of batches to prepack is %d; it must be at least 1", batches)
	}
	return r.trainer.Prepack(batches)
}

// Profile runs the next batch an op at a time, and adds what each took to costs.
func (r *Rehearsal) Profile(costs *[]Cost) (Step, error) {
	return r.trainer.Rehearse(r.inference, costs)
}

// Bytes is the device memory in use: weights, the optimiser's state and the planned step.
func (r *Rehearsal) Bytes() int { return r.trainer.Bytes() }

// Close frees that memory. It may be called again.
func (r *Rehearsal) Close() {
	if r.trainer != nil {
		r.trainer.Close()
		r.trainer = nil
	}
}

// LineBatches returns, for a peer to repeat them, the first batches that a model which rewrites
// lines would train on. docs/peers.md describes the JSON.
func LineBatches(set *Data, options Options, count int) (json.RawMessage, error) {
	return batchesAsJSON(train.LineBatches, set, options, count)
}

// TantoBatches is [LineBatches] for the tanto model.
func TantoBatches(set *Data, options Options, count int) (json.RawMessage, error) {
	return batchesAsJSON(train.TantoBatches, set, options, count)
}

func batchesAsJSON[T any](describe func(*Data, Options, int) ([]T, error), set *Data, options Options, count int) (json.RawMessage, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	batches, err := describe(set, options, count)
	if err != nil {
		return nil, err
	}
	return json.Marshal(batches)
}
