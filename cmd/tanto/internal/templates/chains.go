package templates

import "strings"

// addReplacement extends a chain of calls of replace by one that turns what a test got into what it expected.
func addReplacement(s *site, n int) {
	const longest = 12
	stop := s.Nodes[n].Stop
	if !s.is(n, "call_expression") || !strings.HasPrefix(s.calleeName(n), "replace") || s.Tree.Line(stop-1) != s.line {
		return
	}
	// The new call gets a line of its own if this one has.
	callee := s.child(n, "callee")
	object, property := s.child(callee, "object"), s.child(callee, "property")
	if object == none || property == none {
		return
	}
	link := "."
	if gap := string(s.Source[s.Nodes[object].Stop:s.Nodes[property].Start]); strings.TrimSpace(gap) == "." {
		link = gap
	}
	var calls []option
	for _, d := range s.hints.differences {
		if d.from != "" && max(len(d.from), len(d.to)) <= longest {
			pattern := s.constantFor("/" + regexQuoter.Replace(d.from) + "/g")
			calls = append(calls, option{atom("replace(" + pattern + ", " + s.style.literal(d.to) + ")"), 1 / float64(len(d.from)+len(d.to))})
		}
	}
	// People add to the end of a chain, unless the order matters.
	last := n
	for s.field(last) == "object" && strings.HasPrefix(s.calleeName(s.parent(s.parent(last))), "replace") {
		last = s.parent(s.parent(last))
	}
	for _, call := range share(1, calls) {
		s.splice(2.5*call.weight, s.Nodes[last].Stop, s.Nodes[last].Stop, link+call.code.text)
		s.splice(0.5*call.weight, stop, stop, link+call.code.text)
	}
}

// constantFor is the name of a variable at the top of the file that has this value, or else the value.
func (s *site) constantFor(value string) string {
	for n := range s.Nodes {
		if s.is(n, "variable_declarator") && s.function(n) == 0 && s.text(s.child(n, "value")) == value {
			return s.text(s.child(n, "name"))
		}
	}
	return value
}
