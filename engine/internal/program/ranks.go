package program

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tanto-repair/tanto/kernels"
)

// SetRank makes this one of several ranks' programs, each with its part of a batch. It must come before any op.
func (p *Program) SetRank(rank, ranks int) { p.rank, p.ranks = rank, ranks }

func sumOverRanks(t *Tensor, background bool) *op {
	require(t.dim.fixed, "a sum over ranks has variable rows")
	return &op{kernel: kernels.SumRanks, inputs: list(t), scalars: []any{t.dim.rows * t.width, flag(background)}}
}

// SumOverRanks adds up the first floats of a buffer over the ranks, for the ops that follow. It cuts them into
// buckets of at least `least`, and starts on each as soon as the ops so far are done with it.
func (p *Program) SumOverRanks(buffer *Buffer, floats, least int) {
	if p.ranks <= 1 {
		return
	}
	// lastUse maps the offset of each tensor in the buffer to the last op that touches it.
	lastUse := map[int]int{0: -1}
	for i, o := range p.ops {
		for _, t := range o.tensors() {
			if t != nil && t.outside != nil && t.outside.Buffer == buffer {
				lastUse[t.outside.Offset] = i
			}
		}
	}
	type bucket struct{ start, end, after int }
	var buckets []bucket
	for _, offset := range slices.Sorted(maps.Keys(lastUse)) {
		if len(buckets) == 0 || offset-buckets[len(buckets)-1].start >= least {
			if len(buckets) > 0 {
				buckets[len(buckets)-1].end = offset
			}
			buckets = append(buckets, bucket{offset, floats, -1})
		}
		open := &buckets[len(buckets)-1]
		open.after = max(open.after, lastUse[offset])
	}
	slices.SortStableFunc(buckets, func(a, b bucket) int { return cmp.Compare(b.after, a.after) })
	buckets[0].after = len(p.ops) - 1 // the last sum waits for all of them
	for i, b := range buckets {
		p.ops = slices.Insert(p.ops, b.after+1, sumOverRanks(p.At(Place{buffer, b.start}, 1, b.end-b.start), i > 0))
	}
}
