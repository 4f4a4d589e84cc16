package ml

import "github.com/tanto-repair/tanto/engine/internal/program"

// Activation is a function that an op applies to each element of its result.
type Activation int

// The activations, in the kernels' order.
const (
	Identity Activation = iota // x
	Tanh                       // the hyperbolic tangent
	ELU                        // x if it is positive, and otherwise exp(x) - 1
	ReLU                       // max(x, 0)
)

func (a Activation) inner() program.Activation { return program.Activation(a) }

// Affine holds the optional parts of [Program.Linear].
type Affine struct {
	// Bias has one row for each group.
	Bias *Tensor
	// BiasScale multiplies the bias by a factor for each row of x. It gets no gradient.
	BiasScale *Tensor
	// Add is added before the activation, as a residual connection is.
	Add *Tensor
	// Activation is applied last.
	Activation Activation
	// GroupEnds cuts x's rows into at most eight consecutive groups, each with weights of its own.
	// The last end is x.Rows(). Without it, all rows are one group.
	GroupEnds []*Dim
}

// Linear computes activation(x w + bias + add). w is [x.Width(), outputs], or one such matrix for each group, stacked.
func (p *Program) Linear(x, w *Tensor, a Affine) *Tensor {
	converted := program.Affine{Bias: a.Bias.inner(), BiasScale: a.BiasScale.inner(), Add: a.Add.inner(), Activation: a.Activation.inner()}
	for _, end := range a.GroupEnds {
		converted.GroupEnds = append(converted.GroupEnds, end.inner())
	}
	return (*Tensor)(p.inner().Linear(x.inner(), w.inner(), converted))
}

// MatMulT multiplies x by the transpose of a table with a fixed number of rows, such as an embedding's.
func (p *Program) MatMulT(x, table *Tensor) *Tensor {
	return (*Tensor)(p.inner().MatMulT(x.inner(), table.inner()))
}

// HeadDots has a column for each head: the dot product of x's row with a vector of one row,
// over that head's equal share of the columns.
func (p *Program) HeadDots(x, vector *Tensor, heads int) *Tensor {
	return (*Tensor)(p.inner().HeadDots(x.inner(), vector.inner(), heads))
}

// AddBias adds a bias of one row to each row of x, and applies an activation.
func (p *Program) AddBias(x, bias *Tensor, activation Activation) *Tensor {
	return (*Tensor)(p.inner().AddBias(x.inner(), bias.inner(), activation.inner()))
}

// Add computes x + y.
func (p *Program) Add(x, y *Tensor) *Tensor { return (*Tensor)(p.inner().Add(x.inner(), y.inner())) }

// Multiply computes x * y, element by element.
func (p *Program) Multiply(x, y *Tensor) *Tensor {
	return (*Tensor)(p.inner().Multiply(x.inner(), y.inner()))
}

// Scale computes factor * x.
func (p *Program) Scale(x *Tensor, factor float64) *Tensor {
	return (*Tensor)(p.inner().Scale(x.inner(), factor))
}

// Activate applies an activation. It is faster to give it to the op that computes x, if that takes one.
func (p *Program) Activate(x *Tensor, activation Activation) *Tensor {
	return (*Tensor)(p.inner().Combine(x.inner(), nil, 1, activation.inner()))
}

// LeakyReLU multiplies the negative elements of x by a slope, which is at most 1.
func (p *Program) LeakyReLU(x *Tensor, slope float64) *Tensor {
	return (*Tensor)(p.inner().LeakyReLU(x.inner(), slope))
}

// Dropout computes base + dropout(x), for training only. base may be nil.
//
// keys is an input with a uint32 for each row. Which elements are zeroed depends only on the row's key, the
// column and the salt, so it does not depend on the row's place in a batch. Give each use a different salt.
func (p *Program) Dropout(base, x, keys *Tensor, salt int, rate float64) *Tensor {
	return (*Tensor)(p.inner().Dropout(base.inner(), x.inner(), keys.inner(), salt, rate))
}

// GRU applies the gates of a gated recurrent unit to a state. fromInput and fromState are linear projections,
// each three times as wide as the state: reset, update and candidate. mask may be nil; rows where it is 0 keep their state.
func (p *Program) GRU(fromInput, fromState, state, mask *Tensor) *Tensor {
	return (*Tensor)(p.inner().GRU(fromInput.inner(), fromState.inner(), state.inner(), mask.inner()))
}

// GLU is a gated linear unit: the first half of x's columns times the sigmoid of the second. It has no ONNX form.
func (p *Program) GLU(x *Tensor) *Tensor { return (*Tensor)(p.inner().GLU(x.inner())) }

// LayerNorm gives each row mean 0 and variance 1. It has no gain or shift, since a linear layer after it would absorb them.
func (p *Program) LayerNorm(x *Tensor) *Tensor { return (*Tensor)(p.inner().LayerNorm(x.inner())) }
