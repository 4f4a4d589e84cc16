// Package optim appends the backward pass and the optimiser's update to a program.
package optim

import (
	"cmp"
	"math"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

// AdamOptions configure Adam. With Decoupled it is AdamW.
type AdamOptions struct {
	Clip        float64 // the largest gradient norm; 0 for none
	WeightDecay float64
	Decoupled   bool
	// InParts adds up the gradients of several runs for one update.
	InParts bool
}

const (
	beta1       = 0.9
	beta2       = 0.999
	adamEpsilon = 1e-8
)

// Adam appends the backward pass and the update to a program, and owns their state.
type Adam struct {
	Gradient, Mean, Square *program.Buffer

	part       *program.Buffer // one run's gradient, for a step in parts
	parameters *program.Parameters
	options    AdamOptions
	input      *program.Tensor
	settings   program.AdamSettings
}

// Moments are Adam's running averages of the gradient and of its square.
type Moments struct{ Mean, Square []float32 }

// NewAdam puts the optimiser's state on the device. Nil moments start from zero.
func NewAdam(device program.Device, parameters *program.Parameters, options AdamOptions, moments *Moments) (*Adam, error) {
	zeros := make([]float32, parameters.TrainedFloats())
	if moments == nil {
		moments = &Moments{zeros, zeros}
	}
	a := &Adam{parameters: parameters, options: options}
	var err error
	upload := func(values []float32) (buffer *program.Buffer) {
		if err == nil {
			buffer, err = program.NewBuffer(device, values)
		}
		return buffer
	}
	a.Gradient, a.Mean, a.Square = upload(zeros), upload(moments.Mean), upload(moments.Square)
	if options.InParts {
		a.part = upload(zeros)
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *Adam) whole(b *program.Program, buffer *program.Buffer) *program.Tensor {
	return b.At(program.Place{Buffer: buffer}, 1, a.parameters.TrainedFloats())
}

// Differentiate makes each run of b find the gradient of sum(weight * loss).
func (a *Adam) Differentiate(b *program.Program, loss, weight *program.Tensor) {
	trained := a.parameters.Trained()
	wanted := make([]*program.Tensor, len(trained))
	for i, p := range trained {
		wanted[i] = b.Parameter(p)
	}
	for i, gradient := range b.Gradients(loss, weight, wanted...) {
		b.Store(gradient, program.Place{Buffer: cmp.Or(a.part, a.Gradient), Offset: trained[i].Offset})
	}
	if a.part != nil {
		b.Store(b.Add(a.whole(b, a.Gradient), a.whole(b, a.part)), program.Place{Buffer: a.Gradient})
	}
}

// bucketFloats is a megabyte: enough to use a link well, and few enough that a small model has several.
const bucketFloats = 1 << 18

// Update makes each run of b take one step against the sum of all ranks' gradients. It returns
// that sum's norm before clipping; when it is not finite, the step changed no weight.
func (a *Adam) Update(b *program.Program, weights *program.Buffer) *program.Tensor {
	b.SumOverRanks(a.Gradient, a.parameters.TrainedFloats(), bucketFloats)
	a.input = b.Input(program.Fixed(1), len(a.settings))
	gradient := a.whole(b, a.Gradient)
	norm := b.L2Norm(gradient)
	b.Adam(a.whole(b, weights), a.whole(b, a.Mean), a.whole(b, a.Square), gradient, norm, a.input, a.parameters.DecayedFloats())
	if a.part != nil {
		b.Store(b.Scale(gradient, 0), program.Place{Buffer: a.Gradient})
	}
	return norm
}

// Feed sets up the next run as the given step, counted from 1.
func (a *Adam) Feed(step int, rate float64) {
	a.settings = program.AdamSettings{
		program.Rate:        float32(rate),
		program.Beta1:       beta1,
		program.Beta2:       beta2,
		program.Epsilon:     adamEpsilon,
		program.Correction1: float32(1 / (1 - math.Pow(beta1, float64(step)))),
		program.Correction2: float32(1 / (1 - math.Pow(beta2, float64(step)))),
		program.Clip:        float32(a.options.Clip),
	}
	decay := program.CoupledDecay
	if a.options.Decoupled {
		decay = program.DecoupledDecay
	}
	a.settings[decay] = float32(a.options.WeightDecay)
	program.Feed(a.input, a.settings[:])
}

// Moments copies the running averages from the device.
func (a *Adam) Moments() (*Moments, error) {
	mean, err := a.Mean.Read()
	if err != nil {
		return nil, err
	}
	square, err := a.Square.Read()
	return &Moments{mean, square}, err
}

// Close frees the state.
func (a *Adam) Close() {
	a.Gradient.Close()
	a.Mean.Close()
	a.Square.Close()
	a.part.Close()
}
