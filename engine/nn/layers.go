package nn

import (
	"math"
	"math/rand/v2"

	"github.com/tanto-repair/tanto/engine/ml"
)

type tensor = *ml.Tensor

// Linear is a weight matrix of [inputs, outputs], or a stack of them, with an optional bias.
type Linear struct{ Weight, Bias *Parameter }

// Matrix adds a Linear without a bias. The shape is [inputs, outputs] or [groups, inputs, outputs].
func (s *Parameters) Matrix(name string, shape ...int) Linear {
	glorot := math.Sqrt(6 / float64(shape[len(shape)-2]+shape[len(shape)-1]))
	return Linear{Weight: s.add(name+".weight", Decayed, uniform(glorot), shape...)}
}

// Linear adds a Matrix with a bias for each group.
func (s *Parameters) Linear(name string, shape ...int) Linear {
	l, last := s.Matrix(name, shape...), len(shape)-1
	l.Bias = s.add(name+".bias", Undecayed, constant(0), append(shape[:last-1:last-1], shape[last])...)
	return l
}

// Forward applies the layer, with its own bias in `rest`.
func (l Linear) Forward(b *Builder, x tensor, rest ml.Affine) tensor {
	rest.Bias = b.Parameter(l.Bias)
	return b.Linear(x, b.Parameter(l.Weight), rest)
}

// Embedding is a table with one row per word.
type Embedding struct{ table *Parameter }

// Embedding adds a table, whose values start with this standard deviation.
func (s *Parameters) Embedding(name string, words, width int, spread float64) Embedding {
	draw := func(random *rand.Rand) float64 { return spread * random.NormFloat64() }
	return Embedding{s.add(name+".weight", Decayed, draw, words, width)}
}

// Table returns the whole table, from which Gather looks up rows.
func (e Embedding) Table(b *Builder) tensor { return b.Parameter(e.table) }

// BatchNorm normalises each column over all rows of the batch.
type BatchNorm struct{ gain, shift, mean, variance *Parameter }

// BatchNorm adds a norm.
func (s *Parameters) BatchNorm(name string, width int) BatchNorm {
	return BatchNorm{
		s.add(name+".weight", Undecayed, constant(1), width),
		s.add(name+".bias", Undecayed, constant(0), width),
		s.add(name+".running_mean", Statistic, constant(0), width),
		s.add(name+".running_var", Statistic, constant(1), width),
	}
}

// Forward applies the norm.
func (n BatchNorm) Forward(b *Builder, x tensor, rows ml.NormRows) tensor {
	return b.BatchNorm(x, ml.Norm{
		Gain: b.Parameter(n.gain), Shift: b.Parameter(n.shift),
		RunningMean: b.Parameter(n.mean), RunningVariance: b.Parameter(n.variance),
	}, rows, b.Training)
}

// GRU is a gated recurrent cell whose input is as wide as its state.
type GRU struct{ input, state Linear }

// GRU adds a cell.
func (s *Parameters) GRU(name string, width int) GRU {
	return GRU{s.Linear(name+".input", width, 3*width), s.Linear(name+".state", width, 3*width)}
}

// Forward takes x into the state, in the rows whose mask is 1, or in all if it is nil.
func (g GRU) Forward(b *Builder, state, x, mask tensor) tensor {
	return b.GRU(g.input.Forward(b, x, ml.Affine{}), g.state.Forward(b, state, ml.Affine{}), state, mask)
}
