package templates

// addGuard allows for a missing value: by ?., a test before its use, or a default.
func addGuard(s *site, n int) {
	if s.is(n, "member_expression", "subscript_expression", "call_expression") && s.child(n, "modifier") == none {
		guardAccess(s, n)
	}
	if s.isValue(n) && s.is(n, referenceKinds...) && !s.isCondition(n) && !s.isLogical(s.parent(n)) && s.ownType(n) == anyType {
		weight := 0.25
		if s.is(n, "identifier") {
			weight = 0.1
		}
		for _, o := range defaultsFor(s, s.typeOf(n)) {
			s.replace(weight*o.weight, n, binary(s.code(n), "||", o.code))
			s.replace(weight*o.weight/2, n, binary(s.code(n), "??", o.code))
		}
	}
	// A value may also have another source, which comes first or last.
	if s.isValue(n) && (s.field(n) == "value" || s.field(n) == "right" && s.is(s.parent(n), "assignment_expression") || s.is(s.parent(n), "return_statement")) {
		for _, o := range share(0.12, s.values(n, anyType&^functionType)) {
			s.replace(o.weight/2, n, binary(o.code, "||", s.code(n)))
			s.replace(o.weight/2, n, binary(s.code(n), "||", o.code))
		}
	}
	if s.is(n, "identifier", "shorthand_property_identifier_pattern") && s.is(s.parent(n), "formal_parameters", "object_pattern") ||
		s.is(n, "identifier") && s.is(s.parent(n), "variable_declarator") && s.size(s.parent(n)) == 2 {
		weight := 0.15
		if s.is(s.parent(n), "variable_declarator") {
			weight = 1
		}
		for _, o := range defaultsFor(s, s.ownType(n)) {
			s.rewrite(weight*o.weight, n, s.text(n)+" = "+o.code.text)
		}
	}
}

func defaultsFor(s *site, t valueType) []option {
	return share(1, []option{
		{atom("0"), t.chance(numberType)}, {atom("1"), t.chance(numberType) / 4}, {atom(s.style.quoted("''")), t.chance(stringType)},
		{atom("[]"), t.chance(arrayType)}, {atom("{}"), t.chance(objectType)}, {atom("null"), t.chance(objectType) / 3}, {atom("false"), t.chance(booleanType) / 3},
	})
}

// receiverTests check that the object of a member has the type to which that member belongs.
func receiverTests(s *site, member int) (options []option) {
	object, wanted := s.code(member+1), receiverTypes[s.text(s.child(member, "property"))]
	if wanted&stringType != 0 {
		options = append(options, option{binary(unary("typeof ", object), s.style.equals, atom(s.style.quoted("'string'"))), 1})
	}
	if wanted&arrayType != 0 {
		options = append(options, option{atom("Array.isArray(" + object.text + ")"), 1})
	}
	return options
}

func guardAccess(s *site, n int) {
	object := n + 1
	if !s.is(object, referenceKinds...) || s.is(object, "identifier") && s.Declaration(object) == none {
		return
	}
	weight, mark := 0.04*s.hints.blame(s.text(s.child(n, "property"))), "?"
	if s.is(n, "call_expression") {
		weight = 0.01 * s.hints.blame(s.calleeName(n))
	}
	if weight > 0.05 {
		weight *= 4 // the error says that this very value was missing
	}
	if !s.is(n, "member_expression") {
		mark = "?."
	}
	// The mark goes just before the dot or the bracket, which may be on a later line.
	at := s.Nodes[object].Stop
	for at < s.Nodes[n].Stop && s.Source[at] <= ' ' {
		at++
	}
	s.splice(weight, at, at, mark)
	use := n
	for s.field(use) == "object" || s.field(use) == "callee" || s.isComparison(s.parent(use)) {
		use = s.parent(use)
	}
	if s.isValue(use) {
		s.replace(weight*0.8, use, binary(s.code(object), "&&", s.code(use)))
		for _, o := range share(weight*0.8, receiverTests(s, n)) {
			s.replace(o.weight, use, binary(o.code, "&&", s.code(use)))
		}
	}
	if s.operator(s.parent(use)) == "!" {
		use = s.parent(use)
	}
	if s.isCondition(use) {
		s.replace(weight*0.4, use, binary(unary("!", s.code(object)), "||", s.code(use)))
	}
	statement := n
	for statement > 0 && !s.isListed(statement) {
		statement = s.parent(statement)
	}
	if statement <= 0 || s.function(statement) != s.function(n) {
		return
	}
	if s.is(statement, "expression_statement") {
		s.rewrite(weight*0.5, statement, s.ifStatement(statement, s.code(object), s.text(statement)))
	}
	for _, o := range s.exits(statement) {
		s.insertExit(weight*0.5*o.weight, statement, unary("!", s.code(object)), o.code.text)
	}
}
