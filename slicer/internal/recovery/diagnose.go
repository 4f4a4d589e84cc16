package recovery

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// Edit replaces a span of the source by a text.
type Edit struct {
	Span
	Text string
}

// Diagnosis is a syntax error, and the edits that get the parser past it, the likeliest first.
type Diagnosis struct {
	validity.Problem
	Edits []Edit
}

// Diagnose finds the first syntax error that is noticed within a span of the source, or whose repair lies there.
func Diagnose(d dialect.Dialect, source []byte, within Span) (Diagnosis, bool) {
	p := &parser{Result: Result{Grammar: d}, masked: masked{text: source}, budget: min(maxTries*len(source), maxBytesTried)}
	holds := func(offset int) bool { return within.Start <= p.inSource(offset) && p.inSource(offset) <= within.Stop }
	for {
		problems := validity.Problems(d, p.text)
		fatal := slices.IndexFunc(problems, func(p validity.Problem) bool { return p.Fatal })
		if fatal < 0 {
			// In a masked copy, an early error may be the mask's doing.
			early := slices.IndexFunc(problems, func(p validity.Problem) bool { return holds(p.Offset) })
			if early < 0 || !bytes.Equal(p.text, source) {
				return Diagnosis{}, false
			}
			return Diagnosis{Problem: problems[early]}, true
		}
		problem := problems[fatal]
		best, next, found := p.bestRepair(problem.Offset)
		if holds(problem.Offset) || found && holds(best.Stop) {
			goal := len(p.text)
			if found && next >= 0 {
				goal = next - len(best.text)
			}
			edits := p.edits(source, problem.Offset, goal)
			problem.Offset = p.inSource(problem.Offset)
			return Diagnosis{problem, edits}, true
		} else if !found {
			return Diagnosis{}, false
		}
		p.masked = best.apply(p.masked)
	}
}

const maxEdits = 3

// edits lists the repairs that are real code, unlike a mask, and after which the parser gets to the end or to another error at the goal.
func (p *parser) edits(source []byte, errorAt, goal int) (edits []Edit) {
	code := codeOnly(p.text)
	p.budget = maxBytesTried
	for _, r := range slices.Concat(keywordRepairs(code, errorAt), braceRepairs(code, errorAt), tagRepairs(p.text, code, errorAt), repairsNear(p.text, code, errorAt)) {
		if !isPlausible(r, code) {
			continue
		} else if len(edits) == maxEdits || !p.spend(1) {
			break
		}
		stops := validity.FatalOffset(p.Grammar, r.apply(p.masked).text)
		if stops < 0 || goal < len(p.text) && stops-len(r.text) == goal {
			if r.fill == 0 {
				r.Start = r.Stop
			}
			edits = append(edits, withLayout(source, Edit{p.spanInSource(r.Span), r.text}))
		}
	}
	return edits
}

// isPlausible rules out masks, the removal of words, and the repair of `f(a))` to `f(a)()`.
func isPlausible(r repair, code []byte) bool {
	switch {
	case r.fill == '$':
		return false
	case r.text == "":
		return strings.Contains("()[]{},;", string(code[r.Start:r.Stop]))
	}
	return r.text != "(" || !bytes.HasSuffix(code[:r.Stop], []byte(")"))
}

var keywords = strings.Fields(`async await break case catch class const continue default delete else export extends finally for from
	function import instanceof interface let new return static switch throw typeof var while yield`)

// keywordRepairs respells each word of a line, up to the error, that is one typo away from a keyword.
func keywordRepairs(code []byte, errorAt int) (repairs []repair) {
	const longestReach = 200 // bytes before the error, for a minified line
	isLetter := func(at int) bool { return at < len(code) && 'a' <= code[at]|0x20 && code[at]|0x20 <= 'z' }
	for start := max(lineAt(code, errorAt).Start, errorAt-longestReach); start <= errorAt; start++ {
		stop := start
		for isLetter(stop) {
			stop++
		}
		for _, keyword := range keywords {
			if word := string(code[start:stop]); len(word) > 2 && !slices.Contains(keywords, word) && isTypoOf(word, keyword) {
				repairs = append(repairs, repair{Span{start, stop}, ' ', keyword})
			}
		}
		start = stop
	}
	return repairs
}

// isTypoOf reports whether two words differ by one letter added, dropped or changed, or by two that are swapped.
func isTypoOf(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// withLayout gives an edit the white space that a person would.
func withLayout(source []byte, e Edit) Edit {
	code := codeOnly(source)
	line, lineEnd := lineAt(code, e.Stop), "\n"
	if bytes.Contains(source, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	switch {
	case e.Text == "" && lineAt(source, e.Start) == e.Span: // it has its line to itself
		e.Start = backOverBlanks(source, e.Start)
	case e.Text == "{":
		e.Text = " {"
	case strings.HasPrefix(e.Text, "}") && e.Stop == line.Stop:
		opening := e.Stop - 1
		for depth := 0; opening >= 0 && (code[opening] != '{' || depth > 0); opening-- {
			depth += strings.Count(string(code[opening]), "}") - strings.Count(string(code[opening]), "{")
		}
		if opening >= 0 && opening < line.Start {
			header := lineAt(source, opening).Start
			indent := source[len(bytes.TrimRight(source[:header], " \t")):header]
			end := lineAt(source, e.Stop).Stop // past a comment
			e = Edit{Span{end, end}, lineEnd + string(indent) + e.Text}
		}
	}
	return e
}
