package templates

import "strings"

// wrappers are the conversions that people forget. The @ stands for the value.
var wrappers = []struct {
	takes, gives valueType
	text         string
	weight       float64
}{
	{numberType, numberType, "Math.abs(@)", 0.12},
	{numberType, numberType, "Math.floor(@)", 0.02},
	{numberType, numberType, "Math.round(@)", 0.015},
	{numberType, numberType, "Math.ceil(@)", 0.01},
	{numberType, numberType, "Math.sqrt(@)", 0.015},
	{numberType, numberType, "Math.max(0, @)", 0.025},
	{numberType, stringType, "String(@)", 0.04},
	{stringType, numberType, "Number(@)", 0.1},
	{stringType, numberType, "parseInt(@, 10)", 0.02},
	{stringType, numberType, "@.charCodeAt(0)", 0.02},
	{stringType, stringType, "@.toLowerCase()", 0.15},
	{stringType, stringType, "@.toUpperCase()", 0.06},
	{stringType, stringType, "@.trim()", 0.1},
	{stringType, arrayType, "@.split('')", 0.03},
	{stringType, arrayType, "@.split(' ')", 0.02},
	{sequenceType, numberType, "@.length", 0.15},
	{sequenceType, sequenceType, "@.slice(1)", 0.04},
	{sequenceType, sequenceType, "@.slice(0, -1)", 0.03},
	{arrayType, arrayType, "@.slice()", 0.05},
	{arrayType, arrayType, "@.reverse()", 0.08},
	{arrayType, arrayType, "@.sort((a, b) => a - b)", 0.12},
	{arrayType, arrayType, "@.sort((a, b) => b - a)", 0.02},
	{arrayType, arrayType, "@.sort()", 0.05},
	{arrayType, arrayType, "@.filter(Boolean)", 0.04},
	{arrayType, arrayType, "@.map(Number)", 0.02},
	{arrayType, arrayType, "@.flat()", 0.015},
	{arrayType, arrayType, "[...new Set(@)]", 0.05},
	{arrayType, stringType, "@.join('')", 0.06},
	{arrayType, stringType, "@.join(' ')", 0.03},
	{objectType, arrayType, "[...@]", 0.03},
	{objectType, arrayType, "Object.keys(@)", 0.015},
	{objectType, objectType, "{ ...@ }", 0.02},
	{anyType, arrayType, "[@]", 0.015},
	{anyType, booleanType, "Boolean(@)", 0.006},
	{anyType, booleanType, "!!@", 0.015},
	{anyType, stringType, "@.toString()", 0.03},
}

// addWrapper passes a value through a built-in conversion, or through a function of the file.
func addWrapper(s *site, n int) {
	if !s.isValue(n) || s.is(n, literalKinds...) || s.is(s.parent(n), "parenthesized_expression") || s.ownType(n) == functionType {
		return
	}
	own, expected := s.ownType(n), s.expectedType(n)
	if s.is(n, "identifier") && s.Declaration(n) == none || own == booleanType {
		return
	}
	value, place := s.code(s.bare(n)), 1.0
	switch parent := s.parent(n); {
	case s.is(parent, "return_statement", "variable_declarator"):
		place = 1.5
	case s.field(n) == "index", s.ancestor(n, "for_statement") != none && s.field(parent) == "condition" && s.field(n) == "left":
		place = 0.15
	case s.field(n) == "object":
		place = 0.5
	}
	for _, w := range wrappers {
		weight := place * w.weight * own.chance(w.takes)
		if w.gives&expected == 0 {
			weight *= 0.05
		} else if w.gives == numberType && w.takes != numberType && expected == numberType && own&numberType == 0 {
			weight *= 6 // the value cannot be used as it is
		}
		isRounding := w.text == "Math.floor(@)" || w.text == "Math.round(@)" || w.text == "Math.ceil(@)"
		if operator := s.operator(s.bare(n)); isRounding && operator == "/" {
			weight = w.weight * 30
		} else if w.text == "Math.abs(@)" && operator == "-" {
			weight = 0.5
		}
		inner := value.within(assignment)
		if w.text[0] == '@' || w.text[0] == '!' {
			inner = value.within(primary)
		}
		wrapped := atom(strings.Replace(s.style.quoted(w.text), "@", inner, 1))
		if w.text[0] == '!' {
			wrapped.precedence = prefix
		}
		s.replace(weight, n, wrapped)
	}
	functions := weighed(s.at(n).variables, func(v ingredient) float64 {
		if v.kind != functionType {
			return 0
		}
		if len(s.Uses(v.node)) == 0 {
			return 4
		}
		return 1
	})
	for _, o := range share(0.15*place, functions) {
		s.replace(o.weight, n, o.code.followedBy("("+value.within(assignment)+")"))
	}
	for _, o := range share(0.04*place*own.chance(numberType), s.values(n, numberType)) {
		if o.code != value {
			s.replace(o.weight/2, n, atom("Math.max("+o.code.text+", "+value.text+")"))
			s.replace(o.weight/2, n, atom("Math.min("+o.code.text+", "+value.text+")"))
		}
	}
}
