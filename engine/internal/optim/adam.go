// Package optim appends the backward pass and the optimiser's update to a program.
package optim

import (
	"cmp"
	"math"

	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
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
	Gradient, Mean, Square *ml.Buffer

	part       *ml.Buffer // one run's gradient, for a step in parts
	parameters *nn.Parameters
	options    AdamOptions
	input      *ml.Tensor
	settings   ml.AdamSettings
}

// Moments are Adam's running averages of the gradient and of its square.
type Moments struct{ Mean, Square []float32 }

// NewAdam puts the optimiser's state on the device. Nil moments start from zero.
func NewAdam(device ml.Device, parameters *nn.Parameters, options AdamOptions, moments *Moments) (*Adam, error) {
	zeros := make([]float32, parameters.TrainedFloats())
	if moments == nil {
		moments = &Moments{zeros, zeros}
	}
	a := &Adam{parameters: parameters, options: options}
	var err error
	upload := func(values []float32) (buffer *ml.Buffer) {
		if err == nil {
			buffer, err = ml.NewBuffer(device, values)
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

func (a *Adam) whole(b *nn.Builder, buffer *ml.Buffer) *ml.Tensor {
	return b.At(ml.Place{Buffer: buffer}, 1, a.parameters.TrainedFloats())
}

// Differentiate makes each run of b find the gradient of sum(weight * loss).
func (a *Adam) Differentiate(b *nn.Builder, loss, weight *ml.Tensor) {
	trained := a.parameters.Trained()
	wanted := make([]*ml.Tensor, len(trained))
	for i, p := range trained {
		wanted[i] = b.Parameter(p)
	}
	for i, gradient := range b.Gradients(loss, weight, wanted...) {
		b.Store(gradient, ml.Place{Buffer: cmp.Or(a.part, a.Gradient), Offset: trained[i].Offset})
	}
	if a.part != nil {
		b.Store(b.Add(a.whole(b, a.Gradient), a.whole(b, a.part)), ml.Place{Buffer: a.Gradient})
	}
}

// bucketFloats is a megabyte: enough to use a link well, and few enough that a small model has several.
const bucketFloats = 1 << 18

// Update makes each run of b take one step against the sum of all ranks' gradients. It returns
// that sum's norm before clipping; when it is not finite, the step changed no weight.
func (a *Adam) Update(b *nn.Builder, weights *ml.Buffer) *ml.Tensor {
	b.SumOverRanks(a.Gradient, a.parameters.TrainedFloats(), bucketFloats)
	a.input = b.Input(ml.Fixed(1), len(a.settings))
	gradient := a.whole(b, a.Gradient)
	norm := b.L2Norm(gradient)
	b.Adam(a.whole(b, weights), a.whole(b, a.Mean), a.whole(b, a.Square), gradient, norm, a.input, a.parameters.DecayedFloats())
	if a.part != nil {
		b.Store(b.Scale(gradient, 0), ml.Place{Buffer: a.Gradient})
	}
	return norm
}

// Feed sets up the next run as the given step, counted from 1.
func (a *Adam) Feed(step int, rate float64) {
	a.settings = ml.AdamSettings{
		ml.Rate:        float32(rate),
		ml.Beta1:       beta1,
		ml.Beta2:       beta2,
		ml.Epsilon:     adamEpsilon,
		ml.Correction1: float32(1 / (1 - math.Pow(beta1, float64(step)))),
		ml.Correction2: float32(1 / (1 - math.Pow(beta2, float64(step)))),
		ml.Clip:        float32(a.options.Clip),
	}
	decay := ml.CoupledDecay
	if a.options.Decoupled {
		decay = ml.DecoupledDecay
	}
	a.settings[decay] = float32(a.options.WeightDecay)
	ml.Feed(a.input, a.settings[:])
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
