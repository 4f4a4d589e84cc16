// Package bridge gives the trainer, checkpoints and search the machinery behind the public types of packages ml
// and nn. Those are redeclarations of package program's types with fewer methods, so each conversion is free.
package bridge

import (
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// NewBuilder starts a program whose parameters are in a buffer.
func NewBuilder(weights *program.Buffer, training bool) *nn.Builder {
	return &nn.Builder{Program: (*ml.Program)(program.WithWeights(weights)), Training: training}
}

// Program returns what a builder has recorded.
func Program(b *nn.Builder) *program.Program { return (*program.Program)(b.Program) }

// Parameters returns the layout of a network's weights.
func Parameters(network interface{ Parameters() *nn.Parameters }) *program.Parameters {
	return (*program.Parameters)(network.Parameters())
}

// Tensor converts a tensor, which may be nil.
func Tensor(t *ml.Tensor) *program.Tensor { return (*program.Tensor)(t) }

// Scores converts a softmax's scores.
func Scores(s ml.Scores) program.Scores {
	return program.Scores{Dense: Tensor(s.Dense), Ragged: Tensor(s.Ragged), Segments: program.Segments(s.Segments)}
}

// Choice converts a softmax with its targets.
func Choice(c ml.Choice) program.Choice {
	return program.Choice{Scores: Scores(c.Scores), Targets: Tensor(c.Targets), Samples: (*program.Segments)(c.Samples), Accepts: c.Accepts}
}
