// Package nn has a network's parameters, and the layers that are made of them.
//
// A layer is a struct. A method of [Parameters] adds its weights under a name, which they also have in checkpoints,
// and its Forward method records its ops:
//
//	var parameters nn.Parameters
//	hidden := parameters.Linear("hidden", 64, 128)
//
//	func forward(b *nn.Builder, x *ml.Tensor) *ml.Tensor {
//		return hidden.Forward(b, x, ml.Affine{Activation: ml.ReLU})
//	}
package nn

import (
	"math"
	"math/rand/v2"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/ml"
)

// Parameters lists a network's weights. It holds their names and shapes, and the engine holds their values.
// The zero value is empty. The loss must depend on every parameter.
type Parameters program.Parameters

// Parameter is one named tensor of weights. [Builder.Parameter] brings it into a program.
type Parameter struct{ stored *program.Parameter }

// Name is the tensor's name in checkpoints.
func (p *Parameter) Name() string { return p.stored.Name }

// New adds a parameter for a layer of your own. Its last axis is its width, and the others make its rows.
// Weight decay applies to it if it has more than one axis. It panics if the name is taken.
func (s *Parameters) New(name string, initial Initializer, shape ...int) *Parameter {
	if len(shape) > 1 {
		return s.add(name, program.Decayed, initial, shape...)
	}
	return s.add(name, program.Undecayed, initial, shape...)
}

func (s *Parameters) add(name string, role program.Role, initial Initializer, shape ...int) *Parameter {
	return &Parameter{(*program.Parameters)(s).Add(name, role, initial, shape...)}
}

// Initializer draws the initial value of one weight. The generator depends on the run's seed and the parameter's name.
type Initializer func(*rand.Rand) float64

// Constant starts every weight at one value.
func Constant(value float64) Initializer { return func(*rand.Rand) float64 { return value } }

// Glorot draws uniformly from the range that suits a matrix of so many inputs and outputs. It is also known as Xavier's.
func Glorot(inputs, outputs int) Initializer {
	bound := math.Sqrt(6 / float64(inputs+outputs))
	return func(random *rand.Rand) float64 { return bound * (2*random.Float64() - 1) }
}

// Builder records a network's forward pass. The engine makes one for training, and others for inference.
type Builder struct {
	// Program has the ops.
	*ml.Program
	// Training is false for validation, prediction and export.
	Training bool
}

func (b *Builder) inner() *program.Program { return (*program.Program)(b.Program) }

// Parameter returns a parameter's tensor, or nil for nil. The gradients of all its uses add up.
func (b *Builder) Parameter(p *Parameter) *ml.Tensor {
	if p == nil {
		return nil
	}
	return (*ml.Tensor)(b.inner().Parameter(p.stored))
}
