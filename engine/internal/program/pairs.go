package program

import "slices"

// Pairs has the fields of ml.Pairs, which describes them.
type Pairs struct{ Queries, Keys, ByQuery Segments }

// emitOverPairs appends an op whose last arguments are the kernels' struct pair_layout.
func (p *Program) emitOverPairs(kernel string, outputs, inputs []*Tensor, s Pairs, width int, scalars ...any) {
	require(s.Queries.count.matches(s.Keys.count) && s.ByQuery.count.matches(s.Queries.members), "Pairs: the segments do not fit each other")
	offsets := list(s.Queries.offsets, s.Keys.offsets, s.ByQuery.offsets)
	o := p.emit(kernel, outputs, slices.Concat(inputs, offsets), s.Queries.count, s.Queries.members, s.Keys.members, s.ByQuery.members, width)
	o.arguments, o.detail = slices.Concat(asSlots(outputs), asSlots(inputs), scalars, asSlots(offsets), o.scalars), s
}

func (s Pairs) fits(query, key *Tensor) bool {
	return query.dim.matches(s.Queries.members) && key.sameShape(matrix(s.Keys.members, query.width))
}

// PairDots computes the dot product of each pair's query and key.
func (p *Program) PairDots(query, key *Tensor, s Pairs) *Tensor {
	require(s.fits(query, key), "PairDots: the queries and keys do not fit the pairs")
	out := matrix(s.ByQuery.members, 1)
	p.emitOverPairs("pair_dots", list(out), list(query, key), s, query.width)
	return out
}

func pairDotsGradient(b *backward, o *op, dy *Tensor) {
	query, key, s := o.inputs[0], o.inputs[1], o.detail.(Pairs)
	b.accumulate(query, b.PairSums(dy, key, s))
	b.accumulate(key, b.sumsByKey(dy, query, s))
}

// PairSums gives each query the sum of its keys' values, each times its pair's weight.
func (p *Program) PairSums(weights, values *Tensor, s Pairs) *Tensor {
	require(weights.sameShape(matrix(s.ByQuery.members, 1)) && values.dim.matches(s.Keys.members), "PairSums: the weights and values do not fit the pairs")
	out := matrix(s.Queries.members, values.width)
	p.emitOverPairs("pair_sums", list(out), list(weights, values), s, values.width, flag(false))
	return out
}

// sumsByKey is PairSums with the roles of queries and keys swapped.
func (b *backward) sumsByKey(weights, x *Tensor, s Pairs) *Tensor {
	out := matrix(s.Keys.members, x.width)
	b.emitOverPairs("pair_sums", list(out), list(weights, x), s, x.width, flag(true))
	return out
}

func pairSumsGradient(b *backward, o *op, dy *Tensor) {
	weights, values, s := o.inputs[0], o.inputs[1], o.detail.(Pairs)
	b.accumulate(weights, b.PairDots(dy, values, s))
	b.accumulate(values, b.sumsByKey(weights, dy, s))
}

// AdditiveScores computes the dot product of a vector with each pair's tanh(query + key).
func (p *Program) AdditiveScores(query, key, vector *Tensor, s Pairs) *Tensor {
	require(s.fits(query, key), "AdditiveScores: the queries and keys do not fit the pairs")
	require(vector.sameShape(matrix(Fixed(1), query.width)), "AdditiveScores: the vector is not one row as wide as a query")
	out := matrix(s.ByQuery.members, 1)
	p.emitOverPairs("additive_scores", list(out), list(query, key, vector), s, query.width)
	return out
}

func additiveScoresGradient(b *backward, o *op, dy *Tensor) {
	query, key, vector := o.inputs[0], o.inputs[1], o.inputs[2]
	dquery, dkey, byQuery, dvector := like(query), like(key), like(query), like(vector)
	b.emitOverPairs("additive_scores_grad", list(dquery, dkey, byQuery), list(dy, query, key, vector), o.detail.(Pairs), query.width)
	b.emit("column_sums", list(dvector, scratch(query.width)), list(byQuery), query.dim, query.width)
	b.accumulate(query, dquery)
	b.accumulate(key, dkey)
	b.accumulate(vector, dvector)
}
