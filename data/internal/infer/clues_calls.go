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
		s.addIf(NotCallable, v.conflicts(plain[Function]) && (v.class != Instance || v.node != 0))
		s.addIf(InAsync, f.hasKeyword(f.enclosingFunction(call), "async"))
		s.addIf(SetsStateInRender, f.setsStateInRender(call))
		s.addIf(AwaitedElsewhere, f.rolesOfResult(call) == unawaited && elsewhere.some&awaited != 0)
	}
	if f.isDiscarded(call) {
		s.addIf(ErrorNotThrown, f.value(call).class == Error && f.kind(callee) != "super")
		s.addIf(ResultDiscarded, f.kind(call) == "call_expression" && f.isPureLocal(v))
	}
	f.arityClues(s, call)
}

// arityClues judges the number of a call's arguments. The list has these clues too, as it may end on another line.
func (f *File) arityClues(s *clueSet, call int) {
	callee := f.first(call)
	count, known := f.argumentCount(call)
	if !known {
		return
	}
	least, most, sure := f.arity(f.signature(call))
	s.addIf(TooFewArguments, count < least && sure)
	s.addIf(FewerThanParameters, count < least && !sure)
	s.addIf(TooManyArguments, count > most)
	s.addIf(ArityDiffers, f.arityDiffers(call, count))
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
	for i, parameter := 0, f.firstParameter(function); parameter != none && i < maxParts; i, parameter = i+1, f.next(parameter) {
		wanted := f.text(f.parameterName(parameter))
		if fit := likeness(name, wanted); fit > ownLikeness && fit > likeness(f.lastName(otherArgument), wanted) {
			s.add(NamedLikeOtherParameter)
		}
		otherArgument = f.next(otherArgument)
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
