// Package analysis computes the statistics of fixes in "Patching as Translation". docs/analysis.md defines them.
package analysis

import (
	"math"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/bpe"
	"github.com/tanto-repair/tanto/data/internal/lines"
	"github.com/tanto-repair/tanto/slicer"
)

// MaxTokens bounds a line, since its edit distance costs the square.
const MaxTokens = 1000

// Change is what the analyses need of one rewritten line.
type Change struct {
	// Owner and Commit keep related changes on one side when some are held out.
	Owner, Commit string

	old, fixed []string
	// tokenDistance and pieceDistance say how many lines away the fixed line's last token, or piece, is found.
	tokenDistance, pieceDistance int
	distance                     int
	jaccard, bleu                float64
	sameTypes                    bool
}

const nowhere = math.MaxInt

// Tokens drops the layout from words, and copies them so that their source can be freed.
func Tokens(words []string) []string {
	tokens := make([]string, len(words))
	for i, word := range words {
		tokens[i] = strings.Clone(strings.TrimPrefix(word, " "))
	}
	return tokens
}

// Measure compares a line with the words that replace it.
func Measure(language slicer.Language, code *lines.Code, line int, words []string, pieces *bpe.Vocabulary) Change {
	c := Change{old: Tokens(code.Words(line)), fixed: Tokens(words)}
	old, fixed := ngramsOf(c.old), ngramsOf(c.fixed)
	c.distance, c.jaccard, c.bleu = editDistance(c.old, c.fixed), jaccard(old, fixed), bleu(old, fixed)
	c.sameTypes = slices.EqualFunc(c.old, c.fixed, func(a, b string) bool { return typeOf(language, a) == typeOf(language, b) })
	tokensOn := func(line int) []string {
		words := code.Words(line)
		for i := range words {
			words[i] = strings.TrimPrefix(words[i], " ")
		}
		return words
	}
	c.tokenDistance = distanceToFind(slices.Clone(c.fixed), line, code.Lines(), tokensOn)
	c.pieceDistance = distanceToFind(pieces.Append(nil, c.fixed), line, code.Lines(), func(line int) []int32 { return pieces.Append(nil, tokensOn(line)) })
	return c
}

// distanceToFind is the least distance from a line within which all the wanted items occur.
func distanceToFind[T comparable](wanted []T, line, lines int, on func(line int) []T) int {
	for distance := 0; line-distance >= 1 || line+distance <= lines; distance++ {
		above, below := on(line-distance), on(line+distance)
		wanted = slices.DeleteFunc(wanted, func(item T) bool { return slices.Contains(above, item) || slices.Contains(below, item) })
		if len(wanted) == 0 {
			return distance
		}
	}
	return nowhere
}

const sharedKeywords = "break case catch class const continue default do else enum extends finally for if import instanceof new return static super switch this throw try void while "

var (
	scriptKeywords = strings.Fields(sharedKeywords + "async await debugger delete export function in let of typeof var with yield")
	javaKeywords   = strings.Fields(sharedKeywords + "abstract assert boolean byte char double final float implements int interface long native package private protected public short strictfp synchronized throws transient volatile")
)

func typeOf(language slicer.Language, token string) string {
	keywords, first := scriptKeywords, token[0]
	if language == slicer.Java {
		keywords = javaKeywords
	}
	isDigit := func(b byte) bool { return '0' <= b && b <= '9' }
	switch last := token[len(token)-1]; {
	case token == "true" || token == "false":
		return "boolean"
	case token == "null":
		return "null"
	case slices.Contains(keywords, token):
		return "keyword"
	case strings.IndexByte("\"'`", first) >= 0 || strings.IndexByte("\"'`", last) >= 0 || first == '/' && len(token) > 2:
		return "string"
	case isDigit(first) || first == '.' && len(token) > 1 && isDigit(token[1]):
		return "number"
	case len(token) == 1 && strings.Contains("()[]{};,.", token):
		return "separator"
	case strings.IndexByte("+-*/%&|^~!<>=?:.@", first) >= 0:
		return "operator"
	}
	return "name"
}
