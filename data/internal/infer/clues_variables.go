package infer

import (
	"slices"
	"strings"
)

// variableClues judges a leaf that declares or uses a variable or a type.
func (f *File) variableClues(s *clueSet, leaf int) {
	declaration := f.tree.Declaration(leaf)
	if declaration == none {
		if f.tree.NamesVariable(leaf) {
			f.undeclaredClues(s, leaf)
		}
		return
	}
	if declaration == leaf {
		f.declarationClues(s, leaf)
		return
	}
	v, keyword := f.variable(declaration), f.declaringKeyword(declaration)
	s.addIf(NeverRead, v.reads == 0 && f.isAssigned(leaf))
	s.addIf(NeverAssigned, v.writes == 0 && f.isNeverGivenValue(declaration))
	s.addIf(ConstantAssigned, keyword == "const_declaration" && f.isAssigned(leaf))
	s.addIf(UsedBeforeDeclaration, keyword != "" && f.isBeforeValue(leaf, declaration))
	s.addIf(NamedLikeMember, f.kind(leaf) == "identifier" && f.hasMember(f.this(leaf), f.text(leaf)))
	s.addIf(UnlistedDependency, f.isUnlistedDependency(leaf))
	f.loopVariableClues(s, leaf, declaration)
}

func (f *File) declarationClues(s *clueSet, leaf int) {
	v := f.variable(leaf)
	if function := f.parameterOf(leaf); function != none {
		body := f.child(function, "body")
		hasCode := f.first(body) != none || f.text(body) != ""
		s.addIf(UnusedParameter, v.reads == 0 && hasCode && !f.isParameterProperty(leaf) && !strings.HasPrefix(f.text(leaf), "_"))
	} else if v.reads == 0 {
		s.addIf(NeverRead, f.mustBeRead(leaf))
	}
	keyword := f.declaringKeyword(leaf)
	s.addIf(NeverReassigned, keyword == "let_declaration" && v.writes == 0)
	s.addIf(NeverAssigned, v.writes == 0 && v.reads > 0 && f.isNeverGivenValue(leaf))
	s.addIf(ConstantAssigned, keyword == "const_declaration" && v.writes > 0)
	s.addIf(Shadows, f.shadows(leaf))
}

// mustBeRead rules out the declarations that have a purpose even if the file never reads them.
func (f *File) mustBeRead(leaf int) bool {
	owner := f.parent(leaf)
	switch f.kind(owner) {
	case "function_expression", "class", "catch_clause", "index_signature":
		return false
	case "class_declaration":
		if f.field(f.first(owner)) == "decorator" {
			return false
		}
	case "object_pattern": // it may be there to keep a member out of the rest
		return f.kind(f.last(owner)) != "rest_pattern"
	case "variable_declarator":
		owner = f.parent(owner)
	}
	return f.kind(f.parent(owner)) != "export_statement" && f.text(leaf) != "React" && !strings.HasPrefix(f.text(leaf), "_")
}

// declaringKeyword is the kind of the var, let or const that declares a leaf, or empty.
func (f *File) declaringKeyword(declaration int) string {
	n := f.parent(declaration)
	for strings.HasSuffix(f.kind(n), "_pattern") {
		n = f.parent(n)
	}
	if f.kind(n) != "variable_declarator" {
		return ""
	}
	return f.kind(f.parent(n))
}

func (f *File) isNeverGivenValue(declaration int) bool {
	return f.isUninitialized(declaration) && f.kind(f.parent(f.parent(f.parent(declaration)))) != "ambient_declaration"
}

// isBeforeValue reports whether a use runs before its variable's declaration has finished.
func (f *File) isBeforeValue(use, declaration int) bool {
	early := use < declaration || f.kind(f.parent(declaration)) == "variable_declarator" && f.contains(f.parent(declaration), use)
	return early && f.kind(f.parent(use)) != "export_specifier" && f.enclosingFunction(use) == f.enclosingFunction(declaration)
}

// declarationsNear lists the nearest leaves that declare a name, in any scope.
func (f *File) declarationsNear(name string, n int) []int {
	if f.declarations == nil {
		f.declarations = make(map[string][]int, len(f.nodes)/32)
		for n := range f.nodes {
			switch node := &f.nodes[n]; node.Field {
			case "name", "parameter", "left", "member", "element", "value", "alias", "specifier":
				if node.End == n+1 && node.Kind != "type_identifier" && f.tree.Declaration(n) == n {
					f.declarations[node.Value] = append(f.declarations[node.Value], n)
				}
			}
		}
	}
	return f.around(f.declarations[name], n)
}

// shadows reports whether a variable of the same name is declared in a scope around a declaration's own.
func (f *File) shadows(leaf int) bool {
	return f.kind(leaf) != "type_identifier" && slices.ContainsFunc(f.declarationsNear(f.text(leaf), leaf), func(other int) bool {
		scope := f.scopeOf(other)
		return f.contains(scope, leaf) && scope != f.scopeOf(leaf)
	})
}

// isUnreadAt reports whether a variable that nothing reads has a name, and is in scope at a node.
func (f *File) isUnreadAt(name string, n int) bool {
	return slices.ContainsFunc(f.declarationsNear(name, n), func(declaration int) bool {
		return f.variable(declaration).reads == 0 && f.contains(f.scopeOf(declaration), n) && f.mustBeRead(declaration) && !f.isParameterProperty(declaration)
	})
}

func (f *File) isParameterProperty(leaf int) bool {
	return f.kind(f.parent(leaf)) == "modified_parameter" || f.kind(f.parent(f.parent(leaf))) == "modified_parameter"
}

// lacksDollar reports whether a template's text has {name or {name.b}, for a variable in scope.
func (f *File) lacksDollar(text int) bool {
	_, rest, _ := strings.Cut(f.text(text), "{")
	end := strings.IndexAny(rest, "}.([")
	return end > 0 && (rest[:end] == "this" || slices.ContainsFunc(f.declarationsNear(rest[:end], text), func(declaration int) bool {
		return f.contains(f.scopeOf(declaration), text)
	}))
}

// scopeOf is the innermost block, loop or function around a declaration.
func (f *File) scopeOf(declaration int) int {
	n := f.parent(declaration)
	if f.kind(n) == "function_declaration" {
		n = f.parent(n)
	}
	for ; n > 0; n = f.parent(n) {
		switch kind := f.kind(n); kind {
		case "statement_block", "for_statement", "for_in_statement", "for_of_statement", "catch_clause", "switch_body":
			return n
		case "formal_parameters":
			return f.parent(n)
		}
	}
	return n
}
