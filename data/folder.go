package data

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/lex"
	"github.com/tanto-repair/tanto/data/internal/noise"
	"github.com/tanto-repair/tanto/slicer"
)

// ReadSources streams the JavaScript and TypeScript under a folder, in name order, as pairs
// with no fixed source. Path and ID start with the folder. It leaves out hidden folders,
// links, and what [Mine] takes for vendored, generated or minified. It stops after the first error.
// Vue, Svelte and HTML files count if they have a script. A file over [slicer.MaxSourceBytes] is cut
// just past that size, so it does not parse.
func ReadSources(folder string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			language, known := slicer.LanguageOf(name)
			switch {
			case err != nil:
				return err
			case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || noise.OfPath(name+"/index.js") != ""):
				return fs.SkipDir
			case !known || language == slicer.Java || !entry.Type().IsRegular() || noise.OfPath(name) != "":
				return nil
			}
			path := filepath.Join(folder, filepath.FromSlash(name))
			content, err := fileutil.ReadPrefix(path, slicer.MaxSourceBytes+1)
			if text := string(content); err == nil && isWorthReading(language, name, text) && !yield(Pair{ID: path, Path: path, Buggy: text}, nil) {
				return fs.SkipAll
			}
			return err
		})
		if err != nil {
			yield(Pair{}, &fs.PathError{Op: "read", Path: folder, Err: err})
		}
	}
}

func isWorthReading(language slicer.Language, name, text string) bool {
	if len(text) > slicer.MaxSourceBytes {
		return true // so that the parser's refusal names the limit
	}
	code := lex.ScriptText(language, text)
	return noise.OfContent(code) == "" && (!language.IsMarkup() || strings.TrimSpace(code) != "")
}
