//go:build cuda

package cuda

// #include "../call/launch.h"
import "C"

import (
	"fmt"
	"slices"
)

// This file chooses how to run fused_sum and product at the sizes in hand. The choices depend on the sizes
// and the GPU alone, so results repeat.

const (
	// A gather whose source has this many times its rows has too few blocks for its links inside a product.
	mostFusedFanIn = 4
	// From about this depth and width on, a product is bound by arithmetic, and goes to cuBLAS.
	largeSide = 512
)

// These count rows for each multiprocessor.
const (
	middleTilesFrom  = 128
	tallTilesFrom    = 1024
	fusedGathersFrom = 64
	longRunsFrom     = 1024
	residentRows     = 48 // the rows of threads of a sum that run at once
)

const (
	longRun     = 64 // the rows that a block of a large sum takes in turn
	tableShares = 4  // the rows of threads that share a row of a table's gradient
)

func columnTiles(width size) size { return divideUp(width, C.TILE_COLUMNS) }

// runs counts the runs that cut each group into so many rows.
func runs(groups *C.row_groups, rows size) (count size) {
	start := size(0)
	for _, end := range groups.ends[:groups.count] {
		count, start = count+divideUp(end-start, rows), end
	}
	return count
}

// tileRows is the height of a product's tile, and of the rows of one partial column sum. Taller tiles read the
// weights less often, and lower ones make enough blocks of a small batch.
func (l *launcher) tileRows(rows size) size {
	switch each := rows / l.multiprocessors; {
	case each >= tallTilesFrom:
		return 128
	case each >= middleTilesFrom:
		return 64
	}
	return C.FEWEST_TILE_ROWS
}

// linkShares is how many rows of threads share the links of one row of a sum.
func (l *launcher) linkShares(a *C.fused_args, slices size) size {
	wanted := slices / 2
	for _, t := range a.term[:a.terms] {
		if t.with != nil {
			return tableShares
		} else if t.offsets != nil {
			// Threads that would be idle anyway may as well shorten the longest row.
			wanted = max(wanted, t.x_rows/a.rows/8, min(4, residentRows*l.multiprocessors/a.rows))
		}
	}
	split := size(1)
	for 2*split <= min(wanted, C.BLOCK_ROWS) {
		split *= 2
	}
	return split
}

func (l *launcher) addSum(a C.fused_args, slices size) {
	if a.rows == 0 {
		return
	}
	job := C.fused_job{a: a, slices: slices, split: 1, block_rows: l.tileRows(a.rows)}
	if a.column_sums == nil {
		job.split = l.linkShares(&a, slices)
		if job.block_rows = C.BLOCK_ROWS / job.split; job.split == 1 && a.rows >= longRunsFrom*l.multiprocessors {
			job.block_rows = longRun
		}
	}
	addJob(l, "fused_sum_rows", divideUp(a.rows, job.block_rows)*columnTiles(a.width), 0, &job)
}

// bare returns arguments without an epilogue or terms.
func bare(out *C.float, rows, width size) C.fused_args {
	return C.fused_args{out: out, rows: rows, width: width, factor: 1}
}

func withTerm(a C.fused_args, t C.fused_term) C.fused_args {
	a.terms, a.term[0] = 1, t
	return a
}

func hasEpilogue(a C.fused_args) bool {
	return a.bias != nil || a.keys != nil || a.y != nil || a.base != nil || a.normed != nil || a.column_sums != nil ||
		a.factor != 1 || a.activation != C.ACTIVATION_NONE
}

func usesBLAS(a *C.fused_args) bool {
	t := a.term[0]
	if !isBF16(t.with) {
		return true
	}
	return a.terms == 1 && t.offsets == nil && isBF16(t.x) && isBF16(a.out) && min(t.depth, a.width, a.rows) >= largeSide
}

// products takes up to three rounds of launches: gathers that run apart, the products, and epilogues that run apart.
func (l *launcher) products(given []C.fused_args) {
	jobs := slices.DeleteFunc(slices.Clone(given), func(a C.fused_args) bool { return a.rows == 0 })
	height := size(0)
	for i := range jobs {
		l.gatherApart(&jobs[i])
		height = max(height, l.tileRows(jobs[i].rows))
	}
	l.flush()
	type unfinished struct {
		args   C.fused_args
		slices size
	}
	var rest []unfinished
	for _, a := range jobs {
		if usesBLAS(&a) {
			for i, t := range a.term[:a.terms] {
				l.multiplyGroups(a.out, i > 0, t.x, t.with, a.transposed != 0, t.depth, a.width, &a.groups)
			}
			if hasEpilogue(a) {
				rest = append(rest, unfinished{withTerm(a, C.fused_term{x: a.out}), 1})
			}
		} else if slices := l.depthSlices(&a, height); slices > 1 {
			parts := withTerm(bare(a.scratch, a.rows, a.width), a.term[0])
			parts.transposed, parts.groups = a.transposed, a.groups
			l.addProduct(parts, slices, height)
			rest = append(rest, unfinished{withTerm(a, C.fused_term{x: a.scratch}), slices})
		} else {
			l.addProduct(a, 1, height)
		}
	}
	l.flush()
	for _, a := range rest {
		l.addSum(a.args, a.slices)
	}
}

// gatherApart moves the gathers that would hold a product up into a sum of their own. A small product has too
// few blocks to hide the three dependent loads of each.
func (l *launcher) gatherApart(a *C.fused_args) {
	apart := usesBLAS(a) || a.rows < fusedGathersFrom*l.multiprocessors
	for i, t := range a.term[:a.terms] {
		if t.offsets != nil && (apart || !isBF16(t.x) || !isBF16(t.gathered) || t.x_rows > mostFusedFanIn*a.rows) {
			a.term[i] = C.fused_term{x: t.gathered, with: t.with, depth: t.depth}
			t.with = nil
			l.addSum(withTerm(bare(t.gathered, a.rows, t.depth), t), 1)
		}
	}
}

// depthSlices cuts a deep product until every multiprocessor has a few blocks.
func (l *launcher) depthSlices(a *C.fused_args, height size) size {
	if a.scratch == nil {
		return 1
	}
	blocks := runs(&a.groups, height) * columnTiles(a.width)
	return min(columnTiles(a.term[0].depth), 3*l.multiprocessors/blocks, C.SLICED_ROWS/a.rows)
}

// addProduct takes the height of the call's tallest tile, so that its jobs share a launch.
func (l *launcher) addProduct(a C.fused_args, slices, height size) {
	if a.column_sums != nil {
		height = l.tileRows(a.rows)
	}
	// The tiles of x and of the weights, and then a gather's offsets.
	shared := (height+C.TILE_COLUMNS)*C.TILE_ROW_BYTES + 4*(height+1)
	job := C.fused_job{a: a, slices: slices}
	addJob(l, fmt.Sprint("product_", height), runs(&a.groups, height)*slices*columnTiles(a.width), shared, &job)
}
