// Package patches prints suggestions for people, for git, and for code scanners.
package patches

import (
	"path/filepath"

	"github.com/tanto-repair/tanto/engine"
)

// Suggestion is a patch of some file.
type Suggestion struct {
	engine.Finding
	Path   string `json:"path"`
	Source []byte `json:"-"`
}

// name is the file's path from the working folder, if it lies under that.
func (s Suggestion) name() string {
	here, _ := filepath.Abs(".") // without one, the path stays as it is
	if relative, err := filepath.Rel(here, s.Path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(filepath.Clean(s.Path))
}

// grouped keeps the order, within each group and of their first members.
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

func byLine(suggestions []Suggestion) [][]Suggestion {
	return grouped(suggestions, func(s Suggestion) [2]any { return [2]any{s.Path, s.Line} })
}
