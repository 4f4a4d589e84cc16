package infer

import "strings"

// presence is what the tests before an expression say of its value.
type presence uint8

const (
	untested presence = iota
	present
	absent // null, undefined or false
)

// presenceAt finds the nearest test or assignment that decides whether an expression is null, and returns that occurrence too.
func (f *File) presenceAt(n int) (presence, int) {
	repeats := f.repeats(n)
	for i := len(repeats) - 1; i >= 0; i-- {
		other := repeats[i]
		if other >= n {
			continue
		}
		if f.isAssigned(other) && !f.contains(f.parent(other), n) {
			if f.enclosingFunction(other) != f.enclosingFunction(n) && !f.contains(f.enclosingFunction(other), n) {
				continue
			}
			if v := f.value(f.assignedValue(other)); v.nullable || v.class == Nullish {
				return untested, none
			}
			return present, other
		}
		if known := f.implied(other, n); known != untested {
			return known, other
		}
	}
	return untested, none
}

// implied is what an occurrence of an expression, if it is part of a test, says of the value at a later node.
func (f *File) implied(test, n int) presence {
	ifTrue, ifFalse := present, absent
	for c := test; ; c = f.parent(c) {
		switch p := f.parent(c); f.kind(p) {
		case "parenthesized_expression":
		case "unary_expression":
			if f.operator(p) == "!" {
				ifTrue, ifFalse = ifFalse, ifTrue
			} else if f.operator(p) != "typeof" {
				return untested
			}
		case "member_expression", "subscript_expression", "call_expression":
			if c != p+1 || c == test && !f.isOptional(c) {
				return untested
			}
			ifFalse = untested
		case "arguments":
			c = p
			if name := f.calleeName(f.parent(p)); f.isDiscarded(f.parent(p)) && f.follows(f.parent(f.parent(p)), n) && isAssertion(name) {
				return ifTrue
			}
			ifTrue, ifFalse = present, untested // a function such as isString
		case "binary_expression":
			operator := f.operator(p)
			switch inRight := f.field(c) == "left" && f.contains(p, n); {
			case operator == "&&" && inRight:
				return ifTrue
			case operator == "||" && inRight:
				return ifFalse
			case operator == "&&":
				ifFalse = untested
			case operator == "||":
				ifTrue = untested
			default:
				ifTrue, ifFalse = f.compared(c, ifTrue, ifFalse)
			}
		case "if_statement", "ternary_expression", "while_statement", "for_statement":
			if f.field(c) != "condition" {
				return untested
			}
			return f.inBranch(p, n, ifTrue, ifFalse)
		default:
			return untested
		}
	}
}

func isAssertion(name string) bool {
	return strings.HasPrefix(name, "assert") || name == "invariant" || name == "ok"
}

// compared turns what an operand's truth implies into what its comparison's does.
func (f *File) compared(operand int, ifTrue, ifFalse presence) (presence, presence) {
	operator, other := f.operator(f.parent(operand)), f.otherOperand(operand)
	if !isEquality(operator) {
		return ifTrue, untested
	}
	equal, unequal := ifTrue, untested
	if f.isNullish(other) || f.text(other) == `"undefined"` || f.operator(other) == "void" {
		equal, unequal = ifFalse, ifTrue
	}
	if operator[0] == '!' {
		return unequal, equal
	}
	return equal, unequal
}

func (f *File) inBranch(branching, n int, ifTrue, ifFalse presence) presence {
	alternative := f.child(branching, "alternative")
	switch {
	case f.contains(alternative, n):
		return ifFalse
	case f.contains(branching, n):
		return ifTrue
	case f.kind(branching) != "if_statement":
		return untested
	}
	// An else-if that exits guards what follows the whole chain.
	chain := branching
	for f.kind(f.parent(chain)) == "else_clause" && f.exits(f.previous(f.parent(chain))) {
		chain = f.parent(f.parent(chain))
	}
	switch {
	case !f.follows(chain, n):
		return untested
	case f.exits(f.child(branching, "consequence")):
		return ifFalse
	case f.exits(alternative):
		return ifTrue
	}
	return untested
}

// follows reports whether a node is in one of the statements after a statement.
func (f *File) follows(statement, n int) bool {
	return n >= f.nodes[statement].End && f.contains(f.parent(statement), n)
}
