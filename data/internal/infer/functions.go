package infer

import "github.com/tanto-repair/tanto/data/internal/infer/standard"

// function sums up a body, without the functions inside it.
type function struct {
	results       []int // the expressions that it returns
	awaits        bool
	usesArguments bool
}

func (f *File) function(n int) *function {
	return remember(&f.functions, n, func() *function {
		summary := &function{}
		body := f.child(n, "body")
		if body == none {
			return summary
		} else if f.kind(body) != "statement_block" {
			summary.results = []int{body}
		}
		for c := body; c < f.nodes[body].End; c++ {
			switch node := &f.nodes[c]; node.Kind {
			case "arrow_function", "function_expression", "function_declaration", "method_definition":
				c = node.End - 1
			case "return_statement":
				if node.End > c+1 {
					summary.results = append(summary.results, c+1)
				}
			case "await_expression", "keyword":
				summary.awaits = summary.awaits || node.Kind != "keyword" || node.Value == "await"
			case "identifier":
				summary.usesArguments = summary.usesArguments || node.Value == "arguments"
			}
		}
		return summary
	})
}

func (f *File) functionValue(n int) *value {
	if f.hasKeyword(n, "async") && !f.hasKeyword(n, "*") || f.text(f.first(f.returnType(n))) == "Promise" {
		return &value{class: AsyncFunction, node: n}
	}
	return &value{class: Function, node: n}
}

func (f *File) returnType(function int) int {
	declared := f.child(function, "return_type")
	if f.kind(declared) == "type_annotation" {
		return f.first(declared)
	}
	return declared
}

// result describes what a call of a callee gives. The call may be none.
func (f *File) result(callee *value, call int) *value {
	switch {
	case callee.method != nil:
		return f.resolve(callee.method.Type, callee.element, call)
	case callee.class == Setter:
		return plain[Void]
	case callee.isFunction() && callee.node != 0:
		return f.returned(callee.node)
	}
	if method := callee.standard.Member("@call"); method != nil {
		return f.resolve(method.Type, unknown, call)
	}
	return unknown
}

// returned describes the result of a function of the file.
func (f *File) returned(n int) *value {
	if declared := f.returnType(n); declared != none {
		return f.annotated(declared)
	}
	body := f.child(n, "body")
	v := unknown
	switch results := f.function(n).results; {
	case f.hasKeyword(n, "*"):
		return plain[Iterable]
	case len(results) == 0:
		// A body that is empty or only throws is there to be overridden.
		if last := f.last(body); last != none && f.kind(last) != "throw_statement" {
			v = plain[Void]
		}
	case len(results) <= 16:
		v = f.value(results[0])
		for _, result := range results[1:] {
			v = either(v, f.value(result))
		}
		if v.class == Nullish {
			v = unknown.orNull()
		}
	}
	if f.hasKeyword(n, "async") {
		return containerOf(Promise, v.awaited())
	}
	return v
}

// signature is what a call must pass: the parameters of a function of the file, or those of a standard one.
type signature struct {
	function int // or none
	method   *standard.Member
	receiver *value
}

func (f *File) signature(call int) signature {
	callee := f.callee(call)
	switch {
	case callee.method != nil:
		return signature{none, callee.method, callee.element}
	case callee.isFunction() && callee.node != 0:
		return signature{function: callee.node}
	case callee.class == Class && callee.node != 0:
		return signature{function: f.constructorOf(callee.node)}
	case f.kind(call) == "new_expression":
		return signature{none, callee.standard.Member("@new"), unknown}
	}
	return signature{none, callee.standard.Member("@call"), unknown}
}

// constructorOf is none if a class has no constructor of its own, or overloads.
func (f *File) constructorOf(class int) int {
	for member := range f.children(f.last(class)) {
		if f.text(f.memberName(member)) == "constructor" {
			if f.kind(member) != "method_definition" {
				return none
			}
			return member
		}
	}
	return none
}

// firstParameter skips the this: T of TypeScript.
func (f *File) firstParameter(function int) int {
	parameter := f.first(f.child(function, "parameters"))
	if f.kind(f.first(parameter)) == "this" {
		return f.next(parameter)
	}
	return parameter
}

func (f *File) parameterAt(function, index int) int {
	parameter := f.firstParameter(function)
	for ; index > 0 && parameter != none && f.kind(parameter) != "rest_pattern"; index-- {
		parameter = f.next(parameter)
	}
	return parameter
}

// parameterName is a parameter's name or pattern, without its modifiers, type and default.
func (f *File) parameterName(parameter int) int {
	if f.kind(parameter) == "modified_parameter" {
		parameter = f.last(parameter)
	}
	if kind := f.kind(parameter); kind == "typed_parameter" || kind == "assignment_pattern" {
		return f.first(parameter)
	}
	return parameter
}

// parameterType is what an argument for a parameter should be.
func (f *File) parameterType(parameter int) *value {
	if f.kind(parameter) == "modified_parameter" {
		parameter = f.last(parameter)
	}
	switch declared := f.annotation(parameter); {
	case f.kind(parameter) == "rest_pattern":
		return f.annotated(declared).item()
	case declared != none:
		return f.annotated(declared)
	case f.kind(f.parameterName(parameter)) == "object_pattern":
		return &value{class: Object, node: f.parameterName(parameter), loose: true}
	case f.kind(parameter) == "assignment_pattern":
		return widened(f.value(f.last(parameter))).loosened()
	case f.kind(parameter) == "identifier":
		return plain[f.impliedByUses(parameter)].loosened()
	}
	return unknown
}

// impliedByUses is the type that the first uses of a variable call for.
func (f *File) impliedByUses(declaration int) Type {
	uses := f.tree.Uses(declaration)
	for _, use := range uses[:min(len(uses), 8)] {
		if f.field(use) == "callee" && f.kind(f.parent(use)) == "call_expression" {
			return Function
		} else if f.field(use) != "object" {
			continue
		}
		// Maps and sets have a forEach too, and libraries such as lodash take the list as an argument.
		access := f.parent(use)
		if name := f.lastName(access); distinctiveMembers[name] != Unknown && name != "forEach" && f.fitsStandard(access) {
			return distinctiveMembers[name]
		}
	}
	return Unknown
}

// arity gives the least and the most arguments that a signature takes. The least is sure unless the function is plain JavaScript.
func (f *File) arity(s signature) (least, most int, sure bool) {
	if s.method != nil && s.method.Variadic {
		return s.method.Required, maxScan, true
	} else if s.method != nil {
		return s.method.Required, len(s.method.Parameters), true
	} else if s.function == none || f.function(s.function).usesArguments {
		return 0, maxScan, false
	}
	for parameter := f.firstParameter(s.function); parameter != none; parameter = f.next(parameter) {
		holder := f.parent(f.parameterName(parameter))
		if f.kind(parameter) == "rest_pattern" || most >= maxParts {
			return least, maxScan, sure
		}
		if most++; f.kind(holder) != "assignment_pattern" && !f.hasKeyword(holder, "?") {
			least, sure = most, f.kind(holder) == "typed_parameter"
		}
	}
	return least, most, sure
}

// argumentCount is the number of a call's arguments, and is not known if one is spread.
func (f *File) argumentCount(call int) (count int, known bool) {
	for argument := range f.children(f.arguments(call)) {
		if count++; f.kind(argument) == "spread_element" || count >= maxScan {
			return count, false
		}
	}
	return count, f.kind(f.last(call)) != "template_string"
}

// exits reports whether control never passes from a statement to the next.
func (f *File) exits(statement int) bool {
	switch f.kind(statement) {
	case "return_statement", "throw_statement", "break_statement", "continue_statement":
		return true
	case "statement_block", "else_clause", "catch_clause", "finally_clause", "switch_case", "switch_default":
		last := f.last(statement)
		for f.kind(last) == "function_declaration" {
			last = f.previous(last)
		}
		return f.exits(last)
	case "if_statement":
		return f.exits(f.child(statement, "alternative")) && f.exits(f.child(statement, "consequence"))
	case "try_statement":
		handler := f.child(statement, "handler")
		return f.exits(f.first(statement)) && (handler == none || f.exits(handler))
	}
	return false
}
