package templates

// swapParts exchanges operands, arguments or branches, or groups the same operands in another way.
func swapParts(s *site, n int) {
	swap := func(weight float64, a, b int) {
		if a != none && b != none {
			s.rewriteAll(weight, map[int]string{a: s.text(b), b: s.text(a)})
		}
	}
	left, right := s.child(n, "left"), s.child(n, "right")
	switch s.kind(n) {
	case "binary_expression":
		weight := map[string]float64{"-": 0.6, "/": 0.4, "%": 0.4, "**": 0.4, "<<": 0.2, ">>": 0.2, "||": 0.1, "??": 0.3, "&&": 0.05, "in": 0.2,
			"+": 0.5 * s.typeOf(n).chance(stringType)}[s.operator(n)]
		if s.is(right, "number") {
			weight *= 0.15
		}
		s.replace(weight, n, binary(s.code(right), s.operator(n), s.code(left)))
		regroup(s, n)
	case "assignment_expression":
		if s.operator(n) == "=" && s.is(right, "identifier", "member_expression", "subscript_expression") {
			swap(0.2, left, right)
		}
		if s.operator(n) == "+=" {
			s.rewrite(0.3*s.typeOf(left).chance(stringType), n, s.text(left)+" = "+binary(s.code(right), "+", s.code(left)).text)
		}
	case "ternary_expression":
		swap(0.7, s.child(n, "consequence"), s.child(n, "alternative"))
	case "arguments", "array", "array_pattern", "formal_parameters":
		const maxItems = 5
		if items := s.children(n); len(items) <= maxItems {
			for i, a := range items {
				for _, b := range items[i+1:] {
					swap(0.7/float64(len(items)-1)*max(0.3, s.ownType(a).resemblance(s.ownType(b))), a, b)
				}
			}
		}
	case "call_expression":
		object := s.child(s.child(n, "callee"), "object")
		if arguments := s.arguments(n); len(arguments) == 1 && s.is(arguments[0], referenceKinds...) && s.is(object, referenceKinds...) {
			swap(0.25*s.ownType(object).resemblance(s.ownType(arguments[0])), object, arguments[0])
		}
	case "parenthesized_expression":
		if s.code(n+1).precedence < s.precedenceAround(n) {
			s.rewrite(0.3, n, s.text(n+1))
		}
	}
}

// regroup adds the parentheses that make a + b * c mean (a + b) * c, and their like.
func regroup(s *site, n int) {
	left, right, operator := s.child(n, "left"), s.child(n, "right"), s.operator(n)
	parenthesize := func(weight float64, first, last int) {
		start, end := s.Nodes[first].Start, s.Nodes[last].Stop
		s.splice(weight, start, end, "("+string(s.Source[start:end])+")")
	}
	sameSort := func(inner int) bool {
		return s.is(inner, "binary_expression") && !s.isComparison(n) && !s.isComparison(inner) && s.isLogical(n) == s.isLogical(inner)
	}
	if sameSort(right) {
		parenthesize(0.4, left, s.child(right, "left"))
	}
	if sameSort(left) && (s.operator(left) != operator || operator == "-" || operator == "/") {
		parenthesize(0.4, s.child(left, "right"), right)
	}
	if s.operator(left) == "!" {
		parenthesize(0.3, s.child(left, "argument"), right)
	}
}
