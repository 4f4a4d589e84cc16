package features

import (
	"math/bits"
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
	mark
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
	return mark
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

func split(text string) (segments []string) {
	for text != "" {
		var segment string
		segment, text = cutSegment(text)
		segments = append(segments, segment)
	}
	return segments
}

// lower changes ASCII letters alone, so that casing can undo it.
func lower(text string) string { return shift(text, upperLetter, len(text)) }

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
		if segment, text = cutSegment(text); isWord(segment) {
			set |= 1 << (hashOf(strings.TrimSuffix(segment, "s")) % 64)
		}
	}
	return set
}

// shared counts the items that two lists have in common at the start and then at the end.
func shared[T comparable](a, b []T) (prefix, suffix int) {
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

// far is the distance of spellings that are more than two slips apart.
const far = 3

// distance counts the insertions, deletions, replacements and swaps between two spellings, up to far.
func (s spelling) distance(other spelling) int {
	if gap := len(s.text) - len(other.text); gap >= far || -gap >= far ||
		bits.OnesCount64(s.letters&^other.letters) >= far || bits.OnesCount64(other.letters&^s.letters) >= far {
		return far
	}
	return slips(s.text, other.text, far)
}

func slips(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return min(len(a)+len(b), limit)
	}
	if limit == 1 {
		return 1
	}
	best := min(slips(a[1:], b[1:], limit-1), slips(a[1:], b, limit-1), slips(a, b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		best = min(best, slips(a[2:], b[2:], limit-1))
	}
	return 1 + best
}

// resembles allows a short text fewer slips, since any two short ones are close.
func (s spelling) resembles(other spelling) bool {
	return s.distance(other) <= min((len(s.text)+1)/3, far-1)
}
