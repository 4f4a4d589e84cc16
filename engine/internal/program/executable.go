package program

import (
	"math"
	"slices"

	"github.com/tanto-repair/tanto/kernels"
)

// Executable is a program bound to a device. Its memory is planned for the
// largest inputs seen so far, so a steady run allocates nothing.
type Executable struct {
	program  *Program
	device   Device
	capacity map[*Dim]int // of the variable dims
	layout   layout
	arena    uint64
	calls    []kernels.Call
	sizes    []sizeSlot
	// writeInputs is copyInputs, bound once so that a step allocates nothing.
	writeInputs func([]byte)
}

// sizeSlot is a kernel argument that must be set to a Dim's rows before each run.
type sizeSlot struct {
	slot *uint64
	dim  *Dim
}

// Compile binds a finished program to a device. The first Run allocates its memory.
func (p *Program) Compile(device Device) *Executable {
	p.prune()
	if device.Offers("fused_sum") {
		p.lower(device.Offers("cast"))
	} else if roundsLikeAGPU() {
		p.roundLikeAGPU()
	}
	e := &Executable{program: p, device: device, capacity: map[*Dim]int{}}
	e.writeInputs = e.copyInputs
	tensors := slices.Clone(p.inputs)
	for _, o := range p.ops {
		tensors = append(tensors, o.outputs...)
	}
	for _, t := range tensors {
		if t != nil && !t.dim.fixed {
			e.capacity[t.dim] = 0
		}
	}
	return e
}

// Run stages and launches.
func (e *Executable) Run() error {
	if err := e.Stage(); err != nil {
		return err
	}
	return e.Launch()
}

func (e *Executable) fits() bool {
	for dim, capacity := range e.capacity {
		if dim.rows > capacity {
			return false
		}
	}
	return e.arena != 0
}

func (e *Executable) plannedRows(dim *Dim) int { return max(dim.rows, e.capacity[dim]) }

const spareRows = 32

// replan plans and allocates the memory again, for larger inputs. It adds an eighth to each size, so that this is rarely
// needed.
func (e *Executable) replan() error {
	for dim, capacity := range e.capacity {
		e.capacity[dim] = max(capacity, dim.rows+dim.rows/8+spareRows)
	}
	for _, d := range e.program.derived {
		e.capacity[d.dim] = d.rule(e.plannedRows(d.from))
	}
	e.Close()
	e.layout = e.program.plan(e.plannedRows)
	arena, err := e.device.Alloc(e.layout.bytes)
	if err != nil {
		return err
	}
	e.arena = arena
	e.bind()
	return nil
}

func (e *Executable) bind() {
	e.calls, e.sizes = nil, nil
	for _, o := range e.program.ops {
		slots := o.slots()
		args := make([]uint64, len(slots))
		for i, value := range slots {
			slot := &args[i]
			switch value := value.(type) {
			case *Tensor:
				*slot = e.address(value)
			case capacityOf:
				*slot = uint64(e.plannedRows(value.dim))
			case *Dim:
				e.sizes = append(e.sizes, sizeSlot{slot, value})
			case int:
				*slot = uint64(value)
			default:
				*slot = math.Float64bits(value.(float64))
			}
		}
		e.calls = append(e.calls, kernels.Call{Kernel: o.kernel, Args: args})
	}
}

func (e *Executable) address(t *Tensor) uint64 {
	switch {
	case t == nil:
		return 0
	case t.place != nil:
		return t.place.address()
	}
	span, placed := e.layout.spans[t]
	require(placed, "a tensor belongs to another program")
	return e.arena + uint64(span.start+bf16Tag*flag(t.bf16))
}

// Read waits for the last run and returns a kept tensor, in the memory of `into` if it fits.
func (e *Executable) Read(t *Tensor, into []float32) ([]float32, error) {
	require(t.kept || t.input || t.place != nil, "Read: the tensor was not kept")
	into = slices.Grow(into[:0], t.bytes()/4)[:t.bytes()/4]
	return into, e.device.Download(Bytes(into), e.address(t))
}

// Bytes is the size of the planned memory.
func (e *Executable) Bytes() int { return e.layout.bytes }

// Close frees the planned memory. A later Run takes it again.
func (e *Executable) Close() { release(e.device, &e.arena) }
