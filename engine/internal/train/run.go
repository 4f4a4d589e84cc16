package train

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Run says what to train, and where to keep it.
type Run struct {
	Options Options
	Folder  string
	// Data names the data sets in the record, for a later resume.
	Data []string
	// Init is a model to start from. Its size and vocabulary replace those of the options.
	Init string
	// Resume goes on from the folder's checkpoint, if it has one. Overwrite deletes the folder's run.
	Resume, Overwrite bool
	// CheckpointEvery is a number of steps; 0 saves about once a minute.
	CheckpointEvery int
	// ValidateEvery is a number of steps. Each epoch's last step, and the run's, validate in any case.
	ValidateEvery int
	// OnStep, if set, hears of each step, and of the validation loss where that was measured.
	OnStep func(step Step, validLoss *float64)
}

const defaultCheckpointInterval = time.Minute

// Train runs to the end, or saves and stops when the context is cancelled.
// It returns the number of steps that the folder's model has taken.
func Train(ctx context.Context, device program.Device, set *Data, run Run) (int, error) {
	if err := run.Options.Check(); err != nil {
		return 0, err
	}
	lock, err := lockFolder(run.Folder)
	if err != nil {
		return 0, err
	}
	defer lock.Close()

	from, record, err := run.start(set)
	if err != nil {
		return 0, err
	}
	trainer, err := New(device, set, record.Options, from, record.Step)
	if err != nil {
		return 0, err
	}
	defer trainer.Close()

	if err := removeUnfinishedSaves(run.Folder); err != nil {
		return 0, err
	}
	if record.Step == 0 {
		err = removeFiles(run.Folder, modelFile, checkpointFile)
	} else {
		err = saveModel(run.Folder, *from) // the run may have died between its two files
	}
	if err != nil || record.Step >= trainer.total {
		return record.Step, err
	}
	err = run.loop(ctx, trainer, record)
	return record.Step, err
}

// start decides what the run begins from, and changes nothing in its folder.
func (run Run) start(set *Data) (*checkpoint.Checkpoint, *Record, error) {
	record := &Record{Options: run.Options, Data: run.Data, DataHash: set.hash()}
	has := func(name string) bool { return exists(filepath.Join(run.Folder, name)) }
	switch {
	case run.Overwrite:
	case run.Resume && has(checkpointFile):
		return run.resume(record)
	case run.Resume && has(modelFile):
		return nil, nil, fmt.Errorf("%s has a model but no %s to resume; train on from it in another folder with --init, or replace it with --overwrite", run.Folder, checkpointFile)
	case !run.Resume && (has(checkpointFile) || has(modelFile) || has(metricsFile)):
		return nil, nil, fmt.Errorf("%s already holds a run; continue it with --resume, or replace it with --overwrite", run.Folder)
	}
	if run.Init == "" {
		return Fresh(set, run.Options), record, nil
	}
	from, err := ReadModel(run.Init)
	if err != nil {
		return nil, nil, err
	}
	if from.Model.Name() != run.Options.Model {
		return nil, nil, fmt.Errorf("%s is a %s model, and cannot start a %s one", run.Init, from.Model.Name(), run.Options.Model)
	}
	from.Moments = nil
	record.Options.takeSize(from.Model)
	return from, record, nil
}

func (run Run) resume(wanted *Record) (*checkpoint.Checkpoint, *Record, error) {
	from, record, err := readCheckpoint(run.Folder)
	if err != nil {
		return nil, nil, err
	}
	if run.Init != "" {
		wanted.Options.takeSize(from.Model)
	}
	if changes := wanted.Options.differences(record.Options); changes != "" {
		return nil, nil, fmt.Errorf("cannot resume %s: it was started with %s", run.Folder, changes)
	}
	if wanted.DataHash != record.DataHash {
		return nil, nil, fmt.Errorf("cannot resume %s: it was started on other training data; to go on with new data, start another run with --init", run.Folder)
	}
	wanted.Step, wanted.Metrics = record.Step, record.Metrics
	return from, wanted, nil
}

// loop keeps record.Step at the last step saved.
func (run Run) loop(ctx context.Context, trainer *Trainer, record *Record) error {
	metrics, err := openMetrics(filepath.Join(run.Folder, metricsFile), record.Metrics)
	if err != nil {
		return err
	}
	defer metrics.file.Close()

	for saved := time.Now(); ; {
		began := time.Now()
		step, err := trainer.Step()
		if err != nil {
			return err
		}
		took, last := time.Since(began), step.Number == step.Total

		var (
			validLoss *float64
			accuracy  *model.Accuracy
		)
		if step.EndsEpoch || last || run.ValidateEvery > 0 && step.Number%run.ValidateEvery == 0 {
			if validLoss, err = trainer.Validate(); err != nil {
				return err
			} else if validLoss != nil && !finite(*validLoss) {
				return fmt.Errorf("the validation loss after step %d is %g: %w", step.Number, *validLoss, ErrDiverged)
			} else if accuracy, err = trainer.Appraise(); err != nil {
				return err
			}
		}
		if err := metrics.add(step, took, validLoss, accuracy); err != nil {
			return err
		}
		if run.OnStep != nil {
			run.OnStep(step, validLoss)
		}

		due := time.Since(saved) >= defaultCheckpointInterval
		if run.CheckpointEvery > 0 {
			due = step.Number%run.CheckpointEvery == 0
		}
		stopped := ctx.Err() != nil
		if due || last || stopped {
			if err := run.checkpoint(trainer, metrics, record, step.Number); err != nil {
				return err
			}
			saved = time.Now()
		}
		if last {
			return nil
		} else if stopped {
			return fmt.Errorf("stopped and saved at step %d of %d; continue with --resume", step.Number, step.Total)
		}
	}
}

func (run Run) checkpoint(trainer *Trainer, metrics *metricsLog, record *Record, step int) error {
	snapshot, err := trainer.Snapshot()
	if err != nil {
		return err
	}
	if err := metrics.file.Sync(); err != nil {
		return err
	}
	next := *record
	next.Step, next.Metrics = step, metrics.logPosition
	if err := save(run.Folder, snapshot, next); err != nil {
		return err
	}
	*record = next
	return nil
}
