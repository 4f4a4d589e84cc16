package templates

import (
	"github.com/tanto-repair/tanto/cmd/tanto/internal/trace"
	"github.com/tanto-repair/tanto/data"
)

// Spot is a place that may lack a condition: a condition that is too wide or too narrow, or a statement that should not always run.
// Far more conditions fit there than could be tested, so they are chosen by what a trace of the tests shows.
type Spot struct {
	site     *site
	node     int
	subjects []ingredient
	checks   []check
}

// Form is a way to add a condition at a spot.
type Form struct {
	// When is the truth of the spot's own condition at which the new one matters, and Unless that of the new one at which nothing changes.
	When, Unless bool
	// Weight is on the scale of [Edit.Weight], for all conditions together.
	Weight float64
	patch  func(condition code) data.Patch
}

// maxSpots bounds the size of a trace.
const maxSpots = 4

// Spots lists those that start on a line.
func (f *File) Spots(line int) (spots []*Spot) {
	s, err := f.siteOf(line)
	if err != nil {
		return nil
	}
	for _, n := range s.nodes {
		// A condition over several lines gets a new operand at its end, or after any of the others.
		endsHere := s.Tree.Line(s.Nodes[n].Stop-1) == line
		if len(spots) < maxSpots && (s.takesCondition(n) && (endsHere || s.startsHere(n)) || s.takesGuard(n) && s.startsHere(n)) {
			spots = append(spots, &Spot{site: s, node: n, subjects: s.tracedSubjects(n)})
		}
	}
	return spots
}

func (s *site) takesCondition(n int) bool {
	isBoolean := s.isValue(n) && s.ownType(n) == booleanType && !s.is(n, "boolean")
	return (s.isCondition(n) || isBoolean) && !s.is(n, "parenthesized_expression") && !s.is(s.parent(n), "unary_expression")
}

func (s *site) takesGuard(n int) bool {
	return s.isListed(n) && s.function(n) != 0 && !s.is(n, "function_declaration") && !s.is(n+1, "string")
}

func (p *Spot) point(expressions []string) trace.Point {
	node := p.site.Nodes[p.node]
	if p.site.isListed(p.node) {
		node.Stop = node.Start
	}
	return trace.Point{Start: node.Start, End: node.Stop, Expressions: expressions}
}

// Subjects is the point that asks for the values that a new condition might test.
func (p *Spot) Subjects() trace.Point {
	var texts []string
	for _, subject := range p.subjects {
		texts = append(texts, subject.code.text)
	}
	return p.point(texts)
}

// Conditions is the point that evaluates the conditions that suit the subjects' values. Their weights add up to 1.
func (p *Spot) Conditions(values []trace.Value) (point trace.Point, weights []float64) {
	p.checks = p.site.checks(p.node, p.subjects, values)
	var texts []string
	for _, c := range p.checks {
		texts, weights = append(texts, c.holds.text), append(weights, c.weight)
	}
	return p.point(texts), weights
}

// Patch adds one of the [Spot.Conditions], or its opposite, so that the program does something else where the condition has a value.
func (p *Spot) Patch(form Form, condition int, value bool) data.Patch {
	if value == form.Unless {
		return form.patch(p.checks[condition].fails)
	}
	return form.patch(p.checks[condition].holds)
}

// Forms lists the ways to add a condition.
func (p *Spot) Forms() (forms []Form) {
	s, n := p.site, p.node
	start, stop := s.Nodes[n].Start, s.Nodes[n].Stop
	if !s.isListed(n) {
		joined := func(operator string) func(code) data.Patch {
			return func(c code) data.Patch {
				return data.Patch{Start: start, End: stop, Text: binary(s.code(n), operator, c).within(s.precedenceAround(n))}
			}
		}
		// An operand shares its cases with the whole condition, so it adds only the grouping that the whole cannot have.
		switch s.operator(s.parent(n)) {
		case "&&":
			return []Form{{false, false, 1, joined("||")}, {true, true, 0.3, joined("&&")}}
		case "||":
			return []Form{{true, true, 1, joined("&&")}, {false, false, 0.3, joined("||")}}
		}
		return []Form{{true, true, 3, joined("&&")}, {false, false, 3, joined("||")}}
	}
	if s.mayBeSkipped(n) {
		forms = append(forms, Form{true, true, 1, func(c code) data.Patch {
			return data.Patch{Start: start, End: stop, Text: s.ifStatement(n, c, s.text(n))}
		}})
	}
	if block := s.parent(n); s.sibling(n, -1) == none && s.is(s.parent(block), "else_clause") {
		forms = append(forms, Form{true, true, 1.5, func(c code) data.Patch {
			return data.Patch{Start: s.Nodes[block].Start, End: s.Nodes[block].Start, Text: "if (" + c.text + ") "}
		}})
	}
	const maxExits = 6
	total := 0.3
	if s.sibling(n, -1) == none {
		total = 1
	}
	exits := share(total, s.exits(n))
	for _, exit := range exits[:min(len(exits), maxExits)] {
		forms = append(forms, Form{true, false, exit.weight, func(c code) data.Patch {
			return data.Patch{Start: start, End: start, Text: s.exitBefore(n, c, exit.code.text)}
		}})
	}
	return forms
}
