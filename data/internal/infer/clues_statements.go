package infer

import (
	"bytes"
	"strings"
)

// statementClues judges a statement or a case, and ignores other nodes.
func (f *File) statementClues(s *clueSet, n int) {
	kind := f.kind(n)
	switch kind {
	case "switch_case", "switch_default":
		s.addIf(FallsThrough, f.fallsThrough(f.previous(n)))
	case "empty_statement":
		s.addIf(ResultDiscarded, f.kind(f.next(f.parent(n))) == "statement_block")
	case "for_in_statement", "for_of_statement":
		s.addIf(WrongLoopKind, f.isWrongLoopKind(n))
	case "let_declaration", "const_declaration":
		for declarator := range f.children(n) {
			if name := f.first(declarator); f.kind(name) == "identifier" {
				s.addIf(ConstantAssigned, kind == "const_declaration" && f.variable(name).writes > 0)
			}
		}
	case "return_statement":
		if f.first(n) == none {
			f.resultClues(s, f.enclosingFunction(n))
		}
	case "expression_statement":
		if function := f.enclosingFunction(n); function != none && f.isLastToRun(n) && f.operator(f.first(n)) != "=" {
			f.resultClues(s, function)
		}
		s.addIf(LacksExit, f.lacksExit(n))
	}
	if strings.HasSuffix(kind, "_statement") || kind == "let_declaration" || kind == "const_declaration" {
		s.addIf(Unreachable, f.field(n) == f.field(f.previous(n)) && kind != "break_statement" && f.exits(f.previous(n)))
		if holder := f.parent(n); f.kind(holder) == "switch_case" && f.next(n) == none {
			s.addIf(FallsThrough, f.fallsThrough(holder))
		}
	}
}

// isLastToRun reports whether its function ends after a statement.
func (f *File) isLastToRun(n int) bool {
	for ; !isFunction(f.kind(n)); n = f.parent(n) {
		switch f.kind(f.parent(n)) {
		case "statement_block":
			if f.next(n) != none {
				return false
			}
		case "if_statement", "else_clause", "try_statement", "catch_clause":
		default:
			return isFunction(f.kind(f.parent(n)))
		}
	}
	return true
}

// fallsThrough reports whether a case with statements runs on into the next one, with no comment that says so.
func (f *File) fallsThrough(clause int) bool {
	next := f.next(clause)
	if next == none || f.field(f.last(clause)) != "body" || f.exits(clause) {
		return false
	}
	return !bytes.Contains(f.tree.Source[min(f.nodes[clause].Stop, f.nodes[next].Start):f.nodes[next].Start], []byte("/"))
}

// finishingCalls end a request, a promise or an asynchronous task, so code seldom goes on after them.
var finishingCalls = wordSet("reject resolve callback cb done next send json sendStatus redirect end render")

// lacksExit reports whether a call that should be the last ends an if without else, and the same kind of call follows.
func (f *File) lacksExit(statement int) bool {
	if !finishingCalls[f.calleeName(f.first(statement))] {
		return false
	}
	branch := statement
	if f.kind(f.parent(branch)) == "statement_block" && f.next(branch) == none {
		branch = f.parent(branch)
	}
	guard := f.parent(branch)
	if f.field(branch) != "consequence" || f.next(branch) != none || f.next(guard) == none {
		return false
	}
	for n := f.next(guard); n < min(f.nodes[f.parent(guard)].End, f.next(guard)+maxScan); n++ {
		if finishingCalls[f.calleeName(n)] {
			return true
		}
	}
	return false
}
