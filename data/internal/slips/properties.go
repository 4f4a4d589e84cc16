package slips

import "strings"

var propertyRules = []rule{
	{kind: "missing-this", on: "this", where: func(n node) bool { return n.parent().is(member) && n.parent().field() != "name" },
		slip: func(n node) Slip { return n.parent().rename(strings.TrimPrefix(n.parent().name(), "#")) }},
	{kind: "extra-this", on: identifier, where: node.isReference, slip: func(n node) Slip {
		if !n.declaration().exists() || isCapitalized(n.value()) || !n.function().is(method) && !n.function().function().is(method) {
			return Slip{}
		}
		return n.prepend("this.")
	}},
	// A static member reached through this, or the reverse.
	{kind: "extra-this", on: "class_declaration", slip: func(n node) Slip {
		name := n.child("name")
		if uses := name.uses(); len(uses) > 0 {
			if use := n.at(uses[n.in.random.IntN(len(uses))]); n.holds(use) && use.field() == "object" {
				return use.replace("this")
			}
		}
		return Slip{}
	}},
	{kind: "wrong-property", on: member, where: func(n node) bool { return n.first().isPath() && n.field() != "name" && n.first().value() != "console" }, slip: func(n node) Slip {
		object, name := n.first().text(), n.name()
		other := n.best(200, func(m node) float64 {
			if !m.is(member) || m.first().text() != object || m.name() == name || m.isCallee() != n.isCallee() {
				return 0
			}
			return 1 + score(shareWord(m.name(), name)) + score(m.field() == n.field())
		})
		if !other.exists() || !n.nameLeaf().isRepeated() {
			return Slip{}
		}
		return n.nameLeaf().replace(other.name())
	}},
	{kind: "misremembered-property", on: member, where: func(n node) bool { return len(n.name()) > 3 && n.field() != "name" }, slip: func(n node) Slip {
		if leaf := n.nameLeaf(); leaf.isRepeated() {
			return leaf.rename(nearName(leaf))
		}
		return Slip{}
	}},
	{kind: "missing-length", on: ".length .size", where: func(n node) bool {
		return !n.isAssigned() && !n.isCallee() && !n.first().is("this") && n.field() != "name"
	}, slip: withoutProperty},
	{kind: "missing-property", on: ".value .current .data .body .message .id .target .style .classList .env .prototype .params .query .state .props .payload .checked .textContent .dataset .rows .exports .headers .status .name",
		where: func(n node) bool {
			return !n.isCallee() && n.field() != "name" && (!n.first().is("this") || n.field() == "object") && !(n.isAssigned() && n.first().is(identifier) && n.name() == "exports")
		}, slip: withoutProperty},
	// A link in the middle of a chain that the file spells out elsewhere.
	{kind: "missing-link", on: member, where: func(n node) bool { return n.field() == "object" && n.parent().is(member) && n.first().isPath() }, slip: func(n node) Slip {
		if !n.nameLeaf().isRepeated() {
			return Slip{}
		}
		return withoutProperty(n)
	}},
	// The whole object where one of its properties is meant.
	{kind: "missing-link", on: member, where: func(n node) bool {
		return n.first().is(identifier) && n.parent().isAny(binary, "template_substitution", "jsx_expression")
	}, weight: 0.6, slip: func(n node) Slip {
		if !n.nameLeaf().isRepeated() || isCapitalized(n.first().value()) {
			return Slip{}
		}
		return withoutProperty(n)
	}},
	{kind: "missing-object", on: member, where: func(n node) bool { return n.first().is(identifier) && n.field() != "name" }, slip: func(n node) Slip {
		object := n.first()
		if object.value() == "window" || !isNamespace(object.value()) && (len(object.uses()) > 4 || n.isCallee() || !object.declaration().exists()) {
			return Slip{}
		}
		return n.rename(n.name())
	}},
	{kind: "extra-property", on: identifier, where: func(n node) bool { return n.field() == "object" || n.parent().is("jsx_expression") }, slip: func(n node) Slip {
		// A destructured name, still read through the object that it came from.
		if pattern := n.declaration().parent(); pattern.is("object_pattern") && pattern.field() == "parameter" && n.parent().is("jsx_expression") {
			return n.prepend("props.")
		}
		if source := n.declaration().parent().child("value"); source.is(member) && source.name() != n.value() || source.is(await) {
			return n.append("." + n.pick("data", "data", "value", "body"))
		}
		return Slip{}
	}},
	{kind: "extra-property", on: member, where: func(n node) bool { return n.first().is(identifier) && n.parent().isComparison() }, slip: func(n node) Slip {
		// item.id === id.id for item.id === id.
		if other := n.parent().last(); other.is(identifier) && !other.isLiteral() {
			return other.append("." + n.name())
		}
		return Slip{}
	}},
	// obj.key for obj[key].
	{kind: "dot-for-brackets", on: subscript, where: func(n node) bool { return n.last().is(identifier) && n.count() == 2 && len(n.last().value()) > 1 }, slip: func(n node) Slip {
		if n.chance(0.2) {
			return n.last().replace(n.quoted(n.last().value()))
		}
		return n.replace(n.first().text() + "." + n.last().value())
	}},
	{kind: "dot-for-brackets", on: "computed_property_name", where: func(n node) bool { return n.first().is(identifier) }, weight: 2, slip: func(n node) Slip { return n.rename(n.first().value()) }},
}

var isNamespace = wordSet("Math JSON Object Promise Array document path fs props console")

func withoutProperty(n node) Slip {
	if n.isAssigned() && (!n.first().isPath() || n.first().is("this")) {
		return Slip{}
	}
	return n.first().cutAfter(n)
}
