// Package train takes optimiser steps, and keeps a run's folder.
package train

import (
	"errors"
	"fmt"
	"math"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Step describes one finished training step.
type Step struct {
	Number, Total int // Number counts from 1
	Epoch         int
	EndsEpoch     bool
	Graphs, Nodes int
	Loss          float64 // the batch's mean
	GradientNorm  float64 // before clipping
	Rate          float64
}

// Trainer holds a model on a device. A step is one program: forward, backward, clipping and Adam.
type Trainer struct {
	options  Options
	model    *katana.Model
	context  data.Context
	samples  []*data.Sample
	batching data.Batching
	batches  *prefetcher
	total    int

	weights          *program.Buffer
	adam             *nn.Adam
	training, scored lossProgram
	read             []float32
}

type lossProgram struct {
	*katana.Objective
	run *program.Executable
}

// Fresh returns an untrained model, with the vocabulary of the training graphs.
func Fresh(set *data.Dataset, o Options) *checkpoint.Checkpoint {
	model := katana.New(o.config(), data.NewVocabulary(set.Train, o.Values))
	return &checkpoint.Checkpoint{Model: model, Weights: model.Parameters.Initial(o.Seed)}
}

// New prepares to train on from a model that has taken `done` steps of this run.
func New(device program.Device, set *data.Dataset, o Options, from *checkpoint.Checkpoint, done int) (*Trainer, error) {
	if len(set.Train) == 0 {
		return nil, errors.New("the data set has no training graphs")
	}
	t := &Trainer{options: o, model: from.Model, context: set.Context}
	var err error
	if t.weights, err = program.NewBuffer(device, from.Weights); err != nil {
		return nil, err
	}
	adamOptions := nn.AdamOptions{Clip: o.Clip, WeightDecay: o.WeightDecay, Decoupled: o.Optimizer == "adamw"}
	if t.adam, err = nn.NewAdam(device, &t.model.Parameters, adamOptions, from.Moments); err != nil {
		t.weights.Close()
		return nil, err
	}

	b := nn.NewBuilder(t.weights, true)
	objective := t.model.Objective(b, o.Dropout)
	t.adam.Minimise(b, &t.model.Parameters, objective.Loss, objective.Weight)
	t.training = lossProgram{objective, b.Compile(device)}

	b = nn.NewBuilder(t.weights, false)
	objective = t.model.Objective(b, 0)
	t.scored = lossProgram{objective, b.Compile(device)}

	t.samples = t.encode(set.Train)
	t.batching = data.Batching{Size: o.Batch, Nodes: o.nodeBudget(), Seed: o.Seed, Balance: o.Balance}
	t.total = countSteps(t.samples, t.batching, o)
	t.batches = prefetch(t.model, t.samples, t.batching, done)
	return t, nil
}

func (t *Trainer) encode(graphs []data.Graph) []*data.Sample {
	samples := make([]*data.Sample, len(graphs))
	for i := range graphs {
		samples[i] = data.NewSample(&graphs[i], t.model.Vocabulary)
	}
	return samples
}

// sumOfLosses runs a program on a batch.
func (t *Trainer) sumOfLosses(p lossProgram, batch *katana.Batch) (sum float64, err error) {
	p.Feed(batch)
	if err := p.run.Run(); err != nil {
		return 0, err
	}
	t.read, err = p.run.Read(p.Loss, t.read)
	for _, loss := range t.read {
		sum += float64(loss)
	}
	return sum, err
}

// Step trains on the next batch.
func (t *Trainer) Step() (Step, error) {
	batch := <-t.batches.ready
	defer func() { t.batches.free <- batch }()
	step := Step{
		Number: batch.step, Total: t.total, Epoch: batch.epoch, EndsEpoch: batch.endsEpoch,
		Graphs: batch.Graphs(), Nodes: batch.Nodes(), Rate: t.options.rateAt(batch.step, t.total),
	}
	t.adam.Feed(step.Number, step.Rate)
	sum, err := t.sumOfLosses(t.training, &batch.Batch)
	if err == nil {
		t.read, err = t.training.run.Read(t.adam.GradientNorm, t.read)
	}
	if err != nil {
		return step, fmt.Errorf("step %d, of %d nodes: %w", step.Number, step.Nodes, err)
	}
	step.Loss, step.GradientNorm = sum/float64(step.Graphs), float64(t.read[0])
	if !finite(step.Loss + step.GradientNorm) {
		return step, fmt.Errorf("step %d, whose batch starts with graph %q, has loss %g and gradient norm %g; lower --lr",
			step.Number, t.samples[batch.indices[0]].Graph.ID, step.Loss, step.GradientNorm)
	}
	return step, nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Loss is the mean loss of held-out graphs, without dropout and with the norms' running statistics.
func (t *Trainer) Loss(graphs []data.Graph) (float64, error) {
	samples, total := t.encode(graphs), 0.0
	var batch katana.Batch
	for _, indices := range (data.Batching{Size: t.batching.Size, Nodes: t.batching.Nodes}).Epoch(samples, 0) {
		t.model.Pack(&batch, samples, indices, 0, 0)
		sum, err := t.sumOfLosses(t.scored, &batch)
		if err != nil {
			return 0, err
		}
		total += sum
	}
	return total / float64(len(samples)), nil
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
	return &checkpoint.Checkpoint{Model: t.model, Context: t.context, Weights: weights, Moments: moments}, err
}

// Bytes is the device memory in use: weights, gradient, moments and the planned step.
func (t *Trainer) Bytes() int {
	all := &t.model.Parameters
	return 4*(all.Floats()+3*all.TrainedFloats()) + t.training.run.Bytes() + t.scored.run.Bytes()
}

// Close stops the prefetching and frees the device's memory.
func (t *Trainer) Close() {
	close(t.batches.stop)
	t.training.run.Close()
	t.scored.run.Close()
	t.adam.Close()
	t.weights.Close()
}
