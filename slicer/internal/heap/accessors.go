package heap

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// accessorKind is get or set for a function that a property's use runs, and else empty.
func (h *Heap) accessorKind(function int) string {
	for _, kind := range []string{"get", "set"} {
		if h.HasKeyword(function, kind) {
			return kind
		}
	}
	return h.described[function]
}

// isAccessor reports whether a function is written with get or set, and so cannot be called by name.
func (h *Heap) isAccessor(function int) bool {
	return h.HasKeyword(function, "get") || h.HasKeyword(function, "set")
}

// visitDescriptors finds the accessors that Object.defineProperty, Object.defineProperties and Object.create define.
func (f *storeFinder) visitDescriptors(call int) {
	receiver, name := f.Method(call)
	if global := f.GlobalName(receiver); global != "Object" && global != "Reflect" {
		return
	}
	inv := f.direct(call)
	objects := f.Places(inv.at(0))
	if name == "create" {
		objects = f.Places(call)
	}
	if name == "defineProperty" {
		f.visitDescriptor(objects, inv.at(1), inv.at(2))
	} else if (name == "defineProperties" || name == "create") && f.Kind(inv.at(1)) == syntax.Object {
		for pair := range f.Children(inv.at(1)) {
			if f.Kind(pair) == syntax.Pair {
				f.visitDescriptor(objects, f.First(pair), f.Last(pair))
			}
		}
	}
}

// visitDescriptor gives the accessors of {get() {}, set(value) {}} to a property of some objects.
func (f *storeFinder) visitDescriptor(objects []Place, key, descriptor int) {
	if f.Kind(descriptor) != syntax.Object || f.keyText(key) == "" {
		return
	}
	for member := range f.Children(descriptor) {
		kind, function := f.keyText(f.Child(member, "name")), member
		if f.Kind(member) == syntax.Pair {
			kind, function = f.keyText(f.First(member)), f.functionNamedBy(f.Last(member))
		}
		if (kind == "get" || kind == "set") && syntax.IsFunction(f.Kind(function)) {
			f.described[function], f.accessors[f.keyName(key)] = kind, true
			f.linkAll(extend(objects, f.keyName(key)), f.Places(function), toValue)
		}
	}
}

// functionNamedBy is the function declaration or the const's value behind a name. Any other expression stands for itself.
func (h *Heap) functionNamedBy(n int) int {
	if h.Variables[n] == nil {
		return n
	}
	if declaration := h.Parent(h.Variables[n].Leaf()); h.Kind(declaration) == syntax.FunctionDeclaration {
		return declaration
	}
	return h.constantValue(n)
}

// resolveAccessor finds the getters and setters that a member expression runs.
func (r *callResolver) resolveAccessor(member int) {
	parent := r.Parent(member)
	assigned := r.Kind(parent) == syntax.Update || r.Kind(parent) == syntax.Assignment && member == parent+1
	for _, accessor := range r.callables(member) {
		site := Site{Node: member, receiver: r.receiverAt(r.First(member))}
		switch kind := r.accessorKind(int(accessor.Root)); {
		case kind == "set" && assigned:
			site.Node, site.Arguments = parent, []int{r.Last(parent)}
			r.add(site, accessor)
		case kind == "set" && r.isPatternTarget(member):
			site.Opaque, site.elements = true, r.Places(member)
			r.add(site, accessor)
		case kind == "get" && !(assigned && r.Operator(parent) == "=") && !r.isPatternTarget(member):
			r.add(site, accessor)
		}
	}
}

// isPatternTarget reports whether a pattern or the header of a loop assigns to a member.
func (h *Heap) isPatternTarget(member int) bool {
	switch h.Kind(h.Parent(member)) {
	case syntax.ArrayPattern, syntax.RestPattern, syntax.PairPattern:
		return true
	case syntax.DefaultPattern, syntax.ForIn, syntax.ForOf:
		return h.Nodes[member].Field == "left"
	}
	return false
}

// resolvePattern finds the getters that an object pattern runs. Their sites are its properties.
func (r *callResolver) resolvePattern(p pattern) {
	if r.Kind(p.node) != syntax.ObjectPattern || len(r.accessors) == 0 {
		return
	}
	for property := range r.Children(p.node) {
		key := property
		switch r.Kind(property) {
		case syntax.RestPattern:
			r.resolveCopy(property, p.values)
			continue
		case syntax.PairPattern, syntax.ShorthandDefault:
			key = r.First(property)
		}
		if name := r.keyName(key); name == AnyName || r.accessors[name] {
			for _, getter := range r.accessorsAt("get", extend(p.values, name)) {
				r.add(Site{Node: property, receiver: p.values}, getter)
			}
		}
	}
}

func (h *Heap) accessorsAt(kind string, slots []Place) (accessors []Place) {
	for _, slot := range slots {
		accessors = append(accessors, h.callablesAt(slot, findFunction)...)
	}
	return slices.DeleteFunc(accessors, func(p Place) bool { return h.accessorKind(int(p.Root)) != kind })
}

// resolveCopy finds the getters that a node runs by reading all the properties of an object. Those of a class are inherited, and not copied.
func (r *callResolver) resolveCopy(node int, objects []Place) {
	if len(r.accessors) == 0 {
		return
	}
	for _, getter := range r.accessorsAt("get", extend(objects, AnyName)) {
		if r.Kind(r.Parent(int(getter.Root))) != syntax.ClassBody {
			r.addImplicit(node, objects, getter)
		}
	}
}

// resolveBuiltinAccessors finds the accessors that functions such as Object.assign run.
func (r *callResolver) resolveBuiltinAccessors(inv invocation) {
	if len(r.accessors) == 0 {
		return
	}
	first := r.Places(inv.at(0))
	run := func(kind string, name Name) {
		for _, accessor := range r.accessorsAt(kind, extend(first, name)) {
			r.addImplicit(inv.call, first, accessor)
		}
	}
	switch r.GlobalName(inv.receiver) + "." + inv.name {
	case "Object.values", "Object.entries", "JSON.stringify":
		r.resolveCopy(inv.call, first)
	case "Object.assign":
		r.resolveCopy(inv.call, r.argumentPlaces(inv, 1))
		if r.Kind(inv.at(1)) != syntax.Object || len(inv.arguments) > 2 {
			run("set", AnyName)
			return
		}
		for member := range r.Children(inv.at(1)) {
			run("set", r.keyName(max(member, r.First(member))))
		}
	case "Reflect.get", "Reflect.set":
		run(inv.name, r.keyName(inv.at(1)))
	}
}
