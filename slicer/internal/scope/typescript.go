package scope

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// Types have names apart from values, so const A and type A are two variables.
// A class, enum, namespace or import is one variable under both names.
func typeKey(name string) string { return "type " + name }

func (r *resolver) declareType(leaf int, s *scope) {
	if r.Value(leaf) != "" {
		r.bind(leaf, s.variableAt(typeKey(r.Value(leaf)), r.Value(leaf)))
	}
}

// declareBoth declares a name that is a value and a type. It joins an interface or function of that name.
func (r *resolver) declareBoth(leaf int, s *scope) {
	if r.Kind(leaf) != syntax.Identifier {
		return
	}
	name, key := r.Value(leaf), typeKey(r.Value(leaf))
	if s.names[name] == nil && s.names[key] != nil {
		s.names[name] = s.names[key]
	}
	if r.declareLeaf(leaf, s); s.names[key] == nil {
		s.names[key] = s.names[name]
	}
}

// enterTypeScript declares what node n does, and returns the scope of its children.
func (r *resolver) enterTypeScript(n int, s *scope) *scope {
	switch r.Kind(n) {
	case syntax.TypeName:
		if r.variables[n] == nil {
			r.uses = append(r.uses, mention{n, s})
		}
	case syntax.TypeAlias, syntax.Interface:
		r.declareType(r.Child(n, "name"), s)
		return s.nested(n)
	case syntax.TypeParameter, syntax.MappedClause:
		r.declareType(r.Child(n, "name"), s)
	case syntax.Conditional:
		return s.nested(n)
	case syntax.Infer:
		home := s
		for home.parent != nil && r.Kind(home.node) != syntax.Conditional {
			home = home.parent
		}
		r.declareType(r.First(n), home)
	case syntax.IndexSignature:
		s = s.nested(n)
		r.declare(r.Child(n, "name"), s)
	case syntax.Enum, syntax.ImportAlias, syntax.ImportRequire:
		r.declareBoth(r.Child(n, "name"), s)
	}
	return s
}

// visitNamespace gives all blocks of one namespace the same exported names.
func (r *resolver) visitNamespace(n int, s *scope) {
	name, body := r.NamespaceName(n), r.Child(n, "body")
	r.declareBoth(name, s)
	if body == syntax.None {
		return
	}
	inside := s.nested(body)
	inside.hoists, inside.exports = true, map[string]*Variable{}
	if name != syntax.None && r.variables[name] != nil {
		if known := r.exports[r.variables[name]]; known != nil {
			inside.exports = known
		}
		r.exports[r.variables[name]] = inside.exports
	}
	r.visitChildren(body, inside)
	for _, leaf := range r.Exports(n) {
		for _, key := range []string{r.Value(leaf), typeKey(r.Value(leaf))} {
			if inside.names[key] != nil && inside.exports[key] == nil {
				inside.exports[key] = inside.names[key]
			}
		}
	}
}

// resolve finds the variable of a use. It is nil for a qualified type from another file.
func (r *resolver) resolve(use mention) *Variable {
	node := &r.Nodes[use.leaf]
	name, parent := r.Value(use.leaf), r.Kind(node.Parent)
	switch {
	case node.Kind == syntax.TypeName && parent == syntax.QualifiedType:
		return r.exports[r.namespaceAt(r.First(node.Parent))][typeKey(name)]
	case node.Kind == syntax.TypeName || parent == syntax.QualifiedType:
		return r.lookUp(typeKey(name), name, use.scope)
	case parent == syntax.ExportSpecifier || parent == syntax.Export:
		if use.scope.names[name] == nil && use.scope.names[typeKey(name)] != nil {
			return use.scope.names[typeKey(name)]
		}
	}
	return r.lookUp(name, name, use.scope)
}

// namespaceAt is the variable that a dotted name leads to, or nil.
func (r *resolver) namespaceAt(n int) *Variable {
	if r.Kind(n) != syntax.Member {
		return r.variables[n]
	}
	outer := r.namespaceAt(r.First(n))
	if inner := r.exports[outer][r.Value(r.Last(n))]; inner != nil {
		return inner
	}
	return outer // namespace A.B keeps its names under A
}
