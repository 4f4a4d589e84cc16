//go:build cuda

package cuda

// #include "../call/arguments.h"
import "C"

import (
	"fmt"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/tanto-repair/tanto/kernels/internal/call"
	"github.com/tanto-repair/tanto/kernels/internal/cublas"
)

// As in common.cuh.
const (
	block = 256
	warp  = 32
)

// rowsPerPartial gives each thread of a tile 16 rows, until the scratch is full.
const rowsPerPartial = 128

// peakBlocks fills the largest GPU several times over.
const peakBlocks = 4096

type size = C.int64_t

// launcher turns calls into launches on one stream. After a failure it launches
// nothing more of that call, and keeps the error in err.
type launcher struct {
	module    cu.Module
	functions map[string]cu.Function
	stream    cu.Stream
	blas      *cublas.Handle

	slots    []uint64
	pointers []unsafe.Pointer
	launches int
	err      error
}

// arguments views the slots as a kernel's struct.
func arguments[T any](l *launcher) T { return *(*T)(unsafe.Pointer(&l.slots[0])) }

func address(floats *C.float, offset size) uint64 {
	return uint64(uintptr(unsafe.Pointer(floats))) + 4*uint64(offset)
}

func divideUp(a, b size) size { return (a + b - 1) / b }

func (l *launcher) queueAll(calls []call.Call) error {
	for _, c := range calls {
		if err := l.queue(c); err != nil {
			return fmt.Errorf("%s: %w", c.Kernel, err)
		}
	}
	return nil
}

func (l *launcher) queue(c call.Call) error {
	if _, err := call.Number(c); err != nil {
		return err
	}
	l.slots, l.err = append(l.slots[:0], c.Args...), nil
	switch name := c.Kernel; name {
	case "segment_sum":
		a := arguments[C.segment_sum_args](l)
		name, columns := form(name, a.width)
		l.tiled(name, divideUp(a.rows, block/warp), columns, 1)
	case "segment_max":
		a := arguments[C.segment_max_args](l)
		name, columns := form(name, a.width)
		l.tiled(name, a.segments, columns, 1)
	case "segment_max_grad":
		a := arguments[C.segment_max_grad_args](l)
		l.fill(address(a.dx, 0), address(a.base, 0), a.rows*a.width)
		l.flat(name, a.segments*a.width)
	case "linear":
		l.linear(arguments[C.linear_args](l))
	case "linear_grad":
		l.linearGrad(arguments[C.linear_grad_args](l))
	case "batch_norm":
		a := arguments[C.batch_norm_args](l)
		measured := a.rows * a.training
		if a.all != nil {
			measured = 0
		}
		if l.columnSums(name, measured, a.width); a.own == nil {
			l.packed(name, a.rows, a.width)
		}
	case "batch_norm_grad":
		a := arguments[C.batch_norm_grad_args](l)
		if a.all == nil {
			l.columnSums(name, a.rows, a.width)
		}
		if a.own == nil {
			l.packed(name, a.rows, a.width)
		}
	case "layer_norm":
		l.launch(name, divideUp(arguments[C.layer_norm_args](l).rows, block/warp), 1, 1)
	case "layer_norm_grad":
		l.launch(name, divideUp(arguments[C.layer_norm_grad_args](l).rows, block/warp), 1, 1)
	case "dropout":
		a := arguments[C.dropout_args](l)
		l.packed(name, a.rows, a.width)
	case "attention":
		in := arguments[C.attention_args](l).in
		l.perHead(name, in, in.query_rows)
	case "attention_grad":
		in := arguments[C.attention_grad_args](l).in
		l.perHead("attention_grad_queries", in, in.query_rows)
		l.perHead("attention_grad_keys", in, in.key_rows)
		l.perHead("attention_grad_values", in, in.key_rows)
	case "multiply":
		a := arguments[C.multiply_args](l)
		l.packed(name, a.rows, a.width)
	case "combine":
		a := arguments[C.combine_args](l)
		l.packed(name, a.rows, a.width)
	case "activation_grad":
		a := arguments[C.activation_grad_args](l)
		l.packed(name, a.rows, a.width)
	case "gru":
		a := arguments[C.gru_args](l)
		l.flat(name, a.rows*a.width)
	case "gru_grad":
		a := arguments[C.gru_grad_args](l)
		l.flat(name, a.rows*a.width)
	case "softmax_loss":
		l.launch(name, arguments[C.softmax_loss_args](l).rows, 1, 1)
	case "softmax_loss_grad":
		l.launch(name, arguments[C.softmax_loss_grad_args](l).rows, 1, 1)
	case "norm":
		partials := l.partials(divideUp(arguments[C.norm_args](l).count, 16*block), C.SCRATCH_ROWS)
		l.launch("norm_partials", partials, 1, 1)
		l.launch("norm_total", 1, 1, 1)
	case "adam":
		l.packed(name, 1, arguments[C.adam_args](l).count)
	case "peak":
		l.launch(name, peakBlocks, 1, 1)
	default:
		return fmt.Errorf("kernel %s has no CUDA version", name)
	}
	return l.err
}

// launch passes the slots as the kernel's one struct: cu copies them side by
// side, and the driver reads the whole parameter from the first pointer.
func (l *launcher) launch(name string, x, y, z size) {
	if l.err != nil || x == 0 {
		return
	}
	function, found := l.functions[name]
	if !found {
		if function, l.err = l.module.Function(name); l.err != nil {
			return
		}
		l.functions[name] = function
	}
	l.pointers = l.pointers[:0]
	for i := range l.slots {
		l.pointers = append(l.pointers, unsafe.Pointer(&l.slots[i]))
	}
	l.launches++
	l.err = function.Launch(int(x), int(y), int(z), block, 1, 1, 0, l.stream, l.pointers)
}

func (l *launcher) flat(name string, threads size) { l.launch(name, divideUp(threads, block), 1, 1) }

// form picks a kernel's 16-byte form where every row is aligned for it, and counts the threads of a row.
func form(name string, width size) (string, size) {
	if width%4 == 0 {
		return name + "_x4", width / 4
	}
	return name + "_x1", width
}

func (l *launcher) packed(name string, rows, width size) {
	name, columns := form(name, width)
	l.flat(name, rows*columns)
}

func (l *launcher) tiled(name string, blocks, width, groups size) {
	l.launch(name, blocks, divideUp(width, warp), groups)
}

// perHead gives each head of each row a thread, in the narrowest form that holds a head.
func (l *launcher) perHead(name string, in C.attention_inputs, rows size) {
	suffix := "_64"
	if in.width/in.heads <= 32 {
		suffix = "_32"
	}
	l.launch(name+suffix, divideUp(rows, block), in.heads, 1)
}

// partials turns the arguments into those of a Reduction.
func (l *launcher) partials(wanted, room size) size {
	l.slots = append(l.slots, uint64(min(wanted, room)))
	return min(wanted, room)
}

// columnSums runs the first two passes of a norm.
func (l *launcher) columnSums(name string, rows, width size) {
	l.tiled(name+"_partials", l.partials(divideUp(rows, rowsPerPartial), C.SCRATCH_ROWS/2), width, 1)
	l.flat(name+"_totals", width)
}

// fill gives `out` the values of base, or zeros without one.
func (l *launcher) fill(out, base uint64, floats size) {
	if l.err != nil || floats == 0 || out == base {
		return
	}
	if l.launches++; base == 0 {
		l.err = cu.MemsetD32Async(cu.DevicePtr(out), 0, int64(floats), l.stream)
	} else {
		l.err = cu.MemcpyDtoDAsync(cu.DevicePtr(out), cu.DevicePtr(base), 4*int64(floats), l.stream)
	}
}

// multiply writes `count` products or, with `onto`, adds them to what is there.
func (l *launcher) multiply(out uint64, onto bool, a, b cublas.Operand, rows, depth, width, count size) {
	if depth == 0 && !onto {
		l.fill(out, 0, count*rows*width)
	} else if l.err == nil && rows > 0 && depth > 0 {
		l.launches++
		l.err = l.blas.Multiply(out, onto, a, b, int(rows), int(depth), int(width), int(count))
	}
}

// eachRun visits runs of groups that have equally many rows, which cuBLAS takes in one launch.
func eachRun(groups *C.row_groups, visit func(group, firstRow, rows, count size)) {
	for group, first := size(0), size(0); group < groups.count; {
		rows, count := groups.ends[group]-first, size(1)
		for group+count < groups.count && groups.ends[group+count] == first+(count+1)*rows {
			count++
		}
		visit(group, first, rows, count)
		group, first = group+count, first+count*rows
	}
}

func (l *launcher) linear(a C.linear_args) {
	inPlace := a.base == a.out
	eachRun(&a.groups, func(group, first, rows, count size) {
		x := cublas.Operand{Address: address(a.x, first*a.depth)}
		w := cublas.Operand{Address: address(a.w, group*a.depth*a.width), Transposed: a.transposed != 0}
		l.multiply(address(a.out, first*a.width), inPlace, x, w, rows, a.depth, a.width, count)
	})
	if a.bias != nil || a.base != nil && !inPlace || a.activation != C.ACTIVATION_NONE {
		l.packed("linear_epilogue", a.groups.ends[a.groups.count-1], a.width)
	}
}

func (l *launcher) linearGrad(a C.linear_grad_args) {
	if a.dw_base != nil {
		l.fill(address(a.dw, 0), address(a.dw_base, 0), a.groups.count*a.depth*a.width)
	}
	var largest size
	eachRun(&a.groups, func(group, first, rows, count size) {
		x := cublas.Operand{Address: address(a.x, first*a.depth), Transposed: true}
		dy := cublas.Operand{Address: address(a.dy, first*a.width)}
		l.multiply(address(a.dw, group*a.depth*a.width), a.dw_base != nil, x, dy, a.depth, rows, a.width, count)
		largest = max(largest, rows)
	})
	if a.dbias != nil {
		partials := l.partials(divideUp(largest, rowsPerPartial), C.SCRATCH_ROWS/a.groups.count)
		l.tiled("bias_partials", partials, a.width, a.groups.count)
		l.flat("bias_totals", a.groups.count*a.width)
	}
}
