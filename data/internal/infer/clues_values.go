package infer

// valueClues compares an expression's value with what its place does with it.
func (f *File) valueClues(s *clueSet, n int) {
	v, expected, p := f.value(n), f.expected(n), f.parent(n)
	switch {
	case v.class == Promise && f.isDiscarded(n):
		s.addIf(FloatingPromise, f.kind(n) == "call_expression" && distinctiveMembers[f.calleeName(n)] != Promise)
	case v.class == Promise:
		s.addIf(PromiseAsValue, f.needsSettledValue(n))
	case v.class == Void:
		s.addIf(VoidUsed, f.kind(n) == "call_expression" && f.isResultUsed(n))
	case v.isFunction() && !isFunction(f.kind(n)):
		s.addIf(FunctionAsValue, f.needsPlainValue(n, v))
	}
	if expected.isFunction() && f.kind(n) == "call_expression" && f.field(n) != "callee" {
		s.addIf(CallForFunction, v.class != Unknown && !v.isFunction() && v.class != Class)
	}
	f.mismatchClues(s, n, v, expected)
	if v.class == Array && f.kind(p) == "arguments" || f.kind(p) == "array" && (v.class == Array || v.class == Unknown) || f.kind(p) == "object" && !v.isPrimitive() {
		s.addIf(LacksSpread, f.lacksSpread(n, v))
	}
	if f.kind(p) == "arguments" {
		f.argumentClues(s, n)
	}
	s.addIf(IndexAsCondition, expected.class == Condition && isSearch(f.calleeName(n)))
	s.addIf(BoundPastLength, f.startsPastEnd(n))
	s.addIf(IndexPastEnd, f.field(n) == "index" && f.isPastEnd(n))
	s.addIf(Repeated, f.repeatsCondition(n))
	s.addIf(ResultDiscarded, f.isDiscarded(n) && f.hasNoEffect(n))
	s.addIf(ConstantCondition, expected.class == Condition && (f.kind(n) == "array" || f.kind(n) == "object" || f.kind(n) == "string"))
}

func (f *File) mismatchClues(s *clueSet, n int, v, expected *value) {
	p := f.parent(n)
	if v.class == Promise && (f.kind(p) == "return_statement" || f.kind(p) == "arrow_function") && f.hasKeyword(f.enclosingFunction(n), "async") {
		v = v.awaited()
	}
	switch {
	case !v.conflicts(expected) || f.field(n) == "callee":
	case !expected.loose && !v.open:
		s.add(TypeMismatch)
	case expected.isFunction(), isFunction(f.kind(n)), v.class == Date && expected.class == Number:
	case v.isPrimitive() && (expected.class == String || f.operator(p) == "+"): // these are converted on purpose
	case v.class == Object && expected.standard != nil: // options in place of an encoding
	case f.kind(p) == "member_expression" && f.hasMember(v, f.lastName(p)):
	default:
		s.add(LooseMismatch)
	}
}

// annotationClues judges a declared type by the values that it is given.
func (f *File) annotationClues(s *clueSet, annotation int) {
	owner, declared := f.parent(annotation), f.value(annotation)
	given := []int{f.next(annotation)}
	if f.field(annotation) == "return_type" {
		given = f.function(owner).results
		if f.hasKeyword(owner, "async") && !f.hasKeyword(owner, "*") {
			s.addIf(TypeMismatch, declared.class != Promise && declared.class != Unknown)
			declared = declared.awaited()
		}
	}
	for _, n := range given[:min(len(given), maxParts)] {
		v := f.value(n)
		if f.hasKeyword(owner, "async") {
			v = v.awaited()
		}
		s.addIf(TypeMismatch, !v.open && v.conflicts(declared))
		s.addIf(LooseMismatch, v.class == Nullish && !declared.nullable && declared.class != Unknown && declared.class != Void && declared.class != Nullish)
	}
}

func isSearch(method string) bool {
	return method == "indexOf" || method == "lastIndexOf" || method == "findIndex" || method == "search"
}

// needsSettledValue reports whether a promise is used in a way that only its result can be.
func (f *File) needsSettledValue(n int) bool {
	if f.isUsedAsData(n) {
		return true
	}
	// The await is missing where the variable gets its value.
	if p := f.parent(n); f.kind(p) == "variable_declarator" && f.field(n) == "value" && f.text(f.first(p)) != "" {
		for _, use := range f.repeats(f.first(p)) {
			if f.isUsedAsData(use) {
				return true
			}
		}
	}
	return false
}

func (f *File) isUsedAsData(n int) bool {
	n = f.outer(n)
	switch p, expected := f.parent(n), f.expected(n); {
	case f.kind(p) == "member_expression":
		return distinctiveMembers[f.lastName(p)] != Promise
	case f.kind(p) == "variable_declarator" && f.text(f.first(p)) == "", f.kind(p) == "subscript_expression" && f.field(n) == "object":
		return true
	case expected.class == Condition:
		return !f.value(n).nullable
	case f.kind(p) == "return_statement" || f.kind(p) == "arrow_function":
		return false
	default:
		return plain[Promise].conflicts(expected) && f.kind(p) != "assignment_expression"
	}
}

// isResultUsed rules out the places where code puts a call whose result does not matter, such as return f() and a && f().
func (f *File) isResultUsed(call int) bool {
	n := f.outer(call)
	switch p := f.parent(n); f.kind(p) {
	case "variable_declarator", "assignment_expression", "member_expression", "subscript_expression", "pair", "template_substitution",
		"jsx_expression", "spread_element":
		return true
	case "arguments":
		return f.calleeName(f.parent(p)) != "expect"
	case "binary_expression":
		return f.field(n) == "left" || f.operator(p) != "&&" && f.operator(p) != "||"
	}
	return f.isCondition(n)
}

// needsPlainValue reports whether a function that is not called stands where its result would make more sense.
func (f *File) needsPlainValue(n int, v *value) bool {
	p, expected := f.parent(n), f.expected(n)
	switch {
	case f.field(n) == "callee" || f.isAssigned(n) || f.kind(n) == "assignment_expression":
		return false
	case f.isDiscarded(n), f.kind(p) == "await_expression", f.kind(p) == "jsx_expression" && f.field(p) == "child":
		return true
	case expected.class == Condition:
		// Code often asks whether a function is there before it calls it.
		return !v.nullable && (isFunction(f.kind(v.node)) || v.method != nil) && !f.isCalledUnder(n)
	case f.kind(p) == "member_expression":
		name := f.lastName(p)
		return !f.hasMember(v, name) && (v.method != nil && v.method.Type != "" && f.kind(n) == "member_expression" || distinctiveMembers[name] != Unknown)
	}
	return v.conflicts(expected) && f.kind(p) != "assignment_expression"
}

// isCalledUnder reports whether the next use of a tested function is a call that the test guards.
func (f *File) isCalledUnder(test int) bool {
	for _, other := range f.repeats(test) {
		if other > test {
			return f.implied(test, other) == present
		}
	}
	return false
}

func (f *File) lacksSpread(n int, v *value) bool {
	switch p := f.parent(n); f.kind(p) {
	case "arguments":
		if f.kind(f.parent(f.tree.Declaration(n))) == "rest_pattern" && f.next(n) == none && f.calleeName(f.parent(p)) != "apply" && f.expected(n).class == Unknown {
			return true
		}
		s := f.signature(f.parent(p))
		if s.method != nil {
			return s.method.Variadic && v.conflicts(f.expected(n))
		}
		return f.kind(f.parameterAt(s.function, f.position(n))) == "rest_pattern" && f.next(n) == none
	case "array":
		// As in setItems([items, item]), or items = [items, item].
		besideSpread := f.kind(f.next(n)) == "spread_element" || f.kind(f.previous(n)) == "spread_element"
		return f.isUpdateOf(p, n) || v.class == Array && (v.conflicts(f.expected(n)) || besideSpread && f.kind(n) != "array")
	default:
		return f.isUpdateOf(p, n) || f.kind(f.parent(f.tree.Declaration(n))) == "rest_pattern" && v.class == Object
	}
}

// isUpdateOf reports whether a literal becomes the new value of an expression inside it.
func (f *File) isUpdateOf(literal, n int) bool {
	if f.first(literal) == f.last(literal) { // a = [a] wraps a value on purpose
		return false
	}
	if call := f.callOf(literal); call != none {
		return f.value(n).state && f.value(f.first(call)).class == Setter && f.tree.Declaration(f.first(call)) == f.tree.Declaration(n)+1
	}
	p := f.parent(literal)
	return f.operator(p) == "=" && f.text(f.first(p)) == f.text(n) && (f.text(n) != "" || f.same(f.first(p), n)) ||
		f.kind(p) == "pair" && f.value(n).state && f.lastName(n) == f.text(f.first(p))
}

func (f *File) hasNoEffect(n int) bool {
	switch f.kind(n) {
	case "identifier", "subscript_expression", "jsx_element", "arrow_function", "template_string":
		return true
	case "member_expression":
		// Getters assert in Chai's expect(a).to.be.true and a.should.be.ok.
		return f.kind(f.first(n)) != "member_expression" || f.kind(f.first(f.first(n))) == "this"
	case "binary_expression":
		operator := f.operator(n)
		return operator != "&&" && operator != "||" && operator != "??"
	case "call_expression":
		method, name := f.signature(n).method, f.calleeName(n)
		return method != nil && (method.Pure || method.Type == "string" && (name == "replace" || name == "replaceAll"))
	}
	return false
}
