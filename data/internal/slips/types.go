package slips

var typeRules = []rule{
	{kind: "wrong-primitive-type", on: "predefined_type", where: func(n node) bool { return wrongPrimitives[n.value()] != nil }, slip: func(n node) Slip {
		if !isTypeShown(n) {
			return Slip{}
		}
		return n.replace(n.pick(wrongPrimitives[n.value()]...))
	}},
	{kind: "missing-promise-type", on: "generic_type", where: func(n node) bool {
		return n.first().value() == "Promise" && n.parent().field() == "return_type" && isAsync(n.parent().parent())
	}, slip: func(n node) Slip { return n.replace(n.last().first().text()) }},
	{kind: "missing-array-type", on: "array_type", where: func(n node) bool { return !n.first().is("parenthesized_type") && !n.parent().is("readonly_type") }, slip: func(n node) Slip {
		if !isTypeShown(n) {
			return Slip{}
		}
		return n.first().cutAfter(n)
	}},
	{kind: "missing-array-type", on: "type_annotation", where: func(n node) bool {
		return n.first().isAny("type_identifier", "predefined_type") && n.first().value() != "void" && n.first().value() != "any"
	}, weight: 0.2, slip: func(n node) Slip {
		if !isTypeShown(n) {
			return Slip{}
		}
		return n.append("[]")
	}},
	{kind: "missing-nullable-type", on: "union_type", where: func(n node) bool { return n.last().value() == "null" || n.last().value() == "undefined" }, slip: func(n node) Slip {
		if !isTypeShown(n) {
			return Slip{}
		}
		if n.chance(0.15) {
			return n.last().replace(n.pick("null", "undefined"))
		}
		return n.last().previous().cutAfter(n)
	}},
	{kind: "missing-optional-mark", on: "property_signature typed_parameter", where: func(n node) bool { return n.keyword("?").exists() }, slip: func(n node) Slip {
		if !n.first().isRepeated() {
			return Slip{}
		}
		return n.keyword("?").removeWord()
	}},
	{kind: "wrong-type-name", on: "type_identifier", where: func(n node) bool { return n.field() == "type" && len(n.value()) > 3 }, slip: func(n node) Slip {
		if n.chance(0.5) {
			return misspell(n, anyMisspelling)
		}
		if !isTypeShown(n) || !n.isRepeated() {
			return Slip{}
		}
		return n.rename(n.best(150, func(m node) float64 {
			return score(m.is("type_identifier") && m.field() == "type" && m.value() != n.value()) * (1 + score(shareWord(m.value(), n.value())))
		}).value())
	}},
	{kind: "type-operator", on: "index_type_query type_query", where: func(n node) bool { return n.first().isAny(identifier, "type_identifier", "type_query") }, slip: func(n node) Slip { return n.cutTo(n.first()) }},
	{kind: "type-operator", on: "union_type", where: func(n node) bool { return n.count() == 2 && allAre(n, "string") }, weight: 0.3, slip: func(n node) Slip { return Slip{Start: n.first().stop(), End: n.last().start(), Text: " & "} }},
	{kind: "type-operator", on: "type_arguments", where: func(n node) bool {
		return n.count() == 2 && (n.parent().first().value() == "Record" || n.parent().first().value() == "Map")
	}, slip: swapNeighbours},
	{kind: "type-operator", on: "non_null_expression", weight: 0.2, slip: func(n node) Slip { return n.first().cutAfter(n) }},
	{kind: "type-operator", on: "useState() useRef()", where: func(n node) bool {
		return n.first().next().is("type_arguments") && n.first().next().size() <= 5 && n.argument(0).isAny("array", "null")
	}, weight: 4,
		slip: func(n node) Slip { return n.first().cutAfter(n.first().next()) }},
}

var wrongPrimitives = parseConfusions("string: number number number boolean; number: string string string boolean int; boolean: string number void bool; void: string boolean")

// isTypeShown reports whether the file has code from which an annotation could be worked out:
// a body for a return type, a value, or a use of the name.
func isTypeShown(n node) bool {
	for n.exists() && !n.is("type_annotation") {
		if n.isAny(call, construction) {
			return true
		}
		n = n.parent()
	}
	holder := n.parent()
	if n.field() == "return_type" {
		return holder.body().exists()
	}
	name := holder.first()
	for name.is("keyword") {
		name = name.next()
	}
	return name.value() != "" && (len(name.uses()) > 0 || name.is(property) && name.isRepeated())
}
