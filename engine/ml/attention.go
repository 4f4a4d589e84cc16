package ml

import "github.com/tanto-repair/tanto/engine/internal/program"

// AttentionMask says which keys each query attends to.
type AttentionMask struct {
	// The queries of segment i attend to the keys of segment i.
	Queries, Keys Segments
	// Causal lets a segment's last query see all of its keys, and each earlier query one fewer.
	Causal bool
	// Kinds, if set, classifies each pair of a query and a key, so that each kind can have a bias.
	Kinds *PairKinds
}

// PairKinds is an input with one byte for each pair of a query and a key, such as their relative position.
type PairKinds program.PairKinds

// PairKinds declares such an input, whose bytes are all under count.
func (p *Program) PairKinds(count int) *PairKinds { return (*PairKinds)(p.inner().PairKinds(count)) }

func (k *PairKinds) inner() *program.PairKinds { return (*program.PairKinds)(k) }

// Feed takes a [queries, keys] matrix for each segment, and the offset at which each starts.
// The kinds must be padded to a multiple of four bytes. Like [Feed], it does not copy.
func (k *PairKinds) Feed(kinds []byte, offsets []int32) { k.inner().Feed(kinds, offsets) }

// Attention is multi-head scaled dot-product attention. A head may be at most 64 wide. With mask.Kinds,
// bias has a row for each query, with a score for each head and kind; otherwise it is nil.
func (p *Program) Attention(query, key, value, bias *Tensor, heads int, mask AttentionMask) *Tensor {
	converted := program.AttentionMask{Queries: mask.Queries.inner(), Keys: mask.Keys.inner(), Causal: mask.Causal, Kinds: mask.Kinds.inner()}
	return (*Tensor)(p.inner().Attention(query.inner(), key.inner(), value.inner(), bias.inner(), heads, converted))
}
