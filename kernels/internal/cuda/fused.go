//go:build cuda

package cuda

// #include "../call/launch.h"
import "C"

import (
	"fmt"
	"slices"
)

// This file chooses the launch configurations of fused_sum and product. They depend only on the tensors' sizes and the GPU,
// so results repeat bit for bit.

const (
	// A gather with more than this many source rows for each result row runs in a launch of its own, because a product would
	// give it too few blocks.
	mostFusedFanIn = 4
	// A product whose depth and width reach this is bound by arithmetic, so cuBLAS does it better.
	largeSide = 512
)

// These thresholds are in rows for each multiprocessor.
const (
	middleTilesFrom  = 128
	tallTilesFrom    = 1024
	fusedGathersFrom = 64
	longRunsFrom     = 1024
	residentRows     = 48 // rows of a sum that one multiprocessor works on at once
)

const (
	longRun     = 64 // rows for each block of a large sum
	tableShares = 4  // linkShares for an embedding's gradient
)

func columnTiles(width size) size { return divideUp(width, C.TILE_COLUMNS) }

// runs counts the pieces that result from cutting each group into pieces of at most `rows` rows.
func runs(groups *C.row_groups, rows size) (count size) {
	start := size(0)
	for _, end := range groups.ends[:groups.count] {
		count, start = count+divideUp(end-start, rows), end
	}
	return count
}

// tileRows is the height of a product's tile, which is also the number of rows in one partial column sum. Taller tiles read
// the weights less often, but a small batch needs low ones to make enough blocks.
func (l *launcher) tileRows(rows size) size {
	switch each := rows / l.multiprocessors; {
	case each >= tallTilesFrom:
		return 128
	case each >= middleTilesFrom:
		return 64
	}
	return C.FEWEST_TILE_ROWS
}

// linkShares is the number of parts into which a sum splits each row's links, so that several rows of threads can work on
// them.
func (l *launcher) linkShares(a *C.fused_args, slices size) size {
	wanted := slices / 2
	for _, t := range a.term[:a.terms] {
		if t.with != nil {
			return tableShares
		} else if t.offsets != nil {
			// If the GPU has idle threads, splitting further shortens the wait for the row with the most links.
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

// products launches in up to three phases: the gathers that are not fused, the products, and the epilogues that are not
// fused.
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

// gatherApart launches a product's gathers separately where fusing them would be slower. A gather makes three dependent
// loads (offset, index, row), and a small product has too few blocks to hide their latency.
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

// depthSlices is the number of parts for a split-K product: enough to give every multiprocessor a few blocks.
func (l *launcher) depthSlices(a *C.fused_args, height size) size {
	if a.scratch == nil {
		return 1
	}
	blocks := runs(&a.groups, height) * columnTiles(a.width)
	return min(columnTiles(a.term[0].depth), 3*l.multiprocessors/blocks, C.SLICED_ROWS/a.rows)
}

// addProduct queues one product. All jobs of a call are given the same tile height, so that they can share a launch.
func (l *launcher) addProduct(a C.fused_args, slices, height size) {
	if a.column_sums != nil {
		height = l.tileRows(a.rows)
	}
	// Shared memory holds a tile of x, a tile of the weights, and a gather's offsets.
	shared := (height+C.TILE_COLUMNS)*C.TILE_ROW_BYTES + 4*(height+1)
	job := C.fused_job{a: a, slices: slices}
	addJob(l, fmt.Sprint("product_", height), runs(&a.groups, height)*slices*columnTiles(a.width), shared, &job)
}
