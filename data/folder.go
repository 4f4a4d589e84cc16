package data

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/sift"
	"github.com/tanto-repair/tanto/slicer"
)

// ReadSources streams the JavaScript and TypeScript under a folder, in name order, as pairs
// with no fixed source. Path and ID start with the folder. It leaves out hidden folders,
// links, and what [Mine] takes for vendored, generated or minified. It stops after the first error.
func ReadSources(folder string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			language, known := slicer.LanguageOf(name)
			switch {
			case err != nil:
				return err
			case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || sift.IsNoise(name+"/index.js", "")):
				return fs.SkipDir
			case !known || language == slicer.Java || !entry.Type().IsRegular():
				return nil
			}
			path := filepath.Join(folder, filepath.FromSlash(name))
			text, err := os.ReadFile(path)
			code := sift.ScriptText(language, string(text))
			if language.IsMarkup() && strings.TrimSpace(code) == "" {
				return err
			}
			if err == nil && !sift.IsNoise(name, code) && !yield(Pair{ID: path, Path: path, Buggy: string(text)}, nil) {
				return fs.SkipAll
			}
			return err
		})
		if err != nil {
			yield(Pair{}, &fs.PathError{Op: "read", Path: folder, Err: err})
		}
	}
}
