package train

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/model"
)

// Run is engine.Run, which describes its fields.
type Run struct {
	Recipe
	Folder            string
	Resume, Overwrite bool
	CheckpointEvery   int
	Deadline          time.Time
	OnStep            func(step Step, validLoss *float64)
}

// Outcome converts to engine.Outcome.
type Outcome struct {
	Steps, BestStep      int
	BestLoss             float64
	StoppedEarly, Paused bool
	ValidatedStart       bool
	StartLoss            float64
}

// Train runs to the end, or saves and stops when the context is cancelled.
// If the device is one of several ranks, all must call it alike, and only rank 0 writes.
func Train(ctx context.Context, device program.Device, corpus model.Corpus, run Run) (Outcome, error) {
	if err := run.Options.Check(); err != nil {
		return Outcome{}, err
	} else if _, valid := corpus.Len(); run.Options.Patience > 0 && valid == 0 && run.Init == "" { // tuning has patience by default
		return Outcome{}, errors.New("--patience needs validation samples, and the data has none")
	} else if err := checkBatchMemory(device, corpus, run.Options); err != nil {
		return Outcome{}, err
	}
	ranks := device.Ranks()
	if ranks.Rank == 0 {
		lock, err := lockFolder(run.Folder)
		if err != nil {
			return Outcome{}, err
		}
		defer lock.Close()
	}
	// The others read the folder only once it is locked, and before it changes.
	if _, err := ranks.Agree(""); err != nil {
		return Outcome{}, err
	}
	from, record, err := run.start(device, corpus)
	if err == nil {
		err = run.checkRanks(device, from, record)
	}
	if err != nil {
		return Outcome{}, err
	}
	trainer, err := New(device, corpus, record.Options, from, record.Step)
	if err != nil {
		return Outcome{}, err
	}
	defer trainer.Close()

	if ranks.Rank == 0 {
		err = tidy(run.Folder, from, record)
	}
	l := &loop{Run: run, trainer: trainer, saved: record}
	if err == nil && record.Step < trainer.total && !record.outOfPatience() {
		err = l.run(ctx)
	}
	return Outcome{
		Steps: record.Step, BestStep: record.Best.Step, BestLoss: record.Best.Loss,
		StoppedEarly: record.outOfPatience() && record.Step < trainer.total, Paused: l.paused,
		ValidatedStart: record.StartLoss != nil, StartLoss: *cmp.Or(record.StartLoss, new(0.0)),
	}, err
}

// start decides what the run begins from, and changes nothing in its folder.
func (run Run) start(device program.Device, corpus model.Corpus) (*checkpoint.Checkpoint, *record, error) {
	r := &record{Recipe: run.Recipe}
	r.Samples, _ = corpus.Len()
	r.DataHash = corpus.Hash()
	has := func(name string) bool { return exists(filepath.Join(run.Folder, name)) }
	log, _ := os.Stat(LogOf(run.Folder))
	switch hasModel := has(modelFile) || has(bestFile); {
	case run.Overwrite:
		if err := checkOwnFiles(run.Folder); err != nil {
			return nil, nil, err
		}
	case run.Resume && isStale(run.Folder): // it was stopped before its first save, and starts afresh
	case run.Resume && has(checkpointFile):
		return run.resume(device, r)
	case run.Resume && hasModel:
		return nil, nil, fmt.Errorf("%s has a model but no %s to resume; train on from it in another folder with --init, or replace it with --overwrite", run.Folder, checkpointFile)
	case !run.Resume && (has(checkpointFile) || hasModel || log != nil && log.Size() > 0):
		return nil, nil, fmt.Errorf("%s already holds a run; continue it with --resume, or replace it with --overwrite", run.Folder)
	}
	if _, err := ReadRecipe(run.Folder); has(recipeFile) && err != nil && !run.Overwrite {
		return nil, nil, fmt.Errorf("%w; move it away, or replace it with --overwrite", err)
	} else if run.DataHash != "" && run.DataHash != r.DataHash {
		return nil, nil, fmt.Errorf("the record is of training data with hash %.12s, but this is %s", run.DataHash, r.describeData())
	} else if run.Init == "" {
		from, err := freshIfItFits(device, corpus, run.Options, savingCopies)
		return from, r, err
	}
	from, err := ReadModel(run.Init)
	if err != nil {
		return nil, nil, err
	}
	if from.Name != run.Options.Model {
		return nil, nil, fmt.Errorf("%s is a %s model, and cannot start a %s one", run.Init, from.Name, run.Options.Model)
	}
	from.Model.CopySize(&r.Options)
	return from, r, checkMemory(device, from.Model, r.Options, savingCopies-1) // its weights are read already
}

func (run Run) resume(device program.Device, wanted *record) (*checkpoint.Checkpoint, *record, error) {
	from, stored, err := readCheckpoint(run.Folder)
	if err != nil {
		return nil, nil, err
	}
	if run.Init != "" {
		from.Model.CopySize(&wanted.Options)
	}
	if err := canResume(wanted.Options, stored.Options); err != nil {
		return nil, nil, fmt.Errorf("cannot resume %s: %w", run.Folder, err)
	}
	if wanted.DataHash != stored.DataHash {
		return nil, nil, fmt.Errorf("cannot resume %s: it was started on other training data, %s, and this is %s; to go on with new data, start another run with --init",
			run.Folder, stored.describeData(), wanted.describeData())
	}
	wanted.Init, wanted.Step, wanted.Metrics = cmp.Or(stored.Init, run.Init), stored.Step, stored.Metrics
	wanted.Best, wanted.StartLoss = stored.Best, stored.StartLoss
	return from, wanted, checkMemory(device, from.Model, wanted.Options, checkpointCopies)
}

// checkRanks makes sure that the ranks train one model.
func (run Run) checkRanks(device program.Device, from *checkpoint.Checkpoint, r *record) error {
	ranks := device.Ranks()
	if ranks.Count == 1 {
		return nil
	}
	flags, err := json.Marshal([]any{r.Options, r.Precision, run.CheckpointEvery})
	if err != nil {
		return err
	}
	for _, fact := range [][2]string{
		{"flags", string(flags)}, {"training data", r.DataHash},
		{"weights to start from; all must see the run's folder, and any --init", fmt.Sprint(r.Step, string(program.Bytes(from.Weights)))},
	} {
		if same, err := ranks.Agree(fact[1]); err != nil {
			return err
		} else if !same {
			return errors.New("the ranks have different " + fact[0])
		}
	}
	return nil
}
