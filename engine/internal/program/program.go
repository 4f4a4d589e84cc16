// Package program is the machinery behind package ml. It records a list of coarse ops, appends their backward
// pass, plans their memory, and runs them on a device or translates them to ONNX. Package ml documents the ops.
//
//	p := program.New()
//	x := p.Input(program.Variable(), 128)
//	y := p.Linear(x, weights, program.Affine{Activation: program.Tanh})
//	p.Keep(y)
//	run := p.Compile(device)
//	program.Feed(x, values)
//	err := run.Run()
//
// For a GPU, Compile also fuses and reorders the ops, and in bf16 it stores
// intermediate tensors as bfloat16; lower.go lists the passes.
//
// The types that packages ml and nn redeclare must have no exported field, because it would become public.
package program

import (
	"fmt"
	"slices"
	"unsafe"
)

// Dim is a number of rows, shared by the tensors that must agree on it.
type Dim struct {
	rows  int
	fixed bool
}

// Fixed returns a number of rows that never changes.
func Fixed(rows int) *Dim { return &Dim{rows, true} }

// Variable returns a number of rows that follows the inputs.
func Variable() *Dim { return &Dim{} }

// Len is the number of rows in the next run.
func (d *Dim) Len() int { return d.rows }

// Set changes the number of rows for the next run.
func (d *Dim) Set(rows int) {
	if d.fixed && rows != d.rows {
		panic(fmt.Sprintf("ml: %d rows where the model has %d", rows, d.rows))
	}
	d.rows = rows
}

func (d *Dim) matches(other *Dim) bool {
	return d == other || d.fixed && other.fixed && d.rows == other.rows
}

// derivedDim is computed from another Dim. The rule must be monotonic, so that the other's capacity gives its own.
type derivedDim struct {
	dim, from *Dim
	rule      func(int) int
}

func (p *Program) derive(from *Dim, rule func(int) int) *Dim {
	d := derivedDim{Variable(), from, rule}
	p.derived = append(p.derived, d)
	return d.dim
}

// capacityOf is a scalar argument: the number of rows that memory was planned for, which changes less often than the Dim.
type capacityOf struct{ dim *Dim }

// Tensor is a matrix that a program reads or computes.
type Tensor struct {
	dim   *Dim
	width int

	input    bool
	constant bool   // an input that the program feeds itself
	fed      []byte // an input's value for the next run
	kept     bool   // readable after a run
	scratch  bool   // a kernel's workspace for partial sums
	bf16     bool
	place    *Place // set when the tensor lives in a Buffer
}

// Rows is the tensor's number of rows.
func (t *Tensor) Rows() *Dim { return t.dim }

// Width is its number of columns.
func (t *Tensor) Width() int { return t.width }

func (t *Tensor) rowBytes() int {
	if t.bf16 {
		return 2 * t.width
	}
	return 4 * t.width
}

func (t *Tensor) bytes() int { return t.dim.rows * t.rowBytes() }

// isIntermediate says whether only the program's ops use the tensor, so that its memory and its type may be changed.
func (t *Tensor) isIntermediate() bool { return !t.input && !t.kept && t.place == nil }

func (t *Tensor) sameShape(other *Tensor) bool {
	return t.width == other.width && t.dim.matches(other.dim)
}

// Bytes views 4-byte elements as bytes.
func Bytes[T float32 | int32 | uint32](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// Feed gives an input its value, and so its rows. The values must stay
// unchanged until the next Stage or Run returns.
func Feed[T float32 | int32 | uint32](input *Tensor, values []T) {
	input.dim.Set(len(values) / input.width)
	input.fed = Bytes(values)
}

// op is one kernel call.
type op struct {
	kernel  string
	outputs []*Tensor
	inputs  []*Tensor // nil for an absent one
	scalars []any     // *Dim, capacityOf, int or float64
	// arguments, if set, gives the slots in another order than outputs, inputs, scalars.
	arguments []any
	// jobs are the independent ops that this one does together.
	jobs []*op
	// detail holds what the op's gradient rule needs beyond its tensors.
	detail any
	// moreResults counts the outputs after the first that have a gradient too.
	moreResults int
	// reusable is an input whose memory the first output may take, if nothing reads it later.
	reusable *Tensor
}

// results lists the outputs that have a gradient.
func (o *op) results() []*Tensor { return o.outputs[:1+o.moreResults] }

func (o *op) slots() []any {
	if o.arguments != nil {
		return o.arguments
	}
	return slices.Concat(asSlots(o.tensors()), o.scalars)
}

func asSlots(tensors []*Tensor) (slots []any) {
	for _, t := range tensors {
		slots = append(slots, t)
	}
	return slots
}

// Program is a list of ops under construction.
type Program struct {
	ops         []*op
	inputs      []*Tensor
	derived     []derivedDim // each after the one that it follows
	names       map[any]string
	outputs     map[string]*Tensor
	rank, ranks int
	weights     *Buffer
	parameters  map[*Parameter]*Tensor
}

// New returns an empty program.
func New() *Program { return &Program{} }

// Input declares a tensor that is fed before each run.
func (p *Program) Input(rows *Dim, width int) *Tensor {
	t := &Tensor{dim: rows, width: width, input: true}
	p.inputs = append(p.inputs, t)
	return t
}

// At declares a tensor that lives in a buffer and outlasts the run, such as a weight.
func (p *Program) At(place Place, rows, width int) *Tensor {
	return &Tensor{dim: Fixed(rows), width: width, place: &place}
}

// Keep makes tensors readable after a run; the memory of all others is reused. It ignores nil.
func (p *Program) Keep(tensors ...*Tensor) {
	for _, t := range tensors {
		if t != nil {
			t.kept = true
		}
	}
}

// Store has a tensor written to a buffer, and returns it. An input, or a tensor that is in a buffer already, is copied.
func (p *Program) Store(t *Tensor, place Place) *Tensor {
	if t.input || t.place != nil {
		t = p.Scale(t, 1)
	}
	t.place = &place
	return t
}

func newOp(kernel string, outputs, inputs []*Tensor, scalars ...any) *op {
	return &op{kernel: kernel, outputs: outputs, inputs: inputs, scalars: scalars}
}

func (p *Program) emit(kernel string, outputs, inputs []*Tensor, scalars ...any) *op {
	o := newOp(kernel, outputs, inputs, scalars...)
	p.ops = append(p.ops, o)
	return o
}

func list(tensors ...*Tensor) []*Tensor { return tensors }

func matrix(rows *Dim, width int) *Tensor { return &Tensor{dim: rows, width: width} }

// like returns a new tensor of t's shape, or nil for nil.
func like(t *Tensor) *Tensor {
	if t == nil {
		return nil
	}
	return matrix(t.dim, t.width)
}

// scratchRows is SCRATCH_ROWS of the kernels.
const scratchRows = 512

func scratch(width int) *Tensor {
	return &Tensor{dim: Fixed(scratchRows), width: width, scratch: true}
}

func require(holds bool, what string) {
	if !holds {
		panic("ml: " + what)
	}
}
