package infer

import "strings"

// variable sums up the uses of a declared variable.
type variable struct {
	reads, writes int
	// extended is set if the variable's object may get members that its literal lacks.
	extended bool
}

func (f *File) variable(declaration int) *variable {
	return remember(&f.variables, declaration, func() *variable {
		v := &variable{}
		for _, use := range f.tree.Uses(declaration) {
			switch p := f.parent(use); {
			case f.isAssigned(use):
				v.writes++
				if f.assignedValue(use) == none && !f.isDiscarded(p) {
					v.reads++
				}
				continue
			case f.kind(p) == "arguments", isAccess(f.kind(p)) && f.field(use) == "object" && f.isAssigned(p):
				v.extended = true
			}
			v.reads++
		}
		return v
	})
}

func (f *File) variableValue(leaf int) *value {
	switch declaration := f.tree.Declaration(leaf); {
	case declaration == leaf:
		return f.declaredValue(leaf)
	case declaration != none:
		return f.value(declaration)
	case f.tree.NamesVariable(leaf):
		return f.global(f.text(leaf))
	}
	return unknown
}

func (f *File) declaredValue(leaf int) *value {
	owner := f.parent(leaf)
	switch f.kind(owner) {
	case "function_declaration", "function_expression", "class_declaration", "class":
		return f.value(owner)
	case "function_signature": // an overload
		return plain[Function]
	case "enum_declaration":
		return &value{class: Enum, node: owner}
	case "import_specifier":
		return f.member(f.module(f.importSource(owner)), f.name(f.child(owner, "name")))
	case "namespace_import":
		return f.module(f.importSource(owner))
	case "import_clause":
		if module := f.module(f.importSource(owner)); module.standard != nil {
			return module
		}
		return unknown
	}
	v := f.bound(leaf)
	if f.isAnnotated(leaf) {
		return v
	}
	if f.variable(leaf).writes > 0 {
		v = f.withAssignments(leaf, v)
	}
	if f.kind(v.node) == "object" && f.variable(leaf).extended {
		v = v.opened()
	}
	switch {
	case v.class == Nullish:
		return unknown.orNull()
	case v.class != Unknown:
		return v
	}
	switch class := f.impliedByUses(leaf); {
	case f.text(leaf) == "req" && f.text(f.next(leaf)) == "res":
		return standardValue("express.Request")
	case f.text(leaf) == "res" && f.text(f.previous(leaf)) == "req":
		return standardValue("express.Response")
	case class == Unknown || class == Function || class == Promise || f.variable(leaf).writes > 0:
		return v
	default:
		return v.with(func(v *value) { v.class, v.open = class, true })
	}
}

func (f *File) isAnnotated(declaration int) bool {
	return declaration != none && f.annotation(f.parent(declaration)) != none
}

// withAssignments widens a variable's first value by what is assigned to it later.
func (f *File) withAssignments(declaration int, v *value) *value {
	uses := f.tree.Uses(declaration)
	uses = uses[:min(len(uses), maxScan)]
	if f.isUninitialized(declaration) {
		v = nil
	}
	for i, use := range uses {
		right := f.assignedValue(use)
		switch {
		case right == none:
		case i+1 < len(uses) && f.contains(right, uses[i+1]):
			// An assignment such as x = x.map(f) seldom changes the class, but may change the elements or members.
			if v != nil {
				v = v.with(func(v *value) { v.element = nil }).opened()
			}
		case v == nil:
			v = f.value(right)
		default:
			v = either(v, f.value(right))
		}
	}
	if v == nil {
		return unknown
	}
	return v
}

// isUninitialized reports whether a leaf is declared as in let x.
func (f *File) isUninitialized(declaration int) bool {
	owner := f.parent(declaration)
	return f.kind(owner) == "variable_declarator" && f.child(owner, "value") == none && f.field(f.parent(owner)) != "left"
}

// bound describes what a pattern, or a name in one, receives.
func (f *File) bound(pattern int) *value {
	owner := f.parent(pattern)
	declared := f.annotation(owner)
	switch f.kind(owner) {
	case "variable_declarator":
		loop := f.parent(f.parent(owner))
		switch {
		case declared != none:
			return f.annotated(declared)
		case f.field(f.parent(owner)) != "left":
			return f.value(f.child(owner, "value"))
		case f.kind(loop) == "for_in_statement":
			return plain[String]
		case f.hasKeyword(loop, "await"):
			return unknown
		}
		return f.value(f.child(loop, "right")).item()
	case "typed_parameter":
		if f.hasKeyword(owner, "?") {
			return f.annotated(declared).orNull()
		}
		return f.annotated(declared)
	case "assignment_pattern", "object_assignment_pattern":
		if declared != none {
			return f.annotated(declared).notNull()
		}
		if v := f.receivedBy(owner, pattern); v.class != Unknown {
			return v.notNull()
		}
		return widened(f.value(f.last(owner)))
	case "rest_pattern":
		if declared != none {
			return f.annotated(declared)
		} else if f.kind(f.parent(owner)) == "object_pattern" {
			return plain[Object]
		}
		return plain[Array]
	case "pair_pattern":
		return f.member(f.bound(f.parent(owner)), f.name(f.first(owner)))
	case "object_pattern":
		return f.member(f.bound(owner), f.text(pattern))
	case "array_pattern":
		return f.boundElement(owner, f.position(pattern))
	case "formal_parameters":
		return f.passedArgument(f.parent(owner), f.position(pattern))
	case "assignment_expression":
		return f.value(f.last(owner))
	}
	return unknown
}

// receivedBy is bound for a pattern with a default.
func (f *File) receivedBy(withDefault, pattern int) *value {
	if f.kind(withDefault) == "object_assignment_pattern" {
		return f.member(f.bound(f.parent(withDefault)), f.text(pattern))
	}
	return f.bound(withDefault)
}

// widened keeps what a default or a first value says of the values that replace it.
func widened(v *value) *value {
	switch {
	case v.class == Nullish:
		return unknown.orNull()
	case v.isFunction():
		return plain[Function]
	}
	return v.opened()
}

func (f *File) boundElement(pattern, index int) *value {
	whole := f.bound(pattern)
	switch isHook := whole.state && f.calleeName(f.child(f.parent(pattern), "value")) == "useState"; {
	case isHook && index == 0:
		return whole.elementOrUnknown().with(func(v *value) { v.state = true })
	case isHook:
		return &value{class: Setter, element: whole.element}
	}
	return whole.item()
}

// passedArgument is what a callback's caller is known to pass.
func (f *File) passedArgument(function, index int) *value {
	if kind := f.kind(function); kind != "arrow_function" && kind != "function_expression" {
		return unknown
	}
	expected := f.expected(function)
	if expected.callback != "" {
		return f.callbackParameter(expected, index)
	}
	if f.kind(expected.node) == "function_type" {
		return f.parameterType(f.childAt(f.child(expected.node, "parameters"), index))
	}
	return unknown
}

// parameterOf is the function that has a leaf among its parameters, destructured or not.
func (f *File) parameterOf(leaf int) int {
	n := f.parent(leaf)
	for kind := f.kind(n); strings.HasSuffix(kind, "_pattern") || strings.HasSuffix(kind, "_parameter"); kind = f.kind(n) {
		n = f.parent(n)
	}
	if f.kind(n) != "formal_parameters" {
		return none
	}
	return f.parent(n)
}

// importSource is the specifier of the import or export statement around a node.
func (f *File) importSource(n int) int {
	for n != none && f.kind(n) != "import_statement" && f.kind(n) != "export_statement" {
		n = f.parent(n)
	}
	return f.child(n, "source")
}
