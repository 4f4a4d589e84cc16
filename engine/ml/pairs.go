package ml

import "github.com/tanto-repair/tanto/engine/internal/program"

// Pairs is every pair of a query and a key of the same segment, for attention that [Program.Attention] does not
// cover: one wide head, other scores, or weights that the model reads. Its ops have no ONNX form.
//
//	scores := p.PairDots(queries, keys, pairs)
//	context := p.PairSums(p.SegmentSoftmax(scores, pairs.ByQuery), values, pairs)
type Pairs struct {
	// The queries of segment i are paired with the keys of segment i.
	Queries, Keys Segments
	// ByQuery cuts a tensor with a row for each pair into a run for each query. It must be
	// as long as the query's segment of Keys, and empty for a query that is padding.
	ByQuery Segments
}

func (s Pairs) inner() program.Pairs {
	return program.Pairs{Queries: s.Queries.inner(), Keys: s.Keys.inner(), ByQuery: s.ByQuery.inner()}
}

// PairDots has one column: the dot product of each pair's query and key.
func (p *Program) PairDots(query, key *Tensor, s Pairs) *Tensor {
	return (*Tensor)(p.inner().PairDots(query.inner(), key.inner(), s.inner()))
}

// AdditiveScores has one column: Bahdanau's score of each pair, the dot product of tanh(query + key) with a vector of one row.
func (p *Program) AdditiveScores(query, key, vector *Tensor, s Pairs) *Tensor {
	return (*Tensor)(p.inner().AdditiveScores(query.inner(), key.inner(), vector.inner(), s.inner()))
}

// PairSums gives each query the sum of its keys' values, each times its pair's weight.
func (p *Program) PairSums(weights, values *Tensor, s Pairs) *Tensor {
	return (*Tensor)(p.inner().PairSums(weights.inner(), values.inner(), s.inner()))
}
