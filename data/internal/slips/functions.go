package slips

import "strings"

var functionRules = []rule{
	// x => { x * 2 } returns nothing.
	{kind: "braces-without-return", on: arrow, where: func(n node) bool {
		body := n.body()
		return !body.is(block) && !body.withoutParentheses().isAny("object", assignment) && (usesResult(n.calledWith().name()) || n.parent().is(declarator) && !body.is(call))
	}, slip: func(n node) Slip {
		body := n.body()
		if body.is(parenthesized) {
			return body.rebracket("{", "}")
		}
		if !body.onOneLine() || strings.Contains(n.in.source[n.start():body.start()], "\n") {
			return Slip{}
		}
		return body.replace("{ " + body.text() + n.pick("", "", ";") + " }")
	}},
	// x => { id: x } is a block with a label.
	{kind: "braces-without-return", on: arrow, where: func(n node) bool {
		object := n.body().first()
		return n.body().is(parenthesized) && object.is("object") && object.count() == 1 && object.first().is("pair") && isName(object.first().first().value()) && object.first().last().isPath()
	}, weight: 3, slip: func(n node) Slip {
		object := n.body().first()
		if strings.HasSuffix(strings.TrimSpace(object.inside()), ",") {
			return Slip{}
		}
		return n.body().replace(object.text())
	}},
	{kind: "lost-this", on: arrow, where: func(n node) bool {
		return n.parent().is("arguments") && n.body().is(block) && n.size() < 80 && !n.child("return_type").exists()
	}, slip: func(n node) Slip {
		parameters := n.child("parameters")
		if !n.mentions("this") {
			return Slip{}
		}
		list := parameters.text()
		if !strings.HasPrefix(list, "(") {
			list = "(" + list + ")"
		}
		return Slip{Start: parameters.start(), End: n.body().start(), Text: n.pick("function ", "function ", "function") + list + " "}
	}},
	{kind: "missing-parameter", on: "formal_parameters", where: func(n node) bool {
		return n.parent().isFunction() && n.last().is(identifier) && !n.parent().keyword("set").exists()
	}, slip: func(n node) Slip {
		parameter := n.last()
		if n.first().is(identifier) && n.chance(0.2) {
			parameter = n.first()
		}
		switch {
		case len(parameter.uses()) == 0:
			return Slip{}
		case n.size() == 2:
			return n.replace("()")
		}
		return parameter.removeItem()
	}},
	{kind: "missing-parameter", on: "catch_clause", where: func(n node) bool { return n.first().is(identifier) }, weight: 0.4, slip: func(n node) Slip {
		if len(n.first().uses()) == 0 {
			return Slip{}
		}
		return Slip{Start: n.start(), End: n.body().start(), Text: "catch "}
	}},
	// function Card(title, body) for function Card({ title, body }).
	{kind: "missing-braces", on: "object_pattern", where: func(n node) bool {
		return n.field() == "parameter" && n.parent().is("formal_parameters") && allAre(n, "shorthand_property_identifier_pattern")
	},
		weight: 2, slip: func(n node) Slip { return n.rebracket("", "") }},
	{kind: "missing-braces", on: "array_pattern", where: func(n node) bool { return n.parent().is("formal_parameters") && allAre(n, identifier) }, weight: 2, slip: func(n node) Slip { return n.rebracket("", "") }},
	{kind: "missing-modifier", on: method, where: func(n node) bool { return n.keyword("static").exists() }, slip: func(n node) Slip { return withoutModifier(n, "static") }},
	{kind: "missing-modifier", on: method, where: func(n node) bool { return n.keyword("get").exists() }, slip: func(n node) Slip { return withoutModifier(n, "get") }},
	{kind: "missing-modifier", on: "yield_expression", where: func(n node) bool { return n.first().exists() }, slip: func(n node) Slip {
		if star := n.keyword("*"); star.exists() {
			return Slip{Start: n.start(), End: n.last().start(), Text: "yield "}
		}
		return n.reduceTo(n.first())
	}},
	// A method that calls itself in place of its parent's.
	{kind: "missing-modifier", on: "super", where: func(n node) bool { return n.parent().is(member) }, slip: func(n node) Slip { return n.replace("this") }},
	{kind: "lost-this", on: member, where: func(n node) bool { return isAliasOfThis(n.first().value()) }, slip: func(n node) Slip {
		declared := n.first().declaration()
		if !declared.next().is("this") || declared.function() == n.function() || n.function().is(arrow) {
			return Slip{}
		}
		return n.first().replace("this")
	}},
	// (index) for (_, index), and (data) for (error, data).
	{kind: "missing-parameter", on: "formal_parameters", where: func(n node) bool {
		return n.parent().parent().is("arguments") && n.size() == 3 && allAre(n, identifier)
	}, slip: func(n node) Slip {
		if len(n.first().uses()) > 0 || len(n.last().uses()) == 0 {
			return Slip{}
		}
		return n.first().removeItem()
	}},
}

// withoutModifier applies only where the file shows how the method is used.
func withoutModifier(n node, modifier string) Slip {
	if !n.child("name").isRepeated() {
		return Slip{}
	}
	return n.keyword(modifier).removeWord()
}

var isAliasOfThis = wordSet("self that _this me vm")
