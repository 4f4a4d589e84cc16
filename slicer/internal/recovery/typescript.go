package recovery

import (
	"bytes"
	"regexp"
	"slices"
	"sort"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
)

// tokenAt is the index of the last node that starts at or before an offset.
func tokenAt(nodes []concrete.Node, offset int) int {
	return max(0, sort.Search(len(nodes), func(i int) bool { return int(nodes[i].Start) > offset })-1)
}

var importCall = regexp.MustCompile(`import\(\s*(?:"[^"\n]*"|'[^'\n]*')\s*(?:,\s*\{[^()]*\}\s*)?\)`)

// maskImportTypes makes one name of each import("m") in a type, where the grammar knows few of its uses.
func (p *parser) maskImportTypes() {
	calls := slices.DeleteFunc(importCall.FindAllIndex(p.text, -1), func(call []int) bool {
		return bytes.HasSuffix(p.text[:call[0]], []byte("await "))
	})
	if len(calls) == 0 {
		return
	}
	guess, confirmed := p.clone(), p.clone()
	for _, call := range calls {
		fill(guess.text, call[0], call[1], '$')
	}
	nodes, _ := concrete.Parse(p.Grammar, guess.text)
	for _, call := range calls {
		if nodes != nil && startsType(nodes, call[0]) {
			fill(confirmed.text, call[0], call[1], '$')
		}
	}
	if !bytes.Equal(confirmed.text, p.text) {
		p.adoptUnlessWorse(confirmed)
	}
}

// startsType reports whether the name at an offset is a type's, or the start of what typeof takes in a type.
func startsType(nodes []concrete.Node, offset int) bool {
	i := tokenAt(nodes, offset)
	if int(nodes[i].Start) != offset {
		return false
	}
	for ; i > 0 && int(nodes[i].Start) == offset; i-- {
		if kind := nodes[i].Kind(); kind == "type_identifier" || kind == "nested_type_identifier" {
			return true
		}
	}
	return i > 0 && nodes[i-1].Kind() == "type_query"
}

const memberModifier = `(?:public|private|protected|static|declare|abstract|override|readonly|accessor)`

// In each of these, the group that matched is what the grammar rejects.
var (
	rejectedModifiers = regexp.MustCompile(`\bexport\s+(type)\s*\*|\bimport\s+(type)\s+[\w$]+\s*=\s*[\w$]+\s*[.;\n]|` +
		`\b` + memberModifier + `((?: +` + memberModifier + `)+) +[\w$#\["'*]|[<,]\s*(?:const )?(in out|in|out) +[A-Z]|` +
		`[{|,;\n][ \t]*(\+)[\w$]+\??:|\bexport\s+(opaque) type\b`)
	rejectedNames = regexp.MustCompile(`\b(using|abstract|accessor|unique|keyof|infer|asserts|satisfies)\??[:(]|` +
		`\((any|string|number|boolean|object|symbol)\) *=>`)
	rejectedEscapes = regexp.MustCompile("(\\\\[\\\\`$a-z])")
	bareGlobal      = regexp.MustCompile(`\n[ \t]+(global)\s*\{`)
	doubleAngle     = regexp.MustCompile(`<(<)\w+(?: extends |>\()`)
	usingInLoop     = regexp.MustCompile(`\bfor\s*(?:await\s*)?\(\s*((?:await +)?using) +[\w$]+ +of\b`)
	declaresName    = regexp.MustCompile(`^(?:[ \t]|/\*.*?\*/)+[\w$\x{80}-\x{10FFFF}]+\s*[=:]`)
	word            = regexp.MustCompile(`\S+`)
)

func groups(pattern *regexp.Regexp, text []byte) (spans []Span) {
	for _, match := range pattern.FindAllSubmatchIndex(text, -1) {
		for i := 2; i < len(match); i += 2 {
			if match[i] >= 0 {
				spans = append(spans, Span{match[i], match[i+1]})
			}
		}
	}
	return spans
}

// maskRejectedTypeScript respells the valid TypeScript and Flow that the grammar
// is known to reject. A guess that falls in a string or a comment does no harm.
func (p *parser) maskRejectedTypeScript() {
	next := p.clone()
	var hidden []Span
	for _, span := range groups(rejectedModifiers, p.text) {
		for _, at := range word.FindAllIndex(p.text[span.Start:span.Stop], -1) {
			hidden = append(hidden, Span{span.Start + at[0], span.Start + at[1]})
		}
		fill(next.text, span.Start, span.Stop, ' ')
	}
	for _, span := range groups(usingInLoop, p.text) {
		hidden = append(hidden, respellUsing(next.text, span)...)
	}
	for _, span := range groups(rejectedNames, p.text) {
		if name := string(p.text[span.Start:span.Stop]); p.text[span.Stop] != '(' || name != "keyof" && name != "satisfies" {
			next.text[span.Start] = '$'
		}
	}
	for _, span := range groups(rejectedEscapes, p.text) {
		fill(next.text, span.Start, span.Stop, '_')
	}
	var insertions []insertion
	for _, span := range groups(bareGlobal, p.text) {
		insertions = append(insertions, insertion{span.Start, "declare "})
	}
	for _, span := range groups(doubleAngle, p.text) {
		insertions = append(insertions, insertion{span.Start, " "})
	}
	p.adoptWithModifiers(next, hidden, insertions)
}

// respellUsing makes a const of the words using or await using, and returns the one that is then left out.
func respellUsing(text []byte, words Span) []Span {
	fill(text, words.Start, words.Stop, ' ')
	if copy(text[words.Start:], "const"); words.Stop-words.Start == len("using") {
		return nil
	}
	return []Span{{words.Stop - len("using"), words.Stop}}
}

// maskMisparsedTypeScript respells what the grammar misreads without an error.
func (p *parser) maskMisparsedTypeScript() {
	var usings []Span
	var insertions []insertion
	for i := 1; i+1 < len(p.Nodes); i++ {
		node := &p.Nodes[i]
		span := Span{int(node.Start), int(node.Stop)}
		switch node.Kind() {
		case "using": // as an assignment
			if !declaresName.Match(p.text[span.Stop:]) { // a name, not a declaration
				continue
			}
			if i >= 2 && p.Nodes[i-2].Kind() == "await" {
				span.Start = int(p.Nodes[i-2].Start)
			}
			usings = append(usings, span)
		case "non_null_expression": // new a!.B() as (new a)!.B()
			if operand := &p.Nodes[i+1]; operand.Kind() == "new_expression" && i+3 < len(p.Nodes) && p.Nodes[i+3].End == operand.End {
				insertions = append(insertions, insertion{int(p.Nodes[i+3].Start), "("}, insertion{span.Stop, ")"})
			}
		case "binary_expression": // f<T> at the end of a line, as two comparisons
			if end := instantiationEnd(p.text, p.Nodes, i); end > 0 {
				insertions = append(insertions, insertion{end, ";"})
			}
		case ">": // tag<T>`a` as two comparisons
			if bytes.HasPrefix(p.text[span.Stop:], []byte("`")) && (node.Field() == "operator" || p.hasErrors && p.Nodes[i+1].Kind() != "jsx_text") {
				insertions = append(insertions, insertion{span.Stop, "()"})
			}
		}
	}
	if len(usings)+len(insertions) == 0 {
		return
	}
	next := p.clone()
	var hidden []Span
	for _, span := range usings {
		hidden = append(hidden, respellUsing(next.text, span)...)
	}
	p.adoptWithModifiers(next, hidden, insertions)
}

// instantiationEnd is the offset past the > of a binary expression a < b > c that has a line end before c, or 0.
func instantiationEnd(text []byte, nodes []concrete.Node, i int) int {
	left := &nodes[i+1]
	if left.Kind() != "binary_expression" || nodes[nodes[i+2].End].Kind() != "<" || nodes[left.End].Kind() != ">" {
		return 0
	}
	end := int(nodes[left.End].Stop)
	if !bytes.Contains(text[end:pastBlanks(text, end)], []byte("\n")) {
		return 0
	}
	return end
}

// adoptWithModifiers adopts a masked copy unless it is worse, and notes the modifiers that it hides.
func (p *parser) adoptWithModifiers(next masked, hidden []Span, insertions []insertion) {
	old := p.masked
	if next = next.inserting(insertions...); bytes.Equal(next.text, old.text) || !p.adoptUnlessWorse(next) {
		return
	}
	for _, span := range hidden {
		p.Modifiers = append(p.Modifiers, old.spanInSource(span))
	}
	slices.SortFunc(p.Modifiers, func(a, b Span) int { return a.Start - b.Start })
}
