package templates

import (
	"math"
	"strconv"
)

// emptyValues are what functions start from, and return when they have no answer.
var emptyValues = weights{{"null", 1}, {"undefined", 0.6}, {"0", 0.8}, {"-1", 0.5}, {"''", 0.7}, {"[]", 0.8}, {"{}", 0.4}, {"false", 0.8}, {"true", 0.6}, {"1", 0.4}}

func changeConstant(s *site, n int) {
	text := s.text(n)
	switch {
	case s.is(n, "number") && s.operator(s.parent(n)) == "-" && s.is(s.parent(n), "unary_expression"):
	case s.is(n, "number"), s.is(n, "unary_expression") && s.operator(n) == "-" && s.is(s.child(n, "argument"), "number"):
		changeNumber(s, n)
	case s.is(n, "boolean"):
		s.rewriteToken(1.2, n, strconv.FormatBool(text != "true"))
		replaceByEmpty(s, 0.1, n)
	case !s.isValue(n):
	case text == "Infinity", text == "-Infinity":
		s.replaceByAny(1.2, n, []option{{atom("-Infinity"), 1}, {atom("Infinity"), 1}, {atom("0"), 0.6}})
	case text == "undefined" && s.operator(s.child(s.parent(n), "left")) == "typeof":
		s.rewrite(3, n, s.style.quoted("'undefined'"))
	case text == "null", text == "undefined", text == "{}", text == "NaN":
		replaceByEmpty(s, 0.8, n)
		if text == "{}" {
			s.rewrite(0.5, n, "Object.create(null)")
		}
	case text == "[]":
		replaceByEmpty(s, 0.2, n)
		for _, o := range share(0.2, append(s.values(n, anyType&^functionType), option{atom("0"), 1}, option{atom("1"), 1})) {
			s.rewrite(o.weight, n, "["+o.code.text+"]")
		}
	case s.is(s.parent(n), "return_statement"):
		replaceByEmpty(s, 0.1, n)
	}
}

func replaceByEmpty(s *site, total float64, n int) {
	var options []option
	for _, o := range emptyValues {
		options = append(options, option{atom(s.style.quoted(o.text)), o.weight})
	}
	s.replaceByAny(total, n, options)
}

func changeNumber(s *site, n int) {
	value, err := strconv.ParseFloat(s.text(n), 64)
	base := 10
	if whole, wholeErr := strconv.ParseInt(s.text(n), 0, 64); err != nil && wholeErr == nil {
		value, err, base = float64(whole), nil, 16
	}
	if err != nil {
		return
	}
	offer := func(weight, other float64) {
		text := strconv.FormatFloat(other+0, 'g', 12, 64)
		if base == 16 && other >= 0 && other == math.Trunc(other) {
			text = "0x" + strconv.FormatInt(int64(other), 16)
		}
		if other < 0 && (s.field(n) == "index" || binaryPrecedence[s.operator(s.parent(n))] == additive) {
			weight *= 0.05
		}
		if other >= 0 && s.is(n, "number") {
			s.rewriteToken(weight, n, text)
		} else {
			s.replace(weight, n, atom(text))
		}
	}
	offer(0.7, value+1)
	offer(0.6, value-1)
	offer(0.12, value+2)
	offer(0.08, value-2)
	offer(0.2, 0)
	offer(0.2, 1)
	offer(0.1, -1)
	offer(0.1, 2)
	offer(0.06, 10)
	for _, usual := range []float64{3, 4, 5, 6, 7, 8, 9, 16, 26, 60, 100, 1000, 0.5} {
		offer(0.015, usual)
	}
	if value != 0 {
		offer(0.08, -value)
		offer(0.06, value*2)
		offer(0.04, value*10)
	}
	if math.Abs(value) > 2 || value != math.Trunc(value) {
		offer(0.08, value/2)
		offer(0.08, value/10)
	}
	for _, o := range share(0.3, ofType(s.leavesNear(n, "number"), numberType)) {
		s.replace(o.weight, n, o.code)
	}
	s.replaceByAny(0.15, n, ranked(s.hints.numbers))
	if s.field(n) == "value" || s.is(s.parent(n), "return_statement", "arguments") {
		s.replace(0.06, n, atom("Infinity"))
		s.replace(0.06, n, atom("-Infinity"))
		replaceByEmpty(s, 0.1, n)
	}
}
