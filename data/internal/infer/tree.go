package infer

import (
	"iter"
	"strings"
)

// none stands for a node that is absent. The functions of this file accept it.
const none = -1

// maxScan bounds the nodes, siblings or occurrences that one question looks at, so that huge files stay quick.
const maxScan = 256

func (f *File) kind(n int) string {
	if n < 0 {
		return ""
	}
	return f.nodes[n].Kind
}

func (f *File) field(n int) string {
	if n < 0 {
		return ""
	}
	return f.nodes[n].Field
}

// text is the token of a leaf.
func (f *File) text(n int) string {
	if n < 0 {
		return ""
	}
	return f.nodes[n].Value
}

// name is the token of a leaf, without quotes.
func (f *File) name(n int) string {
	if text := f.text(n); len(text) >= 2 && text[0] == '"' {
		return text[1 : len(text)-1]
	}
	return f.text(n)
}

func (f *File) parent(n int) int {
	if n < 0 {
		return none
	}
	return f.nodes[n].Parent
}

func (f *File) first(n int) int {
	if n < 0 || f.nodes[n].End == n+1 {
		return none
	}
	return n + 1
}

func (f *File) last(n int) int {
	if f.first(n) == none {
		return none
	}
	c := f.nodes[n].End - 1
	for f.nodes[c].Parent != n {
		c = f.nodes[c].Parent
	}
	return c
}

// next is the following sibling.
func (f *File) next(n int) int {
	if n <= 0 || f.nodes[n].End >= f.nodes[f.nodes[n].Parent].End {
		return none
	}
	return f.nodes[n].End
}

// previous is the preceding sibling.
func (f *File) previous(n int) int {
	if n <= 0 || f.nodes[n].Parent == n-1 {
		return none
	}
	c := n - 1
	for f.nodes[c].Parent != f.nodes[n].Parent {
		c = f.nodes[c].Parent
	}
	return c
}

func (f *File) children(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for c := f.first(n); c != none && yield(c); {
			c = f.next(c)
		}
	}
}

// maxParts bounds the children of a node that is not a list.
const maxParts = 24

// child is the first child in a field.
func (f *File) child(n int, field string) int {
	for i, c := 0, f.first(n); c != none && i < maxParts; i, c = i+1, f.next(c) {
		if f.nodes[c].Field == field {
			return c
		}
	}
	return none
}

func (f *File) childAt(n, index int) int {
	c := f.first(n)
	for ; c != none && index > 0; index-- {
		c = f.next(c)
	}
	return c
}

// position counts the siblings before a node, up to maxScan.
func (f *File) position(n int) (index int) {
	for c := f.first(f.parent(n)); c != n && c != none && index < maxScan; c = f.next(c) {
		index++
	}
	return index
}

func (f *File) hasKeyword(n int, keyword string) bool {
	for i, c := 0, f.first(n); c != none && i < maxParts; i, c = i+1, f.next(c) {
		if f.nodes[c].Value == keyword && f.nodes[c].Kind == "keyword" {
			return true
		}
	}
	return false
}

func (f *File) operator(n int) string {
	switch f.kind(n) {
	case "binary_expression", "assignment_expression", "unary_expression", "update_expression":
		return f.text(f.child(n, "operator"))
	}
	return ""
}

func (f *File) contains(ancestor, n int) bool {
	return ancestor >= 0 && ancestor <= n && n < f.nodes[ancestor].End
}

// inner strips parentheses from an expression.
func (f *File) inner(n int) int {
	for f.kind(n) == "parenthesized_expression" {
		n = f.first(n)
	}
	return n
}

// outer is an expression with the parentheses around it.
func (f *File) outer(n int) int {
	for f.kind(f.parent(n)) == "parenthesized_expression" {
		n = f.parent(n)
	}
	return n
}

// otherOperand is the right side for the left one, and the reverse.
func (f *File) otherOperand(n int) int {
	if f.field(n) == "left" {
		return f.last(f.parent(n))
	}
	return f.first(f.parent(n))
}

// same reports whether two subtrees have the same tokens. Large ones count as different.
func (f *File) same(a, b int) bool {
	if a < 0 || b < 0 || f.nodes[a].End-a != f.nodes[b].End-b || f.nodes[a].End-a > maxScan {
		return false
	}
	for i := range f.nodes[a].End - a {
		if x, y := &f.nodes[a+i], &f.nodes[b+i]; x.Value != y.Value || x.End-a != y.End-b || x.Kind != y.Kind {
			return false
		}
	}
	return true
}

func isFunction(kind string) bool {
	return kind == "arrow_function" || kind == "function_expression" || kind == "function_declaration" || kind == "method_definition"
}

func isClass(kind string) bool { return kind == "class_declaration" || kind == "class" }

func isCall(kind string) bool { return kind == "call_expression" || kind == "new_expression" }

func isAccess(kind string) bool { return kind == "member_expression" || kind == "subscript_expression" }

func isEquality(operator string) bool {
	return operator == "===" || operator == "!==" || operator == "==" || operator == "!="
}

func isOrdering(operator string) bool {
	return operator == "<" || operator == "<=" || operator == ">" || operator == ">="
}

func isCapitalized(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

func (f *File) isNullish(n int) bool { return f.kind(n) == "null" || f.text(n) == "undefined" }

// enclosingFunction is the innermost function around a node.
func (f *File) enclosingFunction(n int) int {
	for n = f.parent(n); n != none && !isFunction(f.kind(n)); {
		n = f.parent(n)
	}
	return n
}

// lastName is the name of a variable, or the last one of a.b.c.
func (f *File) lastName(n int) string {
	if f.kind(n) == "member_expression" {
		n = f.last(n)
	}
	return f.text(n)
}

// calleeName is the name of the function or method that a call calls, and empty for other nodes.
func (f *File) calleeName(call int) string {
	if !isCall(f.kind(call)) {
		return ""
	}
	return f.lastName(f.first(call))
}

// arguments is the list of a call's arguments. A tagged template has none.
func (f *File) arguments(call int) int {
	if list := f.last(call); f.kind(list) == "arguments" {
		return list
	}
	return none
}

// callOf is the call that has a node as an argument.
func (f *File) callOf(n int) int {
	if f.kind(f.parent(n)) != "arguments" {
		return none
	}
	return f.parent(f.parent(n))
}

// isAssigned reports whether an expression is the target of an assignment, an update or a loop.
func (f *File) isAssigned(n int) bool {
	switch f.kind(f.parent(n)) {
	case "assignment_expression", "for_in_statement", "for_of_statement", "assignment_pattern", "object_assignment_pattern":
		return f.field(n) == "left"
	case "pair_pattern":
		return f.field(n) == "value"
	case "update_expression", "array_pattern", "object_pattern", "rest_pattern":
		return true
	}
	return false
}

// assignedValue is the right side of the plain assignment to an expression.
func (f *File) assignedValue(n int) int {
	if p := f.parent(n); f.field(n) == "left" && f.kind(p) == "assignment_expression" && f.operator(p) == "=" {
		return f.last(p)
	}
	return none
}

// isDereferenced reports whether an expression is the object of an access, or is called.
func (f *File) isDereferenced(n int) bool {
	return f.field(n) == "object" && isAccess(f.kind(f.parent(n))) || f.field(n) == "callee"
}

// isOptional reports whether ?. follows an expression.
func (f *File) isOptional(n int) bool { return f.text(f.next(n)) == "?." }

// isCondition reports whether an expression is used for its truth alone.
func (f *File) isCondition(n int) bool {
	n = f.outer(n)
	switch p := f.parent(n); f.operator(p) {
	case "!":
		return true
	case "&&":
		return f.field(n) == "left" || f.isCondition(p)
	case "||":
		return f.isCondition(p)
	}
	return f.field(n) == "condition"
}

func (f *File) isDiscarded(n int) bool { return f.kind(f.parent(n)) == "expression_statement" }

// wordSet makes a set of the words of a text.
func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}
