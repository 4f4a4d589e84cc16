package templates

import "strings"

// valueType is the set of types that an expression may have.
type valueType uint8

const (
	numberType valueType = 1 << iota
	stringType
	arrayType
	booleanType
	functionType
	objectType

	sequenceType = stringType | arrayType
	anyType      = numberType | sequenceType | booleanType | functionType | objectType
)

// chance is about how likely a value of this type is to be one of those wanted.
func (t valueType) chance(wanted valueType) float64 {
	switch {
	case t&wanted == 0:
		return 0.02
	case t&^wanted == 0:
		return 1
	case t == anyType:
		return 0.25
	}
	return 0.7
}

// resemblance is about how likely two values are to be mistaken for each other.
func (t valueType) resemblance(other valueType) float64 {
	switch {
	case t&other == 0:
		return 0.06
	case t == other:
		return 1
	case t == anyType || other == anyType:
		return 0.45
	}
	return 0.8
}

// narrowed is what both guesses allow, or the first if they contradict each other.
func (t valueType) narrowed(other valueType) valueType {
	if t&other == 0 {
		return t
	}
	return t & other
}

func byName(lists map[valueType]string) map[string]valueType {
	types := map[string]valueType{}
	for t, names := range lists {
		for name := range strings.FieldsSeq(names) {
			types[name] = t
		}
	}
	return types
}

var (
	// resultTypes are those of built-in functions, methods and properties.
	resultTypes = byName(map[valueType]string{
		numberType:   "length size indexOf lastIndexOf findIndex charCodeAt codePointAt parseInt parseFloat Number abs floor ceil round trunc min max pow sqrt log sign Infinity NaN",
		stringType:   "String join toString toFixed toLowerCase toUpperCase trim trimStart trimEnd charAt substring substr replace replaceAll repeat padStart padEnd fromCharCode stringify",
		arrayType:    "Array split map filter sort reverse flat flatMap fill from keys values entries splice",
		sequenceType: "slice concat",
		booleanType:  "Boolean includes has test some every startsWith endsWith isArray isInteger isNaN isFinite hasOwnProperty",
		objectType:   "Math Object JSON console",
	})
	// receiverTypes are those of the values that have a member.
	receiverTypes = byName(map[valueType]string{
		numberType:   "toFixed toPrecision",
		stringType:   "split toLowerCase toUpperCase trim charAt charCodeAt substring substr replace replaceAll repeat padStart padEnd startsWith endsWith match localeCompare",
		arrayType:    "push pop shift unshift map filter reduce forEach sort reverse join splice some every find findIndex flat fill",
		sequenceType: "length slice concat indexOf lastIndexOf includes at",
		objectType:   "has get set add delete size",
	})
	annotatedTypes = map[string]valueType{"number": numberType, "string": stringType, "boolean": booleanType}
)

// typeOf guesses the type of an expression from its own form and from how it is used.
func (f *File) typeOf(n int) valueType { return f.ownType(n).narrowed(f.expectedType(n)) }

func (f *File) ownType(n int) valueType {
	named := ""
	switch f.kind(n) {
	case "number", "update_expression":
		return numberType
	case "string", "template_string":
		return stringType
	case "array":
		return arrayType
	case "boolean":
		return booleanType
	case "object", "regex", "this":
		return objectType
	case "arrow_function", "function_expression":
		return functionType
	case "parenthesized_expression":
		return f.ownType(n + 1)
	case "ternary_expression":
		return f.ownType(f.child(n, "consequence")).narrowed(f.ownType(f.child(n, "alternative")))
	case "unary_expression", "binary_expression":
		return f.operationType(n)
	case "new_expression":
		if f.calleeName(n) == "Array" {
			return arrayType
		}
		return objectType
	case "call_expression":
		named = f.calleeName(n)
	case "member_expression":
		if property := f.text(f.child(n, "property")); property == "length" || property == "size" {
			return numberType
		}
	case "subscript_expression":
		if f.ownType(f.child(n, "object")) == stringType {
			return stringType
		}
	case "identifier":
		if declaration := f.Declaration(n); declaration != none {
			return f.variableType(declaration)
		}
		named = f.text(n)
	}
	if t, known := resultTypes[named]; known {
		return t
	}
	return anyType
}

func (f *File) operationType(n int) valueType {
	switch operator := f.operator(n); {
	case operator == "!" || f.isComparison(n):
		return booleanType
	case operator == "typeof":
		return stringType
	case operator == "&&":
		return f.ownType(f.child(n, "right"))
	case operator == "||" || operator == "??":
		return f.ownType(f.child(n, "right")).narrowed(f.ownType(f.child(n, "left")))
	case operator == "+" && f.is(n, "binary_expression"):
		left, right := f.ownType(f.child(n, "left")), f.ownType(f.child(n, "right"))
		if left == stringType || right == stringType {
			return stringType
		}
		return (numberType | stringType).narrowed(left).narrowed(right)
	}
	return numberType
}

// expectedType is what the code around n does with it.
func (f *File) expectedType(n int) valueType {
	parent, field := f.parent(n), f.field(n)
	switch {
	case field == "callee":
		return functionType
	case field == "index":
		return numberType | stringType
	case field == "object" && f.is(parent, "subscript_expression"), field == "right" && f.is(parent, "for_of_statement"):
		return sequenceType | objectType
	case field == "object":
		if t, known := receiverTypes[f.text(f.child(parent, "property"))]; known {
			return t
		}
	case f.is(parent, "update_expression"), f.is(parent, "arguments") && strings.HasPrefix(f.text(f.parent(parent)), "Math.") && !f.is(n, "spread_element"):
		return numberType
	case f.is(parent, "binary_expression", "assignment_expression"):
		return f.operandType(n, parent)
	}
	return anyType
}

func (f *File) operandType(n, operation int) valueType {
	other := f.child(operation, "left")
	if other == n {
		other = f.child(operation, "right")
	}
	switch f.operator(operation) {
	case "&&", "||", "??", "in", "instanceof":
		return anyType
	case "=", "==", "!=", "===", "!==":
		return f.ownType(other)
	case "+", "+=":
		return numberType | stringType
	case "<", "<=", ">", ">=":
		if f.ownType(other) == stringType {
			return stringType
		}
	}
	return numberType
}

func (f *File) variableType(declaration int) valueType {
	if t, known := f.variableTypes[declaration]; known {
		return t
	}
	f.variableTypes[declaration] = anyType // for the variables whose types depend on each other
	t, parent := anyType, f.parent(declaration)
	annotation := f.child(f.child(parent, "type"), "type")
	switch {
	case f.is(parent, "function_declaration", "function_expression", "class_declaration"):
		t = functionType
	case f.is(annotation, "array_type", "tuple_type"), f.is(parent, "rest_pattern"):
		t = arrayType
	case annotatedTypes[f.text(annotation)] != 0:
		t = annotatedTypes[f.text(annotation)]
	case f.is(parent, "variable_declarator"):
		t = f.ownType(f.child(parent, "value"))
	case f.is(parent, "assignment_pattern", "object_assignment_pattern"):
		t = f.ownType(f.child(parent, "right"))
	}
	for _, use := range f.Uses(declaration) {
		t = t.narrowed(f.expectedType(use))
	}
	f.variableTypes[declaration] = t
	return t
}
