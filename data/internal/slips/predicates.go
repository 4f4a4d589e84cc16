package slips

import (
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer"
)

func (n node) isFunction() bool {
	switch n.kind() {
	case arrow, "function_expression", "function_declaration", method:
		return true
	}
	return false
}

func (n node) isCallee() bool { return n.field() == "callee" }

func (n node) isJSX() bool { return n.is("jsx_element") || n.is("jsx_self_closing_element") }

func (n node) isMethodCall() bool { return n.receiver().exists() }

// isShort reports whether n is small enough for a model to write out again.
func (n node) isShort() bool {
	return n.exists() && n.size() <= 9 && n.stop()-n.start() <= 60 && n.onOneLine()
}

// isPath reports whether n is a name or a chain such as this.items[i].price.
func (n node) isPath() bool {
	for n.is(member) || n.is(subscript) {
		n = n.first()
	}
	return n.is(identifier) || n.is("this")
}

func (n node) isLiteral() bool {
	switch n.kind() {
	case "string", "number", "boolean", "null":
		return true
	}
	return n.value() == "undefined"
}

// isEmptyValue reports whether n is one of the usual defaults, such as 0 or [].
func (n node) isEmptyValue() bool {
	switch n.text() {
	case "0", "1", "[]", "{}", "''", `""`, "null", "false":
		return true
	}
	return false
}

// isPrimary reports whether n binds so tightly that it needs no parentheses anywhere.
func (n node) isPrimary() bool {
	switch n.kind() {
	case identifier, member, subscript, call, parenthesized, "this", "array", "string", "template_string", "non_null_expression":
		return true
	}
	return n.is(construction) && n.arguments().exists()
}

// standsAlone reports whether any expression could take the place of n without parentheses.
func (n node) standsAlone() bool {
	switch n.parent().kind() {
	case binary, unary, member, call, construction, await, "update_expression", "as_expression", "satisfies_expression", "non_null_expression", "type_assertion", "class_heritage":
		return false
	case subscript:
		return n.field() == "index"
	}
	return true
}

// isTested reports whether only the truth of n matters.
func (n node) isTested() bool {
	switch parent := n.parent(); parent.kind() {
	case unary:
		return parent.op() == "!"
	case parenthesized:
		return parent.isTested()
	case binary:
		return parent.op() == "&&" && n.field() == "left" || parent.isLogical() && parent.isTested()
	}
	return n.field() == "condition"
}

func (n node) isLogical() bool { return n.is(binary) && (n.op() == "&&" || n.op() == "||") }

func (n node) isEquality() bool {
	op := n.op()
	return op == "===" || op == "!==" || op == "==" || op == "!="
}

func (n node) isOrdering() bool {
	op := n.op()
	return op == "<" || op == "<=" || op == ">" || op == ">="
}

func (n node) isComparison() bool { return n.isEquality() || n.isOrdering() }

func (n node) isNegation() bool { return n.is(unary) && n.op() == "!" }

// isAssigned reports whether n is the target of an assignment, ++ or --.
func (n node) isAssigned() bool {
	return n.field() == "left" && n.parent().is(assignment) || n.parent().is("update_expression")
}

// isReference reports whether the identifier n reads or assigns a variable, and does not declare one.
func (n node) isReference() bool {
	switch n.field() {
	case "callee", "object", "argument", "index", "right", "condition", "consequence", "alternative", "body":
	case "value", "expression", "left", "element":
		switch n.parent().kind() {
		case "pair_pattern", "rest_pattern", "assignment_pattern", "array_pattern":
			return false
		}
	default:
		return false
	}
	return n.is(identifier) && n.value() != "undefined"
}

// isNumeric reports whether n is plainly a number.
func (n node) isNumeric() bool {
	switch n = n.withoutParentheses(); n.kind() {
	case "number":
		return true
	case binary:
		return strings.Contains("- ** / %", n.op()) || n.op() == "+" && !n.hasText() && (n.left().isNumeric() || n.right().isNumeric())
	}
	return n.name() == "length"
}

// hasText reports whether the sum that n is part of has a string in it.
func (n node) hasText() bool {
	for n.parent().op() == "+" {
		n = n.parent()
	}
	for ; n.op() == "+" || n.op() == "+="; n = n.first() {
		if n.last().isAny("string", "template_string") {
			return true
		}
	}
	return n.isAny("string", "template_string")
}

// mentions reports whether a leaf under n has the value.
func (n node) mentions(value string) bool {
	for m := range n.subtree() {
		if m.value() == value {
			return true
		}
	}
	return false
}

// isRepeated reports whether another leaf of the file has the value of n, as a name or as a string.
func (n node) isRepeated() bool {
	word := strings.Trim(n.value(), `"`)
	for m := range n.nearby(4000) {
		if v := m.value(); v == word || len(v) == len(word)+2 && v[0] == '"' && v[1:len(v)-1] == word {
			return true
		}
	}
	return false
}

// isGuessable reports whether a reader could think of the name n if it were gone from its place.
func (n node) isGuessable() bool {
	return n.exists() && (infer.IsStandard(n.value()) || n.isRepeated())
}

func isWordByte(b byte) bool {
	return isLower(b) || isUpper(b) || isDigit(b) || b == '_' || b == '$' || b >= 0x80
}
func isLower(b byte) bool { return 'a' <= b && b <= 'z' }
func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }
func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isCapitalized(name string) bool { return name != "" && isUpper(name[0]) }

var isReserved = wordSet(`await break case catch class const continue debugger default delete do else enum export extends false
	finally for function if import in instanceof let new null of return static super switch this throw true try typeof var void while with yield
	async get set type as`)

// isName reports whether text could name a variable.
func isName(text string) bool {
	for i := range len(text) {
		if !isWordByte(text[i]) || text[i] >= 0x80 {
			return false
		}
	}
	return text != "" && !isDigit(text[0]) && !isReserved(text)
}

// hasPrefixWord reports whether a name such as setCount starts with the word set and goes on.
func hasPrefixWord(name, word string) bool {
	return strings.HasPrefix(name, word) && isCapitalized(name[len(word):])
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }
func upperFirst(name string) string { return strings.ToUpper(name[:1]) + name[1:] }
