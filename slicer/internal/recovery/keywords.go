package recovery

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

// A contextual keyword, such as unique, is a name wherever it has no meaning as a keyword. The grammars take it for the
// keyword wherever that might follow: i < unique.length could start as i<unique symbol>. With $ for its first letter it is a name.

// prefixKeywords are keywords only before a word, or before one of the marks given here.
var prefixKeywords = map[string]string{
	"asserts": "", "infer": "", "interface": "", "namespace": "", "unique": "", "using": "",
	"abstract": `[#'"*`, "accessor": `[#'"`, "declare": `[#'"`, "get": `[#'"`, "set": `[#'"`, "module": `'"`,
	"override": `[{#'"*`, "private": `[{#'"*`, "protected": `[{#'"*`, "public": `[{#'"*`, "static": `[{#'"*`,
	"async": `[#'"*(<`, "keyof": "[{('\"`-", "readonly": `[{(#'"`, "let": "[{", "type": "{*",
}

// typeKeywords are keywords wherever they stand for a type, which only the tree can tell.
var typeKeywords = []string{"any", "boolean", "never", "number", "object", "string", "symbol", "undefined", "unknown"}

// otherKeywords are told from names by neither of those rules.
var otherKeywords = []string{"as", "await", "from", "is", "of", "require", "satisfies", "yield"}

var wordPattern = regexp.MustCompile(`[\w$\x{80}-\x{10FFFF}]+`)

func wordsIn(text []byte, window Span) (words []Span) {
	for _, at := range wordPattern.FindAllIndex(text[window.Start:window.Stop], -1) {
		words = append(words, Span{window.Start + at[0], window.Start + at[1]})
	}
	return words
}

func asName(text []byte, word Span) respelling {
	guess := respelling{Span: Span{word.Start, word.Start + 1}, text: "$"}
	if slices.Contains(typeKeywords, string(text[word.Start:word.Stop])) {
		guess.confirm = isNoType
	}
	return guess
}

// isNoType reports whether the name at an offset is a variable, a label or the like.
func isNoType(nodes []concrete.Node, offset int) bool {
	token := &nodes[tokenAt(nodes, offset)]
	return int(token.Start) == offset && (token.Kind() != "type_identifier" || token.Field() == "name")
}

// restoreTypeKeywords takes back the guesses that looked like names only because of errors that have since been mended.
func (p *parser) restoreTypeKeywords(source []byte) {
	next := p.clone()
	for i := range p.Nodes {
		node := &p.Nodes[i]
		if node.Kind() != "type_identifier" || node.Field() == "name" || node.Start == node.Stop || p.text[node.Start] != '$' {
			continue
		}
		span := p.spanInSource(Span{int(node.Start), int(node.Stop)})
		if word := string(source[span.Start:span.Stop]); slices.Contains(typeKeywords, word) && word[1:] == string(p.text[node.Start+1:node.Stop]) {
			next.text[node.Start] = word[0]
		}
	}
	if !bytes.Equal(next.text, p.text) {
		p.adoptUnlessWorse(next)
	}
}

// keywordNames lists the contextual keywords in a window that may be names, to judge by what follows them.
func keywordNames(text []byte, window Span) (guesses []respelling) {
	previous := ""
	for _, span := range wordsIn(text, window) {
		word := string(text[span.Start:span.Stop])
		marks, isPrefix := prefixKeywords[word]
		if isPrefix && !continuesKeyword(text[span.Stop:], marks) || slices.Contains(typeKeywords, word) && (word != "symbol" || previous != "unique") {
			guesses = append(guesses, asName(text, span))
		}
		previous = word
	}
	return guesses
}

// continuesKeyword reports whether text starts with a word, one of the marks, or a comment, which may hide either.
func continuesKeyword(text []byte, marks string) bool {
	text = bytes.TrimLeft(text, blanks)
	return len(text) > 0 && (isNameByte(text[0]) && strings.IndexByte(".:-", text[0]) < 0 || strings.IndexByte(marks, text[0]) >= 0 ||
		bytes.HasPrefix(text, []byte("/*")) || bytes.HasPrefix(text, []byte("//")))
}

// The search for a keyword that is a name tries this many for one error.
const maxKeywordTries = 8

// respellOneKeyword tries the contextual keywords around an error as names, nearest first, and reports whether one helped.
// A real keyword is needed where it stands, so esbuild rejects the text without it.
func (p *parser) respellOneKeyword(failure Span) bool {
	words := slices.DeleteFunc(wordsIn(p.text, linesAround(p.text, failure, 1)), func(span Span) bool {
		word := string(p.text[span.Start:span.Stop])
		_, isPrefix := prefixKeywords[word]
		return !isPrefix && !slices.Contains(otherKeywords, word) && !slices.Contains(typeKeywords, word)
	})
	distance := func(word Span) int { return max(word.Start-failure.Start, failure.Start-word.Stop, 0) }
	slices.SortStableFunc(words, func(a, b Span) int { return distance(a) - distance(b) })
	var names []respelling
	for _, word := range words[:min(len(words), maxKeywordTries)] {
		guess := []respelling{asName(p.text, word)}
		if !p.spend(1) || validity.FatalOffset(p.Grammar, p.respelt(guess).text) >= 0 {
			continue
		}
		if p.spend(grammarCost) && p.adoptRespellings(guess) {
			return true
		}
		names = append(names, guess...)
	}
	return len(names) > 1 && p.spend(grammarCost) && p.adoptRespellings(names)
}
