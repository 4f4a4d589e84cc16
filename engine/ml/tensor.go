// Package ml has the tensors and ops that a network is made of.
//
// A model does not compute; it records ops in a [Program], once. The engine appends the backward pass, and runs
// the program on a CPU or a GPU for every batch, or writes it as ONNX.
//
//	nodes := ml.Variable()
//	x := p.Input(nodes, 64)
//	edges := p.Sparse(nodes, nodes)
//	h := p.Linear(p.Gather(x, edges), weights, ml.Affine{Activation: ml.ReLU})
//
// Every tensor is a matrix. Its width is fixed, and its number of rows may change from batch to batch: the nodes
// or tokens of all examples are packed one after another, and [Sparse] and [Segments] say which belong together.
// Ops do not broadcast. Shapes that do not fit are a bug in the model, so the op panics when it is recorded.
package ml

import "github.com/tanto-repair/tanto/engine/internal/program"

// Dim is a number of rows. Tensors whose rows correspond, such as all those with a row for each node, share one Dim.
type Dim program.Dim

// Fixed returns a number of rows that never changes.
func Fixed(rows int) *Dim { return (*Dim)(program.Fixed(rows)) }

// Variable returns a number of rows that is set by feeding the inputs.
func Variable() *Dim { return (*Dim)(program.Variable()) }

func (d *Dim) inner() *program.Dim { return (*program.Dim)(d) }

// Len is the number of rows in the next run.
func (d *Dim) Len() int { return d.inner().Len() }

// Set gives the number of rows in the next run. Only a Dim that no input has needs it, such as one of [Affine.GroupEnds].
func (d *Dim) Set(rows int) { d.inner().Set(rows) }

// Tensor is a matrix that a program reads or computes. Its elements are float32, apart from
// the inputs that an op takes as integers: targets, dropout's keys and counts of rows.
type Tensor program.Tensor

func (t *Tensor) inner() *program.Tensor { return (*program.Tensor)(t) }

// Rows is the tensor's number of rows.
func (t *Tensor) Rows() *Dim { return (*Dim)(t.inner().Rows()) }

// Width is the tensor's number of columns.
func (t *Tensor) Width() int { return t.inner().Width() }

// Program is a list of ops that is being recorded. A model gets one from the engine, inside an nn.Builder.
type Program program.Program

func (p *Program) inner() *program.Program { return (*program.Program)(p) }

// Input declares a tensor that is given to [Feed] before each run.
func (p *Program) Input(rows *Dim, width int) *Tensor {
	return (*Tensor)(p.inner().Input(rows.inner(), width))
}

// Feed gives an input its values, row after row, and so sets its number of rows. It does not
// copy them, so they must stay unchanged until the batch is collated again.
func Feed[T float32 | int32 | uint32](input *Tensor, values []T) { program.Feed(input.inner(), values) }

// Name gives an input its name in an ONNX export. The input is a *Tensor, a Sparse, a Segments,
// a *PairKinds, or the last *Dim of [Affine.GroupEnds]. docs/export.md lists the ONNX inputs that each becomes.
func (p *Program) Name(name string, input any) {
	switch own := input.(type) {
	case *Tensor:
		input = own.inner()
	case *Dim:
		input = own.inner()
	case Sparse:
		input = own.inner()
	case Segments:
		input = own.inner()
	case *PairKinds:
		input = own.inner()
	}
	p.inner().Name(name, input)
}

// Output makes a tensor a named result of an ONNX export.
func (p *Program) Output(name string, t *Tensor) { p.inner().Output(name, t.inner()) }
