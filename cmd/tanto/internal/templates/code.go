package templates

import "strings"

// precedence orders expressions by how tightly they bind.
type precedence int

const (
	sequence precedence = iota
	assignment
	ternary
	logicalOr
	logicalAnd
	bitwiseOr
	bitwiseXor
	bitwiseAnd
	equality
	relational
	shift
	additive
	multiplicative
	power
	prefix
	primary
)

var binaryPrecedence = map[string]precedence{
	"??": logicalOr, "||": logicalOr, "&&": logicalAnd, "|": bitwiseOr, "^": bitwiseXor, "&": bitwiseAnd,
	"==": equality, "!=": equality, "===": equality, "!==": equality,
	"<": relational, "<=": relational, ">": relational, ">=": relational, "in": relational, "instanceof": relational,
	"<<": shift, ">>": shift, ">>>": shift, "+": additive, "-": additive,
	"*": multiplicative, "/": multiplicative, "%": multiplicative, "**": power,
}

// code is the text of an expression, and its precedence.
type code struct {
	text       string
	precedence precedence
}

// atom is a name, a literal, a call or a member.
func atom(text string) code {
	if strings.HasPrefix(text, "-") {
		return code{text, prefix}
	}
	return code{text, primary}
}

// within is the text for a place that needs at least the given precedence.
func (c code) within(least precedence) string {
	if c.precedence < least {
		return "(" + c.text + ")"
	}
	return c.text
}

func binary(left code, operator string, right code) code {
	p := binaryPrecedence[operator]
	return code{left.within(p) + " " + operator + " " + right.within(p+1), p}
}

func unary(operator string, operand code) code {
	return code{operator + operand.within(prefix), prefix}
}

// followedBy appends a member, an index or arguments.
func (c code) followedBy(suffix string) code { return code{c.within(primary) + suffix, primary} }

func (t tree) code(n int) code {
	p := primary
	switch t.kind(n) {
	case "sequence_expression":
		p = sequence
	case "assignment_expression", "arrow_function", "yield_expression":
		p = assignment
	case "ternary_expression":
		p = ternary
	case "binary_expression":
		p = binaryPrecedence[t.operator(n)]
	case "as_expression", "satisfies_expression":
		p = relational
	case "unary_expression", "await_expression", "update_expression":
		p = prefix
	}
	return code{t.text(n), p}
}

// precedenceAround is the least precedence that an expression needs to stand in n's place.
func (t tree) precedenceAround(n int) precedence {
	parent, field := t.parent(n), t.field(n)
	switch {
	case t.is(parent, "binary_expression") && field == "left", t.isLogical(parent): // a && (b && c) needs no parentheses
		return binaryPrecedence[t.operator(parent)]
	case t.is(parent, "binary_expression"):
		return binaryPrecedence[t.operator(parent)] + 1
	case t.is(parent, "unary_expression", "await_expression", "as_expression"):
		return prefix
	case field == "object", field == "callee", t.is(parent, "non_null_expression"):
		return primary
	case t.is(parent, "ternary_expression") && field == "condition":
		return logicalOr
	}
	return assignment
}
