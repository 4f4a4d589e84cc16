package infer

import (
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer/standard"
)

// expected describes the values that the place of an expression calls for.
func (f *File) expected(n int) *value { return f.memoized(&f.expectations, n, (*File).expect) }

func (f *File) expect(n int) *value {
	p, field := f.parent(n), f.field(n)
	switch {
	case field == "operator" || field == "modifier":
		return unknown
	case f.isCondition(n):
		return plain[Condition]
	case field == "callee" && f.kind(p) == "new_expression":
		return plain[Class].loosened()
	case field == "callee":
		return plain[Function].loosened()
	}
	switch f.kind(p) {
	case "arguments":
		return f.expectedArgument(f.parent(p), f.position(n))
	case "parenthesized_expression", "ternary_expression", "jsx_expression":
		return f.expected(p)
	case "member_expression":
		if field == "property" {
			return f.expected(p)
		}
		return plain[distinctiveMembers[f.text(f.last(p))]].loosened()
	case "subscript_expression":
		if class := f.value(f.first(p)).class; field == "index" && (class == Array || class == String) {
			return plain[Number].loosened()
		}
	case "binary_expression":
		return f.expectedOperand(n)
	case "unary_expression", "update_expression":
		if operator := f.operator(p); operator == "-" || operator == "++" || operator == "--" {
			return plain[Number].loosened()
		}
	case "assignment_expression":
		return f.expectedInAssignment(n)
	case "variable_declarator", "field_definition", "assignment_pattern":
		if field == "value" || field == "right" {
			return f.annotated(f.annotation(p))
		}
	case "satisfies_expression":
		if field == "expression" {
			return f.annotated(f.last(p))
		}
	case "return_statement":
		return f.expectedResult(f.enclosingFunction(p))
	case "arrow_function":
		if field == "body" && f.kind(n) != "statement_block" {
			return f.expectedResult(p)
		}
	case "await_expression":
		return plain[Promise].loosened()
	case "throw_statement":
		return plain[Error].loosened()
	case "template_substitution":
		if f.field(f.parent(p)) != "arguments" {
			return plain[String].loosened()
		}
	case "for_of_statement":
		if field == "right" {
			return plain[Iterable]
		}
	case "for_in_statement":
		if field == "right" {
			return plain[Object].loosened()
		}
	case "spread_element":
		if holder := f.kind(f.parent(p)); holder == "array" || holder == "arguments" {
			return plain[Iterable]
		}
		return plain[Object].loosened()
	case "array":
		if whole := f.expected(p); whole.class == Array && f.kind(n) != "spread_element" && !whole.loose {
			return whole.elementOrUnknown()
		}
	case "pair":
		if field == "value" {
			return f.expectedMember(f.expected(f.parent(p)), f.name(f.first(p)))
		}
	case "object":
		if f.kind(n) == "shorthand_property_identifier" {
			return f.expectedMember(f.expected(p), f.text(n))
		}
	case "jsx_attribute":
		if field == "value" {
			name := f.text(f.first(p))
			if v := f.expectedMember(f.attributes(f.parent(p)), name); v.class != Unknown || !strings.HasPrefix(name, "on") || !isCapitalized(name[2:]) {
				return v
			}
			return plain[Function]
		}
	case "switch_case":
		if field == "value" {
			return f.value(f.first(f.parent(f.parent(p))))
		}
	}
	return unknown
}

func (f *File) expectedMember(object *value, name string) *value {
	if object.class != Object && object.class != Builtin {
		return unknown
	}
	if f.kind(object.node) == "object_pattern" {
		return unknown
	}
	if v := f.ownMember(object, name); !object.loose {
		return v
	}
	return f.ownMember(object, name).loosened()
}

func (f *File) expectedArgument(call, index int) *value {
	if callee := f.callee(call); callee.class == Setter {
		return callee.elementOrUnknown().loosened()
	} else if f.calleeName(call) == "setState" && index == 0 {
		return f.member(f.value(f.first(f.first(call))), "state").loosened()
	}
	switch s := f.signature(call); {
	case s.method != nil:
		notation := s.method.Parameter(index)
		v := f.resolve(notation, s.receiver, none)
		// An element's type is a guess, the language converts to strings, and some callbacks may be strings or options.
		if notation == "T" || v.class == String || notation == "fn<string>" || notation == "fn" || notation == "do" && index > 0 {
			return v.loosened()
		}
		return v
	case s.function != none:
		return f.parameterType(f.parameterAt(s.function, index))
	}
	return unknown
}

func (f *File) expectedOperand(n int) *value {
	p := f.parent(n)
	switch operator := f.operator(p); {
	case isEquality(operator):
		if other := f.value(f.otherOperand(n)); other.class != Nullish && len(operator) == len("===") {
			return other
		}
		return f.value(f.otherOperand(n)).loosened()
	case isOrdering(operator), operator == "+":
		if other := f.value(f.otherOperand(n)); other.isPrimitive() || other.class == Date {
			return plain[other.class].loosened()
		}
	case operator == "||" || operator == "??" || operator == "&&":
		if v := f.expected(p); v.class != Unknown || f.field(n) == "left" || operator == "&&" {
			return v
		}
		return f.value(f.first(p)).loosened()
	case operator == "instanceof" && f.field(n) == "right":
		return plain[Class].loosened()
	case operator != "in" && operator != "instanceof":
		return plain[Number].loosened()
	}
	return unknown
}

func (f *File) expectedInAssignment(n int) *value {
	p := f.parent(n)
	switch operator := f.operator(p); {
	case operator == "-=" || operator == "*=" || operator == "/=":
		return plain[Number].loosened()
	case f.field(n) == "left":
		return unknown
	case operator == "=" && f.isAnnotated(f.declaringLeaf(f.first(p))):
		return f.value(f.first(p))
	}
	return f.value(f.first(p)).loosened()
}

// declaringLeaf is the declaration of a variable, or of a member of a shape, or none.
func (f *File) declaringLeaf(n int) int {
	if f.kind(n) != "member_expression" {
		return f.tree.Declaration(n)
	}
	if s := f.shapeOf(f.value(f.first(n))); s != nil {
		if leaf, has := s.leaves[f.lastName(n)]; has {
			return leaf
		}
	}
	return none
}

func (f *File) expectedResult(function int) *value {
	declared := f.returnType(function)
	if declared == none && function != none {
		expected := f.expected(function)
		if isPredicate(expected) && f.calleeName(f.callOf(function)) != "sort" {
			return plain[Condition]
		} else if isPredicate(expected) {
			return plain[Number]
		} else if f.kind(expected.node) == "function_type" {
			declared = f.returnType(expected.node)
		}
	}
	if f.hasKeyword(function, "async") {
		return f.annotated(declared).awaited()
	}
	return f.annotated(declared)
}

func isPredicate(expected *value) bool {
	return strings.HasPrefix(expected.callback, "is")
}

// attributes describes the props of an opening JSX tag.
func (f *File) attributes(tag int) *value {
	name := f.child(tag, "name")
	if f.kind(name) == "identifier" && !f.tree.NamesVariable(name) {
		return &value{class: Builtin, standard: standard.Lookup("jsx.attributes")}
	}
	switch component := f.value(name); {
	case component.callback != "":
		return f.callbackParameter(component, 0)
	case component.isFunction() && component.node != 0:
		return f.parameterType(f.firstParameter(component.node))
	case component.class == Class && component.node != 0:
		return f.member(f.instanceOf(component.node), "props")
	}
	return unknown
}
