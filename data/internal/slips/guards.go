package slips

import "strings"

var guardRules = []rule{
	{kind: "missing-optional-chain", on: member + " " + subscript + " " + call, where: func(n node) bool { return n.first().next().value() == "?." }, slip: func(n node) Slip {
		mark := n.first().next()
		if n.is(member) {
			return mark.replace(".")
		}
		return mark.removeWord()
	}},
	// a?.b.c?.d and the like lose all their marks at once.
	{kind: "missing-optional-chain", on: member, where: func(n node) bool { return n.first().next().value() == "?." && n.first().first().next().value() == "?." },
		slip: func(n node) Slip {
			if !n.first().is(member) {
				return Slip{}
			}
			return n.in.both(n.first().keyword("?.").replace("."), n.keyword("?.").replace("."))
		}},
	// x.y for x && x.y, and !x.y for !x || !x.y.
	{kind: "missing-guard", on: "&& ||", where: func(n node) bool {
		guarded := guardedBy(n.left(), n.op())
		return guarded.isShort() && usesMemberOf(n.right(), guarded)
	}, slip: func(n node) Slip { return n.reduceTo(n.right()) }},
	{kind: "missing-guard", on: ternary, where: func(n node) bool {
		return n.first().isPath() && n.first().isShort() && n.last().isEmptyValue() && usesMemberOf(n.first().next(), n.first())
	}, weight: 0.5, slip: func(n node) Slip { return n.reduceTo(n.first().next()) }},
	{kind: "missing-guard", on: "if_statement", where: func(n node) bool {
		return n.count() == 2 && n.last().is(statement) && n.first().isPath() && n.first().isShort() && usesMemberOf(n.last(), n.first())
	}, slip: func(n node) Slip { return n.cutTo(n.last()) }},
	{kind: "missing-early-return", on: "if_statement", where: func(n node) bool {
		exit := n.last()
		if exit.is(block) && exit.count() == 1 {
			exit = exit.first()
		}
		return n.size() <= 11 && n.count() == 2 && exit.isAny("return_statement", "continue_statement") && exit.size() <= 2 && n.next().exists()
	}, slip: func(n node) Slip {
		if guarded := guardedBy(n.first(), "||"); !guarded.exists() || !usesMemberOf(n.next(), guarded) && !usesMemberOf(n.next().next(), guarded) {
			return Slip{}
		}
		return n.removeStatement()
	}},
	{kind: "missing-default", on: "|| ??", where: func(n node) bool { return n.right().isEmptyValue() && !n.isTested() },
		slip: func(n node) Slip { return n.reduceTo(n.left()) }},
	// The counter (counts[key] || 0) + 1.
	{kind: "missing-default", on: "|| ??", where: func(n node) bool { return n.right().isEmptyValue() && n.parent().is(parenthesized) }, weight: 1.5,
		slip: func(n node) Slip { return n.reduceTo(n.left()) }},
	{kind: "missing-default", on: "assignment_pattern object_assignment_pattern", where: func(n node) bool { return n.last().isAny("object", "array") && n.last().size() == 1 },
		weight: 0.5, slip: func(n node) Slip { return n.last().previous().cutAfter(n) }},
}

// guardedBy is the value that a test shows to be present, where the code after && or || runs.
func guardedBy(test node, op string) node {
	switch {
	case op == "&&" && test.isPath():
		return test
	case op == "||" && test.isNegation() && test.last().isPath():
		return test.last()
	case test.isEquality() && (test.op()[0] == '!') == (op == "&&") && (test.right().is("null") || test.right().value() == "undefined"):
		return test.left()
	}
	return test.none()
}

// usesMemberOf reports whether code calls a value or reads a member of it.
func usesMemberOf(code, value node) bool {
	text, word := code.text(), value.text()
	for word != "" {
		at := strings.Index(text, word)
		if at < 0 || at+len(word) == len(text) {
			break
		}
		if strings.IndexByte(".[(", text[at+len(word)]) >= 0 && (at == 0 || !isWordByte(text[at-1])) {
			return true
		}
		text = text[at+len(word):]
	}
	return false
}
