package slicer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/module"
)

// Imports follows the relative imports, re-exports and requires in s through a
// project, in which s's file has the given path. By path, it returns the slice
// of each file that holds the declarations used and what they depend on. The
// file of s is among them only if a cycle leads back to it.
//
// Where an import cannot be followed, the error says why, and the other files
// are still returned. Use [os.Root.FS] to keep links from leading outside.
func (s *Slice) Imports(project fs.FS, path string) (map[string]*Slice, error) {
	l := linker{project: project, files: map[string]*linkedFile{}, problems: map[string]error{}}
	l.files[path] = newLinkedFile(path, s.tree)
	l.follow(l.files[path], s.mask())
	for len(l.stale) > 0 {
		file := l.stale[0]
		l.stale, file.stale = l.stale[1:], false
		l.reslice(file)
	}
	found := map[string]*Slice{}
	for path, file := range l.files {
		if file != nil && file.slice != nil && len(file.slice.Nodes) > 1 {
			found[path] = file.slice
		}
	}
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(l.problems)) {
		problems = append(problems, fmt.Errorf("%s: %w", key, l.problems[key]))
	}
	return found, errors.Join(problems...)
}

// ResolveImport returns the path of the file that a relative specifier names: as written, with an
// extension, or as a folder's index. An importer with the name of a TypeScript file prefers TypeScript.
func ResolveImport(project fs.FS, importer, specifier string) (string, error) {
	language, _ := LanguageOf(importer)
	return module.Resolve(project, importer, specifier, language == TypeScript || language == TSX)
}

// linker slices files again until no more is wanted of any, which ends on cycles too.
type linker struct {
	project  fs.FS
	files    map[string]*linkedFile // nil for one that cannot be used
	stale    []*linkedFile
	problems map[string]error
}

type linkedFile struct {
	module.Module
	path    string
	tree    *Tree
	exports module.Exports
	wanted  map[string]bool
	stale   bool
	slice   *Slice
}

func newLinkedFile(path string, tree *Tree) *linkedFile {
	m := module.Module{Tree: tree.syntax, Variables: tree.variables()}
	return &linkedFile{Module: m, path: path, tree: tree, exports: m.Exports(), wanted: map[string]bool{}}
}

// open returns the file that a specifier names, or nil. Styles, images and JSON declare nothing.
func (l *linker) open(importer *linkedFile, specifier string) *linkedFile {
	path, err := module.Resolve(l.project, importer.path, specifier, importer.tree.ScriptLanguage() != JavaScript)
	if err != nil {
		l.problems[fmt.Sprintf("%s: cannot follow %q", importer.path, specifier)] = err
		return nil
	}
	language, isSource := LanguageOf(path)
	if file, known := l.files[path]; known || !isSource || language == Java {
		return file
	}
	l.files[path] = nil
	source, err := l.read(path)
	var tree *Tree
	if err == nil {
		tree, err = language.Parse(source)
	}
	if err != nil {
		l.problems[path] = err
		return nil
	}
	l.files[path] = newLinkedFile(path, tree)
	return l.files[path]
}

// read stops just past the size limit, which is enough for the parser to refuse the file.
func (l *linker) read(path string) ([]byte, error) {
	file, err := l.project.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxSourceBytes+1))
}

func (l *linker) want(file *linkedFile, names ...string) {
	for _, name := range names {
		if file == nil || file.wanted[name] {
			continue
		}
		file.wanted[name] = true
		if !file.stale {
			file.stale, l.stale = true, append(l.stale, file)
		}
	}
}

func (l *linker) follow(file *linkedFile, kept []bool) {
	for _, request := range file.Requests(kept) {
		other, names := l.open(file, request.Specifier), request.Names
		if request.Forwards && len(file.wanted) == 0 {
			names = []string{module.Whole}
		} else if request.Forwards {
			for name := range file.wanted {
				if file.exports.Nodes[name] == nil {
					names = append(names, name)
				}
			}
		}
		l.want(other, names...)
	}
}

func (l *linker) reslice(file *linkedFile) {
	analysis := file.tree.analysis()
	var nodes []int
	var places []heap.Place
	for _, name := range slices.Sorted(maps.Keys(file.wanted)) {
		if own := file.exports.Nodes[name]; own != nil && name != module.Whole {
			nodes = append(nodes, own...)
			continue
		}
		for _, exported := range slices.Sorted(maps.Keys(file.exports.Nodes)) {
			if name == module.Whole || exported == module.Whole {
				nodes = append(nodes, file.exports.Nodes[exported]...)
			}
		}
		for _, star := range slices.Sorted(maps.Keys(file.exports.Stars)) {
			if name != "default" && l.offers(l.open(file, file.exports.Stars[star]), name, map[*linkedFile]bool{file: true}) {
				nodes = append(nodes, star)
			}
		}
		// A default import of CommonJS is module.exports itself.
		if name == module.Whole || name == "default" {
			name = ""
		}
		places = append(places, analysis.CommonExports(name)...)
	}
	kept := analysis.Exported(nodes, places)
	file.slice = file.tree.completed(kept)
	l.follow(file, kept)
}

// offers reports whether a file can export a name, itself or through export *.
func (l *linker) offers(file *linkedFile, name string, seen map[*linkedFile]bool) bool {
	if file == nil || seen[file] {
		return false
	}
	seen[file] = true
	if name == module.Whole || file.exports.Nodes[name] != nil || len(file.exports.Nodes)+len(file.exports.Stars) == 0 {
		return true
	}
	for _, star := range slices.Sorted(maps.Keys(file.exports.Stars)) {
		if l.offers(l.open(file, file.exports.Stars[star]), name, seen) {
			return true
		}
	}
	return false
}
