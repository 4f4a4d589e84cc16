package templates

// addArithmetic adds a missing term or factor, most often the 1 of an off-by-one error.
func addArithmetic(s *site, n int) {
	if !s.isValue(n) || s.is(n, literalKinds...) || s.field(n) == "object" || s.is(s.parent(n), "parenthesized_expression") {
		return
	}
	parent, old := s.parent(n), s.code(n)
	weight := s.typeOf(n).chance(numberType)
	switch {
	case s.isCondition(n):
		weight *= 0.1
	case s.field(n) == "index":
		weight = max(weight, 0.6*s.typeOf(n).chance(numberType|stringType))
	case s.isComparison(parent) && s.field(n) == "left":
		weight *= 0.3 // the same change on the right reads better
	case s.is(parent, "binary_expression") && binaryPrecedence[s.operator(parent)] == additive:
		weight *= 0.1 // the whole sum gets the same term
	case s.is(parent, "binary_expression") && !s.isComparison(parent):
		weight *= 0.5
	}
	for _, term := range []struct {
		operator, operand string
		weight            float64
	}{{"+", "1", 0.35}, {"-", "1", 0.35}, {"*", "2", 0.04}, {"/", "2", 0.05}, {"%", "2", 0.03}, {"%", "10", 0.02}, {"+", "2", 0.015}, {"-", "2", 0.015}, {"*", "10", 0.008}, {"/", "10", 0.008}, {"*", "100", 0.008}} {
		s.replace(weight*term.weight, n, binary(old, term.operator, atom(term.operand)))
	}
	s.replace(weight*0.05, n, unary("-", old))
	s.replace(weight*0.02, n, binary(old, "*", old))
	operands := s.values(n, numberType)
	for _, o := range ofType(s.leavesNear(n, "number"), numberType) {
		if o.code.text != "0" && o.code.text != "1" {
			operands = append(operands, option{o.code, o.weight / 2})
		}
	}
	for _, o := range share(weight*0.4, operands) {
		if o.code == old {
			continue
		}
		for _, operator := range (weights{{"+", 0.3}, {"-", 0.25}, {"*", 0.12}, {"/", 0.12}, {"%", 0.12}}) {
			s.replace(o.weight*operator.weight, n, binary(old, operator.text, o.code))
		}
		s.replace(o.weight*0.08, n, binary(o.code, "-", old))
	}
}

// values are the variables and the file's expressions that could be written at n, and may have a type.
func (s *site) values(n int, wanted valueType) []option {
	options := ofType(s.at(n).variables, wanted)
	for _, e := range s.at(n).expressions {
		if !s.contains(e.node, n) && !s.contains(n, e.node) {
			options = append(options, option{e.code, 0.5 * e.weight * e.kind.chance(wanted)})
		}
	}
	if wanted == numberType {
		for _, o := range ofType(s.at(n).variables, sequenceType) {
			options = append(options, option{o.code.followedBy(".length"), o.weight * 0.3})
		}
	}
	return options
}
