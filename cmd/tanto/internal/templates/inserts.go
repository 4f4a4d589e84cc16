package templates

import "strings"

// insertStatement adds a missing statement beside one, or a condition around it.
func insertStatement(s *site, n int) {
	if !s.isListed(n) || !s.startsHere(n) || s.function(n) == 0 || s.is(n, "function_declaration") {
		return
	}
	isFirst, isLast := s.sibling(n, -1) == none, s.sibling(n, 1) == none
	inBody := s.parent(s.parent(n)) == s.function(n)
	for _, o := range s.updates(n) {
		s.insertBefore(0.25*o.weight, n, o.code.text)
		if isLast && !s.isJump(n) {
			s.insertAfter(0.45*o.weight, n, o.code.text)
		}
	}
	if isLast && !s.isJump(n) {
		weight := 0.08
		if inBody && len(s.returned(n)) > 0 || s.is(s.parent(n), "switch_case") {
			weight = 1
		} else if inBody || s.is(s.parent(s.parent(n)), "if_statement", "else_clause") {
			weight = 0.4
		}
		for _, o := range s.exits(n) {
			s.insertAfter(weight*o.weight, n, o.code.text)
		}
	}
	if s.mayBeSkipped(n) {
		for _, o := range s.conditions(n) {
			s.rewrite(0.2*o.weight, n, s.ifStatement(n, o.code, s.text(n)))
		}
	}
	switch {
	case isFirst && inBody:
		returnEarly(s, n)
	case isFirst && s.is(s.parent(s.parent(n)), loopKinds...):
		for _, o := range s.conditions(n) {
			s.insertExit(0.1*o.weight, n, o.code, "continue")
			s.insertExit(0.04*o.weight, n, o.code, "break")
		}
	}
	if isLast && s.inLoop(n) && !s.isJump(n) {
		for _, o := range s.conditions(n) {
			s.splice(0.03*o.weight, s.Nodes[n].Stop, s.Nodes[n].Stop, s.separator(n)+s.ifStatement(n, o.code, s.terminated("break")))
		}
	}
}

func (s *site) insertBefore(weight float64, n int, statement string) {
	s.splice(weight, s.Nodes[n].Start, s.Nodes[n].Start, s.terminated(statement)+s.separator(n))
}

func (s *site) insertAfter(weight float64, n int, statement string) {
	s.splice(weight, s.Nodes[n].Stop, s.Nodes[n].Stop, s.separator(n)+s.terminated(statement))
}

// mayBeSkipped reports whether an if could go around statement n. Around a function's last return, it would leave no result.
func (s *site) mayBeSkipped(n int) bool {
	return s.is(n, "expression_statement") || s.isJump(n) && s.parent(s.parent(n)) != s.function(n)
}

// insertExit leaves the loop or the function before statement n, under a condition.
func (s *site) insertExit(weight float64, n int, condition code, exit string) {
	s.splice(weight, s.Nodes[n].Start, s.Nodes[n].Start, s.exitBefore(n, condition, exit))
}

func (s *site) exitBefore(n int, condition code, exit string) string {
	return s.ifStatement(n, condition, s.terminated(exit)) + s.separator(n)
}

func (f *File) terminated(statement string) string {
	return strings.TrimSuffix(statement, ";") + f.style.semicolon
}

// returnEarly handles the edge case of a parameter before a function's first statement.
func returnEarly(s *site, first int) {
	var cases []option
	for _, v := range s.at(first).variables {
		if !s.contains(s.child(s.function(first), "parameters"), v.node) {
			continue
		}
		isNumber := v.kind.chance(numberType)
		cases = append(cases,
			option{binary(v.code.followedBy(".length"), s.style.equals, atom("0")), 2 * v.kind.chance(sequenceType)},
			option{binary(v.code.followedBy(".length"), "<", atom("2")), v.kind.chance(sequenceType) / 3},
			option{unary("!", v.code), v.kind.chance(objectType | stringType)},
			option{binary(v.code, s.style.equals, atom("0")), isNumber}, option{binary(v.code, "<", atom("0")), isNumber * 0.7},
			option{binary(v.code, "<", atom("2")), isNumber * 0.7}, option{binary(v.code, s.style.equals, atom("1")), isNumber / 2})
	}
	for _, condition := range share(1, cases) {
		for _, value := range s.returnValues(first) {
			s.insertExit(condition.weight*value.weight, first, condition.code, "return "+value.code.text)
		}
	}
}

// updates are the statements that could change a variable at n. Their weights add up to at most 1.
func (s *site) updates(n int) []option {
	at := s.at(n)
	var alone, paired []option
	add := func(options *[]option, weight float64, statement string) {
		*options = append(*options, option{atom(s.style.quoted(statement)), weight})
	}
	values := share(1, s.values(n, anyType&^functionType))
	for _, v := range at.variables {
		name, weight := v.code.text, v.weight*v.kind.chance(anyType&^functionType)
		declaration := s.parent(s.parent(v.node))
		if s.is(declaration, "let_declaration", "var_declaration") && !s.isReassigned(v.node) && v.kind&(arrayType|objectType) == 0 {
			weight *= 4 // it was declared to change, and never does
		} else if s.field(declaration) == "initializer" {
			weight *= 0.2
		}
		isArray, isCollection := weight*v.kind.chance(arrayType), weight*v.kind.chance(objectType)
		add(&alone, isArray*0.5, name+".sort((a, b) => a - b)")
		add(&alone, isArray*0.25, name+".reverse()")
		add(&alone, isArray*0.4, name+".pop()")
		add(&alone, isArray*0.2, name+".shift()")
		if s.is(declaration, "const_declaration") {
			weight = 0
		}
		isNumber := weight * v.kind.chance(numberType)
		add(&alone, isNumber, name+"++")
		add(&alone, isNumber*0.5, name+"--")
		add(&alone, isNumber*0.5, name+" = 0")
		add(&alone, isNumber*0.2, name+" = Math.abs("+name+")")
		add(&alone, weight*v.kind.chance(booleanType), name+" = true")
		add(&alone, weight*v.kind.chance(booleanType), name+" = false")
		add(&alone, weight*v.kind.chance(stringType)*0.2, name+" = "+name+".toLowerCase()")
		add(&alone, weight*v.kind.chance(stringType)*0.2, name+" = "+name+".trim()")
		if s.is(s.parent(v.node), "formal_parameters", "required_parameter", "optional_parameter") {
			for _, o := range defaultsFor(s, v.kind) {
				add(&alone, weight*o.weight*0.5, name+" = "+name+" || "+o.code.text)
			}
		}
		if value := s.child(s.parent(v.node), "value"); value != none && s.size(value) <= 3 {
			add(&alone, weight*0.7, name+" = "+s.text(value))
		}
		for _, o := range values {
			if o.code != v.code {
				paired = append(paired,
					option{atom(name + " = " + o.code.text), weight * o.weight * 2}, option{atom(name + " += " + o.code.text), isNumber * o.weight},
					option{atom(name + ".push(" + o.code.text + ")"), isArray * o.weight * 2}, option{atom(name + ".add(" + o.code.text + ")"), isCollection * o.weight * 2})
			}
		}
	}
	copies := weighed(at.statements, func(i ingredient) float64 {
		if i.node == n {
			return 0
		}
		return 1
	})
	return append(append(share(0.4, alone), share(0.35, paired)...), share(0.25, copies)...)
}

// exits are the statements that leave the loop or the function at n. Their weights add up to about 1.
func (s *site) exits(n int) (options []option) {
	total := 1.0
	if s.inLoop(n) {
		options, total = []option{{atom("break"), 0.5}, {atom("continue"), 0.25}}, 0.25
	} else if s.is(s.parent(n), "switch_case") {
		return []option{{atom("break"), 1}}
	}
	options = append(options, option{atom("return"), total * 0.3})
	for _, o := range s.returnValues(n) {
		options = append(options, option{atom("return " + o.code.text), total * 0.7 * o.weight})
	}
	return options
}

// returnValues are what the function could return at n. Their weights add up to 1.
func (s *site) returnValues(n int) []option {
	returnedType := valueType(0)
	var found []ingredient
	offer := func(c code, weight float64) { found = append(found, ingredient{option: option{c, weight}}) }
	for _, value := range s.returned(n) {
		returnedType |= s.ownType(value)
		if s.is(value, literalKinds...) {
			offer(s.code(value), 1.5)
		}
	}
	if returnedType == 0 {
		returnedType = anyType
	}
	types := map[string]valueType{"0": numberType, "1": numberType, "-1": numberType, "''": stringType, "[]": arrayType, "true": booleanType, "false": booleanType}
	for _, o := range emptyValues {
		if t, typed := types[o.text]; typed {
			o.weight *= 2 * returnedType.chance(t)
		} else {
			o.weight *= 0.4
		}
		offer(atom(s.style.quoted(o.text)), o.weight)
	}
	for _, v := range s.at(n).variables {
		if v.kind != functionType {
			offer(v.code, 0.5*v.weight*v.kind.resemblance(returnedType))
		}
	}
	return share(1, weighed(nearest(found), func(ingredient) float64 { return 1 }))
}

// returned lists the values of the return statements in n's function.
func (t tree) returned(n int) (values []int) {
	function := t.function(n)
	for other := function; other < t.Nodes[function].End; other++ {
		if t.is(other, "return_statement") && t.size(other) > 1 && t.function(other) == function {
			values = append(values, other+1)
		}
	}
	return values
}
