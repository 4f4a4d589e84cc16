// Package nn holds a model's parameters, and the layers made of them.
package nn

import (
	"cmp"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/tanto-repair/tanto/engine/ml"
)

// Role says how training treats a parameter. The buffer is in this order.
type Role int

const (
	Decayed   Role = iota // matrices
	Undecayed             // biases and norms
	Statistic             // moved by the forward pass, not by the optimiser
)

// Parameter is a named tensor in the model's one buffer.
type Parameter struct {
	Name   string
	Shape  []int // the last axis is the width
	Role   Role
	Offset int
	draw   func(*rand.Rand) float64
}

// Size counts the parameter's elements.
func (p *Parameter) Size() int {
	size := 1
	for _, axis := range p.Shape {
		size *= axis
	}
	return size
}

// In returns the parameter's part of a copy of the buffer.
func (p *Parameter) In(buffer []float32) []float32 { return buffer[p.Offset:][:p.Size()] }

// Parameters lists a model's parameters. Weights, gradients and Adam's moments
// share one layout, so that clipping and updating are one op each.
type Parameters struct {
	List []*Parameter
	ends [Statistic + 1]int
}

// Each parameter starts on a cache line; the gaps stay zero.
const alignFloats = 16

func (s *Parameters) add(name string, role Role, draw func(*rand.Rand) float64, shape ...int) *Parameter {
	added := &Parameter{Name: name, Shape: shape, Role: role, draw: draw}
	s.List = append(s.List, added)
	slices.SortStableFunc(s.List, func(a, b *Parameter) int { return cmp.Compare(a.Role, b.Role) })
	end := 0
	for _, p := range s.List {
		p.Offset = end
		end += (p.Size() + alignFloats - 1) / alignFloats * alignFloats
		for role := p.Role; role <= Statistic; role++ {
			s.ends[role] = end
		}
	}
	return added
}

// Floats is the length of the weight buffer.
func (s *Parameters) Floats() int { return s.ends[Statistic] }

// TrainedFloats is the length of its front part, which the optimiser moves.
func (s *Parameters) TrainedFloats() int { return s.ends[Undecayed] }

// DecayedFloats is the length of the part before that, to which weight decay applies.
func (s *Parameters) DecayedFloats() int { return s.ends[Decayed] }

// Trained lists the parameters that have gradients.
func (s *Parameters) Trained() []*Parameter {
	return slices.DeleteFunc(slices.Clone(s.List), func(p *Parameter) bool { return p.Role == Statistic })
}

// Initial draws fresh weights. Each parameter has a stream of its own, keyed by its name.
func (s *Parameters) Initial(seed uint64) []float32 {
	weights := make([]float32, s.Floats())
	for _, p := range s.List {
		name := fnv.New64a()
		name.Write([]byte(p.Name))
		random, values := rand.New(rand.NewPCG(seed, name.Sum64())), p.In(weights)
		for i := range values {
			values[i] = float32(p.draw(random))
		}
	}
	return weights
}

func constant(value float64) func(*rand.Rand) float64 {
	return func(*rand.Rand) float64 { return value }
}

func uniform(bound float64) func(*rand.Rand) float64 {
	return func(random *rand.Rand) float64 { return bound * (2*random.Float64() - 1) }
}

// Builder is a program whose layers read their weights from one buffer.
type Builder struct {
	*ml.Program
	Training bool
	weights  *ml.Buffer
	tensors  map[*Parameter]*ml.Tensor
}

// NewBuilder starts a program over the weights.
func NewBuilder(weights *ml.Buffer, training bool) *Builder {
	return &Builder{ml.New(), training, weights, map[*Parameter]*ml.Tensor{}}
}

// Parameter returns the same tensor for every use of p, so that their gradients add up. For nil it returns nil.
func (b *Builder) Parameter(p *Parameter) *ml.Tensor {
	if p != nil && b.tensors[p] == nil {
		width := p.Shape[len(p.Shape)-1]
		b.tensors[p] = b.At(ml.Place{Buffer: b.weights, Offset: p.Offset}, p.Size()/width, width)
		b.Name(p.Name, b.tensors[p])
	}
	return b.tensors[p]
}
