package templates

import (
	"slices"
	"strings"
)

// weights gives each of some texts a weight.
type weights []struct {
	text   string
	weight float64
}

var otherOperators = map[string]weights{
	"<":   {{"<=", 1}, {">", 0.6}, {">=", 0.3}, {"===", 0.12}, {"!==", 0.1}},
	"<=":  {{"<", 1}, {">=", 0.5}, {">", 0.35}, {"===", 0.15}, {"!==", 0.06}},
	">":   {{">=", 1}, {"<", 0.7}, {"<=", 0.3}, {"===", 0.15}, {"!==", 0.2}},
	">=":  {{">", 1}, {"<=", 0.5}, {"<", 0.35}, {"===", 0.2}, {"!==", 0.06}},
	"===": {{"!==", 1}, {"==", 0.1}, {"<=", 0.2}, {">=", 0.2}, {"<", 0.15}, {">", 0.15}},
	"!==": {{"===", 1}, {"!=", 0.1}, {"<", 0.2}, {">", 0.2}, {"<=", 0.08}, {">=", 0.08}},
	"==":  {{"!=", 1}, {"===", 0.2}, {"<=", 0.2}, {">=", 0.2}, {"<", 0.15}, {">", 0.15}},
	"!=":  {{"==", 1}, {"!==", 0.2}, {"<", 0.2}, {">", 0.2}, {"<=", 0.08}, {">=", 0.08}},
	"&&":  {{"||", 1.2}},
	"||":  {{"&&", 1.2}, {"??", 0.3}},
	"??":  {{"||", 0.8}, {"&&", 0.1}},
	"+":   {{"-", 1}, {"*", 0.4}, {"/", 0.1}, {"%", 0.05}, {"|", 0.02}, {"^", 0.02}},
	"-":   {{"+", 1}, {"*", 0.15}, {"/", 0.15}, {"%", 0.1}},
	"*":   {{"+", 0.6}, {"/", 0.6}, {"-", 0.2}, {"**", 0.25}, {"%", 0.1}},
	"/":   {{"*", 0.7}, {"%", 0.5}, {"-", 0.2}, {"+", 0.1}},
	"%":   {{"/", 0.6}, {"*", 0.1}, {"-", 0.1}, {"+", 0.08}, {"&", 0.05}},
	"**":  {{"*", 0.8}, {"+", 0.1}, {"/", 0.1}},
	"&":   {{"|", 0.7}, {"^", 0.4}, {"&&", 0.4}, {"%", 0.1}},
	"|":   {{"&", 0.7}, {"^", 0.5}, {"||", 0.4}},
	"^":   {{"&", 0.6}, {"|", 0.6}, {"**", 0.5}},
	"<<":  {{">>", 0.8}, {">>>", 0.2}},
	">>":  {{"<<", 0.8}, {">>>", 0.4}},
	">>>": {{">>", 0.6}, {"<<", 0.5}},
}

func changeOperator(s *site, n int) {
	if !s.is(n, "operator") {
		return
	}
	exchangeOperators(s, n)
	operation, operator := s.parent(n), s.Nodes[n].Value
	switch {
	case s.is(operation, "binary_expression"):
		changeBinary(s, n)
	case s.is(operation, "update_expression"):
		changeUpdate(s, n)
	case s.is(operation, "unary_expression") && operator == "~":
		s.rewrite(0.3, n, "!")
		s.rewrite(0.3, n, "-")
	case operator == "=":
		t := s.typeOf(s.child(operation, "left"))
		for _, o := range (weights{{"+=", 0.6 * t.chance(numberType|stringType)}, {"-=", 0.15 * t.chance(numberType)}, {"*=", 0.15 * t.chance(numberType)}, {"||=", 0.02}, {"??=", 0.02}}) {
			s.rewrite(o.weight, n, o.text)
		}
		if s.isValue(operation) {
			s.rewrite(2, n, s.style.equals)
		}
	case s.is(operation, "assignment_expression"):
		s.rewrite(0.5, n, "=")
		for _, o := range otherOperators[strings.TrimSuffix(operator, "=")] {
			s.rewriteToken(o.weight*s.typeOf(s.child(operation, "left")).chance(numberType), n, o.text+"=")
		}
	}
}

// exchangeOperators is for two cases side by side that have each other's operators.
func exchangeOperators(s *site, n int) {
	const maxDistance = 24 // nodes: the same line or the next
	own := strings.TrimSuffix(s.text(n), "=")
	for other := n + 1; other < min(n+maxDistance, s.Nodes[s.function(n)].End); other++ {
		if !s.is(other, "operator") || s.kind(s.parent(other)) != s.kind(s.parent(n)) {
			continue
		}
		if pair := own + " " + strings.TrimSuffix(s.text(other), "="); slices.Contains(oppositeOperators, pair) {
			s.rewriteAll(0.12, map[int]string{n: s.text(other), other: s.text(n)})
		}
	}
}

var oppositeOperators = []string{"+ -", "- +", "* /", "/ *", "/ %", "% /", "< >", "> <", "++ --", "-- ++", "&& ||", "|| &&"}

func changeBinary(s *site, n int) {
	operation, operator := s.parent(n), s.Nodes[n].Value
	left, right := s.child(operation, "left"), s.child(operation, "right")
	for _, o := range otherOperators[operator] {
		weight := o.weight
		if operator == "+" {
			weight *= s.typeOf(operation).chance(numberType)
		} else if binaryPrecedence[operator] == equality && binaryPrecedence[o.text] == relational {
			weight *= s.typeOf(right).chance(numberType)
		}
		s.rewriteToken(weight, n, o.text)
		// Another precedence regroups the operands, so the old grouping is offered too.
		if binaryPrecedence[o.text] != binaryPrecedence[operator] {
			s.replace(weight*0.2, operation, binary(s.code(left), o.text, s.code(right)))
		}
	}
	if s.isValue(operation) {
		return
	}
	if binaryPrecedence[operator] == equality {
		s.rewrite(3, n, "=")
	} else if binaryPrecedence[operator] >= shift {
		s.rewrite(3, n, operator+"=")
	}
}

func changeUpdate(s *site, n int) {
	update, operator := s.parent(n), s.Nodes[n].Value
	target := s.text(s.child(update, "argument"))
	opposite, weight := map[string]string{"++": "--", "--": "++"}[operator], 0.8
	if s.field(update) == "increment" {
		weight = 0.15 // a loop that runs the wrong way seldom survives a first try
	}
	s.rewriteToken(weight, n, opposite)
	if s.isValue(update) {
		s.rewrite(0.6, update, operator+target)
		s.rewrite(0.6, update, target+operator)
		s.replace(0.2, update, binary(atom(target), operator[:1], atom("1")))
		return
	}
	step := target + " " + operator[:1] + "= "
	s.rewrite(0.25, update, step+"2")
	for _, o := range share(0.25, s.values(update, numberType)) {
		s.rewrite(o.weight, update, step+o.code.text)
	}
}
