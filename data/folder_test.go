package data

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// inTree enters a new folder of files.
func inTree(t *testing.T, files tree) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(content), 0o644))
	}
}

func wantSources(t *testing.T, folder, want string) *SourceList {
	t.Helper()
	list, err := ListSources(t.Context(), folder)
	must(t, err)
	if !slices.Equal(list.Paths, strings.Fields(want)) {
		t.Errorf("%s has %q, want %s", folder, list.Paths, want)
	}
	return list
}

func TestListSourcesSkipsWhatGitIgnores(t *testing.T) {
	inTree(t, tree{
		".gitignore": "/out\n*.gen.js\n!kept.gen.js\n", "out/deep/a.js": "", "src/a.gen.js": "", "src/kept.gen.js": "", "src/tracked.gen.js": "",
		"src/.gitignore": "größe.js", "src/größe.js": "", "nested/.gitignore": "a.js", "nested/a.js": "", "nested/b.js": "",
		".cache/a.js": "", "vendor/a.js": "", "src/parser.js": "// @generated\n", "src/long.js": strings.Repeat("f();", 100), "page.html": "<p>",
	})
	must(t, os.Symlink("src", "linked"))
	runGit(t, ".", "", "init")
	runGit(t, "nested", "", "init")
	runGit(t, ".", "", "add", "--force", "src/tracked.gen.js")
	list := wantSources(t, ".", "nested/b.js src/kept.gen.js src/tracked.gen.js")
	want := map[string][]string{
		"ignored by git": {"nested/a.js", "out/", "src/a.gen.js", "src/größe.js"}, "hidden": {".cache/"}, "link": {"linked"},
		"vendored": {"vendor/"}, "generated": {"src/parser.js"}, "minified": {"src/long.js"},
	}
	if !reflect.DeepEqual(list.Skipped, want) || list.Warning != "" {
		t.Errorf("got %+v, want %v", list, want)
	}
	wantSources(t, "linked", "linked/kept.gen.js linked/tracked.gen.js")
	// A folder that is asked for by name is scanned.
	wantSources(t, "out", "out/deep/a.js")
	wantSources(t, "out/deep", "out/deep/a.js")
	wantSources(t, "vendor", "vendor/a.js")

	t.Setenv("PATH", "")
	if list := wantSources(t, "nested", "nested/a.js nested/b.js"); !strings.Contains(list.Warning, "cannot tell what git ignores") {
		t.Errorf("without git, the warning is %q", list.Warning)
	}
}

func TestListSourcesJudgesAFolderByItsPlaceInTheProject(t *testing.T) {
	inTree(t, tree{
		"src/build/a.js": "", "src/ui/coverage/a.js": "", "src/read-chunk.ts": "", "build/a.js": "",
		"lib/package.json": "{}", "lib/build/a.js": "", "lib/index.js": "", "lib/src/ui/build/a.js": "",
	})
	wantSources(t, "src", "src/build/a.js src/read-chunk.ts src/ui/coverage/a.js")
	wantSources(t, "src/ui", "src/ui/coverage/a.js")
	wantSources(t, "lib", "lib/index.js lib/src/ui/build/a.js") // a package that happens to be named lib
	wantSources(t, "lib/src/ui", "lib/src/ui/build/a.js")
	t.Chdir("src")
	wantSources(t, ".", "build/a.js read-chunk.ts ui/coverage/a.js")
}

// Stored runs hold a hash of these files, and resume only if it matches.
func TestReadSourcesKeepsItsChoiceOfFiles(t *testing.T) {
	inTree(t, tree{".gitignore": "/out", "out/a.js": "", "a.js": "", "read-chunk.ts": "", "a-min.js": "", "a-1.2.3.ts": "", "build/a.js": "", "src/build/a.js": ""})
	runGit(t, ".", "", "init")
	var pairs []Pair
	for pair, err := range ReadSources(".") {
		must(t, err)
		pairs = append(pairs, pair)
	}
	wantEach(t, pairs, func(p Pair) string { return p.Path }, "a.js", "out/a.js", "src/build/a.js")
}
