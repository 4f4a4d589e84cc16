package features

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// class sorts bytes, and the segments that start with them.
type class uint8

const (
	noClass class = iota
	lowerLetter
	upperLetter
	digit
	space
	punctuation
	classes
)

// classOf takes every byte beyond ASCII for a lower-case letter, so no character is cut.
func classOf(b byte) class {
	switch {
	case 'a' <= b && b <= 'z', b >= 0x80:
		return lowerLetter
	case 'A' <= b && b <= 'Z':
		return upperLetter
	case '0' <= b && b <= '9':
		return digit
	case b <= ' ':
		return space
	}
	return punctuation
}

func isWord(segment string) bool { return segment != "" && classOf(segment[0]) <= digit }

// cutSegment takes one word, number or other byte: parseHTTPUrl_2 is parse, HTTP, Url, _ and 2.
func cutSegment(text string) (segment, rest string) {
	run := func(from int, of class) int {
		for from < len(text) && classOf(text[from]) == of {
			from++
		}
		return from
	}
	end := 1
	switch first := classOf(text[0]); first {
	case lowerLetter, digit:
		end = run(1, first)
	case upperLetter:
		if end = run(1, upperLetter); end == 1 {
			end = run(1, lowerLetter)
		} else if run(end, lowerLetter) > end {
			end--
		}
	}
	return text[:end], text[end:]
}

// usualSegments is a capacity that spares most values an allocation.
const usualSegments = 16

func appendSegments(segments []string, text string) []string {
	for text != "" {
		var segment string
		segment, text = cutSegment(text)
		segments = append(segments, segment)
	}
	return segments
}

func split(text string) []string { return appendSegments(nil, text) }

// eachWord yields a text's words and numbers in lower case. It cuts them from `lowered`, which starts with that text in lower case.
func eachWord(text, lowered string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			var segment string
			segment, text = cutSegment(text)
			if isWord(segment) && !yield(lowered[:len(segment)]) {
				return
			}
			lowered = lowered[len(segment):]
		}
	}
}

func wordsOf(text string) []string { return slices.Collect(eachWord(text, lower(text))) }

// lower changes ASCII letters alone, so that casing can undo it.
func lower(text string) string { return shift(text, upperLetter, len(text)) }

func lowerByte(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func appendLower(to []byte, text string) []byte {
	for i := range len(text) {
		to = append(to, lowerByte(text[i]))
	}
	return to
}

// shift flips the case of the first `count` bytes, where they are of one class.
func shift(text string, from class, count int) string {
	var flipped []byte
	for i := range min(count, len(text)) {
		if classOf(text[i]) == from && text[i] < 0x80 {
			if flipped == nil {
				flipped = []byte(text)
			}
			flipped[i] ^= 'a' - 'A'
		}
	}
	if flipped == nil {
		return text
	}
	return string(flipped)
}

// casing is how a lower-case word is written.
type casing uint8

const (
	lowerCase casing = iota
	capitalised
	upperCase
	casings
)

func casingOf(word string) casing {
	switch {
	case word == "" || classOf(word[0]) != upperLetter:
		return lowerCase
	case len(word) > 1 && classOf(word[1]) == upperLetter:
		return upperCase
	}
	return capitalised
}

func (c casing) of(word string) string {
	return shift(word, lowerLetter, [casings]int{0, 1, len(word)}[c])
}

// unquoted is a string's text, or any other value as it is.
func unquoted(value string) string {
	if isString(value) {
		return value[1 : len(value)-1]
	}
	return value
}

func isString(value string) bool {
	return len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"'
}

func quoted(text string) string { return `"` + text + `"` }

// hashOf is FNV-1a without regard to case.
func hashOf(word string) uint32 {
	hash := uint32(2166136261)
	for i := range len(word) {
		hash = (hash ^ uint32(word[i]|0x20)) * 16777619
	}
	return hash ^ hash>>15
}

// wordBits has a bit for each word of a text, so that two texts' shared words can be guessed at once.
func wordBits(text string) (set uint64) {
	for text != "" {
		var segment string
		segment, text = cutSegment(text)
		if isWord(segment) {
			set |= 1 << (hashOf(strings.TrimSuffix(segment, "s")) % 64)
		}
	}
	return set
}

// commonEnds counts the items that two lists have in common at the start and then at the end.
func commonEnds[T comparable](a, b []T) (prefix, suffix int) {
	most := min(len(a), len(b))
	for prefix < most && a[prefix] == b[prefix] {
		prefix++
	}
	for prefix+suffix < most && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}

// spelling is a lower-case text, with a bit for each of its characters.
type spelling struct {
	text    string
	letters uint64
}

func spellingOf(text string) spelling {
	s := spelling{text: lower(text)}
	for i := range len(s.text) {
		s.letters |= 1 << (s.text[i] % 64)
	}
	return s
}

// far is the distance of spellings that are more than two edits apart.
const far = 3

// distance counts the insertions, deletions, replacements and swaps between two spellings, up to far.
func (s spelling) distance(other spelling) int {
	if !s.mayBeWithin(other, far-1) {
		return far
	}
	return editDistance(s.text, other.text, far)
}

// mayBeWithin is a quick test that most pairs fail: an edit changes the length by 1 at most, and the set of letters by 2.
func (s spelling) mayBeWithin(other spelling, edits int) bool {
	return uint(len(s.text)-len(other.text)+edits) <= uint(2*edits) && bits.OnesCount64(s.letters^other.letters) <= 2*edits
}

// editDistance gives the limit for any larger distance.
func editDistance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return min(len(a)+len(b), limit)
	}
	if limit == 1 {
		return 1
	}
	best := min(editDistance(a[1:], b[1:], limit-1), editDistance(a[1:], b, limit-1), editDistance(a, b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		best = min(best, editDistance(a[2:], b[2:], limit-1))
	}
	return 1 + best
}

// tolerance allows a short text fewer edits, since any two short ones are close.
func (s spelling) tolerance() int { return min((len(s.text)+1)/3, far-1) }

func (s spelling) resembles(other spelling) bool {
	edits := s.tolerance()
	return s.mayBeWithin(other, edits) && editDistance(s.text, other.text, edits+1) <= edits
}
