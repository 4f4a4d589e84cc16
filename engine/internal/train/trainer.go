// Package train takes optimiser steps, and keeps a run's folder.
package train

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/kernels"
)

// ErrDiverged ends a run whose loss or gradient is no longer finite.
var ErrDiverged = errors.New("the run has diverged; lower --lr")

// Step describes one finished training step, over all ranks.
type Step struct {
	Number, Total int // Number counts from 1
	Epoch         int
	EndsEpoch     bool
	Graphs, Nodes int
	Loss          float64 // the batch's mean
	GradientNorm  float64 // before clipping
	Rate          float64
	// Waited is the time that this rank spent waiting for the batch to be packed.
	Waited time.Duration
	// TooLong counts the training samples that the run leaves out: lines or graphs over the limit.
	TooLong int
}

// Trainer holds a model on a device. A step is one program: forward, backward, clipping and Adam.
// A step in several parts runs the first two for each part, and then the others.
type Trainer struct {
	options        Options
	network        model.Network
	context        data.Context
	device         program.Device
	ranks          *kernels.Ranks
	course, valid  model.Course
	batches        *prefetcher
	total, tooLong int

	weights          *program.Buffer
	adam             *nn.Adam
	training, scored *lossProgram
	update           *program.Executable // for a step in parts
	// results holds the gradient's norm and each graph's loss, so that one copy fetches them.
	results *program.Buffer
	fetched []float32
	sums    [3]float64
}

// The losses start on a 16-byte boundary, as kernels need.
const normAt, lossesAt = 0, 4

type lossProgram struct {
	model.Objective
	run *program.Executable
	// The staged batch, and its first sample. Its Number is 0 until there is one.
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
func New(device program.Device, set *Data, o Options, from *checkpoint.Checkpoint, done int) (t *Trainer, err error) {
	t = &Trainer{options: o, network: from.Model, context: set.graphs.Context, device: device, ranks: device.Ranks()}
	padding := 0
	if device.Replays() {
		padding = o.parts() * t.ranks.Count
	}
	if t.course, t.valid, err = families[o.Model].courses(from.Model, set, o, padding); err != nil {
		return nil, err
	}
	t.fetched = make([]float32, lossesAt+o.Batch)
	if t.weights, err = program.NewBuffer(device, from.Weights); err == nil {
		t.results, err = program.NewBuffer(device, t.fetched)
	}
	if err == nil {
		adamOptions := nn.AdamOptions{Clip: o.Clip, WeightDecay: o.WeightDecay, Decoupled: o.Optimizer == "adamw", InParts: o.parts() > 1}
		t.adam, err = nn.NewAdam(device, t.network.Layout(), adamOptions, from.Moments)
	}
	if err != nil {
		t.weights.Close()
		t.results.Close()
		return nil, withRemedy(err, "--width, --layers or --values")
	}
	t.compile()
	t.total, t.tooLong = countSteps(t.course, o), t.course.LeftOut()
	t.batches = prefetch(&dealer{course: t.course, parts: o.parts(), rank: t.ranks.Rank, ranks: t.ranks.Count}, done, device.Replays())
	return t, nil
}

func withRemedy(err error, flags string) error {
	if errors.Is(err, kernels.ErrOutOfMemory) {
		return fmt.Errorf("%w; lower %s", err, flags)
	}
	return err
}

func (t *Trainer) batchFlags() string {
	if slices.Contains(families[t.options.Model].flags, "node-budget") {
		return "--batch or --node-budget, or raise --accumulate"
	}
	return "--batch, or raise --accumulate"
}

func (t *Trainer) compile() {
	losses := program.Place{Buffer: t.results, Offset: lossesAt}
	builder := func(training bool) *nn.Builder {
		b := nn.NewBuilder(t.weights, training)
		b.Among(t.ranks.Rank, t.ranks.Count)
		return b
	}
	b := builder(true)
	t.training = &lossProgram{Objective: t.network.Objective(b, t.options.Dropout)}
	t.adam.Differentiate(b, t.training.Loss, t.training.Weight)
	b.Store(t.training.Loss, losses)
	if t.options.parts() > 1 {
		t.training.run, b = b.Compile(t.device), builder(true)
	}
	b.Store(t.adam.Update(b), program.Place{Buffer: t.results, Offset: normAt})
	if t.options.parts() > 1 {
		t.update = b.Compile(t.device)
	} else {
		t.training.run = b.Compile(t.device)
	}

	b = builder(false)
	t.scored = &lossProgram{Objective: t.network.Objective(b, 0)}
	b.Store(t.scored.Loss, losses)
	for _, choice := range t.scored.Choices {
		b.Keep(choice.Dense, choice.Ragged)
	}
	t.scored.run = b.Compile(t.device)
}

// stage uploads the next batch. A failure is kept for that batch's own step.
func (t *Trainer) stage(p *lossProgram) {
	began := time.Now()
	batch, err := t.batches.next()
	number := batch.share.Step
	p.next = Step{
		Number: number, Total: t.total, Epoch: batch.epoch, EndsEpoch: batch.endsEpoch,
		Graphs: batch.Graphs(), Nodes: batch.Nodes(), Rate: t.options.rateAt(number, t.total), Waited: time.Since(began), TooLong: t.tooLong,
	}
	if p.nextID, p.err = batch.FirstID(), err; err == nil {
		t.adam.Feed(number, p.next.Rate)
		p.Feed(batch.Batch)
		p.err = p.run.Stage()
	}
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

// runPart launches the staged batch, stages the next behind it, and only then waits. Its loss is a sum.
func (t *Trainer) runPart(p *lossProgram, launch func(*program.Executable) error, update bool) (Step, error) {
	part, err := p.next, p.err
	if err == nil {
		err = launch(p.run)
	}
	if err == nil && update {
		t.adam.Feed(part.Number, part.Rate)
		err = t.update.Run()
	}
	if err == nil {
		t.stage(p)
		part.Loss, err = t.sumOfLosses(part.Graphs)
	}
	return part, err
}

func (t *Trainer) advance(p *lossProgram, launch func(*program.Executable) error) (Step, error) {
	if p.next.Number == 0 {
		t.stage(p)
	}
	step, id := p.next, ""
	t.sums, step.Waited = [3]float64{}, 0
	for left := t.options.parts(); left > 0; left-- {
		id = cmp.Or(id, p.nextID)
		part, err := t.runPart(p, launch, left == 1 && t.update != nil && p == t.training)
		if err != nil {
			return step, fmt.Errorf("step %d, of %d nodes: %w", step.Number, part.Nodes, withRemedy(err, t.batchFlags()))
		}
		t.sums = [3]float64{t.sums[0] + part.Loss, t.sums[1] + float64(part.Graphs), t.sums[2] + float64(part.Nodes)}
		step.Waited += part.Waited
	}
	if err := t.ranks.Sum(t.sums[:]); err != nil {
		return step, err
	}
	step.Loss, step.Graphs, step.Nodes = t.sums[0]/max(t.sums[1], 1), int(t.sums[1]), int(t.sums[2])
	if step.GradientNorm = float64(t.fetched[normAt]); !finite(step.Loss + step.GradientNorm) {
		return step, fmt.Errorf("step %d, whose batch of epoch %d holds sample %q, has loss %g and gradient norm %g: %w",
			step.Number, step.Epoch, id, step.Loss, step.GradientNorm, ErrDiverged)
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

// Gradient returns the last step's gradient, before clipping, in the weights' layout. A step in parts leaves none.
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
	if t.update != nil {
		t.update.Close()
	}
	t.adam.Close()
	t.results.Close()
	t.weights.Close()
}
