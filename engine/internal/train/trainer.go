// Package train takes optimiser steps, and keeps a run's folder.
package train

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/internal/loader"
	"github.com/tanto-repair/tanto/engine/internal/optim"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/kernels"
)

// ErrDiverged ends a run whose loss or gradient is no longer finite.
var ErrDiverged = errors.New("the run has diverged; lower --lr")

// Step converts to engine.Step, which describes its fields.
type Step struct {
	Number, Total, Epoch     int
	EndsEpoch                bool
	Graphs, Nodes            int
	Loss, GradientNorm, Rate float64
	Waited                   time.Duration
	TooLong                  int
}

// Trainer holds a model on a device. A step is one program: forward, backward, clipping and the update.
// A step in several parts runs the first two for each part, and then the others.
type Trainer struct {
	options        model.Options
	network        model.Network
	device         program.Device
	ranks          *kernels.Ranks
	datasets       []model.Dataset
	train, valid   *loader.Loader
	batches        loader.Stream
	skipping       bool
	total, tooLong int

	weights          *program.Buffer
	optimizer        *optim.Optimizer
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
	run     *program.Executable
	weight  *program.Tensor // of each row of the loss, in training
	weights []float32
	// next describes the batch that is already uploaded, and nextID names its first sample. next.Number is 0 before the first.
	next   Step
	nextID string
	err    error
}

// New prepares to train on from a model that has taken `done` steps of this run.
func New(device program.Device, corpus model.Corpus, o model.Options, from *checkpoint.Checkpoint, done int) (t *Trainer, err error) {
	t = &Trainer{options: o, network: from.Model, device: device, ranks: device.Ranks()}
	if err := t.openData(corpus); err != nil {
		return nil, err
	}
	t.fetched = make([]float32, lossesAt+model.Bucket(o.Batch))
	if t.weights, err = program.NewBuffer(device, from.Weights); err == nil {
		t.results, err = program.NewBuffer(device, t.fetched)
	}
	if err == nil {
		err = t.compile(from.Optimizer)
	}
	if err != nil {
		t.weights.Close()
		t.results.Close()
		closeDatasets(t.datasets...)
		return nil, withRemedy(err, "--width, --layers or --values")
	}
	t.total, t.tooLong = o.Steps, t.train.LeftOut()
	if o.Epochs > 0 {
		t.total = t.train.CountSteps(o.Epochs, o.Steps)
	}
	t.batches = t.train.Prefetch(done, device.Replays())
	return t, nil
}

// openData makes the loaders. That of validation has no seed, so that all runs on one data set can be compared.
func (t *Trainer) openData(corpus model.Corpus) error {
	o := t.options
	train, valid, err := t.network.Datasets(corpus, o)
	if err != nil {
		return err
	}
	t.datasets = []model.Dataset{train, valid}
	config := loader.Config{BatchSize: o.Batch, NodeBudget: o.NodeBudget, Parts: partsOf(o), Rank: t.ranks.Rank, Ranks: t.ranks.Count}
	if train.Len() == 0 {
		err = errors.New("the data set has no training examples")
	} else if t.valid, err = loader.New(valid, config); err == nil {
		config.Seed, config.Pad = o.Seed, t.device.Replays()
		t.train, err = loader.New(train, config)
	}
	if err != nil {
		closeDatasets(t.datasets...)
	}
	return err
}

func closeDatasets(datasets ...model.Dataset) {
	for _, dataset := range datasets {
		if closer, is := dataset.(io.Closer); is {
			_ = closer.Close() // it was only read
		}
	}
}

func withRemedy(err error, flags string) error {
	if errors.Is(err, kernels.ErrOutOfMemory) {
		return fmt.Errorf("%w; lower %s", err, flags)
	}
	return err
}

func (t *Trainer) batchFlags() string {
	if architecture, _ := model.Lookup(t.options.Model); slices.Contains(architecture.Flags(), "node-budget") {
		return "--batch or --node-budget, or raise --accumulate"
	}
	return "--batch, or raise --accumulate"
}

// scoredWeights are those that validation uses: the moving average, if the run keeps one.
func (t *Trainer) scoredWeights() *program.Buffer { return cmp.Or(t.optimizer.Average, t.weights) }

// newLoss starts a program with the network's forward pass.
func (t *Trainer) newLoss(weights *program.Buffer, training bool, dropout float64) (*program.Program, *lossProgram) {
	b := bridge.NewBuilder(weights, training)
	bridge.Program(b).SetRank(t.ranks.Rank, t.ranks.Count)
	return bridge.Program(b), &lossProgram{Objective: t.network.Loss(b, dropout)}
}

// newOptimizer takes the program of the forward pass, which shows what each parameter is used for.
func (t *Trainer) newOptimizer(forward *program.Program, from *optim.State) (*optim.Optimizer, error) {
	o, parameters := t.options, bridge.Parameters(t.network)
	options := optim.Options{Clip: o.Clip, WeightDecay: o.WeightDecay, Decoupled: o.Optimizer != "adam", Average: o.Average, InParts: partsOf(o) > 1}
	if o.Optimizer == "muon" {
		options.Muon = forward.HiddenMatrices(parameters.Trained())
	}
	return optim.New(t.device, parameters, t.weights, options, from)
}

func (t *Trainer) compile(from *optim.State) (err error) {
	losses := program.Place{Buffer: t.results, Offset: lossesAt}
	var p *program.Program
	p, t.training = t.newLoss(t.weights, true, t.options.Dropout)
	if t.optimizer, err = t.newOptimizer(p, from); err != nil {
		return err
	}
	loss := bridge.Tensor(t.training.Loss)
	t.training.weight = p.Input(loss.Rows(), 1)
	t.optimizer.Differentiate(p, loss, t.training.weight)
	p.Store(loss, losses)
	if partsOf(t.options) > 1 {
		t.training.run, p = p.Compile(t.device), program.New()
		p.SetRank(t.ranks.Rank, t.ranks.Count)
	}
	p.Store(t.optimizer.Update(p), program.Place{Buffer: t.results, Offset: normAt})
	if partsOf(t.options) > 1 {
		t.update = p.Compile(t.device)
	} else {
		t.training.run = p.Compile(t.device)
	}

	p, t.scored = t.newLoss(t.scoredWeights(), false, 0)
	p.Store(bridge.Tensor(t.scored.Loss), losses)
	for _, choice := range t.scored.Choices {
		p.Keep(bridge.Tensor(choice.Dense), bridge.Tensor(choice.Ragged))
	}
	t.scored.run = p.Compile(t.device)
	return nil
}

func (t *Trainer) stepOf(batch *loader.Batch, waited time.Duration) Step {
	return Step{
		Number: batch.Step, Total: t.total, Epoch: batch.Epoch, EndsEpoch: batch.EndsEpoch, Graphs: batch.Examples, Nodes: batch.Rows,
		Rate: rateAt(t.options, batch.Step, t.total), Waited: waited, TooLong: t.tooLong,
	}
}

// stage uploads the next batch. A failure is kept for that batch's own step.
func (t *Trainer) stage(p *lossProgram) {
	began := time.Now()
	batch, err := t.batches.Next()
	defer t.batches.Release(batch)
	p.next, p.nextID = t.stepOf(batch, time.Since(began)), batch.FirstID
	if err == nil {
		err = t.feed(p, batch)
	}
	if err == nil {
		t.optimizer.Feed(batch.Step, p.next.Rate)
		err = p.run.Stage()
	}
	p.err = err
}

// feed gives a program its batch, and for training each example's share of the step's mean loss.
func (t *Trainer) feed(p *lossProgram, batch *loader.Batch) error {
	p.Feed(batch.Batch)
	rows := p.Loss.Rows().Len()
	if rows < batch.Examples || lossesAt+rows > len(t.fetched) {
		return fmt.Errorf("the %s model's loss has %d rows for %d examples; it must have one for each, and at most %d with padding",
			t.options.Model, rows, batch.Examples, len(t.fetched)-lossesAt)
	}
	if p.weight != nil {
		p.weights = slices.Grow(p.weights[:0], rows)[:rows]
		clear(p.weights)
		for i := range batch.Examples {
			p.weights[i] = 1 / float32(batch.StepExamples)
		}
		program.Feed(p.weight, p.weights)
	}
	return nil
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
		t.optimizer.Feed(part.Number, part.Rate)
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
	for left := partsOf(t.options); left > 0; left-- {
		id = cmp.Or(id, p.nextID)
		part, err := t.runPart(p, launch, left == 1 && t.update != nil && p == t.training)
		if err != nil && part.Nodes == 0 { // its batch could not be read
			return step, fmt.Errorf("step %d: %w", step.Number, withRemedy(err, t.batchFlags()))
		} else if err != nil {
			return step, fmt.Errorf("step %d, of %d nodes: %w", step.Number, part.Nodes, withRemedy(err, t.batchFlags()))
		}
		t.sums = [3]float64{t.sums[0] + part.Loss, t.sums[1] + float64(part.Graphs), t.sums[2] + float64(part.Nodes)}
		step.Waited += part.Waited
	}
	if err := t.ranks.Sum(t.sums[:]); err != nil {
		return step, err
	}
	step.Loss, step.Graphs, step.Nodes = t.sums[0]/max(t.sums[1], 1), int(t.sums[1]), int(t.sums[2])
	step.GradientNorm = float64(t.fetched[normAt])
	if !finite(step.Loss + step.GradientNorm) {
		return step, fmt.Errorf("step %d, whose batch of epoch %d holds sample %q, has loss %g and gradient norm %g: %w",
			step.Number, step.Epoch, id, step.Loss, step.GradientNorm, ErrDiverged)
	}
	return step, nil
}

// Step trains on the next batch.
func (t *Trainer) Step() (Step, error) { return t.advance(t.training, (*program.Executable).Launch) }

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Gradient returns the last step's gradient, before clipping, in the weights' layout. A step in parts leaves none.
func (t *Trainer) Gradient() ([]float32, error) { return t.optimizer.Gradient.Read() }

// Snapshot copies the weights and the optimiser's state from the device.
func (t *Trainer) Snapshot() (*checkpoint.Checkpoint, error) {
	weights, err := t.weights.Read()
	if err != nil {
		return nil, err
	}
	state, err := t.optimizer.State()
	return &checkpoint.Checkpoint{Name: t.options.Model, Model: t.network, Weights: weights, Optimizer: state}, err
}

// Bytes is the device memory in use: the weights, the optimiser's, and the planned step.
func (t *Trainer) Bytes() int {
	return t.weights.Bytes() + t.optimizer.Bytes() + t.training.run.Bytes() + t.scored.run.Bytes()
}

// Close stops the prefetching and frees the device's memory.
func (t *Trainer) Close() {
	t.batches.Close()
	closeDatasets(t.datasets...)
	t.training.run.Close()
	t.scored.run.Close()
	if t.update != nil {
		t.update.Close()
	}
	t.optimizer.Close()
	t.results.Close()
	t.weights.Close()
}
