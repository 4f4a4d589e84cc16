package infer

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer/standard"
)

// Members is Names for a property of expression n that is not written yet.
func (f *File) Members(n int) (names []string, complete bool) { return f.membersOf(f.value(n)) }

// MembersOfGlobal is Members for a standard global, such as JSON, that the file need not have.
func MembersOfGlobal(name string) (names []string, complete bool) {
	if global := standard.Lookup("global").Member(name); global != nil && !global.Method && standard.Lookup(global.Type) != nil {
		return standard.Lookup(global.Type).Names()
	}
	return nil, false
}

// Names lists the values that are known to fit in the place of a leaf, apart from the file's variables. Strings have double quotes.
// The list is shared, and must not be modified. It is complete if nothing else can be right there, apart from the members of every object.
func (f *File) Names(leaf int) (names []string, complete bool) {
	if owner := f.ownerOfName(leaf); owner != nil {
		return f.membersOf(owner)
	}
	switch p := f.parent(leaf); {
	case f.kind(leaf) == "string" || f.kind(leaf) == "jsx_string":
		return f.stringsFor(leaf)
	case f.field(leaf) == "name" && f.kind(p) == "method_definition" && f.kind(f.parent(p)) == "class_body":
		if class := f.parent(f.parent(p)); f.isComponent(class) {
			return standard.Lookup("Component.methods").Names()
		}
		names, _ = f.membersOf(f.baseInstance(f.parent(f.parent(p))))
		return names, false
	case f.kind(leaf) == "identifier" && f.isTag(leaf) && !f.tree.NamesVariable(leaf):
		return tagNames(), false
	case f.kind(leaf) == "predefined_type" || f.kind(leaf) == "type_identifier" && f.tree.Declaration(leaf) != leaf:
		return standard.Lookup("global.types").Names()
	case f.tree.NamesVariable(leaf) && f.tree.Declaration(leaf) == none:
		return standard.Lookup("global").Names()
	case f.kind(p) == "import_clause":
		names, _ = f.membersOf(f.module(f.importSource(p)))
		return names, false
	}
	return nil, false
}

func (f *File) isTag(leaf int) bool {
	return f.field(leaf) == "name" && strings.HasPrefix(f.kind(f.parent(leaf)), "jsx_") && f.kind(f.parent(leaf)) != "jsx_attribute"
}

// ownerOfName describes the object, module or component whose member a leaf names. It is nil for other leaves.
func (f *File) ownerOfName(leaf int) *value {
	p := f.parent(leaf)
	switch field := f.field(leaf); f.kind(p) {
	case "member_expression":
		if field == "property" {
			return f.value(f.first(p))
		}
	case "import_specifier", "export_specifier":
		if source := f.importSource(p); field == "name" && source != none {
			return f.module(source)
		}
	case "object_pattern":
		if f.kind(leaf) == "shorthand_property_identifier_pattern" {
			return f.bound(p)
		}
	case "pair_pattern", "object_assignment_pattern":
		if leaf == p+1 && f.text(leaf) != "" {
			return f.bound(f.parent(p))
		}
	case "object":
		if f.kind(leaf) == "shorthand_property_identifier" {
			return f.expectedObject(p)
		}
	case "pair":
		if field == "key" && f.text(leaf) != "" {
			return f.expectedObject(f.parent(p))
		}
	case "jsx_attribute":
		if field == "name" {
			return f.attributes(f.parent(p))
		}
	}
	return nil
}

func (f *File) expectedObject(literal int) *value {
	switch expected := f.expected(literal); {
	case f.text(f.previous(f.parent(literal))) == "style" && f.kind(f.parent(literal)) == "jsx_expression":
		return standardValue("CSSStyleDeclaration")
	case expected.class != Object && expected.class != Builtin:
		return unknown
	case f.kind(expected.node) == "object":
		return expected.opened()
	default:
		return expected
	}
}

// stringsFor lists the strings that the type of a string's place allows, or else those that the same expression is compared with.
func (f *File) stringsFor(leaf int) (names []string, complete bool) {
	switch expected := f.expected(leaf); {
	case expected.standard != nil && expected.standard.HoldsStrings():
		return expected.standard.Names()
	case expected.class == String && f.kind(expected.node) == "union_type":
		for c := range f.children(expected.node) {
			if f.kind(c) == "string" {
				names = append(names, f.text(c))
			}
		}
		return names, true
	case expected.class == String && expected.node != 0:
		return []string{f.text(expected.node)}, true
	}
	for _, other := range f.repeats(f.comparedWith(leaf)) {
		for _, literal := range f.stringsGivenTo(other) {
			if literal != leaf && !slices.Contains(names, f.text(literal)) {
				names = append(names, f.text(literal))
			}
		}
	}
	return names, false
}

// comparedWith is the expression that a literal is compared with or assigned to, or none.
func (f *File) comparedWith(literal int) int {
	switch p := f.parent(literal); {
	case isEquality(f.operator(p)) || f.operator(p) == "=":
		return f.otherOperand(literal)
	case f.kind(p) == "switch_case":
		return f.first(f.parent(f.parent(p)))
	}
	return none
}

// stringsGivenTo lists the strings that an occurrence of an expression is compared with or assigned.
func (f *File) stringsGivenTo(n int) (literals []int) {
	switch p := f.parent(n); {
	case isEquality(f.operator(p)) || f.operator(p) == "=":
		literals = []int{f.otherOperand(n)}
	case f.kind(p) == "switch_statement":
		for c := f.first(f.last(p)); c != none && len(literals) < maxOccurrences; c = f.next(c) {
			literals = append(literals, f.first(c))
		}
	}
	return slices.DeleteFunc(literals, func(literal int) bool { return f.kind(literal) != "string" })
}

// Missing lists the names that a node lacks: the dependencies of a hook's list, such as "id" or "props.id", the required keys of an
// object, the required props of an opening tag, or the parameters for which a call, or its list of arguments, has no argument.
func (f *File) Missing(n int) []string {
	switch f.kind(n) {
	case "array":
		return f.missingDependencies(n)
	case "object":
		return f.missingKeys(n, f.expected(n))
	case "jsx_opening_element", "jsx_self_closing_element":
		names := f.missingKeys(n, f.attributes(n))
		if f.lacksKey(n) {
			names = append(names, "key")
		}
		return names
	case "arguments":
		return f.missingArguments(f.parent(n))
	case "call_expression", "new_expression":
		return f.missingArguments(n)
	}
	return nil
}

func (f *File) missingKeys(literal int, expected *value) (names []string) {
	s := f.shapeOf(expected)
	if s == nil || expected.open || expected.class != Object || len(s.names) > maxScan {
		return nil
	}
	given := map[string]bool{"children": f.kind(literal) != "object"}
	for c := range f.children(literal) {
		if f.kind(c) == "spread_element" || f.kind(c) == "jsx_expression" {
			return nil
		}
		given[f.name(f.memberName(c))] = true
	}
	for _, name := range s.names {
		declaration := f.parent(s.leaves[name])
		isRequired := f.kind(declaration) == "property_signature" && !f.hasKeyword(declaration, "?") || f.kind(declaration) == "object_pattern"
		if isRequired && !given[name] {
			names = append(names, name)
		}
	}
	return names
}

func (f *File) missingArguments(call int) (names []string) {
	count, known := f.argumentCount(call)
	if function := f.signature(call).function; known && function != none {
		for parameter := f.parameterAt(function, count); parameter != none && len(names) < maxParts; parameter = f.next(parameter) {
			if name := f.text(f.parameterName(parameter)); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}
