package program

import (
	"cmp"
	"slices"
)

// fuse joins ops so that fewer tensors pass through memory. The ops stay in an order in which they can run.
func (p *Program) fuse() {
	for i := 0; i < len(p.ops); i++ {
		for p.ops[i].fused() != nil && p.absorbAProducer(i) {
			i--
		}
	}
	for _, o := range slices.Clone(p.ops) {
		switch o.kernel {
		case "layer_norm":
			p.fuseLayerNorm(o)
		case "batch_norm", "batch_norm_grad":
			p.fuseColumnSums(o)
		}
	}
	for _, o := range slices.Clone(p.ops) {
		if o.kernel == "product" {
			for i := range o.fused().terms {
				p.fuseGather(o, i)
			}
		}
	}
}

// reads counts the slots in which ops read a tensor.
func (p *Program) reads(t *Tensor) (count int) {
	for _, o := range p.ops {
		for _, input := range o.inputs {
			count += flag(input == t)
		}
	}
	return count
}

// producer finds the fused op that writes t, if nothing between it and the op at index `reader` prevents merging the two.
func (p *Program) producer(t *Tensor, reader int) (at int, f *fused) {
	at = slices.IndexFunc(p.ops[:reader], func(o *op) bool { return o.fused() != nil && o.fused().out == t })
	if at < 0 || p.ops[at].conflicts(p.ops[reader]) {
		return -1, nil
	}
	for _, between := range p.ops[at+1 : reader] {
		if between.conflicts(p.ops[at]) || between.conflicts(p.ops[reader]) {
			return -1, nil
		}
	}
	return at, p.ops[at].fused()
}

// absorbAProducer merges the op that computes one of the reader's inputs into the reader, if nothing else reads that input.
func (p *Program) absorbAProducer(reader int) bool {
	for _, t := range p.ops[reader].inputs {
		if t == nil || !t.isIntermediate() {
			continue
		}
		at, first := p.producer(t, reader)
		if first == nil || p.reads(t) > 1 {
			continue
		}
		if both := joined(*first, *p.ops[reader].fused()); both != nil {
			p.ops[reader] = both.op()
			p.ops = slices.Delete(p.ops, at, at+1)
			return true
		}
	}
	return false
}

// joined returns one op that does the work of two consecutive ones, or nil if no kernel can.
func joined(first, second fused) *fused {
	_, done := first.steps()
	next, _ := second.steps()
	if second.product {
		// Products that add onto each other become the terms of one.
		fits := first.product && first.transposed == second.transposed && slices.Equal(first.groupEnds, second.groupEnds)
		plain := done <= baseStep && first.onlyAddsBeforeBase() && second.onlyAddsBeforeBase() && (first.bias == nil || second.bias == nil)
		if second.base != first.out || !fits || !plain || len(first.terms)+len(second.terms) > maxTerms {
			return nil
		}
		second.terms, second.base = slices.Concat(first.terms, second.terms), first.base
		if first.bias != nil {
			second.bias, second.scale = first.bias, first.scale
		}
		return &second
	}
	at := slices.Index(second.terms, term{x: first.out})
	if at < 0 {
		return nil
	}
	others := slices.Delete(slices.Clone(second.terms), at, at+1)
	if first.isBareSum() && len(first.terms)+len(others) <= maxTerms {
		second.terms = slices.Concat(first.terms, others)
		return &second
	}
	if len(others) == 1 && others[0].offsets == nil && next > baseStep {
		second.base, next, others = others[0].x, baseStep, nil
	}
	if len(others) > 0 || done >= next || first.y != nil && second.y != nil {
		return nil
	}
	return first.withEpilogueOf(second)
}

// withEpilogueOf appends the epilogue steps of a sum to f. They must all come later than f's own.
func (f fused) withEpilogueOf(sum fused) *fused {
	f.out, f.factor = sum.out, f.factor*sum.factor
	f.y, f.normScale, f.base = cmp.Or(f.y, sum.y), cmp.Or(f.normScale, sum.normScale), cmp.Or(f.base, sum.base)
	if sum.keys != nil {
		f.keys, f.salt, f.rate = sum.keys, sum.salt, sum.rate
	}
	if sum.activation != Identity {
		f.activation, f.sloped = sum.activation, sum.sloped
	}
	return &f
}

func (p *Program) fuseLayerNorm(norm *op) {
	x, reader := norm.inputs[0], slices.Index(p.ops, norm)
	if at, f := p.producer(x, reader); f != nil && f.normed == nil && x.width%vector == 0 && x.width <= tileColumns {
		f.normed, f.rowScale = norm.outputs[0], norm.outputs[1]
		p.ops[at] = f.op()
		p.ops = slices.Delete(p.ops, reader, reader+1)
	}
}

// fuseColumnSums moves the first pass of a batch norm, or of its gradient, into the op that writes what it reads.
func (p *Program) fuseColumnSums(norm *op) {
	in, measured, forward := norm.inputs, norm.inputs[0], norm.kernel == "batch_norm"
	at, f := p.producer(measured, slices.Index(p.ops, norm))
	pooled := in[len(in)-1] != nil // the statistics come from the other ranks
	if f == nil || pooled || f.columnSums != nil || f.normed != nil || len(f.groupEnds) > 1 || measured.width%vector != 0 {
		return
	}
	scratchSlot := 2
	switch {
	case forward && measured.bf16 && norm.scalars[normTraining] == flag(true):
		f.live = in[5]
	case !forward && f.y == nil && in[5] == nil: // without dropout
		f.y, f.mean, f.live, scratchSlot = in[normGradX], in[3], in[4], 3
	default:
		return
	}
	rows := p.derive(measured.dim, func(rows int) int { return 2 * divideUp(rows, fewestTileRows) })
	f.columnSums = &Tensor{dim: rows, width: measured.width, scratch: true}
	p.ops[at] = f.op()
	norm.kernel, norm.outputs[scratchSlot] = "summed_"+norm.kernel, f.columnSums
	norm.arguments = norm.slots()
	norm.outputs[scratchSlot], norm.inputs = nil, append(in, f.columnSums)
}

// fuseGather merges the gather that computes one of a product's terms into the product. It skips products wider than a tile,
// which would repeat the gather for each tile.
func (p *Program) fuseGather(product *op, i int) {
	f, reader := product.fused(), slices.Index(p.ops, product)
	x := f.terms[i].x
	at, gather := p.producer(x, reader)
	if gather == nil || !gather.isBareSum() || len(gather.terms) > 1 || !x.isIntermediate() || f.out.width > tileColumns {
		return
	}
	t, ownReads := gather.terms[0], (&Program{ops: []*op{product}}).reads(x)
	if t.offsets == nil || t.hasHubs || ownReads > 1 {
		return
	}
	// Other readers, such as the weights' gradient, will have to come after the product.
	var before, after []*op
	for _, o := range p.ops[at+1 : reader] {
		if slices.Contains(o.inputs, x) || slices.ContainsFunc(after, o.dependsOn) {
			after = append(after, o)
		} else {
			before = append(before, o)
		}
	}
	if slices.ContainsFunc(after, product.dependsOn) {
		return
	}
	t.with, t.gathered, t.keepsGathered = f.terms[i].with, x, p.reads(x) > 1
	f.terms[i] = t
	*product = *f.op()
	p.ops = slices.Concat(p.ops[:at], before, []*op{product}, after, p.ops[reader+1:])
}
