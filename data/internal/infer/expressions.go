package infer

import "github.com/tanto-repair/tanto/data/internal/infer/standard"

// maxDepth bounds the inferences that may wait for each other.
const maxDepth = 200

// value infers what a node stands for.
func (f *File) value(n int) *value { return f.memoized(&f.values, n, (*File).infer) }

// memoized computes a node's entry of a table once. An entry that depends on itself sees itself as unknown.
func (f *File) memoized(table *[]*value, n int, compute func(*File, int) *value) *value {
	if n <= 0 || f.depth > maxDepth {
		return unknown
	}
	if *table == nil {
		*table = make([]*value, len(f.nodes))
	}
	entry := &(*table)[n]
	if *entry == nil {
		*entry = unknown
		f.depth++
		*entry = compute(f, n)
		f.depth--
	}
	return *entry
}

func (f *File) infer(n int) *value {
	switch f.kind(n) {
	case "identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		return f.variableValue(n)
	case "property_identifier", "private_property_identifier":
		if f.kind(f.parent(n)) == "member_expression" {
			return f.value(f.parent(n))
		}
		return f.memberValue(n)
	case "string", "template_string", "jsx_string":
		return plain[String]
	case "number":
		return plain[Number]
	case "boolean":
		return plain[Boolean]
	case "null":
		return plain[Nullish]
	case "regex":
		return plain[RegExp]
	case "jsx_element", "jsx_self_closing_element":
		return plain[JSX]
	case "object":
		return &value{class: Object, node: n}
	case "array":
		return f.arrayValue(n)
	case "this":
		return f.this(n)
	case "super":
		return f.superValue(n)
	case "arrow_function", "function_expression", "function_declaration", "method_definition", "method_signature", "function_signature":
		return f.functionValue(n)
	case "class", "class_declaration":
		return &value{class: Class, node: n}
	case "member_expression":
		return f.member(f.value(f.first(n)), f.text(f.last(n)))
	case "subscript_expression":
		return f.subscriptValue(n)
	case "call_expression":
		return f.callValue(n)
	case "new_expression":
		return f.newValue(n)
	case "await_expression":
		return f.value(f.first(n)).awaited()
	case "parenthesized_expression", "satisfies_expression", "jsx_expression":
		return f.value(f.first(n))
	case "non_null_expression":
		return f.value(f.first(n)).notNull()
	case "as_expression":
		if f.text(f.last(n)) == "const" {
			return f.value(f.first(n))
		}
		return f.annotated(f.last(n))
	case "sequence_expression":
		return f.value(f.last(n))
	case "ternary_expression":
		return either(f.value(f.child(n, "consequence")), f.value(f.child(n, "alternative")))
	case "update_expression":
		return plain[Number]
	case "unary_expression":
		return unaryValue(f.operator(n))
	case "binary_expression":
		return f.binaryValue(f.operator(n), f.first(n), f.last(n))
	case "assignment_expression":
		if operator := f.operator(n); len(operator) > 1 {
			return f.binaryValue(operator[:len(operator)-1], f.first(n), f.last(n))
		}
		return f.value(f.last(n))
	case "type_annotation", "type_identifier", "predefined_type", "generic_type", "array_type", "union_type":
		return f.annotated(n)
	case "type_alias_declaration":
		return f.annotated(f.child(n, "value"))
	}
	return unknown
}

func unaryValue(operator string) *value {
	switch operator {
	case "!", "delete":
		return plain[Boolean]
	case "typeof":
		return &value{class: String, standard: standard.Lookup("strings.typeof")}
	case "void":
		return plain[Nullish]
	}
	return plain[Number]
}

func (f *File) binaryValue(operator string, left, right int) *value {
	switch operator {
	case "+":
		a, b := f.value(left).class, f.value(right).class
		if a == String || b == String {
			return plain[String]
		} else if a == Number && b == Number {
			return plain[Number]
		}
		return unknown
	case "&&":
		if f.value(left).class == Boolean && f.value(right).class == Boolean {
			return plain[Boolean]
		}
		return unknown
	case "||", "??":
		a, b := f.value(left), f.value(right)
		if a.class == Unknown && (b.class == Array || b.class == String || b.class == Number) {
			return plain[b.class] // a default has the type of what it stands in for
		}
		return either(a.notNull(), b)
	case "in", "instanceof":
		return plain[Boolean]
	}
	if isEquality(operator) || isOrdering(operator) {
		return plain[Boolean]
	}
	return plain[Number]
}

// arrayValue takes the type of the elements from the first few.
func (f *File) arrayValue(n int) *value {
	element := unknown
	for i, c := 0, f.first(n); i < 8 && c != none; i, c = i+1, f.next(c) {
		v := f.value(c)
		if f.kind(c) == "spread_element" {
			v = f.value(f.first(c)).item()
		}
		switch {
		case i == 0:
			element = v.opened()
		case element.class != Object || v.class != Object: // the first object stands for the others
			element = either(element, v)
		}
	}
	return containerOf(Array, element)
}

func (f *File) subscriptValue(n int) *value {
	object, index := f.value(f.first(n)), f.last(n)
	switch {
	case f.kind(index) == "string":
		return f.member(object, f.name(index))
	case object.class == Array || object.class == Iterable || object.class == String:
		return object.item()
	case object.class == Object:
		return object.elementOrUnknown()
	}
	return unknown
}

func (f *File) callValue(n int) *value {
	callee, argument := f.first(n), f.first(f.arguments(n))
	switch {
	case f.kind(callee) == "import":
		return plain[Promise]
	case f.text(callee) == "require" && f.kind(argument) == "string":
		// What another file puts in module.exports can be anything.
		if module := f.module(argument); module != plain[Module] {
			return module
		}
		return unknown
	}
	v := f.result(f.callee(n), n)
	isGuess := f.value(callee).class == Unknown || f.kind(callee) == "member_expression" && f.value(f.first(callee)).open
	if v.class == Array && isGuess && distinctiveMembers[f.lastName(callee)] != String {
		return v.with(func(v *value) { v.open = true }) // it may be a library's collection
	}
	return v
}

// callee describes what a call calls. A method of an unknown object is taken for the standard one, if its name is distinctive and the arguments fit.
func (f *File) callee(call int) *value {
	callee := f.first(call)
	v := f.value(callee)
	if v.class != Unknown || f.kind(callee) != "member_expression" || f.value(f.first(callee)).class != Unknown {
		return v
	}
	if !f.fitsStandard(callee) {
		return v
	}
	return f.member(plain[likelyOwner(f.lastName(callee))], f.lastName(callee))
}

func likelyOwner(member string) Type {
	if member == "find" { // distinctive only with a callback
		return Array
	}
	return distinctiveMembers[member]
}

// fitsStandard reports whether an access has a distinctive name and, if it is called, arguments that suit the standard method.
func (f *File) fitsStandard(access int) bool {
	name := f.lastName(access)
	member := plain[likelyOwner(name)].standardType().Member(name)
	if member == nil || !member.Method || f.field(access) != "callee" {
		return member != nil && !member.Method
	}
	count, _ := f.argumentCount(f.parent(access))
	return count >= member.Required && (count <= len(member.Parameters) || member.Variadic) &&
		(!isCallback(member.Parameter(0)) || isFunction(f.kind(f.first(f.arguments(f.parent(access))))))
}

// distinctiveMembers gives the type of an object that has a member, for names that few other objects have.
var distinctiveMembers = func() map[string]Type {
	owners := map[string]Type{}
	for class, names := range map[Type]string{
		String:  "toLowerCase toUpperCase trim trimStart trimEnd split substring substr startsWith endsWith charAt charCodeAt padStart padEnd replaceAll localeCompare",
		Number:  "toFixed toPrecision",
		Array:   "map filter forEach reduce some every findIndex flatMap splice unshift",
		Promise: "then catch finally",
		Date:    "getTime getFullYear getMonth getHours getMinutes toISOString toLocaleDateString",
		Element: "querySelector querySelectorAll addEventListener removeEventListener appendChild getAttribute setAttribute classList innerHTML getBoundingClientRect",
		Event:   "preventDefault stopPropagation",
	} {
		for name := range wordSet(names) {
			owners[name] = class
		}
	}
	return owners
}()

func (f *File) newValue(n int) *value {
	callee := f.value(f.first(n))
	if constructor := callee.standard.Member("@new"); constructor != nil {
		v := f.resolve(constructor.Type, unknown, n)
		if declared := f.last(f.child(n, "type_arguments")); declared != none {
			return v.with(func(v *value) { v.element = f.annotated(declared) })
		}
		return v
	}
	if isClass(f.kind(callee.node)) {
		return f.instanceOf(callee.node)
	}
	if isErrorName(f.calleeName(n)) {
		return plain[Error]
	}
	return plain[Instance]
}
