package slips

var valueRules = []rule{
	{kind: "wrong-boolean", on: "boolean", where: func(n node) bool {
		return n.parent().isAny("return_statement", assignment, declarator, "field_definition") && !n.parent().parent().is("const_declaration") ||
			hasPrefixWord(n.calledWith().name(), "set") || n.calledWith().name() == "useState"
	}, slip: flipBoolean},
	// A property that the file sets both ways, such as loading.
	{kind: "wrong-boolean", on: "boolean", where: func(n node) bool { return n.parent().is("pair") }, weight: 0.4, slip: func(n node) Slip {
		for m := range n.nearby(100) {
			if m.is("boolean") && m.value() != n.value() && m.previous().value() == n.previous().value() {
				return flipBoolean(n)
			}
		}
		return Slip{}
	}},
	{kind: "quoted-literal", on: "boolean number", where: func(n node) bool {
		return n.parent().isEquality() || n.parent().isAny(declarator, assignment) && len(n.value()) <= 5 || n.parent().op() == "+" || n.calledWith().name() == "useState"
	}, slip: func(n node) Slip { return n.replace(n.quoted(n.text())) }},
	{kind: "wrong-initial-value", on: declarator + " = field_definition", where: func(n node) bool {
		return n.last().isEmptyValue() && wrongStarts[n.last().text()] != nil && n.last().field() != "name"
	},
		slip: func(n node) Slip { return wrongStart(n.last()) }},
	{kind: "wrong-initial-value", on: "reduce() useState()", where: func(n node) bool { return n.arguments().last().isEmptyValue() }, weight: 3, slip: func(n node) Slip { return wrongStart(n.arguments().last()) }},
	{kind: "wrong-initial-value", on: "|| ??", where: func(n node) bool { return n.right().isAny("array", "object") && n.right().size() == 1 }, weight: 0.3, slip: func(n node) Slip { return wrongStart(n.right()) }},
	// The start of a search for the least or the greatest value.
	{kind: "wrong-initial-value", on: declarator, where: func(n node) bool { t := n.last().text(); return t == "Infinity" || t == "-Infinity" }, weight: 4, slip: func(n node) Slip {
		return n.last().replace(n.pick("0", "0", "Infinity", "-Infinity"))
	}},
	{kind: "wrong-initial-value", on: "Map() Set()", where: func(n node) bool { return n.arguments().text() == "()" && n.standsAlone() && !n.startsBody() }, weight: 0.5, slip: func(n node) Slip { return n.replace(n.pick("{}", "[]")) }},
	{kind: "null-undefined", on: "=== !==", where: func(n node) bool { return n.right().is("null") || n.right().value() == "undefined" },
		slip: func(n node) Slip { return n.right().replace(n.pick("null", "undefined")) }},
	// Units and other constants whose value everyone knows.
	{kind: "known-constant", on: "* / %", where: func(n node) bool { return wrongConstants[n.right().value()] != nil }, slip: func(n node) Slip {
		if n.op() != "%" && n.right().value() != "2" && n.chance(0.4) {
			return n.reduceTo(n.left())
		}
		return n.right().replace(n.pick(wrongConstants[n.right().value()]...))
	}},
	{kind: "known-constant", on: "status() sendStatus() writeHead()", where: func(n node) bool { return wrongStatuses[n.argument(0).value()] != nil },
		slip: func(n node) Slip { return n.argument(0).replace(n.pick(wrongStatuses[n.argument(0).value()]...)) }},
	{kind: "known-constant", on: "exit()", where: func(n node) bool { return n.argument(0).value() == "1" }, slip: func(n node) Slip { return toggleBit(n.argument(0)) }},
	// The base case of a recursion, and the results of a comparator.
	{kind: "known-constant", on: "return_statement", where: func(n node) bool { t := n.first().text(); return t == "0" || t == "1" || t == "-1" }, weight: 0.5,
		slip: func(n node) Slip { return toggleBit(n.first()) }},
}

var (
	wrongStarts    = parseConfusions(`[]: {} {} {} null ''; {}: [] [] null; 0: 1 1 1 '' null; 1: 0; '' "": 0 null []`)
	wrongConstants = parseConfusions("1000: 100 60 10000; 100: 10 1000; 60: 100 6 1000; 24: 12 60; 3600: 360 60; 1024: 1000; 180: 360; 2: 3")
	wrongStatuses  = parseConfusions("404: 200 400 500; 500: 200; 400: 200; 401: 200 404; 201: 404 500; 200: 500 404")
)

func flipBoolean(n node) Slip {
	if n.value() == "true" {
		return n.replace("false")
	}
	return n.replace("true")
}

func wrongStart(n node) Slip {
	text := n.pick(wrongStarts[n.text()]...)
	if text == "''" {
		text = n.quoted("")
	}
	return n.replace(text)
}
