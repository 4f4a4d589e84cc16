package program

import (
	"cmp"
	"hash/fnv"
	"math/rand/v2"
	"slices"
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
	list []*Parameter
	ends [Statistic + 1]int
}

// Each parameter starts on a cache line; the gaps stay zero.
const alignFloats = 16

// Aligned rounds a number of floats up to whole cache lines.
func Aligned(floats int) int { return divideUp(floats, alignFloats) * alignFloats }

// Add appends a parameter, whose initial values come from draw. It may move the offsets of the others.
func (s *Parameters) Add(name string, role Role, draw func(*rand.Rand) float64, shape ...int) *Parameter {
	require(s.Find(name) == nil, "two parameters are named "+name)
	added := &Parameter{Name: name, Shape: shape, Role: role, draw: draw}
	s.list = append(s.list, added)
	slices.SortStableFunc(s.list, func(a, b *Parameter) int { return cmp.Compare(a.Role, b.Role) })
	end := 0
	for _, p := range s.list {
		p.Offset = end
		end += Aligned(p.Size())
		for role := p.Role; role <= Statistic; role++ {
			s.ends[role] = end
		}
	}
	return added
}

// Floats is the length of the weight buffer.
func (s *Parameters) Floats() int { return s.ends[Statistic] }

// TrainedFloats is the length of the buffer's first part, which the optimiser updates.
func (s *Parameters) TrainedFloats() int { return s.ends[Undecayed] }

// DecayedFloats is the length of the first part of that, to which weight decay applies.
func (s *Parameters) DecayedFloats() int { return s.ends[Decayed] }

// Trained lists the parameters that have gradients.
func (s *Parameters) Trained() []*Parameter {
	return slices.DeleteFunc(slices.Clone(s.list), func(p *Parameter) bool { return p.Role == Statistic })
}

// Initial draws fresh weights. Each parameter has its own random generator, seeded by its name, so adding one changes no
// other.
func (s *Parameters) Initial(seed uint64) []float32 {
	weights := make([]float32, s.Floats())
	for _, p := range s.list {
		name := fnv.New64a()
		name.Write([]byte(p.Name))
		random, values := rand.New(rand.NewPCG(seed, name.Sum64())), p.In(weights)
		for i := range values {
			values[i] = float32(p.draw(random))
		}
	}
	return weights
}

// All lists the parameters in the buffer's order.
func (s *Parameters) All() []*Parameter { return s.list }

// Find returns the parameter of a name, or nil.
func (s *Parameters) Find(name string) *Parameter {
	for _, p := range s.list {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// WithWeights returns an empty program whose parameters are in a buffer. One that only becomes ONNX needs none.
func WithWeights(weights *Buffer) *Program {
	return &Program{weights: weights, parameters: map[*Parameter]*Tensor{}}
}

// Parameter returns the same tensor for every use of a parameter, so that their gradients add up.
func (p *Program) Parameter(of *Parameter) *Tensor {
	if p.parameters[of] == nil {
		width := of.Shape[len(of.Shape)-1]
		p.parameters[of] = p.At(Place{p.weights, of.Offset}, of.Size()/width, width)
		p.Name(of.Name, p.parameters[of])
	}
	return p.parameters[of]
}
