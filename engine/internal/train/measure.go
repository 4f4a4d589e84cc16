package train

import (
	"fmt"
	"time"

	"github.com/tanto-repair/tanto/engine/internal/loader"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/model"
)

// NewUnsaved returns the trainer of a fresh model, for a run that saves nothing. It refuses a model that does not fit.
func NewUnsaved(device program.Device, corpus model.Corpus, o model.Options) (*Trainer, error) {
	if err := checkBatchMemory(device, corpus, o); err != nil {
		return nil, err
	}
	fresh, err := freshIfItFits(device, corpus, o, startingCopies)
	if err != nil {
		return nil, err
	}
	return New(device, corpus, o, fresh, 0)
}

// Measure takes a step of training or of inference alone and, unless report is nil, tells it what
// each op took. A trainer that infers must do nothing else.
func (t *Trainer) Measure(inference bool, report func(program.Cost)) (Step, error) {
	p := t.training
	if inference {
		p = t.scored
	}
	if report == nil {
		return t.advance(p, (*program.Executable).Launch)
	}
	return t.advance(p, func(run *program.Executable) error { return run.Profile(report) })
}

// Skip takes this rank's next batch, and runs nothing.
func (t *Trainer) Skip() (Step, error) {
	if !t.skipping {
		t.batches.Close()
		t.batches, t.skipping = t.train.Prefetch(0, true), true
	}
	began := time.Now()
	batch, err := t.batches.Next()
	defer t.batches.Release(batch)
	return t.stepOf(batch, time.Since(began)), err
}

// Prepack collates the run's first steps now, and the trainer repeats them from then on.
// A batch that is staged already still comes first.
func (t *Trainer) Prepack(steps int) error {
	repeated, err := t.train.Repeat(steps, t.training.next.Number)
	if err == nil {
		t.batches.Close()
		t.batches = repeated
	}
	return err
}

// DescribeBatches returns the first batches that a fresh model would train on, in a form for JSON.
func DescribeBatches(corpus model.Corpus, o model.Options, count int) (described []any, err error) {
	network, err := newNetwork(corpus, o)
	if err != nil {
		return nil, err
	}
	train, valid, err := network.Datasets(corpus, o)
	if err != nil {
		return nil, err
	}
	defer closeDatasets(train, valid)
	l, err := loader.New(train, loader.Config{BatchSize: o.Batch, NodeBudget: o.NodeBudget, Seed: o.Seed, Parts: 1, Ranks: 1})
	if err != nil {
		return nil, err
	}
	batches, err := l.First(count)
	for _, batch := range batches {
		describer, can := batch.Batch.(interface{ Describe(stepExamples int) any })
		if !can {
			return nil, fmt.Errorf("the %s model does not read lines of source", o.Model)
		}
		described = append(described, describer.Describe(batch.StepExamples))
	}
	return described, err
}
