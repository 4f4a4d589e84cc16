package heap

import (
	"iter"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// passedParameters yields the parameters that arguments go to, which a declared this is not.
func (h *Heap) passedParameters(function int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for parameter := range h.Children(h.Child(function, "parameters")) {
			if parameter = h.Untyped(parameter); h.Kind(parameter) != syntax.This && !yield(parameter) {
				return
			}
		}
	}
}

// visitTypeScript finds the writes of the two constructs that are more than types.
func (f *storeFinder) visitTypeScript(n int) {
	switch f.Kind(n) {
	case syntax.ModifiedParameter: // constructor(private a) sets this.a
		constructor := f.Parent(f.Parent(n))
		if f.Kind(constructor) != syntax.Method || f.Child(n, "modifier") == syntax.None {
			return
		}
		for name := range f.Targets(n) {
			f.store(n, []Place{f.thisOf(constructor).with(f.nameOf(f.Value(name)))}, f.Places(name))
		}
	case syntax.Namespace, syntax.Module: // export const a, in namespace N, sets N.a
		namespace := f.Places(f.Child(n, "name"))
		for _, name := range f.Exports(n) {
			declaration := name
			for f.Nodes[declaration].Field != "declarator" && f.Nodes[declaration].Field != "declaration" && !f.IsStatement(declaration) {
				declaration = f.Parent(declaration)
			}
			f.store(declaration, extend(namespace, f.nameOf(f.Value(name))), f.Places(name))
		}
	case syntax.ImportAlias:
		f.store(n, f.Places(f.First(n)), f.Places(f.Last(n)))
	}
}
