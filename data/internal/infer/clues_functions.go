package infer

import "strings"

func (f *File) awaitClues(s *clueSet, await int) {
	function, operand := f.enclosingFunction(await), f.inner(f.first(await))
	s.addIf(AwaitOutsideAsync, function != none && !f.hasKeyword(function, "async"))
	v := f.value(operand)
	isGuess := f.kind(operand) == "call_expression" && v.class != Array &&
		(f.value(f.first(operand)).class == Unknown || f.value(f.first(f.first(operand))).open)
	s.addIf(AwaitsNoPromise, !isGuess && (v.class == Void || v.conflicts(plain[Promise])))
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
	s.addIf(LosesThis, f.losesThis(function))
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
