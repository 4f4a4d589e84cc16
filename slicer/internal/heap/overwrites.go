package heap

import (
	"slices"
	"sort"

	"github.com/tanto-repair/tanto/slicer/internal/flow"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Overwrite is a statement that replaces the value of a variable or a property on every path through it.
type Overwrite struct {
	Statement int
	// Since is the time of the earliest write that the statement can leave in the variable.
	Since int
	// The variable is replaced from this time on, to the end of the statement's block.
	done int
}

// How many conditional overwrites are passed over in search of a certain one.
const maxOverwriteSearch = 64

// LastOverwrite finds the latest statement that replaces p on every way to node n.
func (h *Heap) LastOverwrite(p Place, n int) (Overwrite, bool) {
	if h.deferred[p.Root] || p.Len > 1 || p.Len == 1 && p.Instance != 0 {
		return Overwrite{}, false
	}
	all := h.overwrites[bucket{function: int32(h.Function(n)), root: p.Root, head: p.Path[0]}]
	earlier := sort.Search(len(all), func(i int) bool { return all[i].done >= h.Time(n) })
	for i := earlier - 1; i >= max(0, earlier-maxOverwriteSearch); i-- {
		if h.Contains(h.Parent(all[i].Statement), n) {
			return all[i], true
		}
	}
	return Overwrite{}, false
}

func (h *Heap) recordOverwrites(statement int) {
	if !syntax.HoldsStatements(h.Kind(h.Parent(statement))) {
		return
	}
	h.overwritten(statement, func(p Place, first, last int) {
		key := bucket{int32(h.Function(statement)), p.Root, p.Path[0]}
		list := h.overwrites[key]
		at := sort.Search(len(list), func(i int) bool { return list[i].done > last })
		h.overwrites[key] = slices.Insert(list, at, Overwrite{statement, first, last})
	})
}

// overwritten visits each place that n is certain to assign, with the times of the first and last write.
func (h *Heap) overwritten(n int, visit func(p Place, first, last int)) {
	switch h.Kind(n) {
	case syntax.ExpressionStatement, syntax.Parenthesized, syntax.Sequence, syntax.Export, syntax.Else,
		syntax.Var, syntax.Let, syntax.Const:
		for c := range h.Children(n) {
			h.overwritten(c, visit)
		}
	case syntax.Block:
		for c := range h.Children(n) {
			if kind := h.Kind(c); kind != syntax.ExpressionStatement && !syntax.IsDeclaration(kind) {
				break // what follows may be skipped by a jump
			}
			h.overwritten(c, visit)
		}
	case syntax.For:
		h.overwritten(h.Child(n, "initializer"), visit)
	case syntax.If:
		inElse := map[Place]bool{}
		h.overwritten(h.Child(n, "alternative"), func(p Place, _, _ int) { inElse[p] = true })
		h.overwritten(h.Child(n, "consequence"), func(p Place, first, _ int) {
			if inElse[p] {
				visit(p, first, h.Time(n))
			}
		})
	case syntax.Declarator, syntax.Assignment:
		if flow.IsLogical(h.Operator(n)) || h.Kind(h.Parent(n)) == syntax.Var && h.Child(n, "value") == syntax.None {
			return
		}
		for target := range h.Targets(h.First(n)) {
			if variable := h.Variables[target]; variable != nil {
				visit(rootAt(variable.Leaf()), h.Time(n), h.Time(n))
			} else if h.IsFixedProperty(target) {
				visit(h.Places(target)[0], h.Time(n), h.Time(n))
			}
		}
	}
}

// IsFixedProperty reports whether a member means the same slot wherever its function spells it.
func (h *Heap) IsFixedProperty(member int) bool {
	object := h.First(member)
	return h.Kind(member) == syntax.Member && len(h.Places(member)) == 1 && !h.accessors[h.Places(member)[0].Path[0]] &&
		(h.Kind(object) == syntax.This || h.constantValue(object) != syntax.None)
}

// findRebindings lists, in order of time, the writes of each variable that one function assigns several times.
func (h *Heap) findRebindings(stores []store) {
	for _, s := range stores {
		if s.place.Len == 0 {
			h.rebindings[s.place.Root] = append(h.rebindings[s.place.Root], s.node)
		}
	}
	for root, nodes := range h.rebindings {
		slices.SortFunc(nodes, func(a, b int) int { return h.Time(a) - h.Time(b) })
		if len(nodes) < 2 || slices.ContainsFunc(nodes, func(n int) bool { return h.Function(n) != h.Owner(Place{Root: root}) }) {
			delete(h.rebindings, root)
		}
	}
}

// Narrowed restates p in terms of the one value that its variable is known to
// hold at node n, where elsewhere it holds others.
func (h *Heap) Narrowed(p Place, n int) (places []Place, known bool) {
	nodes := h.rebindings[p.Root]
	if nodes == nil || p.Instance != 0 {
		return nil, false
	}
	last, overwritten := h.LastOverwrite(Place{Root: p.Root}, n)
	earlier := sort.Search(len(nodes), func(i int) bool { return h.Time(nodes[i]) >= h.Time(n) })
	if !overwritten || earlier == 0 {
		return nil, false
	}
	write, loop := nodes[earlier-1], h.LoopAround(n)
	if h.Time(write) != last.Since || last.Since != last.done || h.Kind(h.First(write)) != syntax.Identifier ||
		loop != syntax.None && (loop == last.Statement || !h.Contains(loop, last.Statement)) {
		return nil, false
	}
	return extend(h.Places(h.Last(write)), p.names()...), true
}
