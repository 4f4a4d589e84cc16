package heap

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Iterating over an iterator uses it up, while iterating over an array or a Map only reads it. So iteration
// is a write, to the made-up property position, but only of the values that the file shows to be iterators.
const positionProperty = "(position)"

var (
	// These make an iterator when they get no argument.
	iteratorMakers = words("keys values entries Symbol.iterator Symbol.asyncIterator")
	// On an iterator, these give one that advances it.
	iteratorHelpers = words("map filter take drop flatMap Symbol.iterator Symbol.asyncIterator")
	// These iterate over their first argument.
	iterableTakers = words("Array.from Array.fromAsync Iterator.from Object.fromEntries Object.groupBy Map.groupBy " +
		"Promise.all Promise.allSettled Promise.any Promise.race")
)

// findIterators marks the results of generators and of methods such as matchAll, and the objects whose next is called.
func (r *callResolver) findIterators(calls []int) {
	for function := range r.Results {
		if r.HasKeyword(function, "*") {
			r.iterators[r.resultOf(function)] = true
		}
	}
	var helpers []int
	for _, call := range calls {
		receiver, name := r.Method(call)
		if receiver == syntax.None || r.Resolved(call) {
			continue
		}
		noArguments := r.firstArgument(call) == syntax.None
		switch {
		case name == "matchAll", iteratorMakers[name] && noArguments:
			r.iterators[rootAt(call)] = true
		case name == "from" && r.GlobalName(receiver) == "Iterator":
			r.iterators[rootAt(call)] = true
			r.linkAll(r.Places(call), r.Places(r.firstArgument(call)), toValue)
		case name == "next" && noArguments:
			for _, holder := range r.holders(r.Places(receiver)) {
				r.iterators[holder] = true
			}
		}
		if iteratorHelpers[name] {
			helpers = append(helpers, call)
		}
	}
	// In order of time, a chain of helpers is linked from its source on.
	slices.SortFunc(helpers, func(a, b int) int { return r.Time(a) - r.Time(b) })
	for _, call := range helpers {
		if receiver, _ := r.Method(call); r.isIterator(r.Places(receiver)) {
			r.linkAll(r.Places(call), r.Places(receiver), toValue)
		}
	}
}

// holders lists the places that can hold the same object as one of the given ones, whichever call made it.
func (r *callResolver) holders(places []Place) (holders []Place) {
	for _, slot := range extend(places, r.position) {
		aliases, _ := r.Aliases(slot, findFunction)
		for _, a := range aliases {
			if a.Len > 0 && a.Path[a.Len-1] == r.position {
				a.Instance = 0
				holders = append(holders, a.Holder())
			}
		}
	}
	return holders
}

func (r *callResolver) isIterator(places []Place) bool {
	return len(r.iterators) > 0 && slices.ContainsFunc(r.holders(places), func(p Place) bool { return r.iterators[p] })
}

// iterate notes that a node iterates over some values.
func (r *callResolver) iterate(node int, values []Place) {
	r.advance(node, values)
	for _, method := range r.addMethods(node, values, "Symbol.iterator", "Symbol.asyncIterator") {
		iterator := r.resultOf(int(method.Root))
		r.addMethods(node, values, "next", "return") // if the method returns this
		r.addMethods(node, []Place{iterator}, "next", "return")
	}
}

// advance notes that a node uses up those of the values that are iterators.
func (r *callResolver) advance(node int, values []Place) {
	for _, p := range values {
		if !r.isFreshIterator(p) && r.isIterator([]Place{p}) {
			r.advances = append(r.advances, store{p.with(r.position), node})
		}
	}
}

// isFreshIterator reports whether p is the result of a call that makes an iterator, which nothing else holds yet.
func (r *callResolver) isFreshIterator(p Place) bool {
	if p.Len > 0 || r.IsThis(p) || r.Kind(int(p.Root)) != syntax.Call {
		return false
	}
	if _, name := r.Method(int(p.Root)); !r.Resolved(int(p.Root)) {
		return r.iterators[p] && !iteratorHelpers[name] && name != "from"
	}
	return !slices.ContainsFunc(r.sitesAt[int(p.Root)], func(s *Site) bool { return s.Kind == Direct && !r.HasKeyword(s.Function, "*") })
}

// resolveBuiltinIteration takes unknown code to advance any iterator that it is given, unless it only stores or prints it.
func (r *callResolver) resolveBuiltinIteration(inv invocation) {
	if iterableTakers[r.GlobalName(inv.receiver)+"."+inv.name] || collections[r.GlobalName(inv.function)] {
		r.iterate(inv.call, r.Places(inv.at(0)))
		return
	}
	if len(r.iterators) == 0 {
		return
	}
	r.advance(inv.call, r.Places(inv.receiver))
	if !storeArguments[inv.name] && r.GlobalName(inv.receiver) != "console" {
		for _, argument := range inv.arguments {
			r.advance(inv.call, r.Places(argument))
		}
	}
}

// AdvancedGenerator is the generator function whose body runs on because a write advances its result, or None.
func (h *Heap) AdvancedGenerator(w *Write) int {
	root := int(w.Place.Root)
	if w.Place.Len != 1 || h.IsThis(w.Place) || h.Kind(root) != syntax.Parameters || !h.HasKeyword(h.Parent(root), "*") {
		return syntax.None
	}
	return h.Parent(root)
}
