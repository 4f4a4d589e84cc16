package heap

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// ownClasses lists the classes that new this() and new this.constructor() can make: the one around them, and its subclasses.
func (r *callResolver) ownClasses(callee int) []Place {
	callee = r.Unwrap(callee)
	static := r.Kind(callee) == syntax.This
	if !static && (r.Kind(callee) != syntax.Member || r.Kind(r.First(callee)) != syntax.This || r.Value(r.Last(callee)) != "constructor") {
		return nil
	}
	member := r.thisHolder(callee)
	if member == 0 || r.Kind(r.Parent(member)) != syntax.ClassBody || static != (r.homeOf(member).Len == 0) {
		return nil
	}
	classes := []Place{rootAt(r.Parent(r.Parent(member)))}
	for i := 0; i < len(classes) && len(classes) < maxAliases; i++ {
		classes = append(classes, r.subclasses[int(classes[i].Root)]...)
	}
	return classes[:min(len(classes), maxAliases)]
}

// passedClasses lists the classes and functions that any call gives to the parameter in new Parameter().
func (r *callResolver) passedClasses(callee int) (classes []Place) {
	for _, p := range r.Places(callee) {
		if p.Len > 0 || !r.IsParameter(p) {
			continue
		}
		links := r.links[bucket{root: p.Root}]
		for _, l := range links[:min(len(links), maxAliases)] {
			if l.kind == toPossible {
				classes = append(classes, r.callablesAt(l.to, findFunction)...)
			}
		}
	}
	return classes
}
