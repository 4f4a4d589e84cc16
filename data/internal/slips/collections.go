package slips

var collectionRules = []rule{
	{kind: "missing-spread", on: spread, where: func(n node) bool { return n.parent().isAny("array", "arguments") && !n.first().is(parenthesized) }, slip: func(n node) Slip { return n.cutTo(n.first()) }},
	{kind: "missing-spread", on: spread, where: func(n node) bool { return n.parent().is("object") && n.first().is(identifier) }, weight: 0.7, slip: func(n node) Slip { return n.cutTo(n.first()) }},
	{kind: "missing-spread", on: "rest_pattern", where: func(n node) bool { return n.first().is(identifier) }, weight: 0.4, slip: func(n node) Slip { return n.cutTo(n.first()) }},
	// The new state loses the rest of the old one.
	{kind: "missing-spread-item", on: spread, where: func(n node) bool {
		list := n.parent()
		return list.first() == n && n.next().exists() && n.size() <= 4 && list.isAny("object", "array") && (isReturned(list) || list.parent().isAny(parenthesized, ternary) || hasPrefixWord(list.calledWith().name(), "set"))
	}, slip: node.removeItem},
	{kind: "extra-spread", on: "push() all() Set()", where: func(n node) bool { return n.arguments().last().is(identifier) }, slip: func(n node) Slip { return n.arguments().last().prepend("...") }},
	{kind: "extra-spread", on: "array", where: func(n node) bool { return n.first().is(spread) && n.last().is(identifier) }, weight: 3, slip: func(n node) Slip { return n.last().prepend("...") }},
	// The original is changed, where a copy should be.
	{kind: "missing-copy", on: "array object", where: func(n node) bool { return n.first().is(spread) && n.first().end() == n.end() }, slip: func(n node) Slip { return n.reduceTo(n.first().first()) }},
	{kind: "missing-copy", on: "assign()", where: func(n node) bool { return n.argument(0).text() == "{}" && n.argument(2).exists() }, weight: 0.5, slip: func(n node) Slip { return n.argument(0).removeItem() }},
	{kind: "missing-copy", on: "slice()", where: func(n node) bool { return n.arguments().text() == "()" }, slip: func(n node) Slip { return n.receiver().cutAfter(n) }},
	{kind: "missing-copy", on: "array", where: func(n node) bool {
		return n.first().is(spread) && n.first().first().isPath() && n.count() == 2 && !n.last().is(spread) && n.onOneLine()
	},
		slip: func(n node) Slip { return n.replace(n.first().first().text() + ".push(" + n.last().text() + ")") }},
	// An object or a set used as if it were an array.
	{kind: "missing-keys", on: "keys() values() entries() from()", where: func(n node) bool { return isCapitalized(n.receiver().value()) && n.arguments().count() == 1 }, slip: func(n node) Slip {
		if n.name() != "from" && n.argument(0).isPath() && n.chance(0.2) {
			return n.replace(n.argument(0).text() + "." + n.name() + "()")
		}
		return toFirstArgument(n)
	}},
	{kind: "wrong-brackets", on: subscript, where: func(n node) bool { return n.count() == 2 && !n.isAssigned() && !n.last().is("string") },
		slip: func(n node) Slip { return n.replace(n.first().text() + "(" + n.last().text() + ")") }},
	{kind: "wrong-brackets", on: "push() get() has() charAt() includes()", where: func(n node) bool {
		return n.isMethodCall() && n.count() == 2 && n.arguments().count() == 1 && n.argument(0).isPath()
	}, weight: 0.3,
		slip: func(n node) Slip { return n.arguments().rebracket("[", "]") }},
	// A Map read or written like an object.
	{kind: "map-as-object", on: "get() set() has()", where: func(n node) bool {
		return n.receiver().isPath() && !n.receiver().is("this") && n.argument(0).isPath() && n.first().count() == 2
	}, slip: func(n node) Slip {
		if !isMap(n.receiver()) {
			return Slip{}
		}
		entry := n.receiver().text() + "[" + n.argument(0).text() + "]"
		if n.name() != "set" {
			return n.replace(entry)
		}
		if !n.parent().is(statement) || !n.argument(1).exists() {
			return Slip{}
		}
		return n.replace(entry + " = " + n.argument(1).text())
	}},
	{kind: "missing-index", on: subscript, where: func(n node) bool { return n.last().is("number") && !n.isAssigned() && n.last().value() <= "1" }, slip: func(n node) Slip {
		return n.first().cutAfter(n)
	}},
	{kind: "wrong-brackets", on: "array", where: func(n node) bool { return allAre(n, spread) && n.standsAlone() && !n.startsBody() }, slip: func(n node) Slip { return n.rebracket("{", "}") }},
	{kind: "wrong-brackets", on: "object", where: func(n node) bool { return allAre(n, spread) }, weight: 0.5, slip: func(n node) Slip { return n.rebracket("[", "]") }},
	// setItems(...items, item), and return a, b.
	{kind: "missing-braces", on: "array", where: func(n node) bool {
		return n.count() == 2 && n.isShort() && (n.first().is(spread) && n.parent().is("arguments") || n.parent().is("return_statement") && allAre(n, identifier))
	}, weight: 3, slip: func(n node) Slip { return n.rebracket("", "") }},
	{kind: "array-mutator", on: "splice()", where: func(n node) bool {
		return n.parent().is(statement) && n.receiver().isPath() && n.arguments().count() == 2 && n.argument(1).value() == "1" && !n.argument(0).is(spread)
	}, slip: func(n node) Slip {
		return n.replace("delete " + n.receiver().text() + "[" + n.argument(0).text() + "]")
	}},
}

// isMap reports whether the file gives the variable or property a new Map or Set.
func isMap(n node) bool {
	name := n.name()
	for m := range n.nearby(3000) {
		if m.is(construction) && (m.name() == "Map" || m.name() == "Set") && m.parent().mentions(name) {
			return true
		}
	}
	return false
}
