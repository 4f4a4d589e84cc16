package program

import (
	"math"
	"slices"
)

const (
	// A product this deep may have too few tiles to fill a GPU, so it gets scratch memory for splitting its depth (split-K).
	deepProduct = 1024
	// A weight gradient whose depth and width reach this is bound by arithmetic, so cuBLAS does it better.
	largeSide = 512
)

// castWeights gives the products a copy of their weights in bfloat16, made once in each run.
func (p *Program) castWeights() {
	copies := map[*Tensor]*Tensor{}
	p.insertBefore(func(f *fused) (added []*op) {
		if !f.product {
			return nil
		}
		for i, t := range f.terms {
			w := t.with
			if copies[w] == nil {
				copies[w] = &Tensor{dim: w.dim, width: divideUp(w.width, vector) * vector, bf16: true}
				added = append(added, newOp("cast", list(copies[w]), list(w), w.dim, w.width))
			}
			f.terms[i].with = copies[w]
		}
		if len(f.terms) == 1 && f.terms[0].offsets == nil && f.terms[0].x.width >= deepProduct && f.out.width%vector == 0 && f.out.width < largeSide {
			f.scratch = &Tensor{dim: Fixed(slicedRows), width: f.out.width, scratch: true}
		}
		return added
	})
}

// sliceRows is the number of rows in one partial sum of a weight gradient. Fewer would leave many partial sums to add up,
// and more would make too few blocks.
func sliceRows(rows, tiles int) int {
	const fewest, unit = 256, 64
	return max(fewest, (int(4*math.Sqrt(float64(rows*tiles)))/unit+1)*unit)
}

// mostSlices is an upper bound on the number of partial sums. It is monotonic in the rows, as a derivedDim must be.
func mostSlices(rows, tiles, groups int) int {
	return int(math.Sqrt(float64(rows/tiles))/4) + 1 + groups
}

// splitWeightGradients turns each linear_grad into an op for partial sums and an op that totals them. Only the second
// depends on the gradient accumulated so far, so the first ops of all layers can share a launch.
func (p *Program) splitWeightGradients() {
	var ops []*op
	for _, o := range p.ops {
		if o.kernel != "linear_grad" {
			ops = append(ops, o)
			continue
		}
		dw, dbias, x, dy := o.outputs[0], o.outputs[1], o.inputs[0], o.inputs[1]
		if min(x.width, dy.width) >= largeSide && x.bf16 && dy.bf16 {
			ops = append(ops, o)
			continue
		}
		tiles, groups := divideUp(x.width, tileColumns)*divideUp(dy.width, tileColumns), o.scalars[2].(int)
		partials := matrix(p.derive(x.dim, func(rows int) int { return mostSlices(rows, tiles, groups) * (x.width + 1) }), dy.width)
		sizes := append([]any{p.derive(x.dim, func(rows int) int { return sliceRows(rows, tiles) })}, o.scalars...)
		ops = append(ops,
			newOp("weight_partials", list(partials), o.inputs[:3], slices.Concat([]any{flag(dbias != nil)}, sizes)...),
			newOp("weight_totals", list(dw, dbias), list(partials, o.inputs[3], o.inputs[4]), sizes...))
	}
	p.ops = ops
}
