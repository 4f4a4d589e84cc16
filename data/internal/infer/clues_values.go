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
	if v.conflicts(expected) && f.field(n) != "callee" && !(isFunction(f.kind(n)) && expected.loose) && !(expected.loose && expected.isFunction()) {
		s.addIf(TypeMismatch, !expected.loose)
		// Strings and numbers are often mixed on purpose.
		s.addIf(LooseMismatch, expected.loose && !(v.isPrimitive() && expected.class == String) && !(v.class == Date && expected.class == Number))
	}
	if v.class == Array && (f.kind(p) == "arguments" || f.kind(p) == "array") || v.class == Object && f.kind(p) == "object" {
		s.addIf(LacksSpread, f.lacksSpread(n, v))
	}
	if f.kind(p) == "arguments" {
		f.argumentClues(s, n)
	}
	s.addIf(IndexAsCondition, expected.class == Condition && isSearch(f.calleeName(n)))
	s.addIf(IndexPastEnd, f.field(n) == "index" && f.isPastEnd(n))
	s.addIf(Repeated, f.repeatsCondition(n))
	s.addIf(ResultDiscarded, f.isDiscarded(n) && f.hasNoEffect(n))
	s.addIf(ConstantCondition, expected.class == Condition && (f.kind(n) == "array" || f.kind(n) == "object" || f.kind(n) == "string"))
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
	case f.field(n) == "callee" || f.isAssigned(n):
		return false
	case f.isDiscarded(n), f.kind(p) == "await_expression", f.kind(p) == "jsx_expression" && f.field(p) == "child":
		return true
	case expected.class == Condition:
		// Code often asks whether a function is there before it calls it.
		return !v.nullable && (isFunction(f.kind(v.node)) || v.method != nil) && !f.isCalledUnder(n)
	case f.kind(p) == "member_expression":
		name := f.lastName(p)
		return !f.hasMember(v, name) && (v.method != nil && !isCapitalized(f.lastName(n)) || distinctiveMembers[name] != Unknown)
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
		s := f.signature(f.parent(p))
		if s.method != nil {
			return s.method.Variadic && v.conflicts(f.expected(n))
		}
		return f.kind(f.parameterAt(s.function, f.position(n))) == "rest_pattern" && f.next(n) == none
	case "array":
		// As in setItems([items, item]), or items = [items, item].
		return f.kind(n) != "array" && f.expected(p).class == Array && f.expected(p).elementOrUnknown().class != Array && f.nodes[p].End > f.nodes[n].End ||
			f.kind(n) != "array" && (f.kind(f.next(n)) == "spread_element" || f.kind(f.previous(n)) == "spread_element") && !takesDependencies(f.calleeName(f.callOf(p)))
	default:
		return f.expected(p).node == v.node && v.node != 0
	}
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

// referenceClues compares a variable, member or element with its other occurrences.
func (f *File) referenceClues(s *clueSet, n int) {
	here, elsewhere := f.rolesOf(n), f.usage(n)
	if elsewhere.count == 0 && f.kind(n) == "member_expression" {
		elsewhere = f.usageOfName(n)
	}
	if here&(called|constructed|assigned|optional) == 0 && here != 0 && elsewhere.some&called != 0 && elsewhere.some&passed == 0 {
		s.addIf(CalledElsewhere, here&tested == 0 || !f.isCalledUnder(n))
	}
	if here&called != 0 {
		s.addIf(NotCalledElsewhere, elsewhere.some&passed != 0 && elsewhere.some&called == 0 && !f.value(n).isFunction() && f.value(n).class != Class)
	}
	s.addIf(StateMutated, f.mutatesState(n))
	s.addIf(LosesThis, f.isUnboundMethod(n))
	f.nullClues(s, n)
}

// nullClues says whether an expression that is dereferenced or tested can be null.
func (f *File) nullClues(s *clueSet, n int) {
	whole := f.outer(n)
	if !f.isDereferenced(whole) {
		if f.rolesOf(n) == tested {
			f.testClues(s, n)
		}
		return
	}
	known, _ := f.presenceAt(n)
	s.addIf(Guarded, known == present)
	if known == present || f.isOptional(whole) {
		return
	}
	s.addIf(NullHere, known == absent)
	s.addIf(MayBeNull, f.value(n).nullable)
	elsewhere := f.usage(n)
	s.addIf(OptionalElsewhere, elsewhere.some&optional != 0)
	s.addIf(TestedElsewhere, elsewhere.some&tested != 0)
}

// testClues judges a test for null by the uses next to it.
func (f *File) testClues(s *clueSet, test int) {
	seen := 0
	for _, other := range f.repeats(test) {
		if !f.isDereferenced(other) || f.isOptional(other) {
			continue
		}
		if other < test {
			s.addIf(TestedAfterUse, f.isEarlierOperand(other, test))
		} else if seen++; seen <= 3 && f.implied(test, other) == absent {
			_, decisive := f.presenceAt(other)
			s.addIf(InvertedGuard, decisive == test)
		}
	}
}

// isEarlierOperand reports whether a use comes before a test in one chain of && or ||, as in a.b && a.
func (f *File) isEarlierOperand(use, test int) bool {
	for n := f.parent(test); f.operator(n) != "" || f.kind(n) == "parenthesized_expression"; n = f.parent(n) {
		if f.contains(n, use) {
			known, _ := f.presenceAt(use)
			return (f.operator(n) == "&&" || f.operator(n) == "||") && known == untested
		}
	}
	return false
}

// isInUnboundCallback reports whether this is in a plain function that a method passes to a standard function.
func (f *File) isInUnboundCallback(this int) bool {
	function, _ := f.thisHolder(this)
	if f.kind(function) != "function_expression" || f.next(function) != none && f.kind(f.next(function)) == "this" {
		return false
	}
	outer := f.this(function)
	return f.expected(function).callback != "" && f.hasMember(outer, f.lastName(f.parent(this)))
}

// isUnboundMethod reports whether this.method is passed as a callback, though the method uses this and is never bound.
func (f *File) isUnboundMethod(n int) bool {
	p := f.parent(n)
	if f.kind(f.first(n)) != "this" || f.field(p) != "value" && f.expected(n).callback == "" || f.kind(p) != "jsx_expression" && f.kind(p) != "arguments" {
		return false
	}
	method := f.value(n).node
	if f.kind(method) != "method_definition" || f.kind(f.parent(method)) != "class_body" || f.field(f.first(method)) == "decorator" ||
		f.kind(f.next(n)) == "this" || f.usage(n).some&assigned != 0 {
		return false
	}
	for c := method; c < min(f.nodes[method].End, method+maxScan); c++ {
		if f.nodes[c].Kind == "this" {
			return true
		}
	}
	return false
}
