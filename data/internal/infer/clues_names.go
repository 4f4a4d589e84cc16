package infer

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer/standard"
	"github.com/tanto-repair/tanto/slicer"
)

// memberClues judges a leaf that names a property, a key, an attribute or an import.
func (f *File) memberClues(s *clueSet, leaf int) {
	name, p := f.name(leaf), f.parent(leaf)
	if f.kind(p) == "import_clause" {
		f.defaultImportClues(s, leaf)
	}
	owner := f.ownerOfName(leaf)
	if owner == nil {
		if f.kind(p) == "method_definition" {
			names, _ := f.Names(leaf)
			s.addIf(NearMember, !slices.Contains(names, name) && resemblesAny(name, names))
		}
		return
	}
	isAttribute := f.kind(p) == "jsx_attribute"
	if f.hasMember(owner, name) {
		s.add(KnownMember)
		return
	} else if standard.Lookup("Object").Member(name) != nil || isAttribute && (name == "key" || name == "ref" || strings.Contains(name, "-")) {
		s.add(StandardName)
		return
	}
	isStandard := standard.Has(name)
	s.addIf(StandardName, isStandard)
	isAccessed := f.kind(p) == "member_expression"
	s.addIf(NearStandard, !isStandard && isAccessed && len(f.properties(name)) == 1 && f.isNearStandard(name))
	names, complete := f.membersOf(owner)
	if len(names) == 0 {
		return
	}
	// A member that the file assigns or tests for may have been added.
	complete = complete && !(isAccessed && (f.rolesOf(p)|f.usageOfName(p).some)&assigned != 0)
	s.addIf(NotExported, complete && owner.class == Module)
	s.addIf(UnknownMember, complete && owner.class != Module)
	s.addIf(UnlistedMember, !complete)
	s.addIf(NearMember, resemblesAny(name, names))
	s.addIf(MemberOfOtherType, complete && isStandard && owner.node == 0)
}

func resemblesAny(name string, names []string) bool {
	return slices.ContainsFunc(names[:min(len(names), 4*maxScan)], func(other string) bool { return standard.Resembles(name, other) })
}

func (f *File) isNearStandard(name string) bool {
	return len(name) > 3 && remember(&f.misspelt, name, func() bool { return len(standard.Similar(name)) > 0 })
}

func (f *File) defaultImportClues(s *clueSet, leaf int) {
	module := f.module(f.importSource(leaf))
	if _, complete := f.membersOf(module); !f.hasMember(module, "default") {
		s.addIf(NoDefaultExport, complete && module.node != 0)
		s.addIf(DefaultNamedLikeExport, f.hasMember(module, f.text(leaf)))
	}
}

func (f *File) stringClues(s *clueSet, leaf int) {
	text := f.text(leaf)
	if _, rest, opens := strings.Cut(text, "${"); opens && strings.Contains(rest, "}") {
		s.add(TemplateInQuotes)
	}
	if f.field(leaf) == "key" {
		s.addIf(Repeated, f.repeatsKey(leaf))
		return
	}
	names, complete := f.stringsFor(leaf)
	if slices.Contains(names, text) {
		s.add(KnownString)
		return
	}
	s.addIf(UnknownString, complete)
	s.addIf(NearString, len(text) > len(`"ab"`) && resemblesAny(text, names))
}

func (f *File) undeclaredClues(s *clueSet, leaf int) {
	name := f.text(leaf)
	if slicer.IsGlobal(name, f.kind(leaf) == "type_identifier") || standard.Lookup("global").Member(name) != nil {
		s.add(StandardName)
		return
	}
	// The names before a dot in a type are namespaces, and typeof is how code asks whether a global is there.
	if f.kind(f.parent(leaf)) == "nested_type_identifier" || f.operator(f.parent(leaf)) == "typeof" {
		return
	}
	s.add(Undeclared)
	s.addIf(UndeclaredOnce, len(f.tree.Uses(leaf)) == 1)
	s.addIf(LacksThis, f.hasMember(f.this(leaf), name))
	s.addIf(NearStandard, len(f.tree.Uses(leaf)) == 1 && !standard.Has(name) && f.isNearStandard(name))
}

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
		isProperty := f.kind(f.parent(leaf)) == "modified_parameter" || f.kind(f.parent(f.parent(leaf))) == "modified_parameter"
		s.addIf(UnusedParameter, v.reads == 0 && f.first(f.child(function, "body")) != none && !isProperty && f.text(leaf)[0] != '_' ||
			v.reads == 0 && f.text(f.child(function, "body")) != "")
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

// shadows reports whether a variable of the same name is declared in a scope around a declaration's own.
func (f *File) shadows(leaf int) bool {
	if f.declarations == nil {
		f.declarations = make(map[string][]int, len(f.nodes)/32)
		for n := range f.nodes {
			if f.nodes[n].End == n+1 && f.tree.Declaration(n) == n {
				f.declarations[f.text(n)] = append(f.declarations[f.text(n)], n)
			}
		}
	}
	for _, other := range f.around(f.declarations[f.text(leaf)], leaf) {
		if other != leaf && f.kind(other) != "type_identifier" && f.kind(leaf) != "type_identifier" {
			if scope := f.scopeOf(other); f.contains(scope, leaf) && scope != f.scopeOf(leaf) {
				return true
			}
		}
	}
	return false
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

// repeatsKey reports whether an earlier member of the same object or class, or attribute of the same tag, has a leaf's name.
func (f *File) repeatsKey(leaf int) bool {
	member := f.parent(leaf)
	switch f.kind(member) {
	case "object":
		member = leaf
	case "pair", "jsx_attribute":
	case "method_definition":
		if f.field(f.first(member)) == "modifier" && f.text(f.first(member)) != "async" {
			return false
		}
	default:
		return false
	}
	for i, other := 0, f.previous(member); other != none && i < maxOccurrences; i, other = i+1, f.previous(other) {
		if f.kind(other) == f.kind(member) && f.name(f.memberName(other)) == f.name(leaf) && !f.hasKeyword(other, "static") {
			return true
		}
	}
	return false
}
