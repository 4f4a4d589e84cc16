//go:build cuda

package cuda

// #include "../call/launch.h"
import "C"

import (
	"slices"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/cublas"
	"github.com/tanto-repair/tanto/kernels/internal/driver"
)

type size = C.int64_t

// launcher starts kernels on one stream. After a failure it starts nothing more, and keeps the error in err.
type launcher struct {
	module    cu.Module
	functions map[string]*driver.Function
	stream    cu.Stream
	blas      *cublas.Handle
	level     call.Level
	// overlaps lets a kernel start before the last has ended; see await_previous_kernel.
	overlaps        bool
	multiprocessors size

	slots    []uint64 // the arguments of the current kernel
	batches  []*batch // the first `open` are waiting for flush
	open     int
	launches int
	err      error
}

// batch is the jobs of one launch.
type batch struct {
	kernel      string
	sharedBytes size
	used        uintptr // of the arguments' bytes
	parameter   *jobs
}

// jobs mirrors the struct Jobs in common.cuh.
type jobs struct {
	header    C.jobs_header
	arguments [C.PARAMETER_BYTES - C.sizeof_jobs_header]byte
}

// arguments views the slots as a kernel's struct.
func arguments[T any](l *launcher) T { return *(*T)(unsafe.Pointer(&l.slots[0])) }

// jobsOf views a call's slots as its lists of arguments.
func jobsOf[T any](slots []uint64) []T {
	first := (*T)(unsafe.Pointer(&slots[0]))
	return unsafe.Slice(first, uintptr(8*len(slots))/unsafe.Sizeof(*first))
}

func isBF16(tensor *C.float) bool { return uintptr(unsafe.Pointer(tensor))&C.BF16_TAG != 0 }

// address returns the address of a tensor's element. It keeps the lowest bit, which marks bfloat16.
func address(tensor *C.float, offset size) uint64 {
	if !isBF16(tensor) {
		offset *= 2
	}
	return uint64(uintptr(unsafe.Pointer(tensor))) + 2*uint64(offset)
}

func divideUp(a, b size) size { return (a + b - 1) / b }

func (l *launcher) start(name string, grid [3]size, sharedBytes size, parameter unsafe.Pointer) {
	if l.err != nil || grid[0] == 0 {
		return
	}
	function := l.functions[name]
	if function == nil {
		if function, l.err = driver.FindFunction(l.module, name); l.err != nil {
			return
		}
		l.functions[name] = function
	}
	l.launches++
	l.err = function.Launch(l.stream, driver.Launch{
		Grid: [3]int{int(grid[0]), int(grid[1]), int(grid[2])}, Threads: C.BLOCK, SharedBytes: int(sharedBytes), Overlaps: l.overlaps,
	}, parameter)
}

// launch passes the slots as the kernel's one struct.
func (l *launcher) launch(name string, x, y, z size) {
	l.start(name, [3]size{x, y, z}, 0, unsafe.Pointer(&l.slots[0]))
}

// addJob puts a job in a launch with others of its kernel. None starts before flush.
func addJob[T any](l *launcher, kernel string, blocks, sharedBytes size, job *T) {
	if blocks == 0 {
		return
	}
	bytes := unsafe.Sizeof(*job)
	at := slices.IndexFunc(l.batches[:l.open], func(b *batch) bool {
		return b.kernel == kernel && b.parameter.header.count < C.MAX_JOBS && b.used+bytes <= uintptr(len(b.parameter.arguments))
	})
	if at < 0 {
		if l.open == len(l.batches) {
			l.batches = append(l.batches, &batch{parameter: &jobs{}})
		}
		at = l.open
		l.open++
		b := l.batches[at]
		b.kernel, b.sharedBytes, b.used, b.parameter.header.count = kernel, sharedBytes, 0, 0
	}
	b := l.batches[at]
	copy(b.parameter.arguments[b.used:], unsafe.Slice((*byte)(unsafe.Pointer(job)), bytes))
	b.parameter.header.ends[b.parameter.header.count] = C.int32_t(b.blocks() + blocks)
	b.parameter.header.count++
	b.used += bytes
}

func (b *batch) blocks() size {
	if b.parameter.header.count == 0 {
		return 0
	}
	return size(b.parameter.header.ends[b.parameter.header.count-1])
}

func (l *launcher) flush() {
	for _, b := range l.batches[:l.open] {
		l.start(b.kernel, [3]size{b.blocks(), 1, 1}, b.sharedBytes, unsafe.Pointer(b.parameter))
	}
	l.open = 0
}

func (l *launcher) flat(name string, threads size) { l.launch(name, divideUp(threads, C.BLOCK), 1, 1) }

// form picks the variant of a kernel in which a thread handles `lanes` elements, if that divides the width, and otherwise
// the variant for one element. It also returns the number of threads for a row.
func form(name string, lanes, width size) (string, size) {
	if width%lanes != 0 {
		return name + "_x1", width
	}
	return name + "_x" + string(rune('0'+lanes)), width / lanes
}

// packed launches one of PACKED_KERNELS, and typed one of TYPED_KERNELS, in the flat shape.
func (l *launcher) packed(name string, rows, width size) {
	name, columns := form(name, 4, width)
	l.flat(name, rows*columns)
}

func (l *launcher) typed(name string, rows, width size) {
	name, columns := form(name, 8, width)
	l.flat(name, rows*columns)
}

func (l *launcher) tiled(name string, blocks, width, groups size) {
	l.launch(name, blocks, divideUp(width, C.WARP), groups)
}

// partials appends the number of partial sums to the arguments, which makes them a Reduction of common.cuh.
func (l *launcher) partials(count size) size {
	l.slots = append(l.slots, uint64(count))
	return count
}
