// Package engine trains models that repair JavaScript, and uses them.
//
//	device, err := kernels.Open(kernels.Options{})
//	model, err := engine.Load(device, "runs/first")
//	patches, err := model.Fix(slicer.JavaScript, source, 12, engine.Search{Top: 5})
//
// A model is defined once, as a program of coarse ops, and runs unchanged on
// the CPU and on CUDA. docs/engine.md describes the design.
package engine

import (
	"context"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/kernels"
)

type (
	// Options decide what a run computes: the flags of `tanto train`.
	Options = train.Options
	// Run says what to train, and in which folder to keep it.
	Run = train.Run
	// Step describes one finished training step.
	Step = train.Step
)

// DefaultOptions are the paper's settings, for ten epochs.
func DefaultOptions() Options { return train.DefaultOptions() }

// Recorded returns the options and the data of the run in a folder. The options
// are nil if it has no checkpoint.
func Recorded(folder string) (options *Options, dataFolder string, err error) {
	record, err := train.ReadRecord(folder)
	if record == nil {
		return nil, "", err
	}
	return &record.Options, record.Data, nil
}

// Train runs to the end, or saves and returns an error when the context is
// cancelled. It returns the number of steps that the saved model has taken.
// The graphs must be valid, as those of [data.ReadDataset] are.
func Train(ctx context.Context, device *kernels.Device, set *data.Dataset, run Run) (int, error) {
	return train.Train(ctx, device, set, run)
}
