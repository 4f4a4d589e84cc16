package heap

import (
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// store is a write as the source spells it, before aliases and calls are known.
type store struct {
	place Place
	node  int
}

// pattern is an object or array pattern, and the values that it takes apart.
type pattern struct {
	node   int
	values []Place
}

type storeFinder struct {
	*Heap
	stores   []store
	patterns []pattern
}

// findStores lists what the syntax writes and the patterns that do so, and links each slot to its value.
func (h *Heap) findStores() ([]store, []pattern) {
	f := storeFinder{Heap: h}
	for n := range h.Nodes {
		f.visit(n)
	}
	h.linkAll(f.exports, f.moduleExports, toValue)
	return f.stores, f.patterns
}

func (f *storeFinder) store(node int, slots, values []Place) {
	for _, slot := range slots {
		f.stores = append(f.stores, store{slot, node})
		if slot.Len > 0 && len(values) > 0 {
			f.defined[slot.Path[slot.Len-1]] = true
		}
	}
	f.linkAll(slots, values, toValue)
}

// assign stores values in the targets of a pattern; with None for node it only links them.
func (f *storeFinder) assign(node, target int, values []Place) {
	f.Destructure(target, values, func(part int, values []Place) {
		if kind := f.Kind(part); kind == syntax.ObjectPattern || kind == syntax.ArrayPattern {
			f.patterns = append(f.patterns, pattern{part, values})
		}
		if node == syntax.None {
			f.linkAll(f.Places(part), values, toValue)
		} else {
			f.store(node, f.Places(part), values)
		}
	})
}

// Destructure calls visit with the pattern and each of its parts, and the places that the part receives.
func (h *Heap) Destructure(pattern int, values []Place, visit func(part int, values []Place)) {
	switch h.Kind(pattern) {
	case "":
	case syntax.DefaultPattern, syntax.ShorthandDefault, syntax.RestPattern, syntax.Parenthesized:
		h.Destructure(h.First(pattern), values, visit)
	case syntax.TypedParameter, syntax.ModifiedParameter:
		h.Destructure(h.Untyped(pattern), values, visit)
	case syntax.ObjectPattern, syntax.ArrayPattern:
		visit(pattern, values)
		for c := range h.Children(pattern) {
			switch kind := h.Kind(c); {
			case kind == syntax.RestPattern:
				h.Destructure(c, values, visit)
			case h.Kind(pattern) == syntax.ArrayPattern:
				h.Destructure(c, extend(values, AnyName), visit)
			case kind == syntax.PairPattern:
				h.Destructure(h.Last(c), extend(values, h.keyName(h.First(c))), visit)
			case kind == syntax.ShorthandDefault:
				h.Destructure(c, extend(values, h.keyName(h.First(c))), visit)
			default:
				h.Destructure(c, extend(values, h.keyName(c)), visit)
			}
		}
	default:
		visit(pattern, values)
	}
}

// ParameterPlace is where a parameter receives its argument.
func (h *Heap) ParameterPlace(parameter int) Place {
	if parameter = h.Untyped(parameter); h.Kind(parameter) == syntax.DefaultPattern {
		parameter = h.First(parameter)
	}
	if variable := h.Variables[parameter]; variable != nil {
		return rootAt(variable.Leaf())
	}
	return rootAt(parameter)
}

// resultOf is where a function puts what it returns.
func (h *Heap) resultOf(function int) Place {
	return rootAt(max(function, h.Child(function, "parameters")))
}

func (f *storeFinder) visit(n int) {
	switch f.Kind(n) {
	case syntax.Declarator:
		if value := f.Child(n, "value"); value != syntax.None {
			f.assign(n, f.First(n), f.Places(value))
		}
	case syntax.Assignment:
		f.assign(n, f.First(n), f.Places(n))
	case syntax.DefaultPattern, syntax.ShorthandDefault:
		f.assign(syntax.None, n, f.Places(f.Last(n)))
	case syntax.Call:
		f.visitDescriptors(n)
		if f.AssignsLiterals(n) {
			for _, target := range f.Places(f.firstArgument(n)) {
				for member := range f.Children(f.Last(f.Last(n))) {
					f.visitMember(member, target)
				}
			}
		}
	case syntax.Throw:
		if try := f.ThrowTarget(n); f.Kind(try) == syntax.Try {
			f.assign(syntax.None, f.Child(f.Child(try, "handler"), "parameter"), f.Places(f.First(n)))
		}
	case syntax.Update:
		f.store(n, f.Places(f.Child(n, "argument")), nil)
	case syntax.Unary:
		if f.Operator(n) == "delete" {
			f.store(n, f.Places(f.Last(n)), nil)
		}
	case syntax.ForIn, syntax.ForOf:
		f.visitForEach(n)
	case syntax.Array:
		for element := range f.Children(n) {
			if values := f.spreadPlaces(element); len(values) > 0 {
				f.store(element, extend(f.Places(n), AnyName), values)
			}
		}
	case syntax.Object:
		for member := range f.Children(n) {
			f.visitMember(member, rootAt(n))
		}
	case syntax.Class, syntax.ClassDeclaration:
		f.visitClass(n)
	case syntax.Function, syntax.FunctionDeclaration, syntax.Arrow, syntax.Method:
		f.visitFunction(n)
	case syntax.Identifier:
		if variable := f.Variables[n]; variable != nil && variable.Name == "arguments" {
			f.markArgumentList(f.Function(variable.Scope), n, 0)
		}
		f.noteExports(n)
	default:
		f.visitTypeScript(n)
	}
}

func (f *storeFinder) visitForEach(loop int) {
	left := f.Child(loop, "left")
	pattern := left
	if syntax.IsDeclaration(f.Kind(left)) {
		pattern = f.First(f.Last(left))
	}
	var values []Place
	if f.Kind(loop) == syntax.ForOf {
		values = extend(f.Places(f.Child(loop, "right")), AnyName)
		if f.Kind(pattern) == syntax.ArrayPattern && f.First(pattern) != f.Last(pattern) {
			f.assign(syntax.None, f.Last(pattern), values) // the entries of a Map
		}
	}
	f.assign(left, pattern, values)
}

func (f *storeFinder) visitFunction(n int) {
	if f.Kind(n) != syntax.Method {
		f.linkAll(f.Places(f.Child(n, "name")), f.Places(n), toValue)
	}
	position := 0
	for parameter := range f.passedParameters(n) {
		if f.Kind(parameter) == syntax.RestPattern {
			f.markArgumentList(n, f.First(parameter), position)
			break
		}
		place := f.ParameterPlace(parameter)
		f.parameters[place.Root] = position
		f.assign(syntax.None, parameter, []Place{place})
		position++
	}
	for _, result := range f.Results[n] {
		slot, value := f.resultOf(n), result
		switch f.Kind(result) {
		case syntax.Return:
			value = f.First(result)
		case syntax.Yield:
			slot, value = slot.with(AnyName), f.Last(result)
		}
		f.linkAll([]Place{slot}, f.Places(value), toValue)
	}
}

func (f *storeFinder) visitClass(n int) {
	class := rootAt(n)
	instances := f.sharedThis(class.with(prototype), n)
	f.linkAll(f.Places(f.Child(n, "name")), f.Places(n), toValue)
	for _, base := range f.Places(f.heritage(n)) {
		f.link(class, base, toFallback)
		f.link(class.with(prototype), base.with(prototype), toFallback)
	}
	for member := range f.Children(f.Child(n, "body")) {
		switch {
		case f.HasKeyword(member, "static"):
			f.visitMember(member, class)
		case f.Kind(member) == syntax.FieldDefinition:
			f.visitMember(member, instances)
		case !f.isConstructor(member):
			f.visitMember(member, class.with(prototype))
		}
	}
}

func (h *Heap) isConstructor(member int) bool {
	return h.Kind(member) == syntax.Method && h.keyText(h.Child(member, "name")) == "constructor"
}

// visitMember treats a member of a class or literal as a write to its holder.
func (f *storeFinder) visitMember(member int, holder Place) {
	var key, value int
	switch f.Kind(member) {
	case syntax.Pair:
		key, value = f.First(member), f.Last(member)
	case syntax.Shorthand:
		key, value = member, member
	case syntax.FieldDefinition:
		key, value = f.Child(member, "property"), f.Child(member, "value")
	case syntax.MethodSignature:
		key, value = f.Child(member, "name"), syntax.None
	case syntax.Method:
		key, value = f.Child(member, "name"), member
		if f.isAccessor(member) {
			f.accessors[f.keyName(key)] = true
		}
	case syntax.Spread:
		f.store(member, []Place{holder.with(AnyName)}, nil)
		f.linkAll([]Place{holder}, f.Places(f.First(member)), toFallback)
		return
	default:
		return
	}
	f.store(member, []Place{holder.with(f.keyName(key))}, f.Places(value))
}

// IsInitialised reports whether a declaring leaf is given its value by a write.
func (h *Heap) IsInitialised(leaf int) bool {
	n := h.Parent(leaf)
	for n > 0 && h.Kind(n) != syntax.Declarator && h.Kind(n) != syntax.Parameters && !h.IsStatement(n) {
		n = h.Parent(n)
	}
	return h.Kind(n) == syntax.Declarator && (h.Child(n, "value") != syntax.None || h.Nodes[h.Parent(n)].Field == "left")
}

// markArgumentList notes that a leaf names the list of a function's arguments from a position on.
func (f *storeFinder) markArgumentList(function, leaf, position int) {
	f.variadic[function] = true
	if variable := f.Variables[leaf]; variable != nil && function != 0 {
		root := int32(variable.Leaf())
		f.parameters[root], f.argumentLists[root] = position, true
	}
}
