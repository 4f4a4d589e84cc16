package infer

import "strings"

// callClues judges a call or a new.
func (f *File) callClues(s *clueSet, call int) {
	callee := f.first(call)
	v, elsewhere := f.value(callee), f.usage(callee)
	if f.kind(call) == "new_expression" {
		isMethod := v.method != nil || f.kind(v.node) == "arrow_function" || f.kind(v.node) == "method_definition" || v.class == AsyncFunction
		s.addIf(NotConstructible, isMethod || elsewhere.all&called != 0 && v.class != Class)
	} else {
		s.addIf(LacksNew, v.class == Class && f.kind(callee) != "super" && v.standard.Member("@call") == nil)
		s.addIf(ConstructedElsewhere, elsewhere.some&constructed != 0)
		s.addIf(NotCallable, v.conflicts(plain[Function]))
		s.addIf(InAsync, f.hasKeyword(f.enclosingFunction(call), "async"))
		s.addIf(SetsStateInRender, f.setsStateInRender(call))
		s.addIf(AwaitedElsewhere, f.rolesOfResult(call) == unawaited && elsewhere.some&awaited != 0)
	}
	if f.isDiscarded(call) {
		s.addIf(ErrorNotThrown, f.value(call).class == Error)
		s.addIf(ResultDiscarded, f.kind(call) == "call_expression" && f.isPureLocal(v))
	}
	count, known := f.argumentCount(call)
	if !known {
		return
	}
	least, most, sure := f.arity(f.signature(call))
	s.addIf(TooFewArguments, count < least && sure)
	s.addIf(FewerThanParameters, count < least && !sure)
	s.addIf(TooManyArguments, count > most)
	s.addIf(ArityDiffers, elsewhere.count >= 2 && f.arityDiffers(call, count))
	name := f.calleeName(call)
	s.addIf(LacksDependencyList, count == 1 && takesDependencies(name))
	s.addIf(SortsNumbersAsText, count == 0 && name == "sort" && f.value(f.first(callee)).item().class == Number)
}

// isPureLocal reports whether a function of the file does nothing but return a value.
func (f *File) isPureLocal(v *value) bool {
	if v.class != Function || !isFunction(f.kind(v.node)) || f.nodes[v.node].End-v.node > maxScan || len(f.function(v.node).results) == 0 {
		return false
	}
	for n := v.node; n < f.nodes[v.node].End; n++ {
		switch f.nodes[n].Kind {
		case "assignment_expression", "update_expression", "throw_statement", "expression_statement", "new_expression":
			return false
		case "call_expression":
			if method := f.signature(n).method; method == nil || !method.Pure {
				return false
			}
		}
	}
	return true
}

// arityDiffers reports whether the callee's other calls, two at least, agree on another number of arguments.
func (f *File) arityDiffers(call, count int) bool {
	agreed, others := 0, 0
	for _, callee := range f.repeats(f.first(call)) {
		if other := f.parent(callee); other != call && f.field(callee) == "callee" {
			otherCount, _ := f.argumentCount(other)
			if otherCount == count || others > 0 && otherCount != agreed {
				return false
			}
			agreed, others = otherCount, others+1
		}
	}
	return others >= 2
}

// argumentClues compares an argument's name with those of the parameters.
func (f *File) argumentClues(s *clueSet, argument int) {
	function := f.signature(f.callOf(argument)).function
	if kind := f.kind(argument); function == none || kind != "identifier" && kind != "member_expression" {
		return
	}
	name, own := f.lastName(argument), f.parameterAt(function, f.position(argument))
	ownLikeness := likeness(name, f.text(f.parameterName(own)))
	s.addIf(NamedLikeOwnParameter, ownLikeness > 0)
	otherArgument := f.first(f.parent(argument))
	for parameter := f.firstParameter(function); parameter != none; parameter, otherArgument = f.next(parameter), f.next(otherArgument) {
		wanted := f.text(f.parameterName(parameter))
		if fit := likeness(name, wanted); fit > ownLikeness && fit > likeness(f.lastName(otherArgument), wanted) {
			s.add(NamedLikeOtherParameter)
		}
	}
}

// likeness is 2 for the same name, 1 if one name starts or ends with the other, and else 0.
func likeness(a, b string) int {
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case a != "" && strings.EqualFold(a, b):
		return 2
	case len(a) >= 3 && (strings.EqualFold(a, b[:len(a)]) || strings.EqualFold(a, b[len(b)-len(a):])):
		return 1
	}
	return 0
}

func (f *File) awaitClues(s *clueSet, await int) {
	function, operand := f.enclosingFunction(await), f.inner(f.first(await))
	s.addIf(AwaitOutsideAsync, function != none && !f.hasKeyword(function, "async"))
	v := f.value(operand)
	s.addIf(AwaitsNoPromise, v.class == Void || v.conflicts(plain[Promise]))
	if f.kind(operand) == "call_expression" && v.class != Promise {
		elsewhere := f.usage(f.first(operand))
		s.addIf(NotAwaitedElsewhere, elsewhere.some&unawaited != 0 && elsewhere.some&awaited == 0)
	}
}

func (f *File) asyncClues(s *clueSet, function int) {
	if !f.hasKeyword(function, "async") {
		s.addIf(LacksAsync, f.function(function).awaits)
		return
	}
	s.addIf(AsyncWithoutAwait, !f.function(function).awaits)
	caller := f.calleeName(f.callOf(function))
	s.addIf(AsyncCallbackIgnored, isPredicate(f.expected(function)) || caller == "forEach" || caller == "useEffect")
}

func (f *File) functionClues(s *clueSet, function int) {
	f.asyncClues(s, function)
	if body := f.child(function, "body"); f.kind(body) == "statement_block" && !f.exits(body) {
		f.resultClues(s, function)
	}
}

// resultClues judges a function at a place where it ends without a result.
func (f *File) resultClues(s *clueSet, function int) {
	if function == none || f.hasKeyword(function, "*") {
		return
	}
	results := f.function(function).results
	returnsValue := len(results) > 0 && f.kind(results[len(results)-1]) != "call_expression"
	s.addIf(ReturnsOnSomePaths, returnsValue)
	if kind := f.kind(f.last(f.child(function, "body"))); kind != "switch_statement" && kind != "while_statement" && kind != "for_statement" || len(results) == 0 {
		s.addIf(LacksReturn, f.isResultNeeded(function))
	}
}

func (f *File) isResultNeeded(function int) bool {
	if declared := f.returnType(function); declared != none {
		v := f.annotated(declared).awaited()
		return !v.nullable && v.class != Void && v.class != Nullish && (v.class != Unknown || f.kind(declared) == "type_identifier")
	}
	name := f.memberName(function)
	if f.hasKeyword(function, "get") || f.text(name) == "render" && f.isComponent(f.parent(f.parent(function))) {
		return true
	}
	if call := f.callOf(function); call != none {
		callback := f.expected(function).callback
		if f.calleeName(call) == "then" {
			// The next then has a parameter for the result.
			next := f.parent(f.parent(call))
			return f.calleeName(next) == "then" && f.firstParameter(f.first(f.arguments(next))) != none
		}
		return callback != "" && !strings.HasPrefix(callback, "do") && !f.isDiscarded(call) && !f.hasKeyword(function, "async")
	}
	if len(f.function(function).results) > 0 || f.first(f.child(function, "body")) == none {
		return false
	}
	for _, callee := range f.referencesTo(function) {
		if call := f.parent(callee); f.field(callee) == "callee" && f.kind(call) == "call_expression" {
			if f.kind(f.parent(call)) == "await_expression" {
				call = f.parent(call)
			} else if f.hasKeyword(function, "async") {
				continue
			}
			if f.isResultUsed(call) {
				return true
			}
		}
	}
	return false
}

// referencesTo lists the nearest variables and members that stand for a function.
func (f *File) referencesTo(function int) (references []int) {
	name := f.child(function, "name")
	if p := f.parent(function); f.kind(p) == "variable_declarator" {
		name = f.first(p)
	} else if f.kind(p) == "field_definition" || f.kind(p) == "pair" {
		name = f.memberName(p)
	}
	if f.kind(name) == "identifier" {
		return f.repeats(name)
	}
	for _, access := range f.around(f.properties(f.text(name)), function) {
		if f.value(access).node == function {
			references = append(references, access)
		}
	}
	return references
}
