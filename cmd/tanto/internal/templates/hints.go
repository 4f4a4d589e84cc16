package templates

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Hints are the literals and names in the output of failing tests, in order of first mention.
type Hints struct {
	numbers, names []string
	// strings are without their quotes.
	strings []string
	// differences turn an actual string into the expected one, or the reverse.
	differences []difference
	// missing are the names that an error says are undefined, or were read from nothing.
	missing []string
	// words and marks are those of the failing tests' code that the other tests have least, such as the name of an option. A mark is one character.
	words, marks []string
}

// Test is the text of a failing test, and that of the whole file in which it stands.
type Test struct{ Title, Code, File string }

type difference struct{ from, to string }

var (
	colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// valueLine matches the lines on which assertions show values: sentences, the lines of a diff, and a value on a line of its own.
	valueLine     = regexp.MustCompile(`(?i)expected|received|actual|error|!==?|did you mean|^\s*(?:[-+]\s*\S|["\x27]|\d+(?:\.\d+)?\s*$)`)
	quotedText    = regexp.MustCompile(`"((?:[^"\\]|\\.){0,120})"|'((?:[^'\\]|\\.){0,120})'`)
	numberPattern = regexp.MustCompile(`(?:^|[\s\[(,])(-?\d+(?:\.\d+)?)\b`)
	keyPattern    = regexp.MustCompile(`^\s*[-+]\s+"?([A-Za-z_$][\w$]*)"?:`)
	namePattern   = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)
	wordPattern   = regexp.MustCompile(`[A-Za-z_$][\w$]*(?:-[a-z]+)*`)
	markPattern   = regexp.MustCompile(`[^\sA-Za-z]`)
	missingName   = regexp.MustCompile(`\(reading '([\w$]+)'\)|([\w$]+) is not (?:a function|defined|iterable)|(?:Property|find name) '([\w$]+)'`)
)

const maxHints, maxHintLineBytes = 16, 1000

// ReadHints takes them from the output of the failing tests, and from their code.
func ReadHints(output string, tests ...Test) (h Hints) {
	add := func(list *[]string, text string) {
		if len(*list) < maxHints && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	previous := ""
	for line := range strings.Lines(colours.ReplaceAllString(output, "")) {
		if len(line) > maxHintLineBytes || !valueLine.MatchString(line) {
			continue
		}
		// Mocha shows strings without quotes, as a line that starts with - and one that starts with +.
		line = strings.TrimSpace(line)
		if len(previous) > 1 && len(line) > 1 && previous[0] == '-' && line[0] == '+' && len(h.differences) < maxHints {
			h.differences = append(h.differences, differencesOf(previous[1:], line[1:])...)
		}
		previous = line
		for _, match := range quotedText.FindAllStringSubmatch(line, -1) {
			text := match[1] + match[2]
			add(&h.strings, text)
			if namePattern.MatchString(text) {
				add(&h.names, text)
			}
		}
		for _, match := range numberPattern.FindAllStringSubmatch(line, -1) {
			add(&h.numbers, match[1])
		}
		for _, match := range missingName.FindAllStringSubmatch(line, -1) {
			add(&h.missing, match[1]+match[2]+match[3])
		}
		if match := keyPattern.FindStringSubmatch(line); match != nil {
			add(&h.names, match[1])
		}
	}
	for i := 1; i < len(h.strings); i++ {
		h.differences = append(h.differences, differencesOf(h.strings[i-1], h.strings[i])...)
	}
	h.words, h.marks = rarest(wordPattern, tests), rarest(markPattern, tests)
	for _, word := range h.words {
		if namePattern.MatchString(word) {
			add(&h.names, word)
		}
	}
	return h
}

// rarest ranks the matches in some tests by the share of their uses that lies in those tests.
func rarest(pattern *regexp.Regexp, tests []Test) (texts []string) {
	count := func(text string) map[string]float64 {
		counts := map[string]float64{}
		for _, match := range pattern.FindAllString(text, -1) {
			counts[match]++
		}
		return counts
	}
	weights := map[string]float64{}
	for _, test := range tests {
		inTitle, inCode, inFile := count(test.Title), count(test.Code), count(test.File)
		for text, uses := range count(test.Title + "\n" + test.Code) {
			// A title's prose is rare too, so a word counts most if the code also has it.
			weights[text] += uses / max(inFile[text], uses) * (0.3*min(inTitle[text], 1) + 0.7*min(inCode[text], 1) + min(inTitle[text], inCode[text], 1))
		}
	}
	texts = slices.Sorted(maps.Keys(weights))
	slices.SortStableFunc(texts, func(a, b string) int { return cmp.Compare(weights[b], weights[a]) })
	return texts[:min(len(texts), maxHints)]
}

// differencesOf finds where two similar strings differ. It gives that part alone, and with the characters
// beside it, since only those say where an insertion goes.
func differencesOf(first, second string) (found []difference) {
	a, b := []rune(first), []rune(second)
	before, after := 0, 0
	for before < min(len(a), len(b)) && a[before] == b[before] {
		before++
	}
	for before+after < min(len(a), len(b)) && a[len(a)-1-after] == b[len(b)-1-after] {
		after++
	}
	if before+after == 0 {
		return nil
	}
	for _, context := range [][2]int{{0, 0}, {min(before, 2), 0}, {0, min(after, 2)}} {
		start, rest := before-context[0], after-context[1]
		x, y := string(a[start:len(a)-rest]), string(b[start:len(b)-rest])
		found = append(found, difference{x, y}, difference{y, x})
	}
	return found
}

// ranked weighs hints by their order.
func ranked(texts []string) []option {
	options := make([]option, len(texts))
	for i, text := range texts {
		options[i] = option{atom(text), 1 / float64(i+2)}
	}
	return options
}

// blame is the factor for edits of a name: more than 1 if an error names it.
func (h Hints) blame(name string) float64 {
	if slices.Contains(h.missing, name) {
		return 6
	}
	return 1
}
