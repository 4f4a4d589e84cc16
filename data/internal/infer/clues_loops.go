package infer

// counter is the leaf that a for loop declares or assigns first, and start is the value that it gets.
func (f *File) counter(loop int) (leaf, start int) {
	initializer := f.child(loop, "initializer")
	if f.kind(f.first(initializer)) == "variable_declarator" {
		return f.first(f.first(initializer)), f.child(f.first(initializer), "value")
	}
	if f.kind(initializer) == "assignment_expression" {
		return f.first(initializer), f.last(initializer)
	}
	return none, none
}

// loopVariableClues says which of the counting loops around a use counts with its variable.
func (f *File) loopVariableClues(s *clueSet, use, declaration int) {
	loops, inHeader := 0, false
	for c, n := use, f.parent(use); n != none && !isFunction(f.kind(n)); c, n = n, f.parent(n) {
		if f.kind(n) != "for_statement" {
			continue
		}
		if counter, _ := f.counter(n); counter != none && f.tree.Declaration(counter) == declaration {
			s.addIf(InnerLoopVariable, loops == 0)
			s.addIf(OuterLoopVariable, loops > 0)
			s.addIf(OtherLoopsVariable, inHeader)
			return
		}
		if loops++; loops == 1 {
			inHeader = f.field(c) == "increment" && f.isAssigned(use) || f.field(c) == "condition" && use == c+1
		}
	}
}

// step is 1 if an expression counts up, -1 if it counts down, and else 0.
func (f *File) step(increment int) int {
	switch f.operator(increment) {
	case "++", "+=":
		return 1
	case "--", "-=":
		return -1
	}
	return 0
}

// loopHeaderClues judges the condition or the increment of a loop.
func (f *File) loopHeaderClues(s *clueSet, n int) {
	loop := f.parent(n)
	if f.field(n) == "condition" || f.operator(loop) == "&&" {
		f.boundClues(s, n)
	}
	if f.kind(loop) != "for_statement" {
		return
	}
	condition, increment := f.child(loop, "condition"), f.child(loop, "increment")
	operator, step := f.operator(condition), f.step(increment)
	if !isOrdering(operator) || step == 0 {
		return
	}
	counter := f.child(increment, "argument")
	if counter == none {
		counter = f.first(increment)
	}
	if f.same(f.last(condition), counter) {
		step = -step
	} else if !f.same(f.first(condition), counter) {
		return
	}
	s.addIf(LoopDirection, (operator[0] == '<') != (step > 0))
	s.addIf(LoopSkipsEnd, n == condition && f.skipsEnd(loop, condition))
}

// boundClues judges a comparison of an index with a length.
func (f *File) boundClues(s *clueSet, comparison int) {
	operator, bound := f.operator(comparison), f.last(comparison)
	if !isOrdering(operator) || f.kind(f.first(comparison)) != "identifier" {
		return
	}
	if f.lengthOf(bound) != none {
		s.addIf(BoundWithinLength, operator == "<" || operator == ">=")
		s.addIf(BoundPastLength, (operator == "<=" || operator == ">") && f.isUsedAsIndex(f.first(comparison), f.lengthOf(bound)))
	}
}

// lengthOf is the a of a.length, also by way of a variable that holds that length, or none.
func (f *File) lengthOf(n int) int {
	if f.kind(n) == "identifier" {
		declaration := f.tree.Declaration(n)
		if f.kind(f.parent(declaration)) != "variable_declarator" || f.variable(declaration).writes > 0 {
			return none
		}
		n = f.child(f.parent(declaration), "value")
	}
	if f.kind(n) != "member_expression" || f.lastName(n) != "length" {
		return none
	}
	return f.first(n)
}

// isUsedAsIndex reports whether a variable, as it is, indexes a list.
func (f *File) isUsedAsIndex(variable, list int) bool {
	for _, use := range f.repeats(variable) {
		p := f.parent(use)
		if f.field(use) == "index" && f.same(f.first(p), list) {
			return true
		} else if call := f.callOf(use); isIndexer(f.calleeName(call)) && f.same(f.first(f.first(call)), list) {
			return true
		}
	}
	return false
}

func isIndexer(method string) bool {
	return method == "charAt" || method == "charCodeAt" || method == "at"
}

// skipsEnd reports whether a loop over a list leaves out its first or last element, and never looks at a neighbour.
func (f *File) skipsEnd(loop, condition int) bool {
	counter, start := f.counter(loop)
	operator, bound := f.operator(condition), f.last(condition)
	isLastIndex := func(n int) bool {
		return f.operator(n) == "-" && f.lengthOf(f.first(n)) != none && f.text(f.last(n)) == "1"
	}
	if !(operator == "<" && (isLastIndex(bound) || f.text(start) == "1" && f.lengthOf(bound) != none) || operator == ">" && f.text(bound) == "0" && isLastIndex(start)) {
		return false
	}
	for _, use := range f.repeats(counter) {
		if operator := f.operator(f.parent(use)); f.contains(loop, use) && (operator == "+" || operator == "-") {
			return false
		}
	}
	return true
}

// isPastEnd reports whether an index is the list's length, or -1.
func (f *File) isPastEnd(index int) bool {
	access := f.parent(index)
	list := f.first(access)
	return !f.isAssigned(access) && (f.same(f.lengthOf(index), list) || f.operator(index) == "-" && f.text(f.last(index)) == "1" && f.kind(index) == "unary_expression")
}

// startsPastEnd reports whether an expression is a list's length, from which a loop counts down an index into the list.
func (f *File) startsPastEnd(n int) bool {
	loop := f.parent(f.parent(n))
	if f.field(loop) == "initializer" {
		loop = f.parent(loop)
	}
	if f.kind(loop) != "for_statement" {
		return false
	}
	counter, start := f.counter(loop)
	return start == n && f.lengthOf(n) != none && f.step(f.child(loop, "increment")) < 0 && f.isUsedAsIndex(counter, f.lengthOf(n))
}

// isWrongLoopKind finds for…in over a list, and for…of over a plain object.
func (f *File) isWrongLoopKind(loop int) bool {
	v := f.value(f.child(loop, "right"))
	if f.kind(loop) == "for_of_statement" {
		return v.class == Object && f.kind(v.node) != "interface_declaration"
	}
	if v.class == Array || v.class == Set || v.class == Map || v.class == Iterable {
		return true
	}
	// A key is a string, so the loop was meant for the elements if its variable has other members.
	for _, use := range f.repeats(f.first(f.first(f.child(loop, "left")))) {
		if p := f.parent(use); f.contains(loop, use) && f.kind(p) == "member_expression" && !f.hasMember(plain[String], f.lastName(p)) {
			return true
		}
	}
	return false
}
