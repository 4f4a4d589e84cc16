package slips

import "strings"

var conditionRules = []rule{
	{kind: "missing-negation", on: unary, where: func(n node) bool { return n.isNegation() && !n.parent().isNegation() && !n.last().isNegation() },
		slip: func(n node) Slip { return n.reduceTo(n.last()) }},
	// The toggle open = !open, and predicates such as x => !seen.has(x).
	{kind: "missing-negation", on: unary, where: func(n node) bool { return n.isNegation() && !n.isTested() && !n.last().isNegation() }, weight: 0.6,
		slip: func(n node) Slip { return n.reduceTo(n.last()) }},
	{kind: "missing-negation", on: unary, where: func(n node) bool { return n.isNegation() && n.last().isNegation() && !n.isTested() }, weight: 0.3,
		slip: func(n node) Slip { return n.cutTo(n.last()) }},
	{kind: "extra-negation", on: "if_statement while_statement " + ternary + " &&", where: func(n node) bool { return n.first().isPrimary() && !n.first().is(parenthesized) },
		slip: func(n node) Slip { return n.first().prepend("!") }},
	{kind: "extra-negation", on: "&& ||", where: func(n node) bool { return n.isTested() && n.last().isPrimary() && !n.last().is(parenthesized) }, weight: 0.4,
		slip: func(n node) Slip { return n.last().prepend("!") }},
	{kind: "extra-negation", on: "filter() find() some() every()", where: func(n node) bool { return n.argument(0).body().isAny(call, member) },
		slip: func(n node) Slip { return n.argument(0).body().prepend("!") }},
	{kind: "assignment-in-condition", on: "=== ==", where: func(n node) bool {
		return n.left().isPath() && !n.left().is("this") && !n.left().isLiteral() && !n.left().mentions("?.") && (n.standsAlone() || n.field() == "left" && n.parent().standsAlone())
	}, slip: func(n node) Slip { return n.operator().replace("=") }},
	{kind: "assignment-in-condition", on: "=== ==", where: func(n node) bool {
		return n.field() == "body" && n.left().isPath() && !n.left().is("this") && !n.left().mentions("?.")
	},
		slip: func(n node) Slip { return n.operator().replace("=") }},
	{kind: "missing-typeof", on: unary, where: func(n node) bool { return n.op() == "typeof" && n.parent().isEquality() },
		slip: func(n node) Slip { return n.reduceTo(n.last()) }},
	{kind: "wrong-type-test", on: "=== !== == !=", where: func(n node) bool { return n.left().op() == "typeof" && n.right().is("string") }, slip: func(n node) Slip {
		switch name := n.right().unquoted(); {
		case name == "undefined":
			return n.right().replace(name)
		case name == "" || n.chance(0.6):
			return n.right().restring(n.pick(wrongTypeNames[name]...))
		default:
			return n.right().rename(n.pick(name, upperFirst(name)))
		}
	}},
	{kind: "wrong-type-test", on: "isArray()", where: func(n node) bool { return n.receiver().value() == "Array" && n.argument(0).isPath() }, slip: func(n node) Slip {
		return asComparison(n, "typeof "+n.argument(0).text(), n.quoted(n.pick("array", "array", "object")))
	}},
	{kind: "wrong-type-test", on: "isNaN()", where: func(n node) bool { return n.argument(0).isPath() }, weight: 3,
		slip: func(n node) Slip { return asComparison(n, n.argument(0).text(), "NaN") }},
	{kind: "wrong-type-test", on: "instanceof", weight: 0.5, slip: func(n node) Slip {
		return n.replace(n.pick("typeof ", "") + n.left().text() + " === " + n.right().text())
	}},
	{kind: "wrong-type-test", on: "=== !==", where: func(n node) bool { return n.right().value() == "undefined" && n.left().isPath() }, weight: 0.4, slip: func(n node) Slip {
		if n.chance(0.5) {
			return n.prepend("typeof ")
		}
		return n.right().replace(n.quoted("undefined"))
	}},
	// x === 'a' || 'b' for x === 'a' || x === 'b'.
	{kind: "shortened-comparison", on: "|| &&", where: func(n node) bool {
		return n.left().isEquality() && n.left().op() == n.right().op() && n.left().left().text() == n.right().left().text()
	}, slip: func(n node) Slip { return n.right().cutTo(n.right().right()) }},
	// 0 <= x < 9 for x >= 0 && x < 9.
	{kind: "shortened-comparison", on: "&&", where: func(n node) bool {
		return strings.HasPrefix(n.left().op(), ">") && n.left().isOrdering() && n.right().isOrdering() && n.right().op()[0] == '<' && n.left().left().text() == n.right().left().text()
	}, slip: func(n node) Slip {
		return n.replace(n.left().right().text() + " <" + n.left().op()[1:] + " " + n.right().text())
	}},
	// A test of truth, which goes wrong for 0, -1 and the empty string.
	{kind: "missing-comparison", on: "=== !== == != > >= <", where: func(n node) bool { return n.isTested() && n.left().isPrimary() && truthTest(n) != "" },
		slip: func(n node) Slip { return n.replace(truthTest(n)) }},
	{kind: "missing-comparison", on: ">", where: func(n node) bool {
		return n.right().value() == "0" && n.parent().op() == "&&" && n.parent().right().withoutParentheses().isJSX()
	},
		weight: 4, slip: func(n node) Slip { return n.reduceTo(n.left()) }},
	// An empty array is true, and equals no other array.
	{kind: "missing-length", on: "=== == > !==", where: func(n node) bool {
		return n.left().is(member) && n.left().name() == "length" && n.right().value() == "0"
	}, weight: 0.5, slip: func(n node) Slip {
		list := n.left().first().text()
		switch {
		case n.op() != ">" && n.chance(0.5):
			return n.replace(list + " " + n.op() + " []")
		case n.op()[0] == '=':
			return n.replace("!" + list)
		}
		return n.replace(list)
	}},
	{kind: "missing-parentheses", on: parenthesized, where: needsParentheses, slip: func(n node) Slip { return n.replace(n.first().text()) }},
	// !a === b for a !== b.
	{kind: "missing-parentheses", on: "!==", where: func(n node) bool { return n.left().isPrimary() }, weight: 0.1,
		slip: func(n node) Slip { return n.replace("!" + n.left().text() + " === " + n.right().text()) }},
	// What is absent is often undefined, and not null.
	{kind: "null-undefined", on: "if_statement", where: func(n node) bool { return n.first().isNegation() && n.first().last().is(identifier) }, slip: func(n node) Slip {
		value := n.first().last()
		if source := value.declaration().next().name(); source != "find" && source != "get" && source != "pop" && source != "shift" {
			return Slip{}
		}
		return n.first().replace(value.text() + " === " + n.pick("null", "null", "-1", "false"))
	}},
}

var wrongTypeNames = parseConfusions(`string: String str text strng; number: Number int integer float numeric; boolean: bool Boolean
	function: Function func fucntion funtion object; object: Object array obj`)

// asComparison replaces a test, with its negation if it has one, by a comparison of two texts.
func asComparison(test node, left, right string) Slip {
	op := " === "
	if test.parent().isNegation() {
		test, op = test.parent(), " !== "
	}
	if !test.standsAlone() && !test.parent().isLogical() {
		return Slip{}
	}
	return test.replace(left + op + right)
}

// truthTest is what someone might write for a comparison with undefined, null or an index's -1.
func truthTest(n node) string {
	right, op := n.right().text(), n.op()
	switch {
	case isSearch(n.left()) && (right == "-1" || right == "0" && (op == ">=" || op == "<")):
	case n.isEquality() && (right == "undefined" || right == "null"):
	default:
		return ""
	}
	if op[0] == '=' || op == "<" {
		return "!" + n.left().text()
	}
	return n.left().text()
}

func isSearch(n node) bool {
	name := n.name()
	return n.is(call) && (name == "indexOf" || name == "findIndex" || name == "lastIndexOf" || name == "search")
}

var precedence = map[string]int{"??": 1, "||": 2, "&&": 3, "|": 4, "^": 5, "&": 6, "==": 7, "!=": 7, "===": 7, "!==": 7,
	"<": 8, ">": 8, "<=": 8, ">=": 8, "in": 8, "instanceof": 8, "<<": 9, ">>": 9, ">>>": 9, "+": 10, "-": 10, "*": 11, "/": 11, "%": 11, "**": 12}

// needsParentheses reports whether the expression would still parse without them, but mean something else.
func needsParentheses(n node) bool {
	inner, outer := n.first(), n.parent()
	if !inner.is(binary) && !inner.is(ternary) || !n.onOneLine() {
		return false
	}
	switch outer.kind() {
	case unary:
		return outer.op() != "typeof" && inner.op() != "**"
	case member:
		return !n.startsBody() && !n.at(inner.end()-1).is("number")
	case binary:
		in, out := precedence[inner.op()], precedence[outer.op()]
		if inner.op() == "??" && outer.isLogical() || outer.op() == "??" || inner.is(ternary) && outer.right() == n && inner.first().op() == "??" {
			return false
		}
		return in < out || in == out && n.field() == "right" && (outer.op() == "-" || outer.op() == "/")
	}
	return false
}
