package nn

import (
	"math"
	"math/rand/v2"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

type tensor = *program.Tensor

// Linear is a weight matrix of [inputs, outputs], or a stack of them, with an optional bias.
type Linear struct{ weight, bias *Parameter }

// Divide changes the weights of a layer that has a bias, so that its result is divided.
func (l Linear) Divide(weights []float32, divisor float32) {
	for _, values := range [][]float32{l.weight.In(weights), l.bias.In(weights)} {
		for i := range values {
			values[i] /= divisor
		}
	}
}

// Matrix adds a Linear without a bias. The shape is [inputs, outputs] or [groups, inputs, outputs].
func (s *Parameters) Matrix(name string, shape ...int) Linear {
	glorot := math.Sqrt(6 / float64(shape[len(shape)-2]+shape[len(shape)-1]))
	return Linear{weight: s.add(name+".weight", Decayed, uniform(glorot), shape...)}
}

// Linear adds a Matrix with a bias for each group.
func (s *Parameters) Linear(name string, shape ...int) Linear {
	l, last := s.Matrix(name, shape...), len(shape)-1
	l.bias = s.add(name+".bias", Undecayed, constant(0), append(shape[:last-1:last-1], shape[last])...)
	return l
}

// Forward applies the layer, with its own bias in `rest`.
func (l Linear) Forward(b *Builder, x tensor, rest program.Affine) tensor {
	rest.Bias = b.tensor(l.bias)
	return b.Linear(x, b.tensor(l.weight), rest)
}

// Embedding is a table with one row per word.
type Embedding struct{ table *Parameter }

// Embedding adds a table, whose values start with this standard deviation.
func (s *Parameters) Embedding(name string, words, width int, spread float64) Embedding {
	draw := func(random *rand.Rand) float64 { return spread * random.NormFloat64() }
	return Embedding{s.add(name+".weight", Decayed, draw, words, width)}
}

// Table returns the whole table, from which Gather looks up rows.
func (e Embedding) Table(b *Builder) tensor { return b.tensor(e.table) }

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
func (n BatchNorm) Forward(b *Builder, x tensor, rows program.NormRows) tensor {
	return b.BatchNorm(x, program.Norm{
		Gain: b.tensor(n.gain), Shift: b.tensor(n.shift),
		RunningMean: b.tensor(n.mean), RunningVariance: b.tensor(n.variance),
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
	return b.GRU(g.input.Forward(b, x, program.Affine{}), g.state.Forward(b, state, program.Affine{}), state, mask)
}
