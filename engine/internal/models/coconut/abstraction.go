package coconut

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/engine/internal/models/baseline"
)

const (
	// joiner stands between the parts of a name.
	joiner = baseline.FirstOwnClass + iota
	// These two, and baseline.Unknown, are placeholders, which a patch fills in from the input.
	anyString
	anyNumber
	reserved
)

func isPlaceholder(class int32) bool {
	return class == anyString || class == anyNumber || class == baseline.Unknown
}

// keptNumbers are the ones that are not abstracted.
var keptNumbers = []string{"0", "1", "8", "16", "32", "64"}

// reservedClass returns false for a piece that the vocabulary may have.
func reservedClass(piece string) (int32, bool) {
	switch {
	case piece == "":
		return joiner, true
	case baseline.IsString(piece):
		return anyString, true
	case baseline.IsNumber(piece) && !slices.Contains(keptNumbers, piece):
		return anyNumber, true
	}
	return 0, false
}

// startsPart says whether a name is cut before a letter: as in get|Item, XML|Http, max|_|size and utf|8.
func startsPart(before, letter, after rune) bool {
	return before == '_' || letter == '_' || unicode.IsDigit(before) != unicode.IsDigit(letter) ||
		unicode.IsUpper(letter) && (unicode.IsLower(before) || unicode.IsUpper(before) && unicode.IsLower(after))
}

// split cuts names into their parts, with an empty piece between every two.
func split(tokens []string) (pieces []string) {
	for _, token := range tokens {
		start, before := 0, rune(0)
		if baseline.IsName(token) {
			for i, letter := range token {
				after, _ := utf8.DecodeRuneInString(token[i+utf8.RuneLen(letter):])
				if i > 0 && startsPart(before, letter, after) {
					pieces, start = append(pieces, token[start:i], ""), i
				}
				before = letter
			}
		}
		pieces = append(pieces, token[start:])
	}
	return pieces
}

// join is the inverse of split. It fails unless each joiner stands between two parts.
func join(pieces []string) (tokens []string, ok bool) {
	for i, piece := range pieces {
		switch {
		case piece == "" && (i == 0 || i == len(pieces)-1 || pieces[i-1] == ""):
			return nil, false
		case i > 0 && pieces[i-1] == "":
			tokens[len(tokens)-1] += piece
		case piece != "":
			tokens = append(tokens, piece)
		}
	}
	return tokens, true
}

func learnedPieces(tokens []string) []string {
	pieces := split(tokens)
	for i, piece := range pieces {
		if _, is := reservedClass(piece); is {
			pieces[i] = ""
		}
	}
	return pieces
}

// codec abstracts the literals of one line, and puts them back.
type codec struct {
	vocabulary *baseline.Vocabulary
	// The pieces of the buggy line, and of its context on either side.
	line, above, below []string
}

// read gives one encoder the line, and the other its function, or as much of that around the line as fits.
func read(v *baseline.Vocabulary, line baseline.Line, rows int) baseline.View {
	line = baseline.InFunction(line)
	c := &codec{vocabulary: v, line: split(baseline.Tokens(line.Buggy))}
	c.above, c.below = baseline.Fit(split(baseline.Tokens(line.Above)), split(baseline.Tokens(line.Below)), rows-len(c.line), 0.5)
	inputs := [][]int32{append(c.classes(c.line), baseline.End), c.classes(slices.Concat(c.above, c.line, c.below))}
	return baseline.View{Inputs: inputs, After: []int32{baseline.End}, Codec: c}
}

func (c *codec) class(piece string) int32 {
	if class, is := reservedClass(piece); is {
		return class
	}
	return c.vocabulary.Class(piece)
}

func (c *codec) classes(pieces []string) []int32 {
	classes := make([]int32, len(pieces))
	for i, piece := range pieces {
		classes[i] = c.class(piece)
	}
	return classes
}

func (c *codec) Encode(tokens []string) []int32 { return c.classes(split(tokens)) }

func (c *codec) CanWrite(class int32) bool { return class != baseline.Start && class != baseline.End }

// mostDonors bounds the values that are tried for a placeholder.
const mostDonors = 8

// donors lists the pieces of the input that a placeholder stands for: those of the line, and then the nearest ones.
func (c *codec) donors(placeholder int32) (found []string) {
	pieces := slices.Clone(c.line)
	for distance := range max(len(c.above), len(c.below)) {
		if distance < len(c.above) {
			pieces = append(pieces, c.above[len(c.above)-1-distance])
		}
		if distance < len(c.below) {
			pieces = append(pieces, c.below[distance])
		}
	}
	for _, piece := range pieces {
		if len(found) < mostDonors && c.class(piece) == placeholder && !slices.Contains(found, piece) {
			found = append(found, piece)
		}
	}
	return found
}

// Decode gives a placeholder that lines up with one of the buggy line that one's value. A new placeholder is tried with each donor
// in turn. If the classes are those of the buggy line, the fix can only be another value, so all placeholders are tried in that way.
func (c *codec) Decode(classes []int32) (lines [][]string) {
	old := c.classes(c.line)
	from, unchanged := baseline.Align(old, classes, nil), slices.Equal(old, classes)
	pieces, donors := make([]string, len(classes)), make([][]string, len(classes))
	for i, class := range classes {
		if isPlaceholder(class) && (unchanged || from[i] < 0) {
			if donors[i] = c.donors(class); len(donors[i]) == 0 {
				return nil
			}
		}
		switch {
		case from[i] >= 0:
			pieces[i] = c.line[from[i]]
		case isPlaceholder(class):
			pieces[i] = donors[i][0]
		default:
			pieces[i] = c.vocabulary.Word(class)
		}
	}
	tokens, ok := join(pieces)
	if !ok {
		return nil
	}
	lines = append(lines, tokens)
	for i, first := range pieces {
		for _, donor := range donors[i] {
			if donor != first {
				tokens, _ = join(slices.Concat(pieces[:i], []string{donor}, pieces[i+1:]))
				lines = append(lines, tokens)
			}
		}
	}
	return lines
}
