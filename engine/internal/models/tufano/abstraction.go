package tufano

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/engine/internal/models/baseline"
)

// A token that the vocabulary lacks becomes a placeholder of its kind, such as METHOD_2, numbered by its first appearance.
type kind int32

const (
	variable kind = iota
	method
	typeName
	text // a string, a regular expression or the text of a template
	number
	jsxTag
	jsxAttribute
	kinds
)

const (
	// lineEnd follows each line, so that a search can tell where the line that it was given ends.
	lineEnd          = baseline.FirstOwnClass
	firstPlaceholder = lineEnd + 1
	// perKind is the number of placeholders of each kind. Further tokens are unknown.
	perKind  = 30
	reserved = firstPlaceholder + int32(kinds)*perKind
)

// placeholder counts from 0.
func placeholder(k kind, number int32) int32 { return firstPlaceholder + int32(k)*perKind + number }

// kindOf judges one of some words by its spelling and its neighbours. An empty word ends a line.
func kindOf(words []string, i int) kind {
	at := func(i int) string {
		if i < 0 || i >= len(words) {
			return ""
		}
		return words[i]
	}
	token, before := baseline.Token(words[i]), baseline.Token(at(i-1))
	first, _ := utf8.DecodeRuneInString(token)
	// In i<n and List<T> the bracket touches a name on its left, and a tag's does not.
	opensTag := before == "<" && (at(i-1) != before || !baseline.IsName(baseline.Token(at(i-2))))
	switch {
	case baseline.IsNumber(token):
		return number
	case !baseline.IsName(token):
		return text
	case words[i] == token && (opensTag || at(i-1) == "/" && strings.HasSuffix(at(i-2), "<")):
		return jsxTag
	case at(i+1) == "=" && (at(i+2) == "{" || baseline.IsString(at(i+2))):
		return jsxAttribute
	case unicode.IsUpper(first) && strings.ToUpper(token) != token:
		return typeName
	case baseline.Token(at(i+1)) == "(":
		return method
	}
	return variable
}

// read abstracts the line's function, or as much of it around the line as fits. The encoder is not told which line is buggy,
// and the decoder writes all of the function again.
func read(v *baseline.Vocabulary, line baseline.Line, rows int) baseline.View {
	line = baseline.InFunction(line)
	above, below := baseline.Fit(line.Above, line.Below, rows-len(line.Buggy)-1, 0.5)
	words := slices.Concat(above, line.Buggy, []string{""}, below)
	lexicon, classes := baseline.NewLexicon(v), make([]int32, len(words))
	var used [kinds]int32
	for i, word := range words {
		token := baseline.Token(word)
		if word == "" {
			classes[i] = lineEnd
		} else if classes[i] = lexicon.Class(token); classes[i] != baseline.Unknown {
			continue
		} else if k := kindOf(words, i); used[k] < perKind {
			classes[i] = placeholder(k, used[k])
			lexicon.Bind(token, classes[i])
			used[k]++
		}
	}
	after := append(slices.Clone(classes[len(above)+len(line.Buggy):]), baseline.End)
	return baseline.View{Inputs: [][]int32{classes}, Before: classes[:len(above)], After: after, Codec: lexicon}
}
