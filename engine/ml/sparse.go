package ml

import "github.com/tanto-repair/tanto/engine/internal/program"

// Sparse is an input that holds a sparse matrix of ones, such as a graph's adjacency matrix.
// Each one is a link, from a source row to the row that [Program.Gather] adds it to.
type Sparse program.Sparse

// Sparse declares a matrix with so many rows, whose links come from tensors of `sources` rows.
func (p *Program) Sparse(rows, sources *Dim) Sparse {
	return Sparse(p.inner().Sparse(rows.inner(), sources.inner()))
}

func (s Sparse) inner() program.Sparse { return program.Sparse(s) }

// Feed gives the matrix its links for the next run, and sets both of its sizes. Like [Feed], it does not copy.
func (s Sparse) Feed(links *CSR) { s.inner().Feed((*program.CSR)(links)) }

// Links is the number of links. A tensor with these rows has one for each link, in the order of [CSR.Sources].
func (s Sparse) Links() *Dim { return (*Dim)(s.inner().Links()) }

// Transposed is the same input with every link reversed. The links keep their numbers.
func (s Sparse) Transposed() Sparse { return Sparse(s.inner().Transposed()) }

// Segments views a matrix whose rows take consecutive sources, such as that from graphs to their nodes, as those runs.
func (s Sparse) Segments() Segments { return Segments(s.inner().Segments()) }

// Segments is an input that cuts a tensor's rows into consecutive runs, such as
// the tokens of each sequence. Any rows after the last run are padding.
type Segments program.Segments

// Segments declares `count` runs over tensors of `members` rows.
func (p *Program) Segments(count, members *Dim) Segments {
	return Segments(p.inner().Segments(count.inner(), members.inner()))
}

func (s Segments) inner() program.Segments { return program.Segments(s) }

// Feed takes the first row of each run, followed by the end of the last. Like [Feed], it does not copy.
func (s Segments) Feed(offsets []int32) { s.inner().Feed(offsets) }

// Gather multiplies x by a sparse matrix: each row of the result is the sum of its source rows of x.
// That passes messages along edges, looks up embeddings, repeats rows, and pools by sum.
func (p *Program) Gather(x *Tensor, s Sparse) *Tensor { return p.GatherOnto(nil, x, s, Identity) }

// GatherOnto computes activation(base + Gather(x, s)) in one pass. base may be nil.
func (p *Program) GatherOnto(base, x *Tensor, s Sparse, activation Activation) *Tensor {
	return (*Tensor)(p.inner().GatherOnto(base.inner(), x.inner(), s.inner(), activation.inner()))
}

// GatherWeighted is Gather with each source row multiplied by its link's weight. weights has s.Links() rows, and
// a column for each head. The heads share x's columns equally. Both x and the weights get gradients.
func (p *Program) GatherWeighted(x *Tensor, s Sparse, weights *Tensor) *Tensor {
	return (*Tensor)(p.inner().GatherWeighted(x.inner(), s.inner(), weights.inner()))
}

// SegmentSoftmax takes a softmax of each column over each segment, such as over the edges that enter a node.
func (p *Program) SegmentSoftmax(x *Tensor, s Segments) *Tensor {
	return (*Tensor)(p.inner().SegmentSoftmax(x.inner(), s.inner()))
}

// MaxPool takes each column's maximum over each segment, or 0 for an empty one. Of equal rows, the first gets the gradient.
func (p *Program) MaxPool(x *Tensor, s Segments) *Tensor {
	return (*Tensor)(p.inner().MaxPool(x.inner(), s.inner()))
}
