package slips

var operatorRules = []rule{
	operatorRule("inverted-equality", "=== !==; == !=", nil),
	operatorRule("flipped-comparison", "<: > > > >=; >: < < < <=; <=: >= >= >; >=: <= <= <", nil),
	operatorRule("equality-for-ordering", ">= <=: ===; ===: > < >= <= ", func(n node) bool { return n.left().isNumeric() || n.right().isNumeric() }),
	// Loose equality matters where the other side is one that many values convert to.
	operatorRule("equality-strictness", "===: ==; !==: !=", func(n node) bool { return n.right().isEmptyValue() && n.left().name() != "length" }),
	operatorRule("equality-strictness", "==: ===; !=: !==", func(n node) bool { return n.right().is("null") }),
	operatorRule("and-or", "&& ||", nil),
	// !a && !b, and x < 0 || x > max.
	operatorRule("and-or", "&& ||", func(n node) bool {
		return n.left().isNegation() && n.right().isNegation() || n.left().isComparison() && n.right().isComparison()
	}),
	operatorRule("bitwise-for-logical", "&&: &; ||: |", nil),
	operatorRule("bitwise-for-logical", "&: && |; |: || &; **: ^ *; << >>", nil),
	operatorRule("or-for-nullish", "??: || || || &&", func(n node) bool { return n.left().op() != "??" && n.parent().op() != "??" }),
	operatorRule("or-for-nullish", "??=: ||= =; ||=: =", nil),
	operatorRule("arithmetic", "+: - - - *; -: +; *: + + /; /: * * %; %: /", func(n node) bool {
		return !n.hasText() && !(isConstant(n.left()) && n.right().is("number"))
	}),
	operatorRule("compound-assignment", "+=: = = = -= -= =+; -=: += += += = =-; *=: += =; /=: *= =; |=: = &=", func(n node) bool { return !n.hasText() }),
	operatorRule("compound-assignment", "+=: =", node.hasText),
	operatorRule("increment", "++ --", nil),
	{kind: "increment", on: "++ --", where: func(n node) bool {
		return n.first().is("operator") && !n.parent().isAny(statement, "for_statement", "sequence_expression")
	},
		slip: func(n node) Slip { return n.replace(n.last().text() + n.op()) }},
	// A new value that is computed and then thrown away.
	{kind: "unassigned-result", on: "+= -= *=", where: func(n node) bool { return n.parent().is(statement) || n.field() == "increment" }, weight: 0.3,
		slip: func(n node) Slip { return n.operator().replace(n.op()[:1]) }},
	// setCount(count++) for setCount(count + 1).
	{kind: "increment", on: "+ -", where: func(n node) bool {
		return n.right().value() == "1" && n.left().isPath() && !n.left().mentions("?.") && n.left().name() != "length" && (n.parent().isAny("arguments", "pair", assignment) || isReturned(n))
	}, weight: 0.6, slip: func(n node) Slip { return n.replace(n.left().text() + n.op() + n.op()) }},
	{kind: "comparison-for-assignment", on: "=", where: func(n node) bool {
		return n.parent().is(statement) && n.left().isPath() && (n.right().isPrimary() || n.right().isLiteral())
	},
		slip: func(n node) Slip { return n.operator().replace(n.pick("==", "===")) }},
	{kind: "reversed-operator", on: ">=", where: func(n node) bool {
		return n.left().is(identifier) && n.field() == "condition" && !n.parent().is(ternary)
	},
		slip: func(n node) Slip { return n.operator().replace("=>") }},
	{kind: "missing-sign", on: unary, where: func(n node) bool { return n.op() == "-" && (!n.last().is("number") || n.last().value() == "1") },
		slip: func(n node) Slip { return n.cutTo(n.last()) }},
	{kind: "in-for-of", on: "for_of_statement", where: func(n node) bool { return !n.keyword("await").exists() }, slip: func(n node) Slip { return loopKeyword(n, " in ") }},
	{kind: "in-for-of", on: "for_in_statement", weight: 0.5, slip: func(n node) Slip { return loopKeyword(n, " of ") }},
	{kind: "in-for-of", on: "includes() has()", where: func(n node) bool {
		return n.isMethodCall() && n.isShort() && n.standsAlone() && n.isTested() && n.arguments().count() == 1 && n.argument(0).isPrimary()
	}, weight: 0.2, slip: func(n node) Slip { return n.replace(n.argument(0).text() + " in " + n.receiver().text()) }},
	operatorRule("inverted-equality", "=== !==", isReturned),
	{kind: "arithmetic", on: "pow()", where: func(n node) bool { return n.standsAlone() && n.argument(0).isPrimary() && n.argument(1).is("number") }, weight: 0.5,
		slip: func(n node) Slip { return n.replace(n.argument(0).text() + " ^ " + n.argument(1).text()) }},
	// A term that is left out, although the file plainly has it for this purpose.
	{kind: "missing-operand", on: "* + - / && ||", where: func(n node) bool { return !n.hasText() && n.size() <= 20 }, slip: func(n node) Slip {
		dropped, kept := n.right(), n.left()
		if n.op() != "-" && n.op() != "/" && n.chance(0.3) {
			dropped, kept = kept, dropped
		}
		name := dropped
		if name.isNegation() {
			name = name.last()
		}
		onlyUse := name.is(identifier) && len(name.uses()) == 1 && name.declaration().exists()
		sameObject := name.is(member) && kept.is(member) && name.first().text() == kept.first().text() && name.nameLeaf().isRepeated()
		if kept.isLiteral() || !onlyUse && !sameObject {
			return Slip{}
		}
		return n.reduceTo(kept)
	}},
	{kind: "missing-operand", on: "+", where: func(n node) bool {
		v := n.right().unquoted()
		return v == "px" || v == "%" || v == " " && n.field() == "left"
	},
		slip: func(n node) Slip { return n.reduceTo(n.left()) }},
}

func operatorRule(kind, table string, where func(node) bool) rule {
	wrong := parseConfusions(table)
	return rule{kind: kind, on: wrong.on("", ""), where: where, slip: func(n node) Slip { return n.operator().replace(n.pick(wrong[n.op()]...)) }}
}

func loopKeyword(loop node, keyword string) Slip {
	return Slip{Start: loop.left().stop(), End: loop.right().start(), Text: keyword}
}

// isConstant reports whether n is a number, or arithmetic on numbers alone.
func isConstant(n node) bool {
	return n.is("number") || n.is(binary) && n.last().is("number") && isConstant(n.first())
}
