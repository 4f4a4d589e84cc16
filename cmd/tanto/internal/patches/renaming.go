package patches

import (
	"regexp"
	"sync"
)

// Few commands need this pattern, so it is not compiled at start-up.
var wordOrMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_$]+|\S`) })

// Renaming counts the places at which two texts differ, if one word for another is their only difference.
func Renaming(old, patched string) (from, to string, places int) {
	before, after := wordOrMark().FindAllString(old, -1), wordOrMark().FindAllString(patched, -1)
	if len(before) != len(after) {
		return "", "", 0
	}
	for i := range before {
		if before[i] == after[i] {
			continue
		}
		if places > 0 && (before[i] != from || after[i] != to) {
			return "", "", 0
		}
		from, to, places = before[i], after[i], places+1
	}
	return from, to, places
}
