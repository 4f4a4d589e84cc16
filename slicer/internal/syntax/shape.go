package syntax

import "iter"

// Optional reports whether node n can be left out of a program that keeps its
// parent. A body without braces counts, since {} can take its place.
func (t *Tree) Optional(n int) bool {
	node := &t.Nodes[n]
	switch parent := t.Kind(node.Parent); parent {
	case Program, Block, SwitchBody, ClassBody, Object, Array, ImportClause, NamedImports, ExportClause:
		return true
	case Case, Default:
		return node.Field != "value"
	case Var, Let, Const, Using:
		field := t.Nodes[node.Parent].Field
		return node.Kind == Declarator && field != "initializer" && field != "left"
	case ObjectPattern:
		// Beside a rest element, each property decides what that gets.
		holder, last := t.Kind(t.Parent(node.Parent)), t.Nodes[node.Parent].End-1
		return (holder == Declarator || holder == Parameters || holder == TypedParameter) && t.Kind(t.Parent(last)) != RestPattern
	case Try:
		return node.Kind == Finally && t.Child(node.Parent, "handler") != None
	case JSXElement:
		return node.Field == "child"
	case JSXOpening, JSXSelfClosing:
		return node.Field == "attribute"
	}
	return node.Kind == Else || t.IsBody(n) && node.Kind != Block && node.Kind != Empty
}

// IsBody reports whether n is the one statement that a branch, loop or label governs.
func (t *Tree) IsBody(n int) bool {
	switch node := &t.Nodes[n]; t.Kind(node.Parent) {
	case If:
		return node.Field == "consequence"
	case Else, For, ForIn, ForOf, While, Do, With, Labeled:
		return node.Field == "body"
	}
	return false
}

// IsStatement reports whether n stands where a statement does.
func (t *Tree) IsStatement(n int) bool {
	node := &t.Nodes[n]
	return HoldsStatements(t.Kind(node.Parent)) && node.Field != "value" || t.IsBody(n)
}

// Unwrap is the expression inside any parentheses and casts at n.
func (t *Tree) Unwrap(n int) int {
	for t.Kind(n) == Parenthesized || IsCast(t.Kind(n)) {
		n = t.Operand(n)
	}
	return n
}

// Wrapped is n with all the parentheses and casts around it.
func (t *Tree) Wrapped(n int) int {
	for t.Kind(t.Parent(n)) == Parenthesized || IsCast(t.Kind(t.Parent(n))) {
		n = t.Parent(n)
	}
	return n
}

// Last is the last child of n, or None.
func (t *Tree) Last(n int) int {
	last := None
	for c := range t.Children(n) {
		last = c
	}
	return last
}

// Value is the token of leaf n, or empty for None.
func (t *Tree) Value(n int) string {
	if n == None {
		return ""
	}
	return t.Nodes[n].Value
}

// Targets yields the names and members that a pattern, or a list of parameters, assigns to.
func (t *Tree) Targets(pattern int) iter.Seq[int] {
	return func(yield func(int) bool) { t.targets(pattern, yield) }
}

func (t *Tree) targets(n int, yield func(int) bool) bool {
	switch t.Kind(n) {
	case Identifier, ShorthandPattern, Member, Subscript:
		return yield(n)
	case DefaultPattern, ShorthandDefault, RestPattern, Parenthesized:
		return t.targets(t.First(n), yield)
	case TypedParameter, ModifiedParameter:
		return t.targets(t.Untyped(n), yield)
	case As, Satisfies, NonNull, Assertion:
		return t.targets(t.Operand(n), yield)
	case PairPattern:
		return t.targets(t.Child(n, "value"), yield)
	case ObjectPattern, ArrayPattern, Parameters:
		for c := range t.Children(n) {
			if !t.targets(c, yield) {
				return false
			}
		}
	}
	return true
}

// Directives yields the leading string statements of a program or function body.
func (t *Tree) Directives(body int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for c := range t.Children(body) {
			if t.Kind(c) != ExpressionStatement || t.Kind(t.First(c)) != String || !yield(c) {
				return
			}
		}
	}
}
