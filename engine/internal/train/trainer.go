// Package train takes optimiser steps, and keeps a run's folder.
package train

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/translation"
)

// ErrDiverged ends a run whose loss or gradient is no longer finite.
var ErrDiverged = errors.New("the run has diverged; lower --lr")

// Step describes one finished training step.
type Step struct {
	Number, Total int // Number counts from 1
	Epoch         int
	EndsEpoch     bool
	Graphs, Nodes int
	Loss          float64 // the batch's mean
	GradientNorm  float64 // before clipping
	Rate          float64
	// Waited is the time spent waiting for the batch to be packed.
	Waited time.Duration
	// TooLong counts the training samples that the run leaves out, for a line over the model's limit.
	TooLong int
}

// Trainer holds a model on a device. A step is one program: forward, backward, clipping and Adam.
type Trainer struct {
	options        Options
	network        model.Network
	context        data.Context
	device         program.Device
	valid          model.Course
	batches        *prefetcher
	total, tooLong int

	weights          *program.Buffer
	adam             *nn.Adam
	training, scored *lossProgram
	// results holds the gradient's norm and each graph's loss, so that one copy fetches them.
	results *program.Buffer
	fetched []float32
}

// The losses start on a 16-byte boundary, as kernels need.
const normAt, lossesAt = 0, 4

type lossProgram struct {
	model.Objective
	run *program.Executable
	// The staged batch, and the id of its first graph. Its Number is 0 until there is one.
	next   Step
	nextID string
	err    error
}

// Fresh returns an untrained model, with the vocabulary of the training data.
func Fresh(set *Data, o Options) *checkpoint.Checkpoint {
	network := families[o.Model].fresh(set, o)
	return &checkpoint.Checkpoint{Model: network, Weights: network.Layout().Initial(o.Seed)}
}

// New prepares to train on from a model that has taken `done` steps of this run.
func New(device program.Device, set *Data, o Options, from *checkpoint.Checkpoint, done int) (*Trainer, error) {
	course, valid, err := families[o.Model].courses(from.Model, set, o, device.Replays())
	if err != nil {
		return nil, err
	}
	t := &Trainer{options: o, network: from.Model, context: set.graphs.Context, device: device, valid: valid}
	if lines, is := course.(*translation.Course); is {
		t.tooLong = lines.TooLong
	}
	t.fetched = make([]float32, lossesAt+o.Batch)
	if t.weights, err = program.NewBuffer(device, from.Weights); err == nil {
		t.results, err = program.NewBuffer(device, t.fetched)
	}
	if err == nil {
		adamOptions := nn.AdamOptions{Clip: o.Clip, WeightDecay: o.WeightDecay, Decoupled: o.Optimizer == "adamw"}
		t.adam, err = nn.NewAdam(device, t.network.Layout(), adamOptions, from.Moments)
	}
	if err != nil {
		t.weights.Close()
		t.results.Close()
		return nil, err
	}
	t.training, t.scored = t.compile(device, true, o.Dropout), t.compile(device, false, 0)

	t.total, t.batches = countSteps(course, o), prefetch(course, done, device.Replays())
	return t, nil
}

func (t *Trainer) compile(device program.Device, training bool, dropout float64) *lossProgram {
	b := nn.NewBuilder(t.weights, training)
	objective := t.network.Objective(b, dropout)
	if training {
		norm := t.adam.Minimise(b, t.network.Layout(), objective.Loss, objective.Weight)
		b.Store(norm, program.Place{Buffer: t.results, Offset: normAt})
	}
	b.Store(objective.Loss, program.Place{Buffer: t.results, Offset: lossesAt})
	return &lossProgram{Objective: objective, run: b.Compile(device)}
}

// stage uploads the next batch. A failure is kept for that batch's own step.
func (t *Trainer) stage(p *lossProgram) {
	began := time.Now()
	batch := t.batches.next()
	p.next = Step{
		Number: batch.step, Total: t.total, Epoch: batch.epoch, EndsEpoch: batch.endsEpoch,
		Graphs: batch.Graphs(), Nodes: batch.Nodes(), Rate: t.options.rateAt(batch.step, t.total), Waited: time.Since(began), TooLong: t.tooLong,
	}
	p.nextID = batch.FirstID()
	t.adam.Feed(batch.step, p.next.Rate)
	p.Feed(batch.Batch)
	p.err = p.run.Stage()
	t.batches.free <- batch
}

// sumOfLosses waits for the device.
func (t *Trainer) sumOfLosses(graphs int) (sum float64, err error) {
	err = t.results.ReadInto(t.fetched[:lossesAt+graphs])
	for _, loss := range t.fetched[lossesAt:][:graphs] {
		sum += float64(loss)
	}
	return sum, err
}

// advance launches the staged batch, stages the next behind it, and only then waits.
func (t *Trainer) advance(p *lossProgram, launch func(*program.Executable) error) (Step, error) {
	if p.next.Number == 0 {
		t.stage(p)
	}
	step, id, err := p.next, p.nextID, p.err
	if err == nil {
		err = launch(p.run)
	}
	if err == nil {
		t.stage(p)
		step.Loss, err = t.sumOfLosses(step.Graphs)
	}
	if err != nil {
		return step, fmt.Errorf("step %d, of %d nodes: %w", step.Number, step.Nodes, err)
	}
	step.Loss, step.GradientNorm = step.Loss/float64(max(step.Graphs, 1)), float64(t.fetched[normAt])
	if !finite(step.Loss + step.GradientNorm) {
		return step, fmt.Errorf("step %d, whose batch starts with graph %q, has loss %g and gradient norm %g: %w",
			step.Number, id, step.Loss, step.GradientNorm, ErrDiverged)
	}
	return step, nil
}

// Step trains on the next batch.
func (t *Trainer) Step() (Step, error) { return t.advance(t.training, (*program.Executable).Launch) }

// Rehearse is for measurements: it takes a step of training or of inference alone and,
// given costs, adds what each op took. A trainer that infers must do nothing else.
func (t *Trainer) Rehearse(inference bool, costs *[]program.Cost) (Step, error) {
	p := t.training
	if inference {
		p = t.scored
	}
	if costs == nil {
		return t.advance(p, (*program.Executable).Launch)
	}
	return t.advance(p, func(run *program.Executable) (err error) {
		*costs, err = run.Profile(*costs)
		return err
	})
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Validate returns the mean loss of the held-out samples, without dropout and with the
// norms' running statistics, or nil if there are none.
func (t *Trainer) Validate() (*float64, error) {
	batch, total, count := t.valid.NewBatch(), 0.0, 0
	for _, samples := range t.valid.Epoch(0) {
		t.valid.Pack(batch, samples, 0)
		t.scored.Feed(batch)
		if err := t.scored.run.Run(); err != nil {
			return nil, err
		}
		sum, err := t.sumOfLosses(batch.Graphs())
		if err != nil {
			return nil, err
		}
		total, count = total+sum, count+batch.Graphs()
	}
	if count == 0 {
		return nil, nil
	}
	return new(total / float64(count)), nil
}

// Appraise returns the accuracy on the held-out samples, or nil for a model that has no such measure.
func (t *Trainer) Appraise() (*model.Accuracy, error) {
	if appraiser, can := t.valid.(model.Appraiser); can {
		return appraiser.Appraise(t.device, t.weights)
	}
	return nil, nil
}

// Gradient returns the last step's gradient, before clipping, in the weights' layout.
func (t *Trainer) Gradient() ([]float32, error) { return t.adam.Gradient.Read() }

// Snapshot copies the weights and Adam's moments from the device.
func (t *Trainer) Snapshot() (*checkpoint.Checkpoint, error) {
	weights, err := t.weights.Read()
	if err != nil {
		return nil, err
	}
	moments, err := t.adam.Moments()
	return &checkpoint.Checkpoint{Model: t.network, Context: t.context, Weights: weights, Moments: moments}, err
}

// Bytes is the device memory in use: weights, gradient, moments and the planned step.
func (t *Trainer) Bytes() int {
	all := t.network.Layout()
	return 4*(all.Floats()+3*all.TrainedFloats()) + t.training.run.Bytes() + t.scored.run.Bytes()
}

// Close stops the prefetching and frees the device's memory.
func (t *Trainer) Close() {
	close(t.batches.stop)
	t.training.run.Close()
	t.scored.run.Close()
	t.adam.Close()
	t.results.Close()
	t.weights.Close()
}
