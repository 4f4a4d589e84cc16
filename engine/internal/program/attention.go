package program

import "unsafe"

// maxHeadWidth is MAX_HEAD_WIDTH of the kernels.
const maxHeadWidth = 64

// AttentionMask has the fields of ml.AttentionMask, which describes them.
type AttentionMask struct {
	Queries, Keys Segments
	Causal        bool
	Kinds         *PairKinds
}

// PairKinds is an input with one byte for each pair of a query and a key.
type PairKinds struct {
	count          int
	kinds, offsets *Tensor
}

// PairKinds declares such an input, whose bytes are all under count.
func (p *Program) PairKinds(count int) *PairKinds {
	return &PairKinds{count, p.Input(Variable(), 1), p.Input(Variable(), 1)}
}

// Feed gives each segment's [queries, keys] matrix, which starts at its offset.
// The kinds must be padded to a multiple of four bytes.
func (k *PairKinds) Feed(kinds []byte, offsets []int32) {
	require(len(kinds)%4 == 0, "PairKinds: the bytes are not padded")
	Feed(k.kinds, unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(kinds))), len(kinds)/4))
	Feed(k.offsets, offsets)
}

// Attention is scaled dot-product attention over packed segments, which stores no scores.
// With kinds, bias holds for each query a score per head and kind; otherwise it is nil.
func (p *Program) Attention(query, key, value, bias *Tensor, heads int, s AttentionMask) *Tensor {
	require(query.width == key.width && key.sameShape(value), "Attention: the shapes differ")
	require(query.width%heads == 0 && query.width/heads <= maxHeadWidth, "Attention: the heads do not fit the width")
	require(query.dim.matches(s.Queries.members) && key.dim.matches(s.Keys.members) && s.Queries.count.matches(s.Keys.count),
		"Attention: the segments do not fit their tensors")
	var kinds PairKinds
	if s.Kinds != nil {
		kinds = *s.Kinds
		require(bias.sameShape(matrix(query.dim, heads*kinds.count)), "Attention: the bias does not fit the kinds")
	}
	out := like(query)
	p.emit("attention", list(out, matrix(query.dim, heads)),
		list(query, key, value, bias, kinds.kinds, kinds.offsets, s.Queries.offsets, s.Keys.offsets),
		s.Queries.count, query.dim, key.dim, query.width, heads, kinds.count, flag(s.Causal))
	return out
}
