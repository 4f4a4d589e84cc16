package slips

import (
	"iter"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// The kinds of node that most rules name.
const (
	identifier    = "identifier"
	property      = "property_identifier"
	call          = "call_expression"
	construction  = "new_expression"
	member        = "member_expression"
	subscript     = "subscript_expression"
	unary         = "unary_expression"
	binary        = "binary_expression"
	ternary       = "ternary_expression"
	assignment    = "assignment_expression"
	await         = "await_expression"
	parenthesized = "parenthesized_expression"
	arrow         = "arrow_function"
	method        = "method_definition"
	block         = "statement_block"
	statement     = "expression_statement"
	declarator    = "variable_declarator"
	spread        = "spread_element"

	functionKinds = "function_declaration function_expression arrow_function method_definition"
)

// node is a place in the tree. An absent node has a negative index, and answers
// every question with nothing, so that rules can follow a path without checks.
type node struct {
	in *Injector
	i  int
}

var absent = slicer.Node{Parent: -1}

func (n node) raw() *slicer.Node {
	if n.i < 0 {
		return &absent
	}
	return &n.in.nodes[n.i]
}

func (n node) at(i int) node       { return node{n.in, i} }
func (n node) none() node          { return n.at(-1) }
func (n node) exists() bool        { return n.i >= 0 }
func (n node) kind() string        { return n.raw().Kind }
func (n node) is(kind string) bool { return n.raw().Kind == kind }
func (n node) field() string       { return n.raw().Field }
func (n node) value() string       { return n.raw().Value }
func (n node) parent() node        { return n.at(n.raw().Parent) }
func (n node) start() int          { return n.raw().Start }
func (n node) stop() int           { return n.raw().Stop }
func (n node) end() int            { return n.raw().End }
func (n node) size() int           { return n.end() - n.i }
func (n node) text() string        { return n.in.source[n.start():n.stop()] }
func (n node) holds(m node) bool   { return n.i <= m.i && m.i < n.end() }

func (n node) isAny(kinds ...string) bool { return slices.Contains(kinds, n.kind()) }

func (n node) first() node {
	if n.i < 0 || n.end() == n.i+1 {
		return n.none()
	}
	return n.at(n.i + 1)
}

func (n node) last() node { return n.childAround(n.end() - 1) }

// childAround is the child that is or holds the node with an index.
func (n node) childAround(i int) node {
	if i <= n.i {
		return n.none()
	}
	for n.in.nodes[i].Parent != n.i {
		i = n.in.nodes[i].Parent
	}
	return n.at(i)
}

func (n node) next() node {
	if n.i <= 0 || n.end() == n.parent().end() {
		return n.none()
	}
	return n.at(n.end())
}

func (n node) previous() node { return n.parent().childAround(n.i - 1) }

func (n node) child(field string) node {
	c := n.first()
	for c.exists() && c.field() != field {
		c = c.next()
	}
	return c
}

func (n node) count() (children int) {
	for c := n.first(); c.exists(); c = c.next() {
		children++
	}
	return children
}

// subtree yields n and all nodes under it.
func (n node) subtree() iter.Seq[node] {
	return func(yield func(node) bool) {
		for i := max(n.i, 0); i < n.end() && yield(n.at(i)); i++ {
		}
	}
}

// nearby yields the other nodes within a distance in preorder, the nearest first.
func (n node) nearby(distance int) iter.Seq[node] {
	return func(yield func(node) bool) {
		for d := 1; d <= min(distance, len(n.in.nodes)); d++ {
			if n.i-d >= 0 && !yield(n.at(n.i-d)) || n.i+d < len(n.in.nodes) && !yield(n.at(n.i+d)) {
				return
			}
		}
	}
}

// keyword is the modifier of n with that text, such as async.
func (n node) keyword(word string) node {
	c := n.first()
	for c.exists() && (c.value() != word || !c.is("keyword")) {
		c = c.next()
	}
	return c
}

func (n node) operator() node { return n.child("operator") }
func (n node) op() string     { return n.operator().value() }
func (n node) left() node     { return n.child("left") }
func (n node) right() node    { return n.child("right") }
func (n node) body() node     { return n.child("body") }

// nameLeaf is the last name of a variable, a member expression or a call's callee.
func (n node) nameLeaf() node {
	switch n.kind() {
	case call, construction:
		if n.first().is(call) {
			return n.none()
		}
		return n.first().nameLeaf()
	case member:
		return n.at(n.end() - 1)
	case identifier, "super":
		return n
	}
	return n.none()
}

func (n node) name() string { return n.nameLeaf().value() }

// receiver is the object on which a method is called.
func (n node) receiver() node {
	if !n.is(call) || !n.first().is(member) {
		return n.none()
	}
	return n.first().first()
}

func (n node) arguments() node {
	if list := n.child("arguments"); list.is("arguments") {
		return list
	}
	return n.none()
}

func (n node) argument(position int) node {
	a := n.arguments().first()
	for range position {
		a = a.next()
	}
	return a
}

// calledWith is the call of which n is an argument.
func (n node) calledWith() node {
	if !n.parent().is("arguments") {
		return n.none()
	}
	return n.parent().parent()
}

// function is the nearest function around n.
func (n node) function() node {
	for n = n.parent(); n.exists() && !n.isFunction(); {
		n = n.parent()
	}
	return n
}

func (n node) withoutParentheses() node {
	for n.is(parenthesized) {
		n = n.first()
	}
	return n
}

// declaration is the leaf that declares the variable that n names.
func (n node) declaration() node {
	if !n.exists() {
		return n
	}
	return n.at(n.in.tree.Declaration(n.i))
}

func (n node) uses() []int {
	if !n.exists() {
		return nil
	}
	return n.in.tree.Uses(n.i)
}

// unquoted is the value of a string or of a JSX attribute's string.
func (n node) unquoted() string {
	if !n.isAny("string", "jsx_string") || len(n.text()) < 2 {
		return ""
	}
	return n.in.source[n.start()+1 : n.stop()-1]
}

func (n node) onOneLine() bool { return !strings.Contains(n.text(), "\n") }
