package depend

import (
	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// evaluateTypeScript is the part of evaluate that JavaScript does not need.
// Nothing in a type is optional, so keeping a type's name keeps all of it.
func (s *slicer) evaluateTypeScript(n int, level need, skip int) {
	switch kind := s.Kind(n); {
	case kind == syntax.TypeName || kind == syntax.Identifier:
		s.keepMergedDeclarations(n)
	case syntax.IsCast(kind) && s.Operand(n) != skip:
		s.later(func() { s.demand(s.Operand(n), level) })
	case kind == syntax.EnumMember || kind == syntax.ImportAlias:
		s.later(func() { s.demand(s.Last(n), deep) })
	case kind == syntax.ModifiedParameter:
		s.read(n, []heap.Place{s.ParameterPlace(n)}, level)
	case kind == syntax.Method:
		s.keepOverloads(n)
	case kind == syntax.Function && s.Kind(s.Parent(n)) == syntax.Export:
		s.keepDefaultOverloads(s.Parent(n))
	}
}

// keepMergedDeclarations keeps all the parts of a type, an enum or a declared function that a leaf names.
func (s *slicer) keepMergedDeclarations(leaf int) {
	variable := s.Variables[leaf]
	if variable == nil || s.merged[variable] || s.Kind(leaf) != syntax.TypeName && len(variable.Declarations) < 2 {
		return
	}
	s.merged[variable] = true
	for _, name := range variable.Declarations {
		switch owner := s.Kind(s.Parent(name)); {
		case owner == syntax.Enum, owner == syntax.FunctionSignature,
			s.Kind(leaf) == syntax.TypeName && !syntax.IsNamespace(owner):
			s.later(func() { s.keep(name) })
		}
	}
}

// keepOverloads keeps the signatures that stand before a method. Those of a function declare its name.
func (s *slicer) keepOverloads(function int) {
	name, holder := s.Value(s.Child(function, "name")), s.Parent(function)
	if s.Kind(holder) != syntax.ClassBody {
		return
	}
	for n := function - 1; n > holder; n-- {
		for s.Parent(n) != holder {
			n = s.Parent(n)
		}
		if s.Kind(n) != syntax.MethodSignature || s.Value(s.Child(n, "name")) != name {
			return
		}
		signature := n
		s.later(func() { s.keep(signature) })
	}
}

// keepDefaultOverloads keeps the signatures of a default export that has no name to declare them.
func (s *slicer) keepDefaultOverloads(export int) {
	for other := range s.Children(s.Parent(export)) {
		if signature := s.Child(other, "declaration"); s.Kind(signature) == syntax.FunctionSignature && s.HasKeyword(other, "default") {
			s.later(func() { s.keep(signature) })
		}
	}
}
