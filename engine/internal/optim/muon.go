package optim

import (
	"math"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Muon takes a matrix's momentum, brings all its singular values near 1, and steps in that direction.
// The constants are those of PyTorch's torch.optim.Muon, with adjust_lr_fn="match_rms_adamw".
const (
	muonMomentum = 0.95
	muonEpsilon  = 1e-7
	// Each Newton-Schulz step maps a singular value s to a s + b s³ + c s⁵.
	newtonSchulzSteps = 5
	newtonSchulzA     = 3.4445
	newtonSchulzB     = -4.775
	newtonSchulzC     = 2.0315
	// adamWStep is the root mean square of a usual AdamW step, in units of the rate. Muon's are scaled to match it.
	adamWStep = 0.2
)

// stack is several matrices of one shape, which share each product.
type stack struct {
	rows, columns int
	offsets       []int // of each matrix in the weights
	start         int   // of the stack in muonState.directions
}

type muonState struct {
	stacks []stack
	// directions holds each stack's matrices one after another, as the products need them.
	directions                    *program.Buffer
	momentum, normalising, moving blendInput
}

// layOut sorts the matrices into stacks, and returns the floats that those take. A parameter with three axes is several matrices.
func (m *muonState) layOut(parameters []*program.Parameter) (floats int) {
	for _, p := range parameters {
		rows, columns := p.Shape[len(p.Shape)-2], p.Shape[len(p.Shape)-1]
		for offset := p.Offset; offset < p.Offset+p.Size(); offset += rows * columns {
			i := slices.IndexFunc(m.stacks, func(s stack) bool {
				return s.rows == rows && s.columns == columns && len(s.offsets) < program.MaxGroups
			})
			if i < 0 {
				i, m.stacks = len(m.stacks), append(m.stacks, stack{rows: rows, columns: columns})
			}
			m.stacks[i].offsets = append(m.stacks[i].offsets, offset)
		}
	}
	for i, s := range m.stacks {
		m.stacks[i].start = floats
		floats += program.Aligned(len(s.offsets) * s.rows * s.columns)
	}
	return floats
}

func (o *Optimizer) addMuon(b *program.Program, gradientNorm *program.Tensor) {
	m := &o.muon
	m.momentum.tensor, m.normalising.tensor, m.moving.tensor = b.BlendInput(), b.BlendInput(), b.BlendInput()
	for _, s := range m.stacks {
		size := s.rows * s.columns
		matrix := func(buffer *program.Buffer, offset int) *program.Tensor { return span(b, buffer, offset, offset+size) }
		for i, offset := range s.offsets {
			gradient := matrix(o.Gradient, offset)
			momentum := b.Blend(gradient, matrix(o.Mean, offset), gradientNorm, m.momentum.tensor)
			b.Store(momentum, program.Place{Buffer: o.Mean, Offset: offset})
			nesterov := b.Blend(gradient, momentum, gradientNorm, m.momentum.tensor)
			// A Frobenius norm of 1 keeps the singular values under 1, where the iteration converges.
			b.Store(b.Blend(nesterov, nil, b.L2Norm(nesterov), m.normalising.tensor), program.Place{Buffer: m.directions, Offset: s.start + i*size})
		}
		place := program.Place{Buffer: m.directions, Offset: s.start}
		orthogonal := orthogonalise(b, b.At(place, len(s.offsets)*s.rows, s.columns), len(s.offsets))
		b.Store(b.Scale(orthogonal, adamWStep*math.Sqrt(float64(max(s.rows, s.columns)))), place)
		for i, offset := range s.offsets {
			moved := b.Blend(matrix(m.directions, s.start+i*size), matrix(o.weights, offset), nil, m.moving.tensor)
			b.Store(moved, program.Place{Buffer: o.weights, Offset: offset})
		}
	}
}

// orthogonalise runs the Newton-Schulz iteration on a stack of so many matrices. With G = X Xᵀ, a step is
// X = a X + (b G + c G²) X. For a tall matrix it takes the smaller G = Xᵀ X, and multiplies from the right.
func orthogonalise(b *program.Program, x *program.Tensor, count int) *program.Tensor {
	polynomial := func(gram *program.Tensor) *program.Tensor {
		return b.SymmetricProduct(gram, b.Scale(gram, newtonSchulzC), b.Scale(gram, newtonSchulzB), count)
	}
	for range newtonSchulzSteps {
		left, right := x, x
		if x.Rows().Len()/count > x.Width() {
			right = polynomial(b.ColumnGram(x, count))
		} else {
			left = polynomial(b.SymmetricProduct(x, x, nil, count))
		}
		x = b.Linear(left, right, program.Affine{Add: b.Scale(x, newtonSchulzA), GroupEnds: program.EvenGroups(left, count)})
	}
	return x
}

func (o *Optimizer) feedMuon(rate float64) {
	o.muon.momentum.feed(program.BlendSettings{XFactor: 1, YFactor: muonMomentum, Clip: o.options.Clip})
	// This divides by the norm, or by epsilon if that is more.
	o.muon.normalising.feed(program.BlendSettings{XFactor: 1 / muonEpsilon, Clip: muonEpsilon})
	o.muon.moving.feed(program.BlendSettings{XFactor: -rate, YFactor: 1 - rate*o.options.WeightDecay})
}
