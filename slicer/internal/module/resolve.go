package module

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

var (
	scriptExtensions = []string{".js", ".jsx", ".mjs", ".cjs"}
	typedExtensions  = []string{".ts", ".tsx", ".mts", ".cts", ".d.ts"}
	// TypeScript names a file by what it compiles to.
	compiledFrom = map[string][]string{".js": {".ts", ".tsx", ".d.ts"}, ".jsx": {".tsx"}, ".mjs": {".mts"}, ".cjs": {".cts"}}
)

// Resolve finds the file that a relative specifier names: as written, with an
// extension, or as a folder's index. A typed importer prefers TypeScript.
func Resolve(project fs.FS, importer, specifier string, typed bool) (string, error) {
	base := path.Join(path.Dir(importer), specifier)
	if !fs.ValidPath(base) {
		return "", errors.New("it is outside the project")
	}
	first, second := scriptExtensions, typedExtensions
	if typed {
		first, second = second, first
	}
	var candidates []string
	with := func(stem string, extensions []string) {
		for _, extension := range extensions {
			candidates = append(candidates, stem+extension)
		}
	}
	if last := path.Base(specifier); last != "." && last != ".." && !strings.HasSuffix(specifier, "/") {
		stem, sources := strings.TrimSuffix(base, path.Ext(base)), compiledFrom[path.Ext(base)]
		if typed {
			with(stem, sources)
		}
		candidates = append(candidates, base)
		with(base, first)
		with(base, second)
		with(stem, sources)
		with(base, []string{".json"})
	}
	with(path.Join(base, "index"), first)
	with(path.Join(base, "index"), second)
	cause := errors.New("no such file")
	for _, candidate := range candidates {
		info, err := fs.Stat(project, candidate)
		if err == nil && info.Mode().IsRegular() {
			return candidate, nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !strings.Contains(candidate, "index.") {
			cause = err // such as a link that leads outside
		}
	}
	return "", cause
}
