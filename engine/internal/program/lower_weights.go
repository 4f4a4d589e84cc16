package program

import (
	"math"
	"slices"
)

const (
	// From this depth on, a product's few tiles may not fill a GPU, and it gets room to split its depth.
	deepProduct = 1024
	// From this depth and width on, a weight's gradient is bound by arithmetic, and goes to cuBLAS.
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

// sliceRows balances two costs: short slices leave many partial results, and long ones make few blocks.
func sliceRows(rows, tiles int) int {
	const fewest, unit = 256, 64
	return max(fewest, (int(4*math.Sqrt(float64(rows*tiles)))/unit+1)*unit)
}

// mostSlices bounds the slices of some rows in several groups, and never falls as the rows rise.
func mostSlices(rows, tiles, groups int) int {
	return int(math.Sqrt(float64(rows/tiles))/4) + 1 + groups
}

// splitWeightGradients turns each linear_grad into partial sums and their totals. Only the totals wait for
// the gradient so far, so the partial sums of all layers can share a launch.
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
