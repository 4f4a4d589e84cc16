package slips

import (
	"cmp"
	"strings"
)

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
	// Another member of the interface, enum, class or object that declares this one.
	{kind: "wrong-property", on: member, where: func(n node) bool { return n.first().isPath() && n.field() != "name" }, slip: func(n node) Slip {
		for m := range n.nearby(1500) {
			if m.value() == n.name() && declaredName(m.parent()) == m {
				sibling := m.parent().next()
				if !sibling.exists() || n.chance(0.5) {
					sibling = m.parent().previous()
				}
				if name := declaredName(sibling); sibling.kind() == m.parent().kind() && name.value() != "constructor" {
					return n.nameLeaf().rename(name.value())
				}
				break
			}
		}
		return Slip{}
	}},
	{kind: "misremembered-property", on: member, where: func(n node) bool { return propertySynonyms[n.name()] != nil && n.field() != "name" }, slip: func(n node) Slip {
		if !n.nameLeaf().isRepeated() {
			return Slip{}
		}
		return n.nameLeaf().rename(n.pick(propertySynonyms[n.name()]...))
	}},
	{kind: "misremembered-property", on: "private_property_identifier", where: func(n node) bool { return n.field() == "property" && n.parent().is(member) },
		slip: func(n node) Slip { return n.rename(n.value()[1:]) }},
	{kind: "misremembered-property", on: "pair jsx_attribute", where: func(n node) bool { return n.first().is(property) && len(n.first().value()) > 3 }, weight: 0.5, slip: func(n node) Slip {
		name := n.first()
		if !name.isRepeated() || !isName(name.value()) {
			return Slip{}
		}
		return name.rename(cmp.Or(n.pick(propertySynonyms[name.value()]...), nearName(name)))
	}},
	// Objects compared or subtracted whole: a - b for a.price - b.price.
	{kind: "missing-link", on: "=== !== - < >", where: func(n node) bool {
		return n.left().kind() == n.right().kind() && n.left().name() == n.right().name() && (n.left().is(member) || n.left().isMethodCall() && n.left().arguments().size() == 1)
	}, weight: 3, slip: func(n node) Slip {
		a, b := n.left(), n.right()
		if a.is(call) {
			return n.in.both(a.receiver().cutAfter(a), b.receiver().cutAfter(b))
		}
		if !a.nameLeaf().isGuessable() {
			return Slip{}
		}
		return n.in.both(withoutProperty(a), withoutProperty(b))
	}},
	// The running total of reduce, taken for an element.
	{kind: "extra-property", on: "reduce()", where: func(n node) bool {
		sum := n.argument(0).body()
		return sum.op() == "+" && sum.left().is(identifier) && sum.right().is(member)
	}, weight: 8,
		slip: func(n node) Slip { sum := n.argument(0).body(); return sum.left().append("." + sum.right().name()) }},
}

var isNamespace = wordSet("Math JSON Object Promise Array document path fs props console")

func withoutProperty(n node) Slip {
	if n.isAssigned() && (!n.first().isPath() || n.first().is("this")) {
		return Slip{}
	}
	return n.first().cutAfter(n)
}

var propertySynonyms = parseConfusions(`id: _id ID key; _id userId: id; name: title username; title label: name; text: title label; username: name userName; email: mail emailAddress; price: cost amount
	quantity qty; amount: value total; count: total; total: sum; items: list data; done completed; completed: complete isCompleted; active isActive; loading isLoading; open isOpen; value: val
	description: desc; message: msg; url: uri link; type: kind; status: state; date createdAt; children: child; data: result; error: err; index: idx; next: nextNode`)

// declaredName is the key of a member of an object, a class, an interface or an enum.
func declaredName(n node) node {
	if !n.isAny("pair", "pair_pattern", method, "field_definition", "property_signature", "enum_assignment", "jsx_attribute") {
		return n.none()
	}
	name := n.first()
	for name.is("keyword") {
		name = name.next()
	}
	return name
}
