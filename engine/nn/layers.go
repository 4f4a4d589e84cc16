package nn

import (
	"math/rand/v2"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/ml"
)

// Linear is a fully connected layer.
type Linear struct {
	// Weight is [inputs, outputs], which is the transpose of PyTorch's, or [groups, inputs, outputs].
	Weight *Parameter
	// Bias may be nil.
	Bias *Parameter
}

// Matrix adds a Linear without a bias, as name.weight. The shape is [inputs, outputs] or [groups, inputs, outputs].
func (s *Parameters) Matrix(name string, shape ...int) Linear {
	return Linear{Weight: s.New(name+".weight", Glorot(shape[len(shape)-2], shape[len(shape)-1]), shape...)}
}

// Linear adds a Matrix and, as name.bias, a bias for each group, which starts at zero.
func (s *Parameters) Linear(name string, shape ...int) Linear {
	l, last := s.Matrix(name, shape...), len(shape)-1
	l.Bias = s.add(name+".bias", program.Undecayed, Constant(0), append(shape[:last-1:last-1], shape[last])...)
	return l
}

// Forward applies the layer. Its own bias replaces rest.Bias.
func (l Linear) Forward(b *Builder, x *ml.Tensor, rest ml.Affine) *ml.Tensor {
	rest.Bias = b.Parameter(l.Bias)
	return b.Linear(x, b.Parameter(l.Weight), rest)
}

// Embedding is a table with one row for each word.
type Embedding struct{ table *Parameter }

// Embedding adds a table, as name.weight. Its values start normally distributed, with this standard deviation.
func (s *Parameters) Embedding(name string, words, width int, deviation float64) Embedding {
	draw := func(random *rand.Rand) float64 { return deviation * random.NormFloat64() }
	return Embedding{s.New(name+".weight", draw, words, width)}
}

// Table returns the whole table, in which [ml.Program.Gather] looks up rows.
func (e Embedding) Table(b *Builder) *ml.Tensor { return b.Parameter(e.table) }

// BatchNorm normalises each column over the rows of a batch, as PyTorch's BatchNorm1d does. In training it
// uses the statistics of all ranks' rows, and updates running averages of them; otherwise it uses those.
type BatchNorm struct{ gain, shift, mean, variance *Parameter }

// BatchNorm adds a norm, whose tensors have PyTorch's names.
func (s *Parameters) BatchNorm(name string, width int) BatchNorm {
	return BatchNorm{
		s.New(name+".weight", Constant(1), width),
		s.New(name+".bias", Constant(0), width),
		s.add(name+".running_mean", program.Statistic, Constant(0), width),
		s.add(name+".running_var", program.Statistic, Constant(1), width),
	}
}

// NormRows describes the rows that a batch norm is applied to.
type NormRows struct {
	// Live is an input of one int32: the number of rows before the padding. Later rows are not counted, and become zero.
	Live *ml.Tensor
	// If Keys is set, dropout at the rate Dropout follows the norm in the same pass. See [ml.Program.Dropout].
	Keys    *ml.Tensor
	Salt    int
	Dropout float64
}

// Forward applies the norm.
func (n BatchNorm) Forward(b *Builder, x *ml.Tensor, rows NormRows) *ml.Tensor {
	p := b.inner()
	norm := program.Norm{
		Gain: p.Parameter(n.gain.stored), Shift: p.Parameter(n.shift.stored),
		RunningMean: p.Parameter(n.mean.stored), RunningVariance: p.Parameter(n.variance.stored),
	}
	converted := program.NormRows{Live: (*program.Tensor)(rows.Live), Keys: (*program.Tensor)(rows.Keys), Salt: rows.Salt, Dropout: rows.Dropout}
	return (*ml.Tensor)(p.BatchNorm((*program.Tensor)(x), norm, converted, b.Training))
}

// GRU is a gated recurrent cell whose input is as wide as its state.
type GRU struct{ input, state Linear }

// GRU adds a cell.
func (s *Parameters) GRU(name string, width int) GRU {
	return GRU{s.Linear(name+".input", width, 3*width), s.Linear(name+".state", width, 3*width)}
}

// Forward returns the state after reading x. mask may be nil; rows where it is 0 keep their state.
func (g GRU) Forward(b *Builder, state, x, mask *ml.Tensor) *ml.Tensor {
	return b.GRU(g.input.Forward(b, x, ml.Affine{}), g.state.Forward(b, state, ml.Affine{}), state, mask)
}

// Dropout applies dropout to tensors that have the same rows, with a new mask each time. The zero value drops nothing.
type Dropout struct {
	// Keys is an input with a uint32 for each row; see [ml.Program.Dropout].
	Keys *ml.Tensor
	// Rate is the share of elements to zero. It must be 0 outside training.
	Rate float64
	uses int
}

// Apply returns x with some elements zeroed, and the others scaled up to keep the mean.
func (d *Dropout) Apply(b *Builder, x *ml.Tensor) *ml.Tensor {
	if d.Rate == 0 {
		return x
	}
	return d.onto(b, nil, x)
}

func (d *Dropout) onto(b *Builder, base, x *ml.Tensor) *ml.Tensor {
	d.uses++
	return b.Dropout(base, x, d.Keys, d.uses, d.Rate)
}
