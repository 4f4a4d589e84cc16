package infer

// operatorClues judges an expression by its operator and operands.
func (f *File) operatorClues(s *clueSet, n int) {
	operator, left, right := f.operator(n), f.first(n), f.last(n)
	switch f.kind(n) {
	case "ternary_expression":
		s.addIf(IdenticalOperands, f.same(f.next(left), right))
		return
	case "assignment_expression":
		s.addIf(IdenticalOperands, operator == "=" && f.same(left, right))
		// Doubled parentheses and loops are how code says that it means to assign.
		s.addIf(AssignmentAsCondition, operator == "=" && f.isCondition(n) && (f.kind(f.parent(n)) == "if_statement" || f.kind(f.inner(right)) != "call_expression" && f.outer(n) == n))
		s.addIf(SuspectOperator, operator == "=" && f.operator(right) == "+" && f.kind(right) == "unary_expression" && f.nodes[right].Start == f.nodes[right-1].Stop)
	case "binary_expression":
		s.addIf(IdenticalOperands, operator != "*" && operator != "+" && f.kind(left) != "number" && f.same(left, right))
		s.addIf(ConstantCondition, f.isConstant(operator, left, right))
		s.addIf(SuspectOperator, f.isSuspect(operator, left, right))
		s.addIf(IndexAsCondition, isSearch(f.calleeName(left)) && f.text(right) == "0" && (operator == ">" || operator == "<="))
	}
	f.loopHeaderClues(s, n)
}

// isConstant reports whether a binary expression has the same truth whatever its operands' values.
func (f *File) isConstant(operator string, left, right int) bool {
	switch {
	case operator == "||" || operator == "&&":
		// As in a !== 1 || a !== 2.
		left, right = f.inner(left), f.inner(right)
		if f.operator(left) == operator {
			left = f.inner(f.last(left))
		}
		inner := f.operator(left)
		return isEquality(inner) && f.operator(right) == inner && (inner[0] == '!') == (operator == "||") &&
			f.same(f.first(left), f.first(right)) && f.isLiteral(f.last(left)) && f.isLiteral(f.last(right))
	case isEquality(operator):
		kind := f.kind(right)
		return f.text(left) == "NaN" || f.text(right) == "NaN" || kind == "array" || kind == "object" ||
			f.operator(left) == "typeof" && f.isNullish(right)
	case operator == "<" || operator == ">=":
		return f.text(right) == "0" && isLength(f.lastName(left)) && f.kind(left) == "member_expression" ||
			isSearch(f.calleeName(left)) && f.operator(right) == "-"
	}
	return false
}

func (f *File) isLiteral(n int) bool {
	return f.kind(n) == "string" || f.kind(n) == "number" || f.isNullish(n) || f.kind(n) == "member_expression" && isCapitalized(f.lastName(n))
}

func isLength(name string) bool { return name == "length" || name == "size" }

// isSuspect finds !a === b, a < b < c, and bitwise operators between booleans.
func (f *File) isSuspect(operator string, left, right int) bool {
	switch {
	case operator == "&" || operator == "|":
		return f.value(left).class == Boolean || f.value(right).class == Boolean
	case isEquality(operator) || isOrdering(operator) || operator == "in" || operator == "instanceof":
		return f.operator(left) == "!" && f.operator(f.last(left)) != "!" && f.value(right).class != Boolean ||
			isOrdering(operator) && isOrdering(f.operator(left))
	}
	return false
}

// repeatsCondition reports whether an expression is an earlier case of its switch, or an earlier condition of its chain of else-ifs.
func (f *File) repeatsCondition(n int) bool {
	p := f.parent(n)
	switch {
	case f.kind(p) == "switch_case" && f.field(n) == "value":
		for i, other := 0, f.previous(p); other != none && i < maxScan; i, other = i+1, f.previous(other) {
			if f.same(f.first(other), n) {
				return true
			}
		}
	case f.kind(p) == "if_statement" && f.field(n) == "condition":
		for i := 0; f.kind(f.parent(p)) == "else_clause" && i < maxScan; i++ {
			if p = f.parent(f.parent(p)); f.same(f.first(p), n) {
				return true
			}
		}
	case f.field(n) == "right" && (f.operator(p) == "&&" || f.operator(p) == "||"):
		for i, chain := 0, f.first(p); f.operator(chain) == f.operator(p) && i < maxOccurrences; i, chain = i+1, f.first(chain) {
			if f.same(f.last(chain), n) || f.same(f.first(chain), n) {
				return true
			}
		}
	}
	return false
}
