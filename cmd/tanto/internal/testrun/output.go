package testrun

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

var (
	colours = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	// failureLines capture the name of a failing test, or a compiler's message without its position.
	failureLines = []*regexp.Regexp{
		regexp.MustCompile(`^\s*not ok \d+ (?:- )?(.+)$`),               // TAP
		regexp.MustCompile(`^\s*[✖✘] (.+?)(?: \([\d.]+m?s\))?$`),        // node:test, AVA and ESLint
		regexp.MustCompile(`^  ● (.+)$`),                                // Jest
		regexp.MustCompile(`^ FAIL  .*? > (.+)$`),                       // Vitest
		regexp.MustCompile(`^\s+\d+\) (.+?):?$`),                        // Mocha
		regexp.MustCompile(`^\S.*[(:]\d+[,:]\d+(?:\):| -) error (.+)$`), // tsc
	}
	notFailures = regexp.MustCompile(`^(failing tests:|Console|\d+ problems? .*|.* # (?i:todo|skip).*)$`)
	// conflicts are the errors of two runs that want one port or one file.
	conflicts = regexp.MustCompile(`\b(EADDRINUSE|EEXIST|ELOCKED|EBUSY|SQLITE_BUSY)\b|(?i:address already in use|: file exists)`)
	// varying matches what differs between runs of one command: numbers, and the names of temporary files.
	varying = regexp.MustCompile(`\S*(tmp|temp|_logs)\S*|[\d.]+ ?m?s\b|\d+`)
)

// failuresIn lists the failures that a command's output names, in order and once each.
func failuresIn(output []byte) (names []string) {
	seen := map[string]bool{}
	for line := range bytes.Lines(colours.ReplaceAll(output, nil)) {
		for _, pattern := range failureLines {
			match := pattern.FindSubmatch(bytes.TrimRight(line, "\r\n"))
			if match != nil && !seen[string(match[1])] && !notFailures.Match(match[1]) {
				seen[string(match[1])], names = true, append(names, string(match[1]))
			}
		}
	}
	return names
}

// steadyOutput is a run's output without what varies from run to run, its order included.
func steadyOutput(result sandbox.Result) []string {
	return slices.Sorted(strings.Lines(string(varying.ReplaceAll(result.Output, nil))))
}

// failAlike reports whether two runs ended in the same way.
func failAlike(a, b sandbox.Result) bool {
	if a.Status != b.Status || a.TimedOut != b.TimedOut || conflicts.Match(a.Output) != conflicts.Match(b.Output) {
		return false
	}
	if names := failuresIn(a.Output); len(names) > 0 {
		return isSubset(names, failuresIn(b.Output)) && isSubset(failuresIn(b.Output), names)
	}
	return slices.Equal(steadyOutput(a), steadyOutput(b))
}

func isSubset[T comparable](some, all []T) bool {
	return !slices.ContainsFunc(some, func(each T) bool { return !slices.Contains(all, each) })
}

// letters keeps the letters and digits of a text, since reporters colour, escape, wrap and join names in their own ways.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, colours.ReplaceAllString(text, ""))
}
