package templates

import (
	"slices"
	"strings"
)

// changeCondition negates a condition, or widens or narrows it by another.
func changeCondition(s *site, n int) {
	if !s.takesCondition(n) {
		return
	}
	old, parent := s.code(n), s.parent(n)
	switch {
	case s.isLogical(n):
		s.replace(0.15, n, unary("!", old))
		s.replace(0.1, n, binary(s.negated(s.child(n, "left")), s.operator(n), s.negated(s.child(n, "right"))))
	case s.is(n, "unary_expression") && s.operator(n) == "!":
		testExactly(s, n, s.child(n, "argument"), s.style.equals, "==")
	case !s.isComparison(n):
		s.replace(0.8, n, unary("!", old))
		testExactly(s, n, n, s.style.differs, "!=")
	case s.operator(n) == "in" || s.operator(n) == "instanceof":
		s.replace(0.6, n, unary("!", old))
	}
	if !s.isLogical(n) {
		for _, o := range share(0.6, variants(s, n)) {
			s.replace(o.weight/2, n, binary(old, "&&", o.code))
			s.replace(o.weight/2, n, binary(old, "||", o.code))
		}
	}
	total := 1.2
	if s.isLogical(parent) {
		total = 0.1
	} else if s.is(parent, "for_statement") {
		total = 0.15
	}
	for _, o := range s.conditions(n) {
		if strings.Contains(old.text, o.code.text) && len(o.code.text) > len(old.text)/2 {
			continue
		}
		s.replace(total*o.weight*0.45, n, binary(old, "&&", o.code))
		s.replace(total*o.weight*0.35, n, binary(old, "||", o.code))
		s.replace(total*o.weight*0.05, n, binary(o.code, "&&", old))
		s.replace(total*o.weight*0.03, n, binary(o.code, "||", old))
		s.replace(total*o.weight*0.12, n, o.code)
	}
}

// testExactly replaces a test of a value's truth, which also catches 0 and the empty string, by a comparison.
func testExactly(s *site, n, value int, strict, loose string) {
	if !s.is(value, referenceKinds...) || s.ownType(value) == booleanType {
		return
	}
	tested := s.code(value)
	s.replace(0.25, n, binary(tested, strict, atom("undefined")))
	s.replace(0.2, n, binary(tested, loose, atom("null")))
	s.replace(0.08, n, binary(tested, strict, atom("null")))
	s.replace(0.05, n, binary(tested, strict, atom("false")))
	s.replace(0.2*s.ownType(value).chance(sequenceType), n, binary(tested.followedBy(".length"), strict, atom("0")))
	for _, o := range (weights{{">", 0.1}, {">=", 0.1}, {"<", 0.05}}) {
		s.replace(o.weight*s.ownType(value).chance(numberType), n, binary(tested, o.text, atom("0")))
	}
	s.replace(0.05, n, binary(tested, strict, atom("-1")))
}

// variants are a condition with one leaf changed: the case that its author forgot, as `b > 0` beside `a > 0`.
func variants(s *site, condition int) (options []option) {
	whole := s.Nodes[condition]
	for n := condition; n < whole.End && n < condition+maxBorrowedNodes; n++ {
		var others []option
		switch text := s.text(n); {
		case s.is(n, "identifier") && s.Declaration(n) != none:
			others = weighed(s.at(n).variables, func(v ingredient) float64 { return s.typeOf(n).resemblance(v.kind) })
		case s.is(n, "property_identifier") && s.field(s.parent(n)) != "object" && resultTypes[text] == 0:
			others = share(2, otherMembers(s, n))
		case s.is(n, "string"):
			others = append(share(1, ofType(s.leavesNear(n, "string"), stringType)), share(1.5, s.hintedStrings())...)
			others = append(others, option{atom(strings.ToUpper(text)), 0.5}, option{atom(strings.ToLower(text)), 0.5})
		case s.is(n, "number") && binaryPrecedence[s.operator(condition)] == equality:
			others = append(share(0.6, ranked(s.hints.numbers)), share(1, ranked(strings.Fields("0 1 2 3 5 4 7 6 8 9 -1")))...)
		case text == "null":
			others = []option{{atom("undefined"), 3}}
		case text == "undefined":
			others = []option{{atom("null"), 3}}
		}
		for _, o := range others {
			if text := string(s.Source[whole.Start:s.Nodes[n].Start]) + o.code.text + string(s.Source[s.Nodes[n].Stop:whole.Stop]); text != s.text(condition) {
				options = append(options, option{code{text, s.code(condition).precedence}, o.weight})
			}
		}
	}
	return options
}

// conditions are the tests that could be written at n: the file's own, and the usual ones on the values at hand.
// Their weights add up to at most 1.
func (s *site) conditions(n int) []option {
	at := s.at(n)
	var borrowed, single, paired, typed []option
	for _, c := range at.conditions {
		if !s.contains(c.node, n) && !s.contains(n, c.node) {
			borrowed = append(borrowed, c.option, option{s.negated(c.node), c.weight / 2})
		}
	}
	subjects := s.subjects(n)
	for i, a := range subjects {
		isNumber, isSequence := a.weight*a.kind.chance(numberType), a.weight*a.kind.chance(sequenceType)
		isOther, zero := a.weight*a.kind.chance(booleanType|objectType), atom("0")
		single = append(single,
			option{a.code, isOther}, option{unary("!", a.code), isOther},
			option{binary(a.code, ">", zero), isNumber}, option{binary(a.code, "<", zero), isNumber / 2}, option{binary(a.code, ">=", zero), isNumber / 2},
			option{binary(a.code, s.style.equals, zero), isNumber * 0.7}, option{binary(a.code, s.style.differs, zero), isNumber / 2},
			option{binary(a.code, ">", atom("1")), isNumber / 3}, option{binary(a.code, s.style.equals, atom("1")), isNumber / 3},
			option{binary(binary(a.code, "%", atom("2")), s.style.equals, zero), isNumber / 3}, option{binary(binary(a.code, "%", atom("2")), s.style.differs, zero), isNumber / 4},
			option{binary(a.code, "!=", atom("null")), isOther / 2}, option{binary(a.code, s.style.differs, atom("undefined")), isOther / 2},
			option{binary(a.code.followedBy(".length"), ">", zero), isSequence}, option{binary(a.code.followedBy(".length"), s.style.equals, zero), isSequence})
		if a.kind == anyType {
			typed = append(typed, typeTests(s, a)...)
		}
		for _, b := range subjects[i+1:] {
			both := isNumber * b.weight * b.kind.chance(numberType)
			for _, o := range (weights{{s.style.differs, 1}, {s.style.equals, 0.8}, {"<", 0.7}, {">", 0.7}, {"<=", 0.3}, {">=", 0.3}}) {
				paired = append(paired, option{binary(a.code, o.text, b.code), both * o.weight})
			}
			paired = append(append(paired, memberships(a, b)...), memberships(b, a)...)
		}
	}
	return slices.Concat(share(0.25, borrowed), share(0.4, single), share(0.27, paired), share(0.08, typed))
}

// subjects are the values that a new condition at n would most likely test: first those that n has already.
func (s *site) subjects(n int) []ingredient {
	const maxSubjects = 7
	present := map[string]bool{}
	for part := n; part < s.Nodes[n].End && part < n+maxNodes; part++ {
		present[s.text(part)] = true
	}
	subjects := slices.Concat(s.at(n).variables, s.at(n).expressions)
	for i, subject := range subjects {
		subjects[i].weight *= subject.kind.chance(anyType &^ functionType)
		if subject.kind == anyType {
			subjects[i].weight = subject.weight
		}
		if present[subject.code.text] {
			subjects[i].weight *= 1.6
		}
	}
	subjects = nearest(subjects)
	return subjects[:min(len(subjects), maxSubjects)]
}

func typeTests(s *site, value ingredient) (options []option) {
	for _, o := range (weights{{"'string'", 1}, {"'number'", 0.6}, {"'object'", 0.6}, {"'function'", 0.5}}) {
		for _, operator := range []string{s.style.equals, s.style.differs} {
			options = append(options, option{binary(unary("typeof ", value.code), operator, atom(s.style.quoted(o.text))), value.weight * o.weight})
		}
	}
	for _, o := range (weights{{"Array.isArray", 0.8}, {"Number.isNaN", 0.3}, {"Number.isInteger", 0.3}}) {
		test := atom(o.text + "(" + value.code.text + ")")
		options = append(options, option{test, value.weight * o.weight}, option{unary("!", test), value.weight * o.weight})
	}
	return options
}

// memberships test whether an index or an element belongs to a list.
func memberships(list, item ingredient) []option {
	weight := list.weight * item.weight * list.kind.chance(sequenceType) * item.kind.chance(numberType|stringType)
	includes := list.code.followedBy(".includes(" + item.code.text + ")")
	return []option{
		{binary(item.code, "<", list.code.followedBy(".length")), weight * item.kind.chance(numberType)},
		{unary("!", includes), weight * 0.6}, {includes, weight * 0.5},
	}
}

var oppositeComparisons = map[string]string{"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

func (t tree) negated(n int) code {
	if opposite, found := oppositeComparisons[t.operator(n)]; found {
		return binary(t.code(t.child(n, "left")), opposite, t.code(t.child(n, "right")))
	}
	if t.operator(n) == "!" {
		return t.code(t.child(n, "argument"))
	}
	return unary("!", t.code(n))
}
