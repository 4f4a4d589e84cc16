package syntax

import "github.com/tanto-repair/tanto/slicer/internal/dialect"

// Kinds that only TypeScript has, and Flow in JavaScript. Other kinds of type keep the grammar's names.
const (
	TypeName       = "type_identifier"
	PredefinedType = "predefined_type"
	QualifiedType  = "nested_type_identifier"
	ImportType     = "import_type"
	TypeAnnotation = "type_annotation"
	TypeParameters = "type_parameters"
	TypeParameter  = "type_parameter"
	Union          = "union_type"
	Intersection   = "intersection_type"
	Conditional    = "conditional_type"
	Infer          = "infer_type"
	Tuple          = "tuple_type"
	TemplateType   = "template_literal_type"
	MappedClause   = "mapped_type_clause"
	ObjectType     = "object_type"
	Implements     = "implements_clause"

	TypeAlias     = "type_alias_declaration"
	Interface     = "interface_declaration"
	InterfaceBody = "interface_body"
	Enum          = "enum_declaration"
	EnumBody      = "enum_body"
	EnumMember    = "enum_assignment"
	Namespace     = "namespace_declaration"
	Module        = "module_declaration"
	Ambient       = "ambient_declaration"
	ImportAlias   = "import_alias"
	ImportRequire = "import_require_clause"

	FunctionSignature = "function_signature"
	MethodSignature   = "method_signature"
	IndexSignature    = "index_signature"

	// TypedParameter is a parameter with a type or a ?, and no default.
	TypedParameter = "typed_parameter"
	// ModifiedParameter holds decorators and modifiers, and then the parameter.
	ModifiedParameter = "modified_parameter"

	As            = "as_expression"
	Satisfies     = "satisfies_expression"
	NonNull       = "non_null_expression"
	Assertion     = "type_assertion"
	Instantiation = "instantiation_expression"
)

// IsCast reports whether nodes of the kind only change the type of the expression in them.
func IsCast(kind string) bool {
	return kind == As || kind == Satisfies || kind == NonNull || kind == Assertion || kind == Instantiation
}

// IsNamespace reports whether the kind is a namespace, in either spelling.
func IsNamespace(kind string) bool { return kind == Namespace || kind == Module }

// IsSignature reports whether nodes of the kind have parameters but no body.
func IsSignature(kind string) bool {
	switch kind {
	case FunctionSignature, MethodSignature, "call_signature", "construct_signature", "function_type", "constructor_type":
		return true
	}
	return false
}

// HasTypes reports whether the tree can hold these kinds.
func (t *Tree) HasTypes() bool { return t.grammar != dialect.JavaScript }

// Operand is the expression in a cast or in parentheses.
func (t *Tree) Operand(n int) int {
	if t.Kind(n) == Assertion {
		return t.Last(n)
	}
	return t.First(n)
}

// Untyped is a parameter as JavaScript has it, without what holds its modifiers and its type.
func (t *Tree) Untyped(parameter int) int {
	if t.Kind(parameter) == ModifiedParameter {
		parameter = t.Last(parameter)
	}
	if t.Kind(parameter) == TypedParameter {
		return t.First(parameter)
	}
	return parameter
}

// NamesTypeMember reports whether leaf n is the name of a member of an interface, object type or enum.
func (t *Tree) NamesTypeMember(n int) bool {
	holder := t.Parent(n)
	if t.Nodes[n].Field == "name" {
		holder = t.Parent(holder)
	}
	kind := t.Kind(holder)
	return kind == InterfaceBody || kind == ObjectType || kind == EnumBody
}

// NamespaceName is the leaf that a namespace declares: the first of a dotted name.
func (t *Tree) NamespaceName(namespace int) int {
	name := t.Child(namespace, "name")
	for t.Kind(name) == Member {
		name = t.First(name)
	}
	return name
}

// Exports lists the leaves that a namespace's body declares for the outside.
func (t *Tree) Exports(namespace int) (names []int) {
	ambient := false
	for n := namespace; n != None; n = t.Parent(n) {
		ambient = ambient || t.Kind(n) == Ambient
	}
	for n := range t.Children(t.Child(namespace, "body")) {
		if !ambient && t.Kind(n) != Export {
			continue
		}
		for t.Kind(n) == Export || t.Kind(n) == Ambient {
			n = t.Child(n, "declaration")
		}
		if !IsDeclaration(t.Kind(n)) {
			if name := t.NamespaceName(n); name != None {
				names = append(names, name)
			}
			continue
		}
		for declarator := range t.Children(n) {
			for target := range t.Targets(t.First(declarator)) {
				names = append(names, target)
			}
		}
	}
	return names
}
