package slips

import (
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer"
)

var variableRules = []rule{
	{kind: "wrong-variable", on: identifier, where: isValueReference, slip: func(n node) Slip {
		// The fewer uses the right variable has, the more its absence shows.
		if uses := len(n.uses()); uses > 2 && !n.chance(2/float64(uses)) {
			return Slip{}
		}
		return n.rename(otherVariable(n).value())
	}},
	{kind: "wrong-function", on: call, where: func(n node) bool { return n.first().is(identifier) }, slip: func(n node) Slip {
		if len(n.first().uses()) > 2 && n.chance(0.7) {
			return Slip{}
		}
		return n.first().rename(otherVariable(n.first()).value())
	}},
	{kind: "stale-variable", on: declarator, where: func(n node) bool {
		return n.first().is(identifier) && n.last().isAny(call, binary, ternary, await, "array", "object", construction)
	},
		slip: func(n node) Slip {
			source := sourceVariable(n.last())
			if !source.exists() {
				return Slip{}
			}
			// The two are seldom confused unless they hold the same sort of value.
			if n.in.types.Type(source.i) != n.in.types.Type(n.first().i) && !shareWord(source.value(), n.first().value()) && n.chance(0.8) {
				return Slip{}
			}
			return replaceOneUse(n.first(), source)
		}},
	// The list for its element.
	{kind: "list-for-element", on: "for_of_statement for_in_statement", where: func(n node) bool { return n.right().is(identifier) },
		slip: func(n node) Slip { return replaceOneUse(n.left().first().first(), n.right()) }},
	{kind: "list-for-element", on: "map() forEach() filter() find() some() every() reduce()", where: func(n node) bool { return n.receiver().is(identifier) && n.argument(0).isFunction() },
		slip: func(n node) Slip {
			element := n.argument(0).child("parameters").first()
			if n.name() == "reduce" {
				element = element.next()
			}
			return replaceOneUse(boundName(element), n.receiver())
		}},
	{kind: "list-for-element", on: subscript, where: func(n node) bool { return isCounterName(n.last().value()) && !n.isAssigned() }, slip: func(n node) Slip {
		if n.chance(0.5) {
			return n.reduceTo(n.last())
		}
		return n.reduceTo(n.first())
	}},
	// The outer loop's counter in the inner loop's header or body.
	{kind: "wrong-counter", on: "for_statement", where: func(n node) bool { return outerCounter(n).exists() },
		slip: func(n node) Slip { return replaceOneUse(n.child("initializer").first().first(), outerCounter(n)) }},
	{kind: "opposite-name", on: identifier + " " + member, where: func(n node) bool {
		return hasOpposite(n.name()) && (n.is(member) && n.field() != "name" || n.isReference())
	}, slip: func(n node) Slip {
		leaf := n.nameLeaf()
		name := opposite(leaf)
		for m := range leaf.nearby(400) {
			if m.value() == name && (n.is(member) && !m.is(identifier) || m.declaration().isVisibleAt(n)) {
				return leaf.replace(name)
			}
		}
		return Slip{}
	}},
	{kind: "copied-name", on: statement + " const_declaration let_declaration var_declaration pair jsx_attribute if_statement switch_case jsx_element jsx_self_closing_element",
		where: func(n node) bool { return isTwin(n, n.next()) }, slip: func(n node) Slip { return copyName(n, n.next()) }},
	{kind: "copied-name", on: binary, where: func(n node) bool { return isTwin(n.first(), n.last()) }, weight: 2, slip: func(n node) Slip { return copyName(n.first(), n.last()) }},
	{kind: "undeclared-name", on: identifier, where: func(n node) bool { return len(n.value()) > 2 && n.isReference() }, slip: func(n node) Slip {
		if !n.declaration().exists() {
			return Slip{}
		}
		return n.rename(nearName(n))
	}},
	{kind: "undeclared-name", on: identifier, where: func(n node) bool { return synonyms[n.value()] != nil && n.isReference() }, slip: func(n node) Slip {
		if !n.declaration().exists() {
			return Slip{}
		}
		return n.rename(n.pick(synonyms[n.value()]...))
	}},
}

var synonyms = parseConfusions(`err error e; event e evt; res response; req request; result res results; i index idx; el element elem; cb callback; value val
	item element; opts options; config conf options; ctx context; msg message; arr array list; str string text; num number; data result response; args params
	id userId; name username; count counter total; sum total; acc sum; prev previous; url uri; file filename; doc document; btn button; len length; fn func; props prop`)

func isValueReference(n node) bool { return !n.isCallee() && n.isReference() }

// boundName is the name that a plain parameter declares.
func boundName(parameter node) node {
	if parameter.isAny("typed_parameter", "assignment_pattern") {
		return parameter.first()
	}
	return parameter
}

// isVisibleAt reports whether the variable that n declares is in scope, and has its value, at a place.
func (n node) isVisibleAt(place node) bool {
	scope := n.parent()
	if scope.isAny("function_declaration", "class_declaration") {
		scope = scope.parent()
	} else if n.i > place.i {
		return false
	}
	for ; scope.exists(); scope = scope.parent() {
		switch scope.kind() {
		case declarator:
			if scope.holds(place) {
				return false
			}
		case block, "program", "for_statement", "for_in_statement", "for_of_statement", "catch_clause", "switch_body",
			arrow, method, "function_expression", "function_declaration":
			return scope.holds(place)
		case "type_annotation", "method_signature", "function_signature", "function_type":
			return false
		}
	}
	return false
}

// otherVariable is a nearby variable in scope that someone could take for the one that n names.
func otherVariable(n node) node {
	own := n.declaration()
	if !own.exists() {
		return own
	}
	ownType := n.in.types.Type(n.i)
	return n.best(50, func(m node) float64 {
		if !m.is(identifier) && !m.is("shorthand_property_identifier_pattern") || m.value() == n.value() || m.isCallee() != n.isCallee() || isCapitalized(m.value()) != isCapitalized(n.value()) {
			return 0
		}
		other := m.declaration()
		if !other.isVisibleAt(n) {
			return 0
		}
		s := 1 + 2*score(shareWord(m.value(), n.value())) + score(m.field() == n.field()) + score(other.parent().parent() == own.parent().parent() || other.parent() == own.parent())
		if (other.function() == own.function()) == own.function().exists() {
			s++
		}
		if (m.field() == "object") != (n.field() == "object") {
			s /= 2
		}
		switch t := n.in.types.Type(m.i); {
		case t == ownType && t != infer.Unknown:
			return 2 * s
		case t == ownType:
			return s
		case t == infer.Unknown || ownType == infer.Unknown:
			return s / 2
		}
		return s / 8
	})
}

// shareWord reports whether two names start or end alike.
func shareWord(a, b string) bool {
	const letters = 4
	return len(a) >= letters && len(b) >= letters && (strings.EqualFold(a[:letters], b[:letters]) || strings.EqualFold(a[len(a)-letters:], b[len(b)-letters:]))
}

// sourceVariable is the first variable from which a value is computed.
func sourceVariable(value node) node {
	for m := range value.subtree() {
		if m.isFunction() {
			break
		}
		if m.is(identifier) && isValueReference(m) && !isCapitalized(m.value()) && m.declaration().function().exists() {
			return m
		}
	}
	return value.none()
}

// replaceOneUse puts another variable in the place of one use of a declared one.
func replaceOneUse(declared, other node) Slip {
	uses := declared.uses()
	if len(uses) == 0 || !other.is(identifier) {
		return Slip{}
	}
	use := declared.at(uses[declared.in.random.IntN(len(uses))])
	if !use.isReference() || use.isCallee() {
		return Slip{}
	}
	return use.rename(other.value())
}

func outerCounter(loop node) node {
	outer := loop.parent()
	for outer.isAny(block, "if_statement") {
		outer = outer.parent()
	}
	return outer.child("initializer").first().first()
}

// isTwin reports whether b looks like an edited copy of a.
func isTwin(a, b node) bool {
	if a.size() != b.size() || a.size() < 3 || a.size() > 40 || !b.exists() {
		return false
	}
	for i := range a.size() {
		if a.at(a.i+i).kind() != b.at(b.i+i).kind() {
			return false
		}
	}
	return true
}

// copyName leaves one name of b as it is in a. Another difference stays, which shows what was meant.
func copyName(a, b node) Slip {
	var offsets []int
	differences := 0
	for i := range a.size() {
		from, to := a.at(a.i+i), b.at(b.i+i)
		if from.value() == to.value() {
			continue
		}
		differences++
		if to.isReference() && from.declaration().isVisibleAt(to) || to.field() == "property" || to.is("string") && isName(to.unquoted()) && to.parent().field() != "callee" {
			offsets = append(offsets, i)
		}
	}
	if len(offsets) == 0 || differences > 4 || differences == 1 && !a.parent().is(binary) {
		return Slip{}
	}
	i := offsets[a.in.random.IntN(len(offsets))]
	if to := b.at(b.i + i); to.isRepeated() {
		return to.replace(a.at(a.i + i).text())
	}
	return Slip{}
}
