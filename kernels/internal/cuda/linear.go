//go:build cuda

package cuda

// #include "../call/launch.h"
import "C"

import (
	"gorgonia.org/cu"

	"github.com/tanto-repair/tanto/kernels/internal/cublas"
)

// This file has the products that go to cuBLAS.

// rowsPerPartial is the number of rows in one partial sum, or 16 for each thread. It rises when the scratch cannot hold that
// many sums.
const rowsPerPartial = 128

func matrixAt(tensor *C.float, offset size, transposed bool) cublas.Matrix {
	return cublas.Matrix{Address: address(tensor, offset) &^ C.BF16_TAG, BF16: isBF16(tensor), Transposed: transposed}
}

// fill gives `out` the fp32 values of base, or zeros without one.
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
func (l *launcher) multiply(out cublas.Matrix, onto bool, a, b cublas.Matrix, rows, depth, width, count size) {
	if depth == 0 && !onto {
		l.fill(out.Address, 0, count*rows*width)
	} else if l.err == nil && rows > 0 && depth > 0 {
		l.launches++
		l.err = l.blas.Multiply(out, onto, a, b, int(rows), int(depth), int(width), int(count))
	}
}

// eachRun visits consecutive groups with equally many rows together, since cuBLAS can do those in one batched launch.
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

// multiplyGroups multiplies each group's rows of x by its weights.
func (l *launcher) multiplyGroups(out *C.float, onto bool, x, w *C.float, transposed bool, depth, width size, groups *C.row_groups) {
	eachRun(groups, func(group, first, rows, count size) {
		l.multiply(matrixAt(out, first*width, false), onto,
			matrixAt(x, first*depth, false), matrixAt(w, group*depth*width, transposed), rows, depth, width, count)
	})
}

func (l *launcher) linear(a C.linear_args) {
	inPlace := a.base == a.out
	l.multiplyGroups(a.out, inPlace, a.x, a.w, a.transposed != 0, a.depth, a.width, &a.groups)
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
		l.multiply(matrixAt(a.dw, group*a.depth*a.width, false), a.dw_base != nil,
			matrixAt(a.x, first*a.depth, true), matrixAt(a.dy, first*a.width, false), a.depth, rows, a.width, count)
		largest = max(largest, rows)
	})
	if a.dbias != nil {
		l.biasGrad(largest, a.width, a.groups.count)
	}
}

// biasGrad takes the slots as a linear_grad's, whose largest group has so many rows.
func (l *launcher) biasGrad(rows, width, groups size) {
	partials := l.partials(min(divideUp(rows, rowsPerPartial), C.SCRATCH_ROWS/groups))
	l.tiled("bias_partials", partials, width, groups)
	l.tiled("bias_totals", 1, width, groups)
}

// columnSums is the gradient of a linear layer's bias, without that of its weights.
func (l *launcher) columnSums(a C.column_sums_args) {
	l.slots = append(l.slots[:0], make([]uint64, C.sizeof_linear_grad_args/8)...)
	grad := &jobsOf[C.linear_grad_args](l.slots)[0]
	grad.dbias, grad.scratch, grad.dy, grad.width = a.out, a.scratch, a.x, a.width
	grad.groups.count, grad.groups.ends[0] = 1, a.rows
	l.biasGrad(a.rows, a.width, 1)
}
