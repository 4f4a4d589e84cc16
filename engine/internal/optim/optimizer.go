// Package optim appends the backward pass and the optimiser's update to a program.
package optim

import (
	"cmp"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Options configure an Optimizer. By default it is Adam.
type Options struct {
	Clip        float64 // the largest gradient norm; 0 for none
	WeightDecay float64
	// Decoupled makes it AdamW.
	Decoupled bool
	// Muon lists the matrices that Muon updates in place of Adam, in the order of their offsets.
	Muon []*program.Parameter
	// Average, unless 0, is the decay of a moving average of the weights.
	Average float64
	// InParts adds up the gradients of several runs for one update.
	InParts bool
}

// State is what an optimiser keeps from one step to the next.
type State struct {
	// Mean and Square are Adam's running averages of the gradient and of its square.
	// For a matrix of Muon's, Mean is the momentum and Square stays zero.
	Mean, Square []float32
	// Average is the moving average of the weights, or nil.
	Average []float32
}

// Optimizer appends the backward pass and the update to a program, and owns their state.
type Optimizer struct {
	Gradient, Mean, Square *program.Buffer
	// Average is nil unless the options ask for one.
	Average *program.Buffer

	weights    *program.Buffer
	part       *program.Buffer // one run's gradient, for a step in parts
	parameters *program.Parameters
	options    Options
	adam       adamInput
	muon       muonState
	averaging  blendInput
}

// New puts the state of an optimiser of these weights on the device. Without a state, it starts afresh.
func New(device program.Device, parameters *program.Parameters, weights *program.Buffer, options Options, from *State) (*Optimizer, error) {
	zeros := make([]float32, parameters.TrainedFloats())
	from = cmp.Or(from, &State{Mean: zeros, Square: zeros})
	o := &Optimizer{weights: weights, parameters: parameters, options: options}
	var err error
	upload := func(values []float32) (buffer *program.Buffer) {
		if err == nil {
			buffer, err = program.NewBuffer(device, values)
		}
		return buffer
	}
	o.Gradient, o.Mean, o.Square = upload(zeros), upload(from.Mean), upload(from.Square)
	if options.InParts {
		o.part = upload(zeros)
	}
	if len(options.Muon) > 0 {
		o.muon.directions = upload(make([]float32, o.muon.layOut(options.Muon)))
	}
	if average := from.Average; options.Average > 0 && err == nil {
		if average == nil {
			average, err = weights.Read()
		}
		o.Average = upload(average)
	}
	if err != nil {
		o.Close()
		return nil, err
	}
	return o, nil
}

// span views some floats of a buffer as one row.
func span(b *program.Program, buffer *program.Buffer, start, end int) *program.Tensor {
	return b.At(program.Place{Buffer: buffer, Offset: start}, 1, end-start)
}

func (o *Optimizer) trained(b *program.Program, buffer *program.Buffer) *program.Tensor {
	return span(b, buffer, 0, o.parameters.TrainedFloats())
}

// Differentiate makes each run of b find the gradient of sum(weight * loss).
func (o *Optimizer) Differentiate(b *program.Program, loss, weight *program.Tensor) {
	trained := o.parameters.Trained()
	wanted := make([]*program.Tensor, len(trained))
	for i, p := range trained {
		wanted[i] = b.Parameter(p)
	}
	for i, gradient := range b.Gradients(loss, weight, wanted...) {
		b.Store(gradient, program.Place{Buffer: cmp.Or(o.part, o.Gradient), Offset: trained[i].Offset})
	}
	if o.part != nil {
		b.Store(b.Add(o.trained(b, o.Gradient), o.trained(b, o.part)), program.Place{Buffer: o.Gradient})
	}
}

// bucketFloats is a megabyte: enough to use a link well, and few enough that a small model has several.
const bucketFloats = 1 << 18

// Update makes each run of b take one step against the sum of all ranks' gradients. It returns
// that sum's norm before clipping; when it is not finite, the weights are of no further use.
func (o *Optimizer) Update(b *program.Program) *program.Tensor {
	b.SumOverRanks(o.Gradient, o.parameters.TrainedFloats(), bucketFloats)
	gradient := o.trained(b, o.Gradient)
	norm := b.L2Norm(gradient)
	o.addAdam(b, norm)
	if len(o.options.Muon) > 0 {
		o.addMuon(b, norm)
	}
	if o.Average != nil {
		o.addAveraging(b)
	}
	if o.part != nil {
		b.Store(b.Scale(gradient, 0), program.Place{Buffer: o.Gradient})
	}
	return norm
}

// Feed sets up the next run as the given step, counted from 1.
func (o *Optimizer) Feed(step int, rate float64) {
	o.feedAdam(step, rate)
	if len(o.options.Muon) > 0 {
		o.feedMuon(rate)
	}
	if o.Average != nil {
		o.feedAveraging(step)
	}
}

// blendInput holds the settings of Blend ops, which must stay in memory until they are staged.
type blendInput struct {
	tensor *program.Tensor
	values [3]float32
}

func (in *blendInput) feed(settings program.BlendSettings) {
	in.values = settings.Values()
	program.Feed(in.tensor, in.values[:])
}

// State copies the state from the device.
func (o *Optimizer) State() (s *State, err error) {
	s = &State{}
	if s.Mean, err = o.Mean.Read(); err == nil {
		s.Square, err = o.Square.Read()
	}
	if err == nil && o.Average != nil {
		s.Average, err = o.Average.Read()
	}
	return s, err
}

func (o *Optimizer) buffers() []*program.Buffer {
	return []*program.Buffer{o.Gradient, o.Mean, o.Square, o.Average, o.part, o.muon.directions}
}

// Bytes is the device memory of the gradient and the state.
func (o *Optimizer) Bytes() (bytes int) {
	for _, buffer := range o.buffers() {
		bytes += buffer.Bytes()
	}
	return bytes
}

// Close frees the state.
func (o *Optimizer) Close() {
	for _, buffer := range o.buffers() {
		buffer.Close()
	}
}
