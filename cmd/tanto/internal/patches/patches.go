// Package patches prints suggestions for people, for git, and for code scanners.
package patches

import "github.com/tanto-repair/tanto/engine"

// Suggestion is a patch of some file.
type Suggestion struct {
	engine.Finding
	Path   string `json:"path"`
	Source []byte `json:"-"`
}

// grouped groups suggestions by a key. Groups are in the order of their first members, and keep their members in order.
func grouped[Key comparable](suggestions []Suggestion, key func(Suggestion) Key) (groups [][]Suggestion) {
	places := map[Key]int{}
	for _, s := range suggestions {
		place, seen := places[key(s)]
		if !seen {
			place, places[key(s)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], s)
	}
	return groups
}

func byFile(suggestions []Suggestion) [][]Suggestion {
	return grouped(suggestions, func(s Suggestion) string { return s.Path })
}

func byLine(suggestions []Suggestion) [][]Suggestion {
	return grouped(suggestions, func(s Suggestion) [2]any { return [2]any{s.Path, s.Line} })
}
