package slips

import "strings"

var argumentRules = []rule{
	{kind: "missing-argument", on: call + " " + construction, where: func(n node) bool {
		last := n.arguments().last()
		return last.is(identifier) && last.value() != "undefined" && n.receiver().value() != "console"
	}, slip: func(n node) Slip {
		a := n.arguments().last()
		if first := n.argument(0); first.is(identifier) && n.chance(0.25) {
			a = first
		}
		// A variable with few uses is seen to be missing, and so is an argument that the callee declares.
		if !a.declaration().exists() || len(a.uses()) > 2 && parametersOf(n).count() != n.arguments().count() {
			return Slip{}
		}
		return a.removeItem()
	}},
	{kind: "missing-standard-argument", on: "reduce() reduceRight()", where: func(n node) bool { return n.argument(1).isEmptyValue() }, weight: 4, slip: withoutLastArgument},
	{kind: "missing-standard-argument", on: "parseInt() splice() padStart() padEnd() replace() slice() substring()",
		where: func(n node) bool { return n.arguments().count() == 2 && isUsualArgument(n.argument(1).text()) }, weight: 0.7, slip: withoutLastArgument},
	{kind: "missing-standard-argument", on: "readFile() readFileSync()", where: func(n node) bool { return strings.HasPrefix(n.argument(1).unquoted(), "utf") },
		weight: 2, slip: func(n node) Slip { return n.argument(1).removeItem() }},
	{kind: "missing-standard-argument", on: "join() split() toFixed() toString() useState() useRef() super() digest()",
		where: func(n node) bool {
			return n.arguments().count() == 1 && (isUsualArgument(n.argument(0).text()) || n.argument(0).value() == "props")
		}, weight: 0.7, slip: withoutLastArgument},
	{kind: "missing-comparator", on: "sort() toSorted()", where: func(n node) bool { return n.argument(0).size() <= 14 && n.argument(0).body().op() == "-" }, slip: withoutLastArgument},
	// A comparator must return a number, and a > b is only ever 0 or 1.
	{kind: "missing-comparator", on: "-", where: isComparatorResult, weight: 0.5, slip: func(n node) Slip { return n.operator().replace(n.pick(">", ">", "<")) }},
	{kind: "extra-argument", on: call, where: func(n node) bool { return n.first().is(identifier) && n.argument(0).is(identifier) }, slip: func(n node) Slip {
		declared := parametersOf(n)
		if declared.count() != n.arguments().count() {
			return Slip{}
		}
		other := otherVariable(n.argument(0))
		if !other.exists() || n.mentions(other.value()) {
			return Slip{}
		}
		return n.argument(0).prepend(other.value() + ", ")
	}},
	// f(a, b) for f({ a, b }).
	{kind: "missing-braces", on: "object", where: func(n node) bool {
		return n.parent().is("arguments") && n.size() <= 4 && allAre(n, "shorthand_property_identifier") && n.onOneLine()
	}, slip: func(n node) Slip { return n.rebracket("", "") }},
	{kind: "missing-member", on: "shorthand_property_identifier", where: func(n node) bool { return n.parent().size() > 2 }, slip: func(n node) Slip {
		if len(n.uses()) != 1 || !n.declaration().exists() {
			return Slip{}
		}
		return n.removeItem()
	}},
	// The first argument of a Node.js callback is the error.
	{kind: "missing-standard-argument", on: "callback() cb() done()", where: func(n node) bool { return n.argument(0).is("null") && n.argument(1).exists() },
		slip: func(n node) Slip { return n.argument(0).removeItem() }},
	{kind: "missing-comparator", on: "localeCompare()", where: func(n node) bool {
		return isComparatorResult(n) && n.arguments().count() == 1 && n.argument(0).isPath()
	},
		slip: func(n node) Slip {
			return n.replace(n.receiver().text() + n.pick(" - ", " - ", " > ") + n.argument(0).text())
		}},
}

var isUsualArgument = wordSet(`0 1 2 -1 10 16 '' "" '0' "0" [] {} ',' "," '\n' "\n" 'hex' "hex" false`)

func withoutLastArgument(n node) Slip { return n.arguments().last().removeItem() }

// allAre reports whether n has children, and all are of a kind.
func allAre(n node, kind string) bool {
	for c := n.first(); c.exists(); c = c.next() {
		if !c.is(kind) {
			return false
		}
	}
	return n.first().exists()
}

func isComparatorResult(n node) bool {
	name := n.function().calledWith().name()
	return isReturned(n) && (name == "sort" || name == "toSorted")
}

// parametersOf is the parameter list of a call's callee, if the file declares it as a function or a method of this.
func parametersOf(c node) node {
	if c.receiver().is("this") {
		name := c.name()
		for m := range c.nearby(2000) {
			if m.value() == name && m.parent().is(method) {
				return m.parent().child("parameters")
			}
		}
	}
	declared := c.first().declaration().parent()
	if declared.is(declarator) {
		declared = declared.child("value")
	}
	return declared.child("parameters")
}
