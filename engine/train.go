// Package engine trains models that repair JavaScript, and uses them.
//
//	model, err := engine.Open("runs/first")
//	patches, err := model.Fix(slicer.JavaScript, source, 12, engine.Search{Top: 5})
//
// A model is defined once, as a program of coarse ops, and runs unchanged on the CPU and
// on CUDA. Package model lets other programs add their own. docs/architecture.md describes the design.
package engine

import (
	"context"
	"time"

	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/kernels"
)

// Recipe is all that decides what a run computes.
type Recipe struct {
	Options Options `json:"options"`
	// Data is where the data sets are.
	Data []string `json:"data"`
	// DataHash, unless empty, is that which the training data must have.
	DataHash string `json:"data_hash"`
	// Init is a model to start from. Its size and vocabulary replace those of the options.
	Init string `json:"init,omitempty"`
	// Precision is that which the device was opened with.
	Precision string `json:"precision,omitempty"`
}

// Run says what to train, and where to keep it.
type Run struct {
	Recipe
	Folder string
	// Resume goes on from the folder's checkpoint, if it has one. Overwrite replaces the folder's run at the first save.
	Resume, Overwrite bool
	// CheckpointEvery is a number of steps; 0 saves about once a minute.
	CheckpointEvery int
	// Deadline, unless zero, has the run save and pause in time to return before then. It always takes one step, however late.
	Deadline time.Time
	// OnStep, if set, hears of each step, and of the validation loss where that was measured.
	OnStep func(step Step, validLoss *float64)
}

// Step describes one finished training step, over all ranks.
type Step struct {
	Number, Total int // Number counts from 1
	Epoch         int
	EndsEpoch     bool
	Graphs, Nodes int
	Loss          float64 // the batch's mean
	GradientNorm  float64 // before clipping
	Rate          float64
	// Waited is the time that this rank spent waiting for the batch.
	Waited time.Duration
	// TooLong counts the training samples that the run leaves out: lines or graphs over the limit.
	TooLong int
}

// Outcome is where a run stands.
type Outcome struct {
	// Steps counts those that the saved model has taken.
	Steps int
	// BestStep had the lowest validation loss. It is 0 without validation, and where no step did better than the start.
	BestStep     int
	BestLoss     float64
	StoppedEarly bool
	// Paused is set if the run stopped for its Deadline. Resuming goes on with it.
	Paused bool
	// ValidatedStart is set if the weights of Init were validated before the first step. StartLoss is their loss.
	ValidatedStart bool
	StartLoss      float64
}

// Recorded returns the recipe in a run's checkpoint, or nil if it has no checkpoint.
func Recorded(folder string) (*Recipe, error) {
	recipe, err := train.Recorded(folder)
	return (*Recipe)(recipe), err
}

// ReadRecipe reads a run's run.json, given the file or its folder.
func ReadRecipe(path string) (*Recipe, error) {
	recipe, err := train.ReadRecipe(path)
	return (*Recipe)(recipe), err
}

// LastValidLoss returns the validation loss of a run's last logged step, or nil if it has none.
func LastValidLoss(folder string) (*float64, error) { return train.LastValidLoss(folder) }

// ErrDiverged ends a run whose loss or gradient is no longer finite.
var ErrDiverged = train.ErrDiverged

func (run Run) internal() train.Run {
	converted := train.Run{
		Recipe: train.Recipe(run.Recipe), Folder: run.Folder, Resume: run.Resume, Overwrite: run.Overwrite,
		CheckpointEvery: run.CheckpointEvery, Deadline: run.Deadline,
	}
	if run.OnStep != nil {
		converted.OnStep = func(step train.Step, validLoss *float64) { run.OnStep(Step(step), validLoss) }
	}
	return converted
}

// CheckMemory refuses a new run whose model cannot fit, whatever its vocabulary will be. It
// needs no data, so it can spare reading them. [Train] checks again, with the model's full size.
func (run Run) CheckMemory(device *kernels.Device) error { return run.internal().CheckMemory(device) }

// Train runs to the end, or saves and returns an error when the context is cancelled.
// If the device is one of several ranks, all must call it alike.
func Train(ctx context.Context, device *kernels.Device, set *Data, run Run) (Outcome, error) {
	corpus, err := set.corpusFor(run.Options)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := train.Train(ctx, device, corpus, run.internal())
	return Outcome(outcome), err
}
