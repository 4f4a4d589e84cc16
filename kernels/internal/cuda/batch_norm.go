//go:build cuda

package cuda

// #include "../call/launch.h"
import "C"

// normBlocksEach is the number of blocks for each multiprocessor in a pass of batch norm. Two run at a time.
const normBlocksEach = 4

// normPass launches a kernel whose blocks divide the rows among them, and returns the number of blocks.
func (l *launcher) normPass(name string, rows, width, mostBlocks size) size {
	name, columns := form(name, 8, width)
	blocks := min(divideUp(rows, 2*C.BLOCK_ROWS), mostBlocks)
	l.launch(name, blocks, divideUp(columns, C.ROW_LANES), 1)
	return blocks
}

// normPartials computes the partial column sums, unless the op before has summed them already, and adds their number to the
// arguments.
func (l *launcher) normPartials(name string, rows, width size, summed bool) {
	if summed {
		l.partials(divideUp(rows, l.tileRows(rows)))
	} else {
		l.partials(l.normPass(name, rows, width, C.SCRATCH_ROWS/2))
	}
}

func (l *launcher) batchNorm(a C.batch_norm_args, summed bool) {
	measured, totals := a.rows*a.training, "batch_norm_totals_pivoted"
	if a.all != nil {
		measured = 0
	}
	if summed {
		totals = "batch_norm_totals_summed"
	}
	l.normPartials("batch_norm_partials", measured, a.width, summed)
	l.launch(totals, divideUp(a.width, C.TOTAL_COLUMNS), 1, 1)
	if a.own == nil {
		l.normPass("batch_norm", a.rows, a.width, normBlocksEach*l.multiprocessors)
	}
}

func (l *launcher) batchNormGrad(a C.batch_norm_grad_args, summed bool) {
	if a.all == nil {
		l.normPartials("batch_norm_grad_partials", a.rows, a.width, summed)
		l.launch("batch_norm_grad_totals", divideUp(a.width, C.TOTAL_COLUMNS), 1, 1)
	}
	if a.own == nil {
		l.normPass("batch_norm_grad", a.rows, a.width, normBlocksEach*l.multiprocessors)
	}
}
