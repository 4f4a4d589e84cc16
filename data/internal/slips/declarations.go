package slips

import "strings"

var declarationRules = []rule{
	{kind: "reassigned-const", on: "let_declaration", where: func(n node) bool { return n.count() == 1 && n.first().child("value").exists() }, slip: func(n node) Slip {
		for _, use := range n.first().first().uses() {
			if n.at(use).isAssigned() {
				return replaceKeyword(n, "let", "const")
			}
		}
		return Slip{}
	}},
	{kind: "missing-declaration", on: "let_declaration const_declaration var_declaration", where: func(n node) bool {
		d := n.first()
		return d.end() == n.end() && d.first().is(identifier) && !d.child("type").exists() && (d.size() > 2 || n.field() == "left") && !n.parent().is("export_statement")
	}, slip: func(n node) Slip { return n.cutTo(n.first()) }},
	// A second declaration in an inner block, which hides the variable that should be assigned.
	{kind: "shadowed-variable", on: "=", where: func(n node) bool {
		return n.left().is(identifier) && n.parent().is(statement) && n.parent().parent().is(block)
	}, slip: func(n node) Slip {
		declared := n.left().declaration()
		if !declared.parent().is(declarator) || n.parent().parent().holds(declared) {
			return Slip{}
		}
		if declared.parent().parent().is("var_declaration") {
			if declared.function() == n.function() {
				return Slip{}
			}
			return n.prepend("var ")
		}
		return n.prepend(n.pick("const ", "let "))
	}},
	// All the closures made in a loop share one var.
	{kind: "var-in-loop", on: "for_statement for_of_statement", where: func(n node) bool { return n.first().isAny("let_declaration", "const_declaration") }, slip: func(n node) Slip {
		for _, use := range n.first().first().first().uses() {
			if f := n.at(use).function(); n.holds(f) && !usesResult(f.calledWith().name()) {
				return replaceKeyword(n.first(), strings.TrimSuffix(n.first().kind(), "_declaration"), "var")
			}
		}
		return Slip{}
	}},
	{kind: "missing-initial-value", on: declarator, where: func(n node) bool { return !n.parent().is("const_declaration") && isAccumulatorStart(n.last()) }, slip: func(n node) Slip {
		if uses := n.first().uses(); len(uses) == 0 || n.at(uses[0]).parent().op() == "=" {
			return Slip{}
		}
		return n.last().previous().cutAfter(n)
	}},
	{kind: "missing-initial-value", on: "field_definition", where: func(n node) bool { return isAccumulatorStart(n.last()) }, slip: func(n node) Slip {
		if name := n.child("property"); !name.isRepeated() || n.last().is("string") {
			return Slip{}
		}
		return n.last().previous().cutAfter(n)
	}},
	{kind: "destructuring", on: declarator, where: func(n node) bool {
		return n.first().isAny("object_pattern", "array_pattern") && n.first().size() == 2 && n.last().name() != "require"
	}, slip: toggleDestructuring},
	{kind: "destructuring", on: declarator, where: func(n node) bool {
		return n.first().is(identifier) && (n.last().is(await) || n.last().is(member) && n.last().name() == n.first().value() || hasPrefixWord(n.last().name(), "use"))
	},
		weight: 0.5, slip: toggleDestructuring},
	// const id = req.params for const id = req.params.id.
	{kind: "destructuring", on: declarator, where: func(n node) bool {
		return n.last().is(member) && n.last().name() == n.first().value() && !n.last().first().is("this")
	}, weight: 0.3,
		slip: func(n node) Slip { return withoutProperty(n.last()) }},
	{kind: "destructuring", on: "array_pattern", where: func(n node) bool { return allAre(n, identifier) && n.parent().is(declarator) }, slip: func(n node) Slip { return n.rebracket("{", "}") }},
	{kind: "destructuring", on: "object_pattern", where: func(n node) bool {
		return allAre(n, "shorthand_property_identifier_pattern") && n.parent().is(declarator) && n.parent().last().name() != "require"
	}, weight: 0.4,
		slip: func(n node) Slip { return n.rebracket("[", "]") }},
	{kind: "missing-binding", on: "shorthand_property_identifier_pattern", where: func(n node) bool { return n.parent().is("object_pattern") && n.parent().size() > 2 }, slip: func(n node) Slip {
		if len(n.uses()) == 0 {
			return Slip{}
		}
		return n.removeItem()
	}},
	{kind: "misspelt-definition", on: "shorthand_property_identifier_pattern", where: func(n node) bool { return len(n.value()) > 3 }, weight: 0.5, slip: wrongImportName},
}

func isAccumulatorStart(n node) bool {
	return n.field() == "value" && n.isEmptyValue() && !n.is("null") && !n.is("boolean")
}

// toggleDestructuring puts braces around a declared name, or takes them off.
func toggleDestructuring(n node) Slip {
	name := n.first()
	if name.is(identifier) {
		return name.replace("{ " + name.value() + " }")
	}
	return name.rename(name.first().value())
}
