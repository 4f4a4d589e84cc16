package templates

// changeExpression puts a variable, a constant or another of the file's expressions in place of a value.
func changeExpression(s *site, n int) {
	isTarget := s.field(n) == "left" && s.is(n, "member_expression", "subscript_expression")
	if !s.isValue(n) && !isTarget || s.size(n) > maxBorrowedNodes || s.is(n, "parenthesized_expression") || s.isComparison(n) || s.isLogical(n) {
		return
	}
	own, at := s.typeOf(n), s.at(n)
	if s.is(n, "identifier") && s.Declaration(n) == none && own == objectType {
		return // Math and its like
	}
	alike := func(i ingredient) float64 {
		if s.contains(i.node, n) {
			return 0
		}
		return own.resemblance(i.kind)
	}
	total := 0.3
	if s.field(n) == "object" || s.is(n, "string", "boolean", "regex", "template_string") {
		total = 0.12
	}
	s.replaceByAny(total, n, weighed(at.expressions, alike))
	if !s.is(n, "identifier") {
		s.replaceByAny(1.3*total, n, weighed(at.variables, alike))
	}
	if s.field(n) == "object" && !s.is(n, "identifier") {
		return
	}
	if isNumber := own.chance(numberType); s.field(n) != "object" {
		for _, o := range share(0.12*isNumber, ofType(at.variables, sequenceType)) {
			length := o.code.followedBy(".length")
			s.replace(o.weight*0.5, n, length)
			s.replace(o.weight*0.4, n, binary(length, "-", atom("1")))
			if s.is(n, literalKinds...) {
				s.replace(o.weight, n, o.code.followedBy("[0]"))
			}
		}
		if s.is(n, "number") {
			for _, o := range share(0.1, ofType(at.variables, numberType)) {
				s.replace(o.weight/2, n, binary(o.code, "+", atom("1")))
				s.replace(o.weight/2, n, binary(o.code, "-", atom("1")))
			}
		} else if !s.is(n, literalKinds...) {
			s.replace(0.1*isNumber, n, atom("0"))
			s.replace(0.15*isNumber, n, atom("1"))
			s.replace(0.03*isNumber, n, atom("2"))
			s.replaceByAny(0.04*isNumber, n, ofType(s.leavesNear(n, "number"), numberType))
		}
	}
	if s.is(n, referenceKinds...) {
		addIndex(s, n)
	}
}

// addIndex is for an index that was used in place of its element, or a list in place of one of its elements.
func addIndex(s *site, n int) {
	old, own, at := s.code(n), s.ownType(n), s.at(n)
	weight := 1.0
	if s.field(n) == "object" || s.field(n) == "index" || !s.is(n, "identifier") {
		weight = 0.25
	}
	for _, o := range share(0.2*weight*own.chance(numberType), ofType(at.variables, sequenceType|objectType)) {
		s.replace(o.weight, n, o.code.followedBy("["+old.text+"]"))
	}
	indices := append(ofType(at.variables, numberType), option{atom("0"), 1}, option{atom("1"), 0.3}, option{binary(old.followedBy(".length"), "-", atom("1")), 0.5})
	for _, o := range share(0.15*weight*own.chance(sequenceType), indices) {
		s.replace(o.weight, n, old.followedBy("["+o.code.text+"]"))
	}
	// The properties that the file reads from the same value elsewhere are among its expressions already.
	if s.field(n) != "object" {
		for _, o := range share(0.05*own.chance(objectType), ofType(s.leavesNear(n, "property_identifier"), anyType)) {
			s.replace(o.weight, n, old.followedBy("."+o.code.text))
		}
	}
}
