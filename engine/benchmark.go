package engine

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/train"
	"github.com/tanto-repair/tanto/kernels"
)

// Cost is what the ops of one kernel took.
type Cost struct {
	Kernel   string  `json:"kernel"`
	Calls    int     `json:"calls"`
	Launches int     `json:"launches"`
	Seconds  float64 `json:"seconds"`
	// Operations counts the multiplications and additions of dense products and of attention.
	Operations int `json:"operations"`
	// Bytes is the least traffic: each tensor read or written once.
	Bytes int `json:"bytes"`
}

// Benchmark runs a fresh model over a data set without end, for measurements, and saves nothing.
type Benchmark struct {
	trainer   *train.Trainer
	inference bool
}

// NewBenchmark prepares whole training steps or, for inference, the forward pass and loss alone.
func NewBenchmark(device *kernels.Device, set *Data, options Options, inference bool) (*Benchmark, error) {
	options.Steps, options.Epochs = math.MaxInt, 0
	corpus, err := set.corpusFor(options)
	if err != nil {
		return nil, err
	}
	trainer, err := train.NewUnsaved(device, corpus, options)
	if err != nil {
		return nil, err
	}
	return &Benchmark{trainer, inference}, nil
}

// Rehearsal is the former name of [Benchmark].
//
// Deprecated: Use Benchmark.
type Rehearsal = Benchmark

// NewRehearsal is the former name of [NewBenchmark].
//
// Deprecated: Use NewBenchmark.
func NewRehearsal(device *kernels.Device, set *Data, options Options, inference bool) (*Benchmark, error) {
	return NewBenchmark(device, set, options, inference)
}

// Step runs the next batch, and waits for its loss.
func (b *Benchmark) Step() (Step, error) { return b.Profile(nil) }

// Profile runs the next batch an op at a time, and adds what each took to costs.
func (b *Benchmark) Profile(costs *[]Cost) (Step, error) {
	var add func(program.Cost)
	if costs != nil {
		add = func(op program.Cost) { *costs = addCost(*costs, Cost(op)) }
	}
	step, err := b.trainer.Measure(b.inference, add)
	return Step(step), err
}

// addCost adds one op's cost to the total of its kernel.
func addCost(totals []Cost, op Cost) []Cost {
	at := slices.IndexFunc(totals, func(c Cost) bool { return c.Kernel == op.Kernel })
	if at < 0 {
		return append(totals, op)
	}
	total := &totals[at]
	total.Calls += op.Calls
	total.Launches += op.Launches
	total.Seconds += op.Seconds
	total.Operations += op.Operations
	total.Bytes += op.Bytes
	return totals
}

// Skip waits for the next batch and drops it, as a device that takes no time would.
// It collates on all cores, as for a GPU. A benchmark that skips must do nothing else.
func (b *Benchmark) Skip() (Step, error) {
	step, err := b.trainer.Skip()
	return Step(step), err
}

// Prepack collates the first batches now, and repeats them after the next step, so that steps wait for no input.
func (b *Benchmark) Prepack(batches int) error {
	if batches < 1 {
		return fmt.Errorf("the number of batches to prepack is %d; it must be at least 1", batches)
	}
	return b.trainer.Prepack(batches)
}

// Bytes is the device memory in use: weights, the optimiser's state and the planned step.
func (b *Benchmark) Bytes() int { return b.trainer.Bytes() }

// Close frees that memory. It may be called again.
func (b *Benchmark) Close() {
	if b.trainer != nil {
		b.trainer.Close()
		b.trainer = nil
	}
}

// LineBatches returns, for a peer to repeat them, the first batches that a model which
// reads lines of source would train on. docs/peers.md describes the JSON.
func LineBatches(set *Data, options Options, count int) (json.RawMessage, error) {
	corpus, err := set.corpusFor(options)
	if err != nil {
		return nil, err
	}
	batches, err := train.DescribeBatches(corpus, options, count)
	if err != nil {
		return nil, err
	}
	return json.Marshal(batches)
}
