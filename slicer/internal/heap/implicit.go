package heap

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/flow"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// ImplicitSitesAt lists what the language runs at node n beside what n calls: field initialisers, an iterator's methods,
// toString, and the getters of an object that is copied. They matter to n only by their effects, so SitesAt leaves them out.
func (h *Heap) ImplicitSitesAt(n int) []*Site { return h.implicitAt[n] }

func (r *callResolver) addImplicit(node int, receiver []Place, function Place) {
	site := &Site{Node: node, Function: int(function.Root), receiver: receiver, instance: max(function.Instance, 0)}
	known := r.implicitAt[node]
	if i := slices.IndexFunc(known, func(s *Site) bool { return s.Function == site.Function }); i >= 0 {
		if known[i].instance != site.instance {
			known[i].instance = 0
		}
		return
	}
	if len(known) >= maxAliases || r.sites > max(manySites, len(r.Nodes)) || syntax.IsClass(r.Kind(site.Function)) {
		return
	}
	r.sites++
	r.implicitAt[node] = append(known, site)
	r.sitesOf[site.Function] = append(r.sitesOf[site.Function], site)
}

// addMethods lets a node run the methods of these names that the file gives to some objects, and returns them.
func (r *callResolver) addMethods(node int, objects []Place, names ...string) (methods []Place) {
	for _, text := range names {
		if name := r.names[text]; r.defined[name] {
			for _, slot := range extend(objects, name) {
				methods = append(methods, r.callablesAt(slot, findFunction)...)
			}
		}
	}
	for _, method := range methods {
		r.addImplicit(node, objects, method)
	}
	return methods
}

// resolveInitialisers lets a call that makes an instance run the field initialisers of its class and of that one's bases.
func (r *callResolver) resolveInitialisers(call, class int) {
	for i := 0; i < maxBases && syntax.IsClass(r.Kind(class)); i++ {
		for _, field := range r.fieldsWithEffects(class) {
			r.addImplicit(call, r.Places(call), rootAt(field))
		}
		bases := r.callables(r.heritage(class))
		if len(bases) == 0 {
			return
		}
		class = int(bases[0].Root)
	}
}

// fieldsWithEffects lists the instance fields of a class whose initialisers can do more than yield a value.
func (r *callResolver) fieldsWithEffects(class int) []int {
	fields, known := r.fields[class]
	if known {
		return fields
	}
	for field := range r.Children(r.Child(class, "body")) {
		if r.Kind(field) != syntax.FieldDefinition {
			continue
		}
		for n := field + 1; n < r.Nodes[field].End; n++ {
			if r.Function(n) == field && r.mayHaveEffect(n) {
				fields = append(fields, field)
				break
			}
		}
	}
	r.fields[class] = fields
	return fields
}

func (h *Heap) mayHaveEffect(n int) bool {
	switch h.Kind(n) {
	case syntax.Call, syntax.New, syntax.Assignment, syntax.Update, syntax.Spread, syntax.Substitution:
		return true
	case syntax.Member, syntax.Subscript:
		return h.accessors[h.keyName(h.Last(n))]
	}
	return h.Kind(n) == syntax.Unary && h.Operator(n) == "delete"
}

var conversions = []string{"Symbol.toPrimitive", "toString", "valueOf"}

// resolveImplicit finds what the language runs at a node, once the file's calls are resolved.
func (r *callResolver) resolveImplicit(n int) {
	switch r.Kind(n) {
	case syntax.Spread:
		if r.Kind(r.Parent(n)) == syntax.Object || r.Kind(r.Parent(n)) == syntax.JSXExpression {
			r.resolveCopy(n, r.Places(r.First(n)))
		} else {
			r.iterate(n, r.Places(r.First(n)))
		}
	case syntax.ForOf:
		r.iterate(r.Child(n, "left"), r.Places(r.Child(n, "right")))
	case syntax.Yield:
		if r.HasKeyword(n, "*") {
			r.iterate(n, r.Places(r.Last(n)))
		}
	case syntax.Substitution:
		r.addMethods(n, r.Places(r.First(n)), conversions...)
	case syntax.Binary, syntax.Unary:
		if operator := r.Operator(n); !flow.IsLogical(operator) && !keepsObjects[operator] {
			for operand := range r.Children(n) {
				r.addMethods(n, r.Places(operand), conversions...)
			}
		}
	case syntax.Call, syntax.New:
		if r.Resolved(n) {
			return
		}
		for _, inv := range r.unknownInvocations(n) {
			r.resolveBuiltinAccessors(inv)
			r.resolveBuiltinIteration(inv)
			if name := r.GlobalName(inv.function); name == "String" || name == "Number" {
				r.addMethods(n, r.Places(inv.at(0)), conversions...)
			} else if r.GlobalName(inv.receiver) == "JSON" {
				r.addMethods(n, r.Places(inv.at(0)), "toJSON")
			}
		}
	}
}

// These operators convert no object to a string or a number.
var keepsObjects = words("=== !== == != instanceof in ! typeof void delete")
