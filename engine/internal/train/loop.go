package train

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
)

const defaultCheckpointInterval = time.Minute

// loop takes a run's steps. All ranks run it in step with each other, but only rank 0 writes.
type loop struct {
	Run
	trainer *Trainer
	metrics *metricsLog
	saved   *record // of the last checkpoint
	current record  // of the last step
	// pending is a checkpoint that waits for the next step. Only if that step's loss is
	// finite is it written, so that diverged weights never replace sound ones.
	pending          *state
	began, lastSaved time.Time
	longest          durations
	// paused is set if the run stopped for its deadline.
	paused bool
}

type state struct {
	*checkpoint.Checkpoint
	record
}

func (l *loop) writes() bool { return l.trainer.ranks.Rank == 0 }

func (l *loop) run(ctx context.Context) (err error) {
	if l.writes() {
		if l.metrics, err = openMetrics(LogOf(l.Folder), l.saved.Metrics, l.trainer.ranks.Count); err != nil {
			return err
		}
		defer l.metrics.file.Close()
	}
	l.current, l.began, l.lastSaved = *l.saved, time.Now(), time.Now()
	var first *state
	if l.current.Step == 0 {
		if first, err = l.start(); err != nil {
			return err
		}
	}
	for finished := false; !finished && !l.paused && err == nil; {
		finished, err = l.step(ctx)
	}
	if !errors.Is(err, ErrDiverged) {
		return err
	} else if l.saved.Step == 0 {
		if err := l.save(first); err != nil {
			return err
		}
	}
	// A rank that left now would end rank 0 before it has saved.
	_, waitErr := l.trainer.ranks.Agree("")
	return errors.Join(fmt.Errorf("%s keeps the weights of step %d, since %w", l.Folder, l.saved.Step, err), waitErr)
}

// start returns the state before the first step. A run that tunes a model validates and saves it, as the best so far.
func (l *loop) start() (*state, error) {
	if !l.current.tunes() || l.current.hasBest() {
		return l.snapshot()
	}
	validation, err := l.validate()
	if err != nil {
		return nil, err
	} else if validation == nil {
		return l.snapshot()
	}
	l.current.StartLoss, l.current.Best = &validation.Loss, best{Loss: validation.Loss}
	first, err := l.snapshot()
	if err == nil {
		err = l.save(first)
	}
	return first, err
}

func (l *loop) step(ctx context.Context) (finished bool, err error) {
	began := time.Now()
	step, err := l.trainer.Step()
	took := time.Since(began)
	l.longest.step = max(l.longest.step, took)
	if err == nil && l.pending != nil {
		err, l.pending = l.save(l.pending), nil
	}
	if err != nil {
		return false, err
	}
	l.current.Step = step.Number
	var validation *Validation
	if l.validatesAfter(step) {
		validation, err = l.validate()
	}
	if err == nil && l.writes() {
		err = l.metrics.add(step, took, validation, l.current.StartLoss)
	}
	if err != nil {
		return false, err
	}
	var validLoss *float64
	improved := false
	if validation != nil {
		validLoss, improved = &validation.Loss, l.current.addValidation(validation.Loss)
	}
	if l.OnStep != nil {
		l.OnStep(step, validLoss)
	}

	due, interrupted, outOfTime, err := l.vote(ctx)
	finished = step.Number == step.Total || l.current.outOfPatience()
	l.paused = outOfTime && !finished
	stops := interrupted || outOfTime || finished
	if err != nil || !due && !improved && !stops {
		return false, err
	}
	snapshot, err := l.snapshot()
	if err != nil {
		return false, err
	}
	l.lastSaved = time.Now()
	if validation == nil && !stops {
		l.pending = snapshot
		return false, nil
	}
	if err := l.save(snapshot); err != nil {
		return false, err
	}
	if _, err := l.trainer.ranks.Agree(""); err != nil || finished || !interrupted {
		return finished, err
	}
	return false, fmt.Errorf("stopped and saved at step %d of %d; continue with --resume", step.Number, step.Total)
}

// A run that tunes validates four times an epoch unless told otherwise, but within these numbers of steps.
const tuningValidations, fewestTuningSteps, mostTuningSteps = 4, 10, 200

func (l *loop) validatesAfter(step Step) bool {
	r := &l.current
	every := r.Options.ValidateEvery
	if every == 0 && r.tunes() {
		every = min(max(r.Samples/r.Options.Batch/tuningValidations, fewestTuningSteps), mostTuningSteps)
	}
	return step.EndsEpoch || step.Number == step.Total || every > 0 && step.Number%every == 0
}

func (l *loop) validate() (*Validation, error) {
	defer measure(&l.longest.validation, time.Now())
	validation, err := l.trainer.Validate()
	if err == nil && validation != nil && !finite(validation.Loss) {
		err = fmt.Errorf("the validation loss after step %d is %g: %w", l.current.Step, validation.Loss, ErrDiverged)
	}
	return validation, err
}

// vote has all ranks save, or stop, at the same step, though their clocks and signals differ.
func (l *loop) vote(ctx context.Context) (due, interrupted, outOfTime bool, err error) {
	due = l.CheckpointEvery == 0 && time.Since(l.lastSaved) >= defaultCheckpointInterval || l.CheckpointEvery > 0 && l.current.Step%l.CheckpointEvery == 0
	var votes [3]float64
	// Only rank 0 saves and searches, so only it knows how long stopping takes.
	for i, yes := range [...]bool{due, ctx.Err() != nil, l.writes() && l.isOutOfTime()} {
		if yes {
			votes[i] = 1
		}
	}
	err = l.trainer.ranks.Sum(votes[:])
	return votes[0] > 0, votes[1] > 0, votes[2] > 0, err
}

func (l *loop) snapshot() (s *state, err error) {
	s = &state{record: l.current}
	if l.writes() {
		s.Metrics = l.metrics.logPosition
		collectOldCheckpoints(l.trainer.network)
		s.Checkpoint, err = l.trainer.Snapshot()
	}
	return s, err
}

func (l *loop) save(s *state) (err error) {
	defer measure(&l.longest.save, time.Now())
	if l.writes() {
		if err = l.metrics.file.Sync(); err == nil {
			err = save(l.Folder, s.Checkpoint, &s.record)
		}
	}
	if err == nil {
		*l.saved = s.record
	}
	return err
}
