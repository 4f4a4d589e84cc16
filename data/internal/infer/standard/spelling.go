package standard

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// maxLength bounds the names whose spellings are compared.
const maxLength = 40

// maxSimilar bounds the result of Similar.
const maxSimilar = 6

type index struct {
	known    map[string]struct{}
	byLength [maxLength + 1][]spelling // the common ones first
}

type spelling struct {
	name    string
	letters uint32
	common  bool // declared.txt has it
}

var allNames = sync.OnceValue(func() *index { return indexNames(types()) })

func indexNames(types map[string]*Type) *index {
	x := &index{known: make(map[string]struct{}, 4096)}
	add := func(line string, common bool) {
		for entry := range strings.SplitSeq(line, " ") {
			for names, _ := splitEntry(entry); names != ""; {
				var name string
				name, names, _ = strings.Cut(names, "|")
				count := len(x.known)
				if name[0] != '@' && name[0] != '.' {
					x.known[name] = struct{}{}
				}
				if len(x.known) > count && len(name) <= maxLength {
					x.byLength[len(name)] = append(x.byLength[len(name)], spelling{name, lettersOf(name), common})
				}
			}
		}
	}
	all := slices.DeleteFunc(slices.Collect(maps.Values(types)), (*Type).HoldsStrings)
	for _, t := range all {
		for _, line := range t.declared {
			add(line, true)
		}
	}
	for _, t := range all {
		add(t.reflected, false)
	}
	return x
}

// Has reports whether any standard type has a member of that name.
func Has(name string) bool {
	_, has := allNames().known[name]
	return has
}

// Similar lists a few other standard names that are spelt like a name, the nearest first, and then the common ones.
func Similar(name string) []string {
	type match struct {
		name string
		rank int
	}
	var matches []match
	edits, letters := tolerance(name), lettersOf(name)
	for length := max(1, len(name)-edits); length <= min(maxLength, len(name)+edits); length++ {
		for _, other := range allNames().byLength[length] {
			// An edit changes the set of letters by two at most.
			if bits.OnesCount32(letters^other.letters) > 2*edits || other.name == name {
				continue
			}
			if d := distance(name, other.name, edits+1); d <= edits && other.common {
				matches = append(matches, match{other.name, 2 * d})
			} else if d <= edits {
				matches = append(matches, match{other.name, 2*d + 1})
			}
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.rank-b.rank, strings.Compare(a.name, b.name)) })
	var names []string
	for _, m := range matches[:min(len(matches), maxSimilar)] {
		names = append(names, m.name)
	}
	return names
}

// IsMisspelt reports whether a name is likely a slip for a common standard one. It is stricter than Similar, since many honest names
// are a standard one in the plural, with a capital, or with another first letter.
func IsMisspelt(name string) bool {
	edits, letters := min(tolerance(name), 1+len(name)/12), lettersOf(name)
	for length := max(1, len(name)-edits); length <= min(maxLength, len(name)+edits); length++ {
		for _, other := range allNames().byLength[length] {
			if !other.common {
				break
			}
			if bits.OnesCount32(letters^other.letters) <= 2*edits && other.name[0] == name[0] && other.name != name &&
				other.name != strings.TrimSuffix(name, "s") && distance(name, other.name, edits+1) <= edits {
				return true
			}
		}
	}
	return false
}

// Resembles reports whether a name could be a misspelling of another.
func Resembles(name, other string) bool {
	edits := tolerance(name)
	return name != other && max(len(name)-len(other), len(other)-len(name)) <= edits && distance(name, other, edits+1) <= edits
}

// tolerance allows a short name fewer edits, since any two short ones are close.
func tolerance(name string) int {
	switch {
	case len(name) < 3:
		return 0
	case len(name) < 8:
		return 1
	}
	return 2
}

func lettersOf(name string) (letters uint32) {
	for i := range len(name) {
		letters |= 1 << (name[i] % 32)
	}
	return letters
}

// distance counts insertions, deletions, replacements and swaps, up to a limit. It ignores the case of letters.
func distance(a, b string, limit int) int {
	const lower = 'a' - 'A'
	for a != "" && b != "" && a[0]|lower == b[0]|lower {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return min(len(a)+len(b), limit)
	}
	if limit == 1 {
		return 1
	}
	best := min(distance(a[1:], b[1:], limit-1), distance(a[1:], b, limit-1), distance(a, b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0]|lower == b[1]|lower && a[1]|lower == b[0]|lower {
		best = min(best, distance(a[2:], b[2:], limit-1))
	}
	return 1 + best
}
