package program

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tanto-repair/tanto/kernels"
)

// SetRank says which of several ranks runs this program, each on its shard of a batch. Call it before adding any op.
func (p *Program) SetRank(rank, ranks int) { p.rank, p.ranks = rank, ranks }

func sumOverRanks(t *Tensor, background bool) *op {
	require(t.dim.fixed, "a sum over ranks has variable rows")
	return &op{kernel: kernels.SumRanks, inputs: list(t), scalars: []any{t.dim.rows * t.width, flag(background)}}
}

// SumOverRanks all-reduces the first `floats` of a buffer, for the ops that follow. It cuts them into buckets of at least
// `least` floats, and starts each bucket's sum right after the last op that touches it, so that the sums overlap with the
// rest of the backward pass.
func (p *Program) SumOverRanks(buffer *Buffer, floats, least int) {
	if p.ranks <= 1 {
		return
	}
	// lastUse maps the offset of each tensor in the buffer to the last op that touches it.
	lastUse := map[int]int{0: -1}
	for i, o := range p.ops {
		for _, t := range o.tensors() {
			if t != nil && t.place != nil && t.place.Buffer == buffer {
				lastUse[t.place.Offset] = i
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
