package program

import (
	"cmp"
	"slices"
)

// alignment suits a cache line, a 16-byte load and cuBLAS alike.
const alignment = 256

// span is the bytes of the arena that a tensor occupies.
type span struct{ start, end int }

// layout places tensors in one arena. Inputs come first, so that one copy uploads them all.
type layout struct {
	spans      map[*Tensor]span
	inputBytes int
	bytes      int
}

// prune drops the inputs and ops that nobody reads. An op without outputs updates in place, and stays.
func (p *Program) prune() {
	read := map[*Tensor]bool{}
	wanted := func(t *Tensor) bool { return t != nil && (read[t] || t.kept || t.place != nil) }
	for i, o := range slices.Backward(p.ops) {
		if len(o.outputs) > 0 && !slices.ContainsFunc(o.outputs, wanted) {
			p.ops = slices.Delete(p.ops, i, i+1)
			continue
		}
		for _, t := range o.inputs {
			read[t] = true
		}
	}
	p.inputs = slices.DeleteFunc(p.inputs, func(t *Tensor) bool { return !wanted(t) })
}

// plan puts each tensor in the first gap that fits, and frees it after its last reader. An op's outputs are placed before
// its inputs are freed, so they never overlap, except that the first output takes over the op's reusable input. That keeps a
// running sum in the cache.
func (p *Program) plan(capacity func(*Dim) int) layout {
	l := layout{spans: map[*Tensor]span{}}
	var live []span // by start
	place := func(t *Tensor) {
		size := max(alignment, (capacity(t.dim)*t.rowBytes()+alignment-1)/alignment*alignment)
		start, i := 0, 0
		for ; i < len(live) && live[i].start-start < size; i++ {
			start = live[i].end
		}
		l.spans[t] = span{start, start + size}
		live = slices.Insert(live, i, l.spans[t])
		l.bytes = max(l.bytes, start+size)
	}
	for _, t := range p.inputs {
		place(t)
	}
	l.inputBytes = l.bytes

	lastUse := map[*Tensor]*op{}
	for _, o := range p.ops {
		for _, t := range o.tensors() {
			lastUse[t] = o
		}
	}
	lastUsedBy := func(t *Tensor, o *op) bool {
		return t != nil && t.isIntermediate() && lastUse[t] == o
	}
	for _, o := range p.ops {
		for i, t := range o.outputs {
			switch {
			case t == nil || t.place != nil:
			case i == 0 && lastUsedBy(o.reusable, o) && o.readsOnce(o.reusable):
				l.spans[t] = l.spans[o.reusable]
				delete(lastUse, o.reusable)
			default:
				place(t)
			}
		}
		for _, t := range o.tensors() {
			if !lastUsedBy(t, o) {
				continue
			}
			at, _ := slices.BinarySearchFunc(live, l.spans[t], func(a, b span) int { return cmp.Compare(a.start, b.start) })
			live = slices.Delete(live, at, at+1)
			delete(lastUse, t) // an op may read a tensor twice
		}
	}
	return l
}

func (o *op) readsOnce(t *Tensor) bool {
	return !slices.Contains(o.inputs[slices.Index(o.inputs, t)+1:], t)
}

// tensors lists the op's outputs and then its inputs.
func (o *op) tensors() []*Tensor { return slices.Concat(o.outputs, o.inputs) }
