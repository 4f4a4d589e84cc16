package slips

var boundRules = []rule{
	{kind: "loop-bound", on: "< > >= <=", where: isLoopCondition, slip: toggleEquality},
	{kind: "loop-bound", on: "<", where: func(n node) bool { return isLoopCondition(n) && n.right().isPath() }, weight: 0.3,
		slip: func(n node) Slip { return n.append(n.pick(" - 1", " - 1", " - 1", " + 1")) }},
	{kind: "loop-start", on: "for_statement", where: func(n node) bool { v := loopStart(n).value(); return v == "0" || v == "1" }, slip: func(n node) Slip { return toggleBit(loopStart(n)) }},
	{kind: "boundary", on: "< > >= <=", where: func(n node) bool { return !isLoopCondition(n) }, slip: toggleEquality},
	// An index may equal neither the length nor -1, and a length is never below 0.
	{kind: "boundary", on: "> >= <", where: func(n node) bool {
		return !isLoopCondition(n) && (n.right().name() == "length" || n.left().name() == "length" || n.right().value() == "0")
	}, slip: toggleEquality},
	{kind: "missing-one", on: "+ -", where: func(n node) bool { return n.right().value() == "1" }, slip: func(n node) Slip { return n.reduceTo(n.left()) }},
	{kind: "missing-one", on: "+ -", where: func(n node) bool {
		return n.right().value() == "1" && (n.field() == "index" || n.left().name() == "getMonth" || loopStart(n.parent().parent().parent()) == n)
	}, slip: func(n node) Slip { return n.reduceTo(n.left()) }},
	{kind: "extra-one", on: subscript, where: func(n node) bool { return isCounterName(n.last().value()) },
		slip: func(n node) Slip { return n.last().append(n.pick(" + 1", " - 1")) }},
	{kind: "extra-one", on: "slice() substring() splice() charAt()", where: func(n node) bool { return n.argument(0).isPath() || n.argument(1).isPath() }, slip: func(n node) Slip {
		a := n.argument(n.in.random.IntN(2))
		if !a.isPath() {
			return Slip{}
		}
		return a.append(n.pick(" + 1", " - 1"))
	}},
	{kind: "extra-one", on: ".length", where: func(n node) bool {
		op := n.parent().op()
		return !n.isAssigned() && !n.isTested() && !n.isCallee() && n.field() != "name" && (n.standsAlone() || n.field() == "right" && (op == "%" || op == "/" || op == "*"))
	}, weight: 0.7, slip: func(n node) Slip {
		if n.standsAlone() {
			return n.append(n.pick(" - 1", " - 1", " + 1"))
		}
		return n.replace("(" + n.text() + n.pick(" - 1", " + 1") + ")")
	}},
	{kind: "wrong-index", on: subscript, where: func(n node) bool { return n.last().value() == "0" || n.last().value() == "1" }, slip: func(n node) Slip { return toggleBit(n.last()) }},
	{kind: "wrong-index", on: "slice() substring() charAt() substr() splice()", where: func(n node) bool { return n.argument(0).value() == "0" || n.argument(0).value() == "1" },
		slip: func(n node) Slip { return toggleBit(n.argument(0)) }},
	{kind: "wrong-index", on: "splice()", where: func(n node) bool { return n.argument(1).value() == "0" || n.argument(1).value() == "1" },
		slip: func(n node) Slip { return toggleBit(n.argument(1)) }},
	{kind: "wrong-index", on: subscript, where: func(n node) bool {
		return n.last().op() == "-" && n.last().left().name() == "length" && n.last().right().value() == "1"
	},
		slip: func(n node) Slip { return n.last().replace("-1") }},
	{kind: "wrong-index", on: "=== > == !==", where: func(n node) bool {
		return n.right().value() == "0" && (n.left().name() == "length" || n.left().op() == "%")
	},
		weight: 0.7, slip: func(n node) Slip { return toggleBit(n.right()) }},
	{kind: "index-test", on: "=== !== == != > >= <", where: func(n node) bool {
		return n.right().text() == "-1" && n.left().name() != "length" || isSearch(n.left()) && n.right().value() == "0" && n.isOrdering()
	}, slip: func(n node) Slip {
		found := n.op()[0] == '!' || n.op()[0] == '>'
		test := n.pick("=== 0", "<= 0", "=== 1", "=== undefined", "=== null", "< -1")
		if found {
			test = n.pick("> 0", "> 0", "> 0", "!== 0", "!== 1", ">= -1", "> 1")
		}
		return Slip{Start: n.operator().start(), End: n.stop(), Text: test}
	}},
	{kind: "wrong-index", on: "- +", where: func(n node) bool {
		return n.right().value() == "2" && n.parent().is("arguments") || n.right().value() == "1" && n.field() == "index"
	}, weight: 0.4,
		slip: func(n node) Slip { return n.right().replace(n.pick("1", "2")) }},
}

var isCounterName = wordSet("i j n idx index pos mid row col")

func isLoopCondition(n node) bool {
	if n.parent().op() == "&&" {
		n = n.parent()
	}
	return n.field() == "condition" && n.parent().isAny("for_statement", "while_statement", "do_statement")
}

// loopStart is the first value of a for loop's counter.
func loopStart(loop node) node {
	start := loop.child("initializer")
	if start.is(assignment) {
		return start.right()
	}
	return start.first().child("value")
}

func toggleEquality(n node) Slip {
	if op := n.op(); len(op) == 2 {
		return n.operator().replace(op[:1])
	}
	return n.operator().append("=")
}

func toggleBit(number node) Slip {
	if number.value() == "0" {
		return number.replace("1")
	}
	return number.replace("0")
}
