package features

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer"
	"github.com/tanto-repair/tanto/data/internal/lex"
)

// Novelty is how much a change writes that its file gives no hint of. Training takes fewer of the novel ones, which can only be memorised.
type Novelty uint8

// The degrees of novelty.
const (
	Guessable   Novelty = iota // every name and string is in the file, standard, imported, or a respelling
	PartlyNovel                // it brings one new word, or writes much
	Unguessable                // as are reworded prose, and a name that the rest of its commit introduces
)

const (
	mostNewWords = 1
	// A change that writes more tokens than these is partly novel, or unguessable.
	manyTokens, tooManyTokens = 8, 16
)

// novelty needs no parse.
func (r *record) novelty() Novelty {
	start := strings.LastIndexByte(r.text[:r.fix.Start], '\n') + 1
	rest, _, _ := strings.Cut(r.text[r.fix.End:], "\n")
	before := tokensOf(r.text[start:r.fix.End] + rest)
	oldTokens, added, newWords := slices.Clone(before), 0, 0
	for _, token := range tokensOf(r.text[start:r.fix.Start] + r.fix.Text + rest) {
		if i := slices.Index(before, token); i >= 0 {
			before = slices.Delete(before, i, i+1)
			continue
		}
		added++
		inner := strings.Trim(token, `'"`)
		if len(inner) > 2 && markNumbers[inner] == noMark && !strings.Contains(r.text, inner) && !strings.Contains(r.exports, inner) && !infer.IsStandard(inner) {
			newWords += countNewWords(inner, oldTokens)
		}
	}
	// What a rewrite removes, and each further line that it touches, are choices to guess too.
	size := added
	if added > 0 {
		size += len(before)/3 + 2*strings.Count(strings.TrimSpace(r.fix.Text), "\n")
	}
	switch {
	case newWords > mostNewWords || size > tooManyTokens || newWords > 0 && size > manyTokens:
		return Unguessable
	case newWords > 0 || size > manyTokens:
		return PartlyNovel
	}
	return Guessable
}

// mostLexed bounds the work on a change that is far too large to learn from.
const mostLexed = 4000

func tokensOf(text string) (tokens []string) {
	text = text[:min(len(text), mostLexed)]
	lex.EachToken([]byte(text), func(start, stop int) { tokens = append(tokens, text[start:stop]) })
	return tokens
}

// countNewWords counts those of a value that the old token which is most like it lacks.
func countNewWords(value string, oldTokens []string) int {
	words, spelt := wordsOf(value), spellingOf(value)
	fewest := len(words)
	for _, old := range oldTokens {
		if classOf(value[0]) != digit && spelt.resembles(spellingOf(strings.Trim(old, `'"`))) {
			return 0
		}
		oldWords, missing := wordsOf(old), 0
		for _, word := range words {
			if !slices.Contains(oldWords, word) {
				missing++
			}
		}
		fewest = min(fewest, missing)
	}
	// Another word in a sentence is a matter of taste.
	if strings.Count(value, " ") > 1 {
		return 2 * fewest
	}
	return fewest
}
