package infer

// referenceClues compares a variable, member or element with its other occurrences.
func (f *File) referenceClues(s *clueSet, n int) {
	here, elsewhere := f.rolesOf(n), f.usage(n)
	if elsewhere.count == 0 && f.kind(n) == "member_expression" {
		elsewhere = f.usageOfName(n)
	}
	if (here == passed || here == tested) && elsewhere.some&called != 0 && elsewhere.some&passed == 0 {
		s.addIf(CalledElsewhere, f.mayLackCall(n, here, elsewhere))
	}
	if here&calledBare != 0 {
		s.addIf(NotCalledElsewhere, elsewhere.some&passed != 0 && elsewhere.some&called == 0 && !f.value(n).isFunction() && f.value(n).class != Class)
	}
	if f.kind(n) == "subscript_expression" && f.kind(f.last(n)) != "member_expression" {
		class := f.value(f.first(n)).class
		s.addIf(MemberOfOtherType, class == Map || class == Set)
	}
	s.addIf(StateMutated, f.mutatesState(n))
	s.addIf(LosesThis, f.isUnboundMethod(n))
	f.nullClues(s, n)
}

// mayLackCall rules out the usual ways of naming a function without calling it: to pass it on, and to ask whether it is there.
func (f *File) mayLackCall(n int, here roles, elsewhere usage) bool {
	switch p := f.parent(n); {
	case f.operator(p) == "typeof" || f.expected(n).isFunction():
		return false
	case here == tested:
		return !f.isCalledUnder(n)
	case f.kind(p) == "member_expression":
		return elsewhere.some&calledBare != 0 || distinctiveMembers[f.lastName(p)] != Unknown
	}
	return elsewhere.some&calledBare != 0 || f.isDiscarded(n) || f.kind(f.parent(n)) == "await_expression"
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
	if f.value(n).nullable && f.isSetElsewhere(n) {
		s.add(NullAtFirst)
	} else {
		s.addIf(MayBeNull, f.value(n).nullable)
	}
	elsewhere := f.usage(n)
	s.addIf(OptionalElsewhere, elsewhere.some&optional != 0)
	s.addIf(TestedElsewhere, elsewhere.some&tested != 0)
}

// isSetElsewhere reports whether an expression is a member or a reassigned variable whose type is not declared.
// Code that uses one often knows that it has been set by then.
func (f *File) isSetElsewhere(n int) bool {
	declaration := f.declaringLeaf(n)
	if f.isAnnotated(declaration) {
		return false
	}
	return f.kind(n) == "member_expression" || declaration != none && f.variable(declaration).writes > 0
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

// losesThis reports whether a plain function is passed as a callback, and takes its own this for that of the method around it.
func (f *File) losesThis(function int) bool {
	if f.kind(function) != "function_expression" || f.callOf(function) == none || f.kind(f.next(function)) == "this" {
		return false
	}
	outer := f.this(function)
	for n := function; outer != unknown && n < min(f.nodes[function].End, function+maxScan); n++ {
		if f.kind(n) == "this" && (outer.class == Instance || f.hasMember(outer, f.lastName(f.parent(n)))) {
			holder, _ := f.thisHolder(n)
			return holder == function
		}
	}
	return false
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
