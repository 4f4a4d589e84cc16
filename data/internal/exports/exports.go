// Package exports finds the names that a file's relative imports offer, in a project on disk or in a commit.
//
// It reads tokens and no grammar. An import is left out unless its list is sure to be whole,
// so a name that is missing from a list is a mistake in the importing file.
package exports

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/lex"
	"github.com/tanto-repair/tanto/slicer"
)

// These bound the work for one importing file to a few milliseconds.
const (
	maxFileBytes  = 256 << 10
	maxTotalBytes = 768 << 10
	maxFiles      = 96
	maxNames      = 400 // of one import
	maxStars      = 48  // export * statements in one file
	maxStarDepth  = 2
)

// Versioned is a [fs.FileInfo] whose version identifies the file's content, as a git blob's hash does.
type Versioned interface{ Version() string }

// Reader remembers what the files with a version export. The zero value is ready for use by one goroutine.
type Reader struct {
	// Defaults also follows the imports of a default export alone. Those are seldom wrong in a commit, so mining saves the time.
	Defaults bool

	modules map[string]*module
	buffer  []lex.Token
}

// Imported returns, by specifier, the sorted names that are exported by the files which a source imports
// by name or as a namespace. The source has the given path in the project.
func (r *Reader) Imported(project fs.FS, path string, language slicer.Language, source []byte) map[string][]string {
	if language == slicer.Java {
		return nil
	}
	found := map[string][]string{}
	search := search{Reader: r, project: project}
	tokens := r.scan(lex.ScriptsOnly(language, source))
	byName, all := tokens.relativeImports(false), tokens.relativeImports(r.Defaults)
	for _, specifier := range all {
		// The default export of a CommonJS module is its exports object, which its names do not show.
		if names, whole := search.names(path, specifier, 0); whole && (search.isES || slices.Contains(byName, specifier)) {
			found[specifier] = names
		}
	}
	return found
}

// Format is data.FormatExports.
func Format(exports map[string][]string) string {
	var text strings.Builder
	for _, specifier := range slices.Sorted(maps.Keys(exports)) {
		text.WriteString(specifier + "\t" + strings.Join(exports[specifier], " ") + "\n")
	}
	return text.String()
}

// search counts what is read for one importing file. Remembered files count too, so that remembering changes no result.
type search struct {
	*Reader
	project      fs.FS
	files, bytes int
	isES         bool // of the module that was last asked for
}

func (s *search) names(importer, specifier string, depth int) (names []string, whole bool) {
	if s.files++; s.files > maxFiles || !isRelative(specifier) {
		return nil, false
	}
	path, err := slicer.ResolveImport(s.project, importer, specifier)
	if err != nil {
		return nil, false
	}
	m := s.read(path)
	if m == nil || !m.whole || len(m.stars) > maxStars || len(m.stars) > 0 && depth == maxStarDepth {
		return nil, false
	}
	if depth == 0 {
		s.isES = m.isES
	}
	names = slices.Clone(m.names)
	for _, star := range m.stars {
		more, whole := s.names(path, star, depth+1)
		if !whole {
			return nil, false
		}
		names = append(names, slices.DeleteFunc(more, func(name string) bool { return name == "default" })...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return names, len(names) <= maxNames
}

// read returns nil for a file that is no script, or that cannot be read within the limits.
func (s *search) read(path string) *module {
	language, isSource := slicer.LanguageOf(path)
	info, err := fs.Stat(s.project, path)
	if err != nil || !isSource || language == slicer.Java || language.IsMarkup() || s.bytes > maxTotalBytes {
		return nil
	}
	var m *module
	versioned, hasVersion := info.(Versioned)
	if hasVersion {
		m = s.modules[versioned.Version()]
	}
	if m == nil {
		m = &module{}
		if info.Size() <= maxFileBytes {
			if source, err := fs.ReadFile(s.project, path); err == nil && len(source) <= maxFileBytes {
				m = s.scan(source).exports()
			}
		}
	}
	if hasVersion {
		if s.modules == nil {
			s.modules = map[string]*module{}
		}
		s.modules[versioned.Version()] = m
	}
	s.bytes += m.bytes
	return m
}
