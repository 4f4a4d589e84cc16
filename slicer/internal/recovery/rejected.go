package recovery

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

var (
	reservedWord = regexp.MustCompile(`\b(?:break|case|catch|class|const|continue|debugger|default|delete|do|else|export|` +
		`extends|false|finally|for|function|if|import|in|instanceof|new|null|return|super|switch|this|throw|true|try|` +
		`typeof|var|void|while|with)\b`)
	usingAsName      = regexp.MustCompile(`\b(using)\s*=`)
	moduleNames      = regexp.MustCompile(`\b(?:import|export)\s*(?:[\w$]+\s*,\s*)?(\{[^{}]*\}|\*\s*as\s+\w+)`)
	moduleAttributes = regexp.MustCompile(`\bexport\s*(?:type\s*)?(?:\{[^{}]*\}|\*[\s\w$]*)\s*from\s*(["'][^"'\n]*["']\s*(?:with|assert)\s*\{[^{}]*\})`)
	importAssertions = regexp.MustCompile(`\b(?:from|import)\s*(["'][^"'\n]*["']\s*assert\s*\{[^{}]*\})`)
)

// maskRejected respells the valid code that the grammar is known to reject. It
// guesses widely, then takes back the guesses that the new tree shows to be wrong.
func (p *parser) maskRejected() {
	source := p.text
	text := bytes.Clone(source)
	hasJSX := false
	for at, c := range source {
		if c == '<' && p.Grammar != dialect.TypeScript {
			names, _ := tagNames(source, at+1)
			for _, name := range names {
				capitalise(text, name)
			}
			hasJSX = hasJSX || len(names) > 0 || bytes.HasPrefix(source[at:], []byte("</>"))
		}
	}
	if hasJSX {
		text = bytes.ReplaceAll(text, []byte("&"), []byte("|"))
	}
	for _, match := range moduleNames.FindAllSubmatchIndex(source, -1) {
		capitalise(text, Span{match[2], match[3]})
	}
	for _, span := range groups(usingAsName, source) {
		text[span.Start] = 'U'
	}
	// The attributes become part of the module's name.
	attributed := groups(moduleAttributes, source)
	if p.Grammar == dialect.JavaScript {
		attributed = append(attributed, groups(importAssertions, source)...)
	}
	for _, span := range attributed {
		fill(text, span.Start+1, span.Stop, ' ')
		text[span.Stop-1] = text[span.Start]
	}
	if bytes.Equal(text, source) {
		return
	}
	guessed, _ := concrete.Parse(p.Grammar, text)
	if guessed == nil {
		return
	}
	for i := range guessed {
		if node := &guessed[i]; strings.HasPrefix(node.Kind(), "|") {
			copy(text[node.Start:node.Stop], source[node.Start:node.Stop])
		}
	}
	p.adoptUnlessWorse(masked{text, p.added})
}

// capitalise turns the reserved words in a span into ordinary names.
func capitalise(text []byte, span Span) {
	for _, word := range reservedWord.FindAllIndex(text[span.Start:span.Stop], -1) {
		text[span.Start+word[0]] -= 'a' - 'A'
	}
}

const maxTagBytes = 4 << 10

// tagNames lists the element and attribute names of the JSX tag whose < is
// before an offset, and gives the offset of its >, or 0 if no tag is there.
func tagNames(source []byte, at int) (names []Span, end int) {
	limit := min(len(source), at+maxTagBytes)
	for depth := 0; at < limit; at++ {
		switch c := source[at]; {
		case c == '{' && len(names) > 0:
			depth++
		case c == '}' && depth > 0:
			depth--
		case depth > 0:
		case c == '>':
			return names, at
		case (c == '"' || c == '\'') && len(names) > 0:
			at += 1 + bytes.IndexByte(source[at+1:limit], c)
		case isNameByte(c):
			if !isNameByte(source[at-1]) {
				names = append(names, Span{Start: at})
			}
			names[len(names)-1].Stop = at + 1
		case c != '/' && (len(names) == 0 || strings.IndexByte("= \t\r\n", c) < 0):
			return nil, 0
		}
	}
	return nil, 0
}

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c >= 0x80 || strings.IndexByte("_$.:-", c) >= 0
}
