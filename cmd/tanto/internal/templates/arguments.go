package templates

// usualArguments are those that built-in functions often lack, by the number that the call has already.
var usualArguments = map[string][]weights{
	"sort":       {{{"(a, b) => a - b", 2}, {"(a, b) => b - a", 0.6}, {"(a, b) => a.length - b.length", 0.1}}},
	"join":       {{{"''", 1.5}, {"' '", 0.8}, {"', '", 0.3}}},
	"split":      {{{"''", 1.5}, {"' '", 1}, {"','", 0.3}}},
	"toString":   {{{"2", 0.6}, {"16", 0.3}}},
	"toFixed":    {{{"2", 0.8}, {"1", 0.4}}},
	"flat":       {{{"Infinity", 1}}},
	"slice":      {{{"1", 0.5}, {"0, -1", 0.3}}, {{"-1", 0.3}}},
	"splice":     {nil, {{"1", 1.5}}},
	"parseInt":   {nil, {{"10", 0.2}, {"2", 0.4}, {"16", 0.3}}},
	"reduce":     {nil, {{"0", 1}, {"1", 0.3}, {"[]", 0.2}, {"''", 0.2}}},
	"padStart":   {nil, {{"'0'", 1}}},
	"max":        {nil, {{"0", 0.3}}, {{"0", 0.1}}},
	"substring":  {nil, {{"1", 0.05}}},
	"charCodeAt": {{{"0", 0.05}}},
}

// addArgument adds an argument to a call, an element to an array, or a variable to an object.
func addArgument(s *site, n int) {
	if members := s.children(n); s.is(n, "object") && len(members) > 0 {
		end := s.Nodes[members[len(members)-1]].Stop
		for _, o := range append(share(0.4, ofType(s.at(n).variables, anyType)), share(0.3, s.hintedOptions())...) {
			s.splice(o.weight, end, end, ", "+o.code.text)
		}
	}
	if !s.is(n, "arguments", "array") || s.is(n, "array") && s.size(n) == 1 {
		return
	}
	items, call := s.children(n), s.parent(n)
	end, comma := s.Nodes[n].Stop-1, ""
	if len(items) > 0 {
		end, comma = s.Nodes[items[len(items)-1]].Stop, ", "
	}
	total, options := 0.35, s.values(n, anyType&^functionType)
	if s.is(n, "array") {
		if s.is(items[0], "string") {
			total, options = 0.6, append(s.hintedStrings(), share(0.5, ofType(s.leavesNear(n, "string"), stringType))...)
		} else if s.is(items[0], "number") {
			total, options = 0.3, append(ranked(s.hints.numbers), ranked([]string{"0", "1", "2"})...)
		}
	} else {
		if usual := usualArguments[s.calleeName(call)]; len(items) < len(usual) {
			for _, o := range usual[len(items)] {
				s.splice(o.weight, end, end, comma+s.style.quoted(o.text))
			}
		}
		if len(items) < s.parameterCount(s.child(call, "callee")) {
			total = 1.5
		}
		options = append(options, option{atom("true"), 0.5}, option{atom("false"), 0.2}, option{atom("0"), 0.3}, option{atom("1"), 0.3})
	}
	for _, o := range share(total, options) {
		s.splice(o.weight, end, end, comma+o.code.text)
		if len(items) > 0 {
			start := s.Nodes[items[0]].Start
			s.splice(o.weight/5, start, start, o.code.text+", ")
		}
	}
}

// hintedOptions are properties that turn something on or off, named as in the failing tests.
func (f *File) hintedOptions() (options []option) {
	for _, o := range ranked(f.hints.names) {
		options = append(options, option{atom(o.code.text + ": true"), o.weight}, option{atom(o.code.text + ": false"), o.weight / 2})
	}
	return options
}

// parameterCount is that of a function of this file, or 0.
func (t tree) parameterCount(callee int) int {
	if callee == none {
		return 0
	}
	function := t.parent(t.Declaration(callee))
	if t.is(function, "variable_declarator") {
		function = t.child(function, "value")
	}
	return len(t.children(t.child(function, "parameters")))
}
