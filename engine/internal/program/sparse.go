package program

// CSR has the fields of ml.CSR, which describes them.
type CSR struct{ Offsets, Sources, BackOffsets, Rows []int32 }

// Sparse is an input that holds a sparse matrix of ones in CSR form, with its transpose.
type Sparse struct {
	rows, sources                           *Dim
	offsets, columns, backOffsets, backRows *Tensor
	transposed                              bool // from the matrix that is fed
	order                                   *linkOrder
}

// Sparse declares a matrix of [rows, sources].
func (p *Program) Sparse(rows, sources *Dim) Sparse {
	links := Variable()
	return Sparse{
		rows: rows, sources: sources, offsets: p.Input(Variable(), 1), columns: p.Input(links, 1),
		backOffsets: p.Input(Variable(), 1), backRows: p.Input(links, 1), order: &linkOrder{input: p.Input(links, 1)},
	}
}

// Transposed swaps the matrix and its transpose.
func (r Sparse) Transposed() Sparse {
	return Sparse{r.sources, r.rows, r.backOffsets, r.backRows, r.offsets, r.columns, !r.transposed, r.order}
}

// Segments views a matrix whose rows take consecutive sources, such as that from graphs to their nodes, as those runs.
func (r Sparse) Segments() Segments { return Segments{r.rows, r.sources, r.offsets} }

// Feed gives the matrix its links for the next run. With a fixed number of sources, the transpose may be left out if no op
// reads it.
func (r Sparse) Feed(links *CSR) {
	r.rows.Set(len(links.Offsets) - 1)
	Feed(r.offsets, links.Offsets)
	Feed(r.columns, links.Sources)
	if links.BackOffsets != nil || !r.sources.fixed {
		r.sources.Set(len(links.BackOffsets) - 1)
		Feed(r.backOffsets, links.BackOffsets)
		Feed(r.backRows, links.Rows)
	}
	r.order.links = links
	if r.order.needed {
		r.order.feed()
	}
}

// Segments cuts the rows of a tensor into consecutive runs. Rows after the last are padding.
type Segments struct {
	count, members *Dim
	offsets        *Tensor
}

// Segments declares an input that cuts tensors of `members` rows into `count` runs.
func (p *Program) Segments(count, members *Dim) Segments {
	return Segments{count, members, p.Input(Variable(), 1)}
}

// Feed gives the start of each run, and then the end of the last.
func (s Segments) Feed(offsets []int32) {
	s.count.Set(len(offsets) - 1)
	Feed(s.offsets, offsets)
}
