package templates

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// none stands for a missing node. The methods of tree take it, and answer as for a node of no kind.
const none = -1

// tree adds the questions that templates ask to a syntax tree.
type tree struct{ *slicer.Tree }

func (t tree) node(n int) slicer.Node {
	if n == none {
		return slicer.Node{Parent: none}
	}
	return t.Nodes[n]
}

func (t tree) kind(n int) string  { return t.node(n).Kind }
func (t tree) field(n int) string { return t.node(n).Field }
func (t tree) parent(n int) int   { return t.node(n).Parent }
func (t tree) text(n int) string  { return string(t.Source[t.node(n).Start:t.node(n).Stop]) }

func (t tree) is(n int, kinds ...string) bool { return slices.Contains(kinds, t.kind(n)) }

func (t tree) child(n int, field string) int {
	for c := n + 1; c < t.node(n).End; c = t.Nodes[c].End {
		if t.Nodes[c].Field == field {
			return c
		}
	}
	return none
}

func (t tree) children(n int) []int {
	if n == none {
		return nil
	}
	return t.Children(n)
}

func (t tree) contains(outer, n int) bool { return outer <= n && n < t.node(outer).End }
func (t tree) size(n int) int             { return t.node(n).End - n }
func (t tree) operator(n int) string      { return t.text(t.child(n, "operator")) }
func (t tree) arguments(call int) []int   { return t.children(t.child(call, "arguments")) }

// calleeName is f for both f() and a.f().
func (t tree) calleeName(call int) string {
	callee := t.child(call, "callee")
	if t.is(callee, "member_expression") {
		callee = t.child(callee, "property")
	}
	return t.node(callee).Value
}

// ancestor is the nearest node above n of one of the kinds, or none.
func (t tree) ancestor(n int, kinds ...string) int {
	n = t.parent(n)
	for n != none && !t.is(n, kinds...) {
		n = t.parent(n)
	}
	return n
}

var (
	functionKinds = []string{"function_declaration", "function_expression", "arrow_function", "method_definition"}
	loopKinds     = []string{"for_statement", "for_in_statement", "for_of_statement", "while_statement", "do_statement"}
	literalKinds  = []string{"number", "string", "boolean", "null", "regex", "template_string"}
	// referenceKinds are the expressions whose type their own text does not show.
	referenceKinds = []string{"identifier", "member_expression", "subscript_expression", "call_expression"}
)

// function is the innermost function around n, or the root.
func (t tree) function(n int) int { return max(t.ancestor(n, functionKinds...), 0) }

func (t tree) inLoop(n int) bool { return t.ancestor(n, loopKinds...) > t.function(n) }

var typeKinds = []string{"type_annotation", "type_arguments", "type_parameters", "interface_declaration", "type_alias_declaration"}

// InType reports whether node n is a part of TypeScript's types, which is gone when the program runs.
func InType(source *slicer.Tree, n int) bool {
	t := tree{source}
	return t.is(n, typeKinds...) || t.ancestor(n, typeKinds...) != none
}

// isValue reports whether n is an expression that is read, so that any other expression could stand in its place.
func (t tree) isValue(n int) bool {
	parent, field := t.parent(n), t.field(n)
	switch {
	case t.is(n, "identifier") && (!t.NamesVariable(n) || t.Declaration(n) == n || field == "name"),
		field == "key", field == "callee", field == "source", field == "increment",
		field == "left" && !t.is(parent, "binary_expression"),
		t.is(parent, "update_expression", "expression_statement", "array_pattern", "export_specifier"):
		return false
	}
	return t.is(n, literalKinds...) || t.is(n, "identifier", "this", "array", "object") ||
		strings.HasSuffix(t.kind(n), "_expression") && !t.is(n, "function_expression", "jsx_expression")
}

// isCondition reports whether only the truth of n counts.
func (t tree) isCondition(n int) bool {
	parent := t.parent(n)
	switch {
	case t.field(n) == "condition", t.is(parent, "unary_expression") && t.operator(parent) == "!":
		return !t.is(n, "operator")
	case t.isLogical(parent) || t.is(parent, "parenthesized_expression"):
		return !t.is(n, "operator") && (t.isCondition(parent) || t.operator(parent) == "&&" && t.field(n) == "left")
	}
	return false
}

func (t tree) isLogical(n int) bool {
	return t.is(n, "binary_expression") && (t.operator(n) == "&&" || t.operator(n) == "||")
}

func (t tree) isComparison(n int) bool {
	p := binaryPrecedence[t.operator(n)]
	return t.is(n, "binary_expression") && (p == equality || p == relational)
}

// isListed reports whether n is one of a list of statements.
func (t tree) isListed(n int) bool {
	return t.field(n) == "statement" || t.field(n) == "body" && t.is(t.parent(n), "switch_case", "switch_default")
}

// isJump reports whether no statement can follow n.
func (t tree) isJump(n int) bool {
	return t.is(n, "return_statement", "throw_statement", "break_statement", "continue_statement")
}

// bare is n without the parentheses around it.
func (t tree) bare(n int) int {
	for t.is(n, "parenthesized_expression") {
		n++
	}
	return n
}
