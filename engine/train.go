// Package engine trains models that repair JavaScript, and uses them.
//
//	model, err := engine.Open("runs/first")
//	patches, err := model.Fix(slicer.JavaScript, source, 12, engine.Search{Top: 5})
//
// A model is defined once, as a program of coarse ops, and runs unchanged on
// the CPU and on CUDA. docs/development.md describes the design.
package engine

import (
	"context"

	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/kernels"
)

type (
	// Options decide what a run computes: the flags of `tanto train`.
	Options = train.Options
	// Recipe is a run's options, data and starting model.
	Recipe = train.Recipe
	// Outcome is where a run stands.
	Outcome = train.Outcome
	// Run says what to train, and in which folder to keep it.
	Run = train.Run
	// Step describes one finished training step.
	Step = train.Step
)

// DefaultModel is the model that `tanto train` trains unless another is named.
const DefaultModel = train.DefaultModel

// DefaultOptions are a model's usual settings: for "katana", the paper's.
func DefaultOptions(model string) Options { return train.DefaultOptions(model) }

// PaperOptions are the settings of the paper that a model comes from.
func PaperOptions(model string) (Options, error) { return train.PaperOptions(model) }

// TuningOptions are the usual settings for going on from the model at a path.
func TuningOptions(path string) (Options, error) { return train.TuningOptions(path) }

// Recorded returns the recipe in a run's checkpoint, or nil if it has no checkpoint.
func Recorded(folder string) (*Recipe, error) { return train.Recorded(folder) }

// ReadRecipe reads a run's run.json, given the file or its folder.
func ReadRecipe(path string) (*Recipe, error) { return train.ReadRecipe(path) }

// LastValidLoss returns the validation loss of a run's last logged step, or nil if it has none.
func LastValidLoss(folder string) (*float64, error) { return train.LastValidLoss(folder) }

// ErrDiverged ends a run whose loss or gradient is no longer finite.
var ErrDiverged = train.ErrDiverged

// Train runs to the end, or saves and returns an error when the context is cancelled.
// If the device is one of several ranks, all must call it alike.
func Train(ctx context.Context, device *kernels.Device, set *Data, run Run) (Outcome, error) {
	return train.Train(ctx, device, set, run)
}
