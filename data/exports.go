package data

import (
	"maps"
	"slices"
	"strings"
)

// FormatExports writes a [Source]'s Exports as text. Each import has a line: its specifier, a tab, and the names with spaces between them.
func FormatExports(exports map[string][]string) string {
	var text strings.Builder
	for _, specifier := range slices.Sorted(maps.Keys(exports)) {
		text.WriteString(specifier + "\t" + strings.Join(exports[specifier], " ") + "\n")
	}
	return text.String()
}

// Exports reads the pair's ImportedExports, for a [Source].
func (p Pair) Exports() map[string][]string {
	exports := map[string][]string{}
	for line := range strings.Lines(p.ImportedExports) {
		specifier, names, _ := strings.Cut(line, "\t")
		exports[specifier] = strings.Fields(names)
	}
	return exports
}
