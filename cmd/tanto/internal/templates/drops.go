package templates

import (
	"bytes"
	"slices"
)

// dropPart removes excess code: an operand, a call around a value, an argument, a branch or a statement.
func dropPart(s *site, n int) {
	keep := func(weight float64, part int) {
		if part != none {
			replaced := n
			if s.is(s.parent(n), "parenthesized_expression") {
				replaced = s.parent(n)
			}
			s.replace(weight, replaced, s.code(s.bare(part)))
		}
	}
	switch s.kind(n) {
	case "binary_expression":
		left, right, weight := s.child(n, "left"), s.child(n, "right"), 0.8
		if s.isComparison(n) {
			weight = 0.04
		}
		keep(weight, left)
		if s.is(right, "number") {
			weight *= 0.05
		}
		keep(weight*0.7, right)
	case "unary_expression":
		keep(0.9, s.child(n, "argument"))
	case "await_expression", "spread_element":
		keep(0.2, s.child(n, "expression"))
	case "ternary_expression":
		keep(0.2, s.child(n, "consequence"))
		keep(0.2, s.child(n, "alternative"))
	case "member_expression", "subscript_expression":
		if s.field(n) != "callee" {
			keep(0.15, s.child(n, "object"))
			keep(0.12, s.child(n, "index"))
		}
	case "call_expression", "new_expression":
		if s.is(s.parent(n), "expression_statement") {
			break
		}
		if object := s.child(s.child(n, "callee"), "object"); !s.is(object, "identifier") || s.Declaration(object) != none {
			keep(0.7, object)
		}
		for _, argument := range s.arguments(n) {
			if s.isValue(argument) && !s.is(argument, literalKinds...) {
				keep(0.4/float64(len(s.arguments(n))), argument)
			}
		}
	case "array":
		if s.size(n) > 1 && len(s.children(n)) == 1 && s.isValue(n+1) {
			keep(0.15, n+1)
		}
	case "else_clause":
		s.splice(0.1, s.Nodes[s.child(s.parent(n), "consequence")].Stop, s.Nodes[n].Stop, "")
	}
	// Excess code may also be several operations deep.
	if s.isValue(n) && s.is(n, "binary_expression", "call_expression", "ternary_expression") && s.size(n) < 40 {
		for part := n + 1; part < s.Nodes[n].End; part++ {
			if s.parent(part) != n && s.isValue(part) && !s.is(part, literalKinds...) && s.function(part) == s.function(n) {
				keep(0.5/float64(s.size(n))*s.typeOf(n).resemblance(s.ownType(part)), part)
			}
		}
	}
	if s.is(s.parent(n), "arguments", "array", "object") {
		dropItem(s, n)
	}
	if s.startsHere(n) {
		dropStatement(s, n)
	}
}

func dropItem(s *site, n int) {
	items := s.children(s.parent(n))
	switch i := slices.Index(items, n); {
	case len(items) == 1:
		s.rewrite(0.1, n, "")
	case i == len(items)-1:
		s.splice(0.4, s.Nodes[items[i-1]].Stop, s.Nodes[n].Stop, "")
	default:
		s.splice(0.12, s.Nodes[n].Start, s.Nodes[items[i+1]].Start, "")
	}
}

func dropStatement(s *site, n int) {
	if s.is(n, "if_statement") {
		for _, branch := range []int{s.child(n, "consequence"), s.child(s.child(n, "alternative"), "body")} {
			if branch != none {
				s.rewrite(0.2, n, s.unwrapped(branch, n))
			}
		}
	}
	if s.isListed(n) && (s.isJump(n) || s.is(n, "expression_statement", "if_statement") || s.is(n, loopKinds...)) {
		start, end := s.wholeLines(n)
		s.splice(0.5, start, end, "")
		if next := s.sibling(n, 1); s.is(next, "expression_statement", "if_statement") {
			_, end = s.wholeLines(next)
			s.splice(0.04, start, end, "")
		}
	}
}

// unwrapped is a branch without its braces, indented to stand in place of statement n.
func (s *site) unwrapped(branch, n int) string {
	statements := s.children(branch)
	if !s.is(branch, "statement_block") || len(statements) == 0 || len(statements) > 1 && !s.isListed(n) {
		return s.text(branch)
	}
	first, last := statements[0], statements[len(statements)-1]
	return s.reindented(string(s.Source[s.Nodes[first].Start:s.Nodes[last].Stop]), first, n)
}

// wholeLines is the span of a statement, with its indentation and line end if it has its lines to itself.
func (t tree) wholeLines(n int) (start, end int) {
	start, end = t.Nodes[n].Start, t.Nodes[n].Stop
	space, first := t.indentation(n)
	if rest, _, found := bytes.Cut(t.Source[end:], []byte("\n")); first && found && len(bytes.TrimSpace(rest)) == 0 {
		return start - len(space), end + len(rest) + 1
	}
	return start, end
}
