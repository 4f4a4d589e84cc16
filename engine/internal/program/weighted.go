package program

import "slices"

// linkOrder is the input that gives each link of a transposed matrix its number in the
// original, where the weights are. It is computed only for a program that reads it.
type linkOrder struct {
	input        *Tensor
	needed       bool
	links        *CSR // as last fed
	values, next []int32
}

func (o *linkOrder) feed() {
	links := o.links
	o.values = slices.Grow(o.values[:0], len(links.Sources))[:len(links.Sources)]
	o.next = append(o.next[:0], links.BackOffsets...)
	for link, source := range links.Sources {
		o.values[o.next[source]] = int32(link)
		o.next[source]++
	}
	Feed(o.input, o.values)
}

func (o *linkOrder) use() *Tensor {
	o.needed = true
	if o.links != nil {
		o.feed()
	}
	return o.input
}

// Links is the number of links.
func (r Sparse) Links() *Dim { return r.columns.dim }

// GatherWeighted is Gather with a weight for each link and head.
func (p *Program) GatherWeighted(x *Tensor, r Sparse, weights *Tensor) *Tensor {
	return p.weightedSum(nil, x, r, weights)
}

func (p *Program) weightedSum(base, x *Tensor, r Sparse, weights *Tensor) *Tensor {
	require(x.dim.matches(r.sources), "GatherWeighted: x does not have the matrix's sources as rows")
	require(weights.dim == r.Links(), "GatherWeighted: the weights do not have the matrix's links as rows")
	require(x.width%weights.width == 0, "GatherWeighted: the heads do not divide x's width")
	var order *Tensor
	if r.transposed {
		order = r.order.use()
	}
	out := matrix(r.rows, x.width)
	o := p.emit("weighted_sum", list(out), list(x, weights, r.offsets, r.columns, order, base), r.rows, x.width, weights.width)
	o.detail, o.reusable = r, base
	return out
}

func weightedSumGradient(b *backward, o *op, dy *Tensor) {
	x, weights, r := o.inputs[0], o.inputs[1], o.detail.(Sparse)
	if b.needed[x] {
		b.gradient[x] = b.weightedSum(b.gradient[x], dy, r.Transposed(), weights)
	}
	// A weight's gradient is the dot product of its link's two ends. They come out in the original matrix's order.
	if r.transposed {
		r, x, dy = r.Transposed(), dy, x
	}
	dots := like(weights)
	b.emit("link_dots", list(dots), list(dy, x, r.offsets, r.columns), r.rows, r.Links(), x.width, weights.width)
	b.accumulate(weights, dots)
}

// SegmentSoftmax normalises each column over each segment.
func (p *Program) SegmentSoftmax(x *Tensor, s Segments) *Tensor {
	require(x.dim.matches(s.members), "SegmentSoftmax: x does not have the segments' rows")
	out := like(x)
	p.emit("segment_softmax", list(out), list(x, s.offsets), s.count, x.dim, x.width)
	return out
}

// AddBias computes activation(x + bias), with a bias of one row.
func (p *Program) AddBias(x, bias *Tensor, activation Activation) *Tensor {
	require(bias.sameShape(matrix(Fixed(1), x.width)), "AddBias: the bias is not one row as wide as x")
	out := like(x)
	o := p.emit("add_bias", list(out), list(x, bias), x.dim, x.width, int(activation))
	o.detail, o.reusable = activation, x
	return out
}

// LeakyReLU computes slope * x + (1 - slope) * ReLU(x).
func (p *Program) LeakyReLU(x *Tensor, slope float64) *Tensor {
	require(slope <= 1, "LeakyReLU: the slope is over 1")
	positive := p.Combine(x, nil, 1-slope, ReLU)
	return p.Add(p.Scale(x, slope), positive)
}

// HeadDots computes the dot product of each row of x with a vector, separately for each head's columns.
// It is one dense product, with a matrix whose row h is the vector with zeros outside head h.
func (p *Program) HeadDots(x, vector *Tensor, heads int) *Tensor {
	require(vector.sameShape(matrix(Fixed(1), x.width)), "HeadDots: the vector is not one row as wide as x")
	require(heads > 0 && x.width%heads == 0, "HeadDots: the heads do not divide x's width")
	mask := make([]float32, heads*x.width)
	for column := range x.width {
		mask[column/(x.width/heads)*x.width+column] = 1
	}
	repeated := p.AddBias(p.constant(make([]float32, len(mask)), x.width), vector, Identity)
	return p.MatMulT(x, p.Multiply(repeated, p.constant(mask, x.width)))
}

// constant is an input that is fed once and for all.
func (p *Program) constant(values []float32, width int) *Tensor {
	t := p.Input(Fixed(len(values)/width), width)
	t.constant = true
	Feed(t, values)
	return t
}
