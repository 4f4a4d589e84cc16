package slips

import "strings"

var statementRules = []rule{
	{kind: "missing-return", on: "return_statement", where: func(n node) bool { return n.first().isAny(call, await, construction) }, slip: withoutKeyword},
	{kind: "missing-return", on: "return_statement", where: func(n node) bool {
		return n.first().isAny(binary, ternary, member, subscript, identifier, unary, "template_string", "array", parenthesized) || n.first().isJSX()
	}, weight: 0.6, slip: withoutKeyword},
	// The value of a callback, of a recursive call, or of a branch that must end the function.
	{kind: "missing-return", on: "return_statement", where: func(n node) bool {
		f := n.function()
		return n.first().exists() && !n.first().isLiteral() && (usesResult(f.calledWith().name()) || n.first().is(call) && (f.body() != n.parent() || n.first().name() == f.child("name").value()))
	}, slip: withoutKeyword},
	{kind: "missing-return-statement", on: "return_statement", where: func(n node) bool {
		return n.previous().exists() && (n.first().isAny(identifier, "this") && n.parent().parent().isFunction() || !n.first().exists() && n.parent().parent().next().exists())
	}, slip: node.removeStatement},
	{kind: "missing-return-statement", on: "return_statement", where: func(n node) bool { return n.first().is(identifier) && !n.first().isLiteral() }, weight: 0.3,
		slip: func(n node) Slip { return Slip{Start: n.start() + len("return"), End: n.first().stop()} }},
	{kind: "missing-throw", on: "throw_statement", where: func(n node) bool { return n.first().is(construction) }, slip: withoutKeyword},
	{kind: "missing-throw", on: "throw_statement", weight: 0.6, slip: func(n node) Slip { return replaceKeyword(n, "throw", "return") }},
	{kind: "missing-break", on: "break_statement", where: func(n node) bool {
		if n.parent().is(block) {
			n = n.parent()
		}
		return n.parent().is("switch_case") && n.parent().next().exists() && n.parent().count() > 1
	}, slip: node.removeStatement},
	{kind: "wrong-jump", on: "continue_statement", where: func(n node) bool { return n.size() == 1 }, slip: func(n node) Slip { return replaceKeyword(n, "continue", n.pick("break", "break", "return")) }},
	{kind: "wrong-jump", on: "break_statement", where: func(n node) bool { return n.size() == 1 && isInLoop(n) }, slip: func(n node) Slip { return replaceKeyword(n, "break", "continue") }},
	{kind: "wrong-jump", on: "while_statement", weight: 0.4, slip: func(n node) Slip {
		for m := range n.subtree() {
			if m.isAny("break_statement", "continue_statement") {
				return Slip{}
			}
		}
		return replaceKeyword(n, "while", "if")
	}},
	// A return that ends a loop in its first round.
	{kind: "extra-return", on: statement, where: func(n node) bool {
		return n.first().isAny(call, await) && isLoop(n.parent().parent()) && n.function().exists()
	},
		slip: func(n node) Slip { return n.prepend("return ") }},
	{kind: "missing-statement", on: "preventDefault() next() super() resolve() done() end() clearTimeout() clearInterval()", where: func(n node) bool { return n.parent().is(statement) && n.size() <= 6 },
		slip: func(n node) Slip { return n.parent().removeStatement() }},
	{kind: "missing-statement", on: "++ --", where: func(n node) bool {
		return n.parent().parent().parent().is("while_statement") && n.parent().is(statement)
	},
		slip: func(n node) Slip { return n.parent().removeStatement() }},
	// this.name = name in a constructor.
	{kind: "missing-statement", on: "=", where: func(n node) bool { return n.left().first().is("this") && n.left().name() == n.right().value() }, weight: 0.5, slip: func(n node) Slip {
		if len(n.right().uses()) != 1 {
			return Slip{}
		}
		return n.parent().removeStatement()
	}},
	{kind: "stray-semicolon", on: "if_statement for_statement for_of_statement while_statement", where: func(n node) bool { return n.last().is(block) }, slip: func(n node) Slip {
		header := strings.TrimRight(n.in.source[:n.last().start()], " \t\r\n")
		if !strings.HasSuffix(header, ")") || n.field() != "statement" {
			return Slip{}
		}
		return Slip{Start: len(header), End: len(header), Text: ";"}
	}},
	// Strings and most array methods return a new value and leave the old one alone.
	{kind: "unassigned-result", on: "=", where: func(n node) bool {
		return n.parent().is(statement) && n.right().isMethodCall() && n.right().receiver().text() == n.left().text()
	},
		weight: 2, slip: func(n node) Slip { return n.cutTo(n.right()) }},
	{kind: "assigned-mutator", on: "push() splice() unshift()", where: func(n node) bool {
		return n.parent().is(statement) && n.receiver().isPath() && n.receiver().isShort() && !n.receiver().is("this") && !n.receiver().mentions("?.")
	},
		slip: func(n node) Slip { return n.prepend(n.receiver().text() + " = ") }},
	// Both branches may then run.
	{kind: "missing-else", on: "else_clause", where: func(n node) bool {
		return n.first().is("if_statement") && n.previous().is(block) && n.parent().field() == "statement"
	}, slip: func(n node) Slip {
		before := n.in.source[:n.parent().start()]
		indent := before[strings.LastIndexByte(before, '\n')+1:]
		if strings.TrimSpace(indent) != "" || n.previous().last().isAny("return_statement", "throw_statement", "continue_statement", "break_statement") || n.first().last().is(block) && n.first().first().op() == "===" {
			return Slip{}
		}
		return Slip{Start: n.previous().stop(), End: n.first().start(), Text: lineEnd(before) + indent}
	}},
	// A variable that is used before it has its value.
	{kind: "swapped-statements", on: "const_declaration let_declaration " + statement, where: func(n node) bool {
		return n.field() == "statement" && n.size() <= 8 && n.next().size() <= 8 && n.next().isAny("const_declaration", statement) && n.first().first().is(identifier) && n.first().isAny(declarator, assignment)
	}, slip: func(n node) Slip {
		if !n.next().mentions(n.first().first().value()) || strings.TrimSpace(n.in.source[n.stop():n.next().start()]) != "" || !strings.HasSuffix(n.text(), ";") || !strings.HasSuffix(n.next().text(), ";") {
			return Slip{}
		}
		return n.swap(n.next())
	}},
	// A promise's executor must call resolve; what it returns is ignored.
	{kind: "wrong-jump", on: "resolve() reject()", where: func(n node) bool {
		return n.first().is(identifier) && n.parent().is(statement) && n.argument(0).isShort()
	},
		weight: 0.5, slip: func(n node) Slip { return n.replace("return " + n.argument(0).text()) }},
}

var usesResult = wordSet("map filter find findIndex some every reduce sort then flatMap useMemo")

func withoutKeyword(n node) Slip {
	if n.first().startsLikeStatement() {
		return Slip{}
	}
	return Slip{Start: n.start(), End: n.first().start()}
}

func replaceKeyword(n node, keyword, text string) Slip {
	return Slip{Start: n.start(), End: n.start() + len(keyword), Text: text}
}

func isLoop(n node) bool {
	return n.isAny("for_statement", "for_of_statement", "for_in_statement", "while_statement", "do_statement")
}

func isInLoop(n node) bool {
	for n.exists() && !isLoop(n) && !n.is("switch_body") {
		n = n.parent()
	}
	return isLoop(n)
}

// lineEnd is the one that the text uses.
func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
