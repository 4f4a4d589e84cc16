package recovery

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// respelling is a guess at what the grammar rejects in valid code, and how to spell it instead.
type respelling struct {
	Span
	text string // takes the span's place, padded with blanks; for an empty span it is inserted
	// confirm, if set, reports whether the guess was right. It gets the new tree and the span's offset there.
	confirm func(nodes []concrete.Node, offset int) bool
}

// hides reports whether the respelling blanks out a modifier, which the abstract tree must get back.
func (r respelling) hides() bool { return r.text == "" }

// rareSyntax lists constructs that the grammars lack. The pattern's group that matched is respelt.
var rareSyntax = []struct {
	pattern    *regexp.Regexp
	text       string
	javaScript bool // only that grammar lacks it
	firstByte  bool // the text replaces only that of the group
	confirm    func([]concrete.Node, int) bool
}{
	{pattern: regexp.MustCompile(`\b(accessor)[ \t]*(?:[ \t][\w$\x{80}-\x{10FFFF}]|[#\["'])`), javaScript: true, confirm: precedesFieldName},
	{pattern: regexp.MustCompile(`\bfor\s*\(\s*(using) +[\w$]+\s*=`), text: "const", javaScript: true},
	{pattern: regexp.MustCompile(`\bimport\s+(?:(defer)\s*\*|(source)\s+[\w$]+\s+from\b)`)},
	{pattern: regexp.MustCompile(`\b(import)\.(?:defer|source)\(`), text: "$", firstByte: true},
	// An overload of a default export need not have a name.
	{pattern: regexp.MustCompile(`\bexport\s+default\s+(?:async\s+)?function\s*()[(<]`), text: " $", confirm: namesSignature},
	{pattern: regexp.MustCompile(`\bexport\s+default\s+(abstract)\s+class\s*(?:[{<]|extends\b|implements\b)`)},
	{pattern: regexp.MustCompile(`\b(export)\s+import\s+(?:type\s+)?[\w$]+\s*=\s*require\(`)},
	{pattern: regexp.MustCompile(`\b(static)\s+(?:readonly\s*)?\[\s*[\w$]+\s*:`)},
	{pattern: regexp.MustCompile(`\bkeyof\s+(readonly)\b`)},
	// Variance, after a comment or before a name in lower case.
	{pattern: regexp.MustCompile(`(?:[<,/]|\n)\s*(?:(in) +(out)|(in|out)) +[\w$]+\s*(?:[,>=]|extends\b)`), confirm: precedesTypeParameter},
	// A generic call signature, where only a line end closes the member before it.
	{pattern: regexp.MustCompile(`\n[ \t]*()<(?:[^\n]*?>\(|\r?\n)`), text: ";", confirm: separatesCallSignature},
	// An escaped backtick in a template type.
	{pattern: regexp.MustCompile("(\\\\`)"), text: "__"},
	// In f<[T?]>(), the grammar takes the ? for that of a conditional expression, unless a comma follows.
	{pattern: regexp.MustCompile(`\?()\s*\]`), text: ","},
	// A mapped type need not give its values a type.
	{pattern: regexp.MustCompile(`\{\s*(?:readonly\s+)?\[\s*[\w$]+\s+in\s[^\[\]]+\]()\s*;?\s*\}`), text: ":$"},
	// A reserved word as a label in a tuple.
	{pattern: regexp.MustCompile(`[\[,]\s*(?:\.\.\.)?(const|false|import|new|null|this|true|typeof|void)\??:`), text: "$", firstByte: true},
}

// tokenAfter is the index of the first token that starts at or after an offset, other than a comment.
func tokenAfter(nodes []concrete.Node, offset int) int {
	i := tokenAt(nodes, offset)
	for i+1 < len(nodes) && (int(nodes[i].Start) < offset || int(nodes[i].End) > i+1 || isComment(&nodes[i])) {
		i++
	}
	return i
}

func precedesFieldName(nodes []concrete.Node, offset int) bool {
	i := tokenAfter(nodes, offset)
	if kind := nodes[i].Kind(); kind == "[" || kind == `"` || kind == "'" {
		i--
	}
	return nodes[i].Field() == "property"
}

func precedesTypeParameter(nodes []concrete.Node, offset int) bool {
	return nodes[max(tokenAfter(nodes, offset), 1)-1].Kind() == "type_parameter"
}

// separatesCallSignature reports whether the semicolon at an offset is needed, and comes before a call signature.
func separatesCallSignature(nodes []concrete.Node, offset int) bool {
	semicolon := tokenAfter(nodes, offset)
	previous := max(semicolon-1, 0)
	for previous > 0 && (isComment(&nodes[previous]) || isError(&nodes[previous])) {
		previous--
	}
	return semicolon+1 < len(nodes) && nodes[semicolon+1].Kind() == "call_signature" && !slices.Contains([]string{";", ",", "{"}, nodes[previous].Kind())
}

func namesSignature(nodes []concrete.Node, offset int) bool {
	name := tokenAfter(nodes, offset)
	return slices.ContainsFunc(nodes[max(0, name-3):name], func(n concrete.Node) bool { return n.Kind() == "function_signature" })
}

// One error can hide the next from the grammar, but seldom more than this often.
const maxRespellingRounds = 3

// respellNearErrors respells keywords that are used as names, and rare syntax. It
// looks only near errors, so it costs nothing elsewhere and leaves the rest of the tree alone.
func (p *parser) respellNearErrors() {
	for range maxRespellingRounds {
		var guesses []respelling
		for _, window := range p.errorWindows() {
			guesses = slices.Concat(guesses, keywordNames(p.text, window), p.rareSyntaxIn(window))
		}
		if !p.adoptRespellings(guesses) {
			return
		}
	}
}

// An error is noticed up to this many lines away from its cause.
const errorWindowLines = 2

// errorWindows lists the lines around the tree's errors, in order and without overlap.
func (p *parser) errorWindows() (windows []Span) {
	for i := range p.Nodes {
		node := &p.Nodes[i]
		if !isError(node) {
			continue
		}
		window := linesAround(p.text, Span{int(node.Start), int(node.Stop)}, errorWindowLines)
		if last := len(windows) - 1; last >= 0 && window.Start <= windows[last].Stop {
			windows[last].Stop = max(windows[last].Stop, window.Stop)
		} else {
			windows = append(windows, window)
		}
	}
	return windows
}

func (p *parser) rareSyntaxIn(window Span) (guesses []respelling) {
	for _, syntax := range rareSyntax {
		if syntax.javaScript && p.Grammar != dialect.JavaScript {
			continue
		}
		for _, span := range groups(syntax.pattern, p.text[window.Start:window.Stop]) {
			guess := respelling{Span{window.Start + span.Start, window.Start + span.Stop}, syntax.text, syntax.confirm}
			if syntax.firstByte {
				guess.Stop = guess.Start + 1
			}
			guesses = append(guesses, guess)
		}
	}
	return guesses
}

// adoptRespellings applies the guesses that the new tree confirms, if the tree then has fewer errors.
func (p *parser) adoptRespellings(guesses []respelling) bool {
	if len(guesses) == 0 {
		return false
	}
	slices.SortStableFunc(guesses, func(a, b respelling) int { return a.Start - b.Start })
	next := p.respelt(guesses)
	nodes, hasErrors := concrete.Parse(p.Grammar, next.text)
	if nodes == nil {
		return false
	}
	var confirmed []respelling
	inserted := 0
	for _, guess := range guesses {
		if guess.confirm == nil || guess.confirm(nodes, guess.Start+inserted) {
			confirmed = append(confirmed, guess)
		}
		if guess.Start == guess.Stop {
			inserted += len(guess.text)
		}
	}
	if len(confirmed) == 0 {
		return false
	} else if len(confirmed) < len(guesses) {
		next = p.respelt(confirmed)
		nodes, hasErrors = concrete.Parse(p.Grammar, next.text)
	}
	if errorCost(nodes) >= errorCost(p.Nodes) {
		return false
	}
	for _, guess := range confirmed {
		if guess.hides() {
			p.Modifiers = append(p.Modifiers, p.spanInSource(guess.Span))
		}
	}
	slices.SortFunc(p.Modifiers, func(a, b Span) int { return a.Start - b.Start })
	p.masked, p.Nodes, p.hasErrors = next, nodes, hasErrors
	return true
}

func (d masked) respelt(guesses []respelling) masked {
	d = d.clone()
	var insertions []insertion
	for _, guess := range guesses {
		if guess.Start == guess.Stop {
			insertions = append(insertions, insertion{guess.Start, guess.text})
		} else {
			copy(d.text[guess.Start:guess.Stop], guess.text+strings.Repeat(" ", guess.Stop-guess.Start))
		}
	}
	return d.inserting(insertions...)
}
