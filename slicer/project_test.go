package slicer

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"
)

// Each archive is a project, sliced from the criterion in its first file. Its
// comment lists, after "warns:", what cannot be followed.
func TestImports(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.project")
	if len(paths) == 0 {
		t.Fatal("no projects")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			project, main := fstest.MapFS{}, archive.Files[0]
			for _, file := range archive.Files {
				project[file.Name] = &fstest.MapFile{Data: file.Data}
			}
			language, _ := LanguageOf(main.Name)
			tree, err := language.Parse(main.Data)
			if err != nil {
				t.Fatal(err)
			}
			slice := sliceAt(t, tree, marked(string(main.Data), "criterion")[0])
			files, err := slice.Imports(project, main.Name)
			if _, want, _ := strings.Cut(string(archive.Comment), "warns:\n"); err == nil && want != "" || err != nil && err.Error()+"\n" != want {
				t.Errorf("got the error %v, want %s", err, want)
			}
			for _, file := range archive.Files {
				var lines []int
				if imported := files[file.Name]; imported != nil {
					var source string
					source, lines = imported.Print()
					if err := imported.tree.Language.Check([]byte(source)); err != nil {
						t.Errorf("%s: %v in\n%s", file.Name, err, source)
					}
				}
				if want := marked(string(file.Data), "keep"); !slices.Equal(lines, want) {
					t.Errorf("%s: got lines %v, want %v", file.Name, lines, want)
				}
			}
		})
	}
}
