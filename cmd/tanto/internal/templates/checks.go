package templates

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/trace"
)

// check is a condition and its opposite, each as a person would write it.
type check struct {
	holds, fails code
	weight       float64
}

const maxTracedSubjects, maxChecks = 30, 500

// queryName matches the functions that only answer a question, by their usual names.
var queryName = regexp.MustCompile(`^_?(is|has|can|should|needs|contains|includes|startsWith|endsWith|indexOf|charAt|charCodeAt|toLowerCase|trim)([A-Z_]|$)`)

// isPure reports whether evaluating n once more is unlikely to change what the program does.
func (t tree) isPure(n int) bool {
	for part := n; part < t.Nodes[n].End; part++ {
		switch {
		case t.is(part, "assignment_expression", "update_expression", "await_expression", "yield_expression", "new_expression"), t.operator(part) == "delete",
			t.is(part, "call_expression") && !queryName.MatchString(t.calleeName(part)):
			return false
		}
	}
	return true
}

// tracedSubjects are the values that a new condition at n might test. Those that n has already weigh most.
func (s *site) tracedSubjects(n int) []ingredient {
	isSubject := func(node int) bool {
		return s.is(node, "identifier", "member_expression", "subscript_expression") && s.isPure(node)
	}
	var subjects []ingredient
	for _, other := range slices.Concat(s.at(n).variables, s.at(n).expressions) {
		if other.kind != functionType && (isSubject(other.node) || s.Declaration(other.node) == other.node) {
			subjects = append(subjects, other)
		}
	}
	for part := n; part < min(s.Nodes[n].End, n+maxNodes); part++ {
		if s.isValue(part) && (isSubject(part) || s.is(part, "this")) && s.startsHere(part) && s.function(part) == s.function(n) && s.size(part) <= maxBorrowedNodes {
			subjects = append(subjects, ingredient{option{s.code(part), 3}, part, anyType})
		}
	}
	subjects = nearest(subjects)
	return subjects[:min(len(subjects), maxTracedSubjects)]
}

// observed is a subject, or one of its properties, with the values that it had in the failing tests.
type observed struct {
	option
	values []trace.Value
}

func (o observed) had(types ...string) bool {
	return slices.ContainsFunc(o.values, func(v trace.Value) bool { return slices.Contains(types, v.Type) })
}

func (s *site) observe(subjects []ingredient, values []trace.Value) (all []observed) {
	for _, v := range values {
		if v.Expression >= len(subjects) || v.Key != "" && !namePattern.MatchString(v.Key) {
			continue
		}
		subject := subjects[v.Expression].option
		if v.Key != "" {
			subject = option{subject.code.followedBy("." + v.Key), subject.weight * 0.08}
			if strings.Contains(string(s.Source), "."+v.Key) {
				subject.weight *= 3
			}
		}
		i := slices.IndexFunc(all, func(o observed) bool { return o.code == subject.code })
		if i < 0 {
			i, all = len(all), append(all, observed{option: subject})
		}
		all[i].weight = max(all[i].weight, subject.weight)
		if v = (trace.Value{Type: v.Type, Text: v.Text}); !slices.Contains(all[i].values, v) {
			all[i].values = append(all[i].values, v)
		}
	}
	slices.SortStableFunc(all, func(a, b observed) int { return cmp.Compare(b.weight, a.weight) })
	return all
}

// checks lists the conditions that could be added at n, likeliest first. Their weights add up to 1.
func (s *site) checks(n int, subjects []ingredient, values []trace.Value) (checks []check) {
	all := s.observe(subjects, values)
	const maxPaired = 12
	for i, a := range all {
		checks = append(checks, s.checksOf(n, a)...)
		for _, b := range all[min(i+1, maxPaired, len(all)):min(maxPaired, len(all))] {
			checks = append(checks, s.checksBetween(a, b)...)
		}
	}
	for _, c := range s.at(n).conditions {
		if s.isPure(c.node) && !s.contains(c.node, n) && !s.contains(n, c.node) {
			checks = append(checks, check{c.code, s.negated(c.node), 2 * c.weight})
		}
	}
	checks = append(checks, s.adaptedChecks(n, all[:min(len(all), maxPaired)])...)
	if !s.isListed(n) && !s.isLogical(n) && s.isPure(n) {
		for _, o := range share(8, variants(s, n)) {
			checks = append(checks, check{o.code, opposite(o.code), o.weight})
		}
	}
	return bestChecks(checks)
}

// bestChecks adds up the weights of repeats, and keeps the best.
func bestChecks(all []check) (checks []check) {
	places := map[string]int{}
	for _, c := range all {
		key := min(c.holds.text, c.fails.text)
		if i, seen := places[key]; seen {
			checks[i].weight += c.weight
		} else {
			places[key], checks = len(checks), append(checks, c)
		}
	}
	slices.SortStableFunc(checks, func(a, b check) int { return cmp.Compare(b.weight, a.weight) })
	checks = checks[:min(len(checks), maxChecks)]
	total := 0.0
	for _, c := range checks {
		total += c.weight
	}
	for i := range checks {
		checks[i].weight /= total
	}
	return checks
}

// opposite negates a condition of which only the text is known.
func opposite(c code) code {
	if c.precedence == equality && strings.Count(c.text, "= ") == 1 {
		return code{strings.NewReplacer(" ==", " !=", " !=", " ==").Replace(c.text), equality}
	}
	if rest, found := strings.CutPrefix(c.text, "!"); found && c.precedence == prefix {
		return code{rest, prefix}
	}
	return unary("!", c)
}

func compared(weight float64, left code, operator string, right code) check {
	return check{binary(left, operator, right), binary(left, oppositeComparisons[operator], right), weight}
}

func truthOf(weight float64, c code) check { return check{c, unary("!", c), weight} }

var builtInClasses = strings.Fields("Date RegExp Map Set Error Promise String Number Boolean Uint8Array")

// checksOf tests one value, in the ways that suit its types.
func (s *site) checksOf(n int, a observed) (checks []check) {
	is := func(weight float64, left code, text string) {
		checks = append(checks, compared(weight*a.weight, left, s.style.equals, atom(text)))
	}
	truth := 0.3
	if a.had("boolean", "undefined", "null", "object") {
		truth = 1.5
	}
	checks = append(checks, truthOf(truth*a.weight, a.code))
	typeName, length := unary("typeof ", a.code), a.code.followedBy(".length")
	for name := range strings.FieldsSeq("string number boolean object function") {
		if a.had(name) {
			is(0.25, typeName, s.style.literal(name))
		} else {
			is(0.08, typeName, s.style.literal(name))
		}
	}
	isArray := truthOf(0.1*a.weight, atom("Array.isArray("+a.code.text+")"))
	if a.had("array") {
		isArray.weight *= 6
	}
	checks = append(checks, isArray)
	if a.had("null", "undefined") {
		checks = append(checks, compared(0.4*a.weight, a.code, "==", atom("null")))
	}
	for _, v := range a.values {
		switch {
		case v.Type == "null", v.Type == "undefined":
			is(1, a.code, v.Type)
		case v.Type == "NaN":
			checks = append(checks, truthOf(a.weight, atom("Number.isNaN("+a.code.text+")")))
		case v.Type == "string" && v.Text != "":
			is(s.chanceOfLiteral(n, a.code.text, v.Text), a.code, s.style.literal(v.Text))
		case v.Type == "object" && (slices.Contains(builtInClasses, v.Text) || slices.ContainsFunc(s.at(n).variables, func(i ingredient) bool { return i.code.text == v.Text })):
			checks = append(checks, truthOf(0.5*a.weight, binary(a.code, "instanceof", atom(v.Text))))
		}
	}
	if a.had("boolean") {
		is(0.15, a.code, "false")
		is(0.1, a.code, "true")
	}
	if a.had("string", "array") {
		checks = append(checks, check{binary(length, ">", atom("0")), binary(length, s.style.equals, atom("0")), 0.6 * a.weight}, compared(0.2*a.weight, length, ">", atom("1")))
		is(0.1, length, "1")
	}
	if a.had("number") {
		is(0.5, a.code, "0")
		is(0.15, a.code, "1")
		is(0.15, a.code, "-1")
		is(0.05, binary(a.code, "%", atom("2")), "0")
		checks = append(checks, compared(0.5*a.weight, a.code, ">", atom("0")), compared(0.4*a.weight, a.code, "<", atom("0")), compared(0.15*a.weight, a.code, ">", atom("1")),
			truthOf(0.06*a.weight, atom("Number.isInteger("+a.code.text+")")), truthOf(0.06*a.weight, atom("Number.isFinite("+a.code.text+")")))
	}
	return slices.DeleteFunc(checks, func(c check) bool { return c.weight == 0 })
}

// chanceOfLiteral weighs a comparison of a subject with one of its values. That fits a name or a kind, but
// for other data it would only single out the test's input. So the file must already compare the subject with a string.
func (s *site) chanceOfLiteral(n int, subject, value string) (weight float64) {
	name := subject[strings.LastIndexByte(subject, '.')+1:]
	first, end := s.near(n)
	for other := first; other < end; other++ {
		parent := s.parent(other)
		isCompared := s.isComparison(parent) && s.is(s.child(parent, "right"), "string") || s.is(parent, "switch_statement")
		if text := s.text(s.bare(other)); isCompared && (text == name || strings.HasSuffix(text, "."+name)) {
			weight = max(weight, 0.5)
			if s.contains(n, other) && text == subject {
				return 3
			}
		}
	}
	if len(value) <= 2 {
		return max(weight, 0.03)
	}
	return weight
}

// checksBetween compares two values of one type.
func (s *site) checksBetween(a, b observed) (checks []check) {
	weight := 0.1 * a.weight * b.weight
	for kind := range strings.FieldsSeq("string number object") {
		if a.had(kind) && b.had(kind) {
			checks = append(checks, compared(weight, a.code, s.style.equals, b.code))
		}
	}
	if a.had("number") && b.had("number") {
		checks = append(checks, compared(weight, a.code, "<", b.code), compared(weight, a.code, ">", b.code))
	}
	for _, pair := range [][2]observed{{a, b}, {b, a}} {
		whole, part := pair[0], pair[1]
		if whole.had("array", "string") && part.had("number") {
			checks = append(checks, compared(weight, part.code, "<", whole.code.followedBy(".length")))
		}
		if whole.had("array") && part.had("string", "number") {
			checks = append(checks, truthOf(weight, whole.code.followedBy(".includes("+part.code.text+")")))
		}
		if whole.had("object") && part.had("string") {
			checks = append(checks, truthOf(weight/2, binary(part.code, "in", whole.code)))
		}
	}
	return checks
}

// adaptedChecks puts the subjects into the tests that the file makes of other variables, such as isTag(node), and into its own predicates.
func (s *site) adaptedChecks(n int, subjects []observed) (checks []check) {
	first, end := s.near(n)
	for other := first; other < end; other++ {
		if !s.takesCondition(other) || s.isLogical(other) || s.size(other) == 1 || s.size(other) > maxBorrowedNodes || !s.isPure(other) {
			continue
		}
		for leaf := other; leaf < s.Nodes[other].End; leaf++ {
			if !s.is(leaf, "identifier") || !s.isValue(leaf) || s.function(s.Declaration(leaf)) == 0 {
				continue
			}
			before, after := string(s.Source[s.Nodes[other].Start:s.Nodes[leaf].Start]), string(s.Source[s.Nodes[leaf].Stop:s.Nodes[other].Stop])
			for _, a := range subjects {
				if !strings.HasPrefix(after, ".") || a.had("object") || resultTypes[strings.Fields(after + " ")[0][1:]] != 0 {
					adapted := code{before + a.code.text + after, s.code(other).precedence}
					checks = append(checks, check{adapted, opposite(adapted), 0.15 * a.weight * s.nearness(n, other)})
				}
			}
			break
		}
	}
	for _, v := range s.at(n).variables {
		if queryName.MatchString(v.code.text) && v.kind&functionType != 0 && v.node != s.child(s.function(n), "name") {
			for _, a := range subjects {
				checks = append(checks, truthOf(0.3*a.weight, v.code.followedBy("("+a.code.text+")")))
			}
		}
	}
	return checks
}
