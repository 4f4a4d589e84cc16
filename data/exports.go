package data

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/exports"
	"github.com/tanto-repair/tanto/slicer"
)

// ReadExports finds a [Source]'s Exports on disk, for a source that is saved at the path or is being edited there.
// It leaves out an import that cannot be followed, or whose names cannot all be seen.
func ReadExports(path string, language slicer.Language, source []byte) map[string][]string {
	// Node.js starts from where a link leads.
	resolved, err := resolveLinks(path)
	if err != nil {
		if resolved, err = filepath.Abs(path); err != nil {
			return nil
		}
	}
	return (&exports.Reader{Defaults: true}).Imported(os.DirFS("/"), strings.TrimPrefix(resolved, "/"), language, source)
}

// FormatExports writes a [Source]'s Exports as text. Each import has a line: its specifier, a tab, and the names with spaces between them.
func FormatExports(names map[string][]string) string { return exports.Format(names) }

// Exports reads the pair's ImportedExports, for a [Source].
func (p Pair) Exports() map[string][]string {
	found := map[string][]string{}
	for line := range strings.Lines(p.ImportedExports) {
		specifier, names, _ := strings.Cut(line, "\t")
		found[specifier] = strings.Fields(names)
	}
	return found
}
