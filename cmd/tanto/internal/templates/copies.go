package templates

import (
	"slices"
	"strings"
	"unicode"
)

// addCopy adds the case that a list lacks: a copy of one of its items, with a word of the failing tests in place of a name or a string.
// The list may be one of elements, properties, labels, operands or statements.
func addCopy(s *site, n int) {
	if !s.startsHere(n) || len(s.hints.words) == 0 {
		return
	}
	start, stop, parent := s.Nodes[n].Start, s.Nodes[n].Stop, s.parent(n)
	switch {
	case s.is(n, "switch_case"):
		for _, o := range s.copiesOf(1, s.child(n, "value")) {
			s.splice(o.weight, start, start, "case "+o.code.text+":"+s.separator(n))
		}
	case s.is(parent, "array", "object"):
		separator := " "
		if _, isFirstOnLine := s.indentation(n); isFirstOnLine {
			separator = s.separator(n)
		}
		// Only the last item of a line is copied, since the others would give much the same.
		if next := s.Nodes[n].End; next == s.Nodes[parent].End || !s.startsHere(next) {
			for _, o := range s.copiesOf(1.5, n) {
				s.splice(o.weight, stop, stop, ","+separator+o.code.text)
			}
		}
	case s.is(n, "expression_statement") && s.isListed(n):
		for _, o := range s.copiesOf(0.3, n) {
			s.insertAfter(o.weight, n, o.code.text)
		}
	case s.takesCondition(n):
		operator := "||"
		if strings.HasPrefix(s.operator(n), "!") {
			operator = "&&"
		}
		for _, o := range s.copiesOf(1, n) {
			s.replace(o.weight, n, binary(s.code(n), operator, o.code))
		}
	}
}

// copiesOf replaces each name or string of node n in turn, wherever n has it, by each word of the failing tests.
func (s *site) copiesOf(total float64, n int) []option {
	if n == none || s.size(n) > maxBorrowedNodes {
		return nil
	}
	leaves := map[string][]int{}
	var names []string
	for leaf := n; leaf < s.Nodes[n].End; leaf++ {
		name := strings.Trim(s.text(leaf), `'"`)
		isGlobal := s.is(leaf, "identifier") && s.Declaration(leaf) == none
		if isGlobal || s.is(leaf, "property_identifier") && resultTypes[name] == 0 || s.is(leaf, "string") && wordPattern.FindString(name) == name && name != "" {
			if leaves[name] = append(leaves[name], leaf); len(leaves[name]) == 1 {
				names = append(names, name)
			}
		}
	}
	var copies []option
	for _, name := range names {
		isString := !slices.ContainsFunc(leaves[name], func(leaf int) bool { return !s.is(leaf, "string") })
		for _, word := range ranked(s.hints.words) {
			if !isString && !namePattern.MatchString(word.code.text) || leaves[word.code.text] != nil {
				continue
			}
			text, end := "", s.Nodes[n].Start
			for _, leaf := range leaves[name] {
				text, end = text+string(s.Source[end:s.Nodes[leaf].Start])+strings.Replace(s.text(leaf), name, word.code.text, 1), s.Nodes[leaf].Stop
			}
			weight := word.weight * float64(len(leaves[name])) * likeness(name, word.code.text)
			if unicode.IsUpper(rune(name[0])) != unicode.IsUpper(rune(word.code.text[0])) {
				weight *= 0.2
			}
			if isString {
				weight *= 3
			}
			copies = append(copies, option{code{text + string(s.Source[end:s.Nodes[n].Stop]), s.code(n).precedence}, weight})
		}
	}
	return share(total, copies)
}
