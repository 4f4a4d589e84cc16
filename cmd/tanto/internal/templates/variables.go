package templates

// changeVariable puts another variable in place of one, or exchanges two all over the line.
func changeVariable(s *site, n int) {
	if !s.is(n, "identifier", "shorthand_property_identifier") || !s.NamesVariable(n) || s.Declaration(n) == n {
		return
	}
	name, own := s.text(n), s.typeOf(n)
	total := 1.1 * s.hints.blame(name)
	if s.Declaration(n) == none && s.hints.blame(name) == 1 {
		total = 0.2 // most undeclared names are built in
	}
	var options []option
	for _, v := range s.at(n).variables {
		isItsOwnValue := s.is(s.parent(v.node), "variable_declarator") && s.contains(s.parent(v.node), n) && s.function(v.node) == s.function(n)
		if v.code.text == name || isItsOwnValue {
			continue
		}
		weight := v.weight * own.resemblance(v.kind) * likeness(name, v.code.text)
		if s.isUnused(v.node) {
			total *= 1.2
		}
		options = append(options, option{v.code, weight})
	}
	for _, o := range share(min(total, 8), options) {
		if s.is(n, "shorthand_property_identifier") {
			s.rewrite(o.weight/2, n, name+": "+o.code.text)
		} else {
			s.rewriteToken(o.weight, n, o.code.text)
		}
	}
	for _, other := range s.nodes {
		if other > n && s.is(n, "identifier") && s.is(other, "identifier") && s.isValue(other) && s.text(other) != name && s.Declaration(other) != none {
			exchangeVariables(s, n, other)
		}
	}
}

func exchangeVariables(s *site, first, second int) {
	weight := s.typeOf(first).resemblance(s.typeOf(second))
	a, b := s.text(first), s.text(second)
	s.rewriteAll(0.04*weight, map[int]string{first: b, second: a})
	everywhere := map[int]string{}
	for _, n := range s.nodes {
		if s.is(n, "identifier") && s.Declaration(n) != n {
			if other, found := map[string]string{a: b, b: a}[s.text(n)]; found {
				everywhere[n] = other
			}
		}
	}
	if len(everywhere) > 2 {
		s.rewriteAll(0.25*weight/float64(len(everywhere)), everywhere)
	}
}
