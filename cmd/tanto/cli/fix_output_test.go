package cli

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"
)

func TestGitAppliesTheDiffs(t *testing.T) {
	t.Chdir(t.TempDir())
	here, err := os.Getwd()
	must(t, err)
	for name, save := range map[string]func(string) string{
		"plain.js":           func(s string) string { return s },
		"my größe.js":        func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"a\t\"b\"\n+++ c.js": func(s string) string { return strings.Replace(s[:len(s)-1], ";\n}\n\nmodule", "; } module", 1) },
	} {
		for _, args := range [][]string{{name + ":13", "--format", "diff"}, {filepath.Join(here, name) + ":13:7", "--top", "1"}, {".", "--format", "diff"}} {
			must(t, os.WriteFile(name, []byte(save(brokenBasket)), 0o644))
			git := exec.Command("git", "apply")
			git.Stdin = strings.NewReader(succeed(t, append([]string{"fix"}, args...)...))
			if output, err := git.CombinedOutput(); err != nil || readFile(t, name) != save(basket) {
				t.Errorf("fix %q: git said %s (%v), and left %q", args, output, err, readFile(t, name))
			}
		}
	}
}

// sarifSchema is OASIS's, which go-sarif holds as a constant. Its own check would see only what it had parsed.
func sarifSchema(t *testing.T) gojsonschema.JSONLoader {
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	must(t, err)
	source := readFile(t, strings.TrimSpace(string(folder)), "schema.go")
	return gojsonschema.NewStringLoader(source[strings.Index(source, "{") : strings.LastIndex(source, "}")+1])
}

func TestSARIFIsValidAndItsFirstFixRepairsTheLine(t *testing.T) {
	const line = "log('🎉', items.lenght);"
	path := writeFile(t, "my #1.js", "\uFEFF"+line+"\r\n")
	logOf := func(args ...string) *sarif.Run {
		output := succeed(t, append([]string{"fix", "--format", "sarif"}, args...)...)
		log, err := sarif.FromString(output)
		must(t, err)
		verdict, err := gojsonschema.Validate(sarifSchema(t), gojsonschema.NewStringLoader(output))
		if must(t, err); !verdict.Valid() {
			t.Errorf("the log is invalid: %v", verdict.Errors())
		}
		return log.Runs[0]
	}
	if results := logOf(path, "--threshold", "1").Results; len(results) != 0 {
		t.Errorf("a search that finds nothing gives %v", results)
	}
	fixes := logOf(path + ":1").Results[0].Fixes
	change, units := fixes[0].ArtifactChanges[0], utf16.Encode([]rune(line))
	region := change.Replacements[0].DeletedRegion
	old := string(utf16.Decode(units[*region.StartColumn-1 : *region.EndColumn-1]))
	if len(fixes) != 5 || old != "lenght" || *change.Replacements[0].InsertedContent.Text != "length" || !strings.HasSuffix(*change.ArtifactLocation.URI, "/my%20%231.js") {
		t.Errorf("the first of %d fixes replaces %q: %s", len(fixes), old, asJSON(change))
	}
}

func TestFixReadsStandardInput(t *testing.T) {
	for _, args := range [][]string{{"-", "--line", "13"}, {"--line", "13"}, {"-"}} {
		got := tantoReading(brokenBasket, append([]string{"fix", "--stdin-path", "src/basket.js"}, args...)...)
		if !strings.Contains(got.stdout, "--- a/src/basket.js\n") || !strings.Contains(got.stdout, "+  lines.push(formatPrice(subtotal,") {
			t.Errorf("fix %q gives %+v", args, got)
		}
	}
	refuse(t, 2, "need a file", "fix", "-", "--line", "1", "--write")
	refuse(t, 2, "not both", "fix", "a.js:1", "--line", "1")
	refuse(t, 2, "not a line", "fix", "a.js:99999999999999999999")
	refuse(t, 2, "--format", "fix", "a.js:1", "--format", "xml")
	// A file may really have such a name.
	succeed(t, "fix", writeFile(t, "a.js:99", brokenBasket), "--line", "13")
}

func TestColourIsForTerminalsWithoutNOCOLOR(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil || !isTerminal(terminal) {
		t.Skip("skipped: this system has no pseudo-terminal to open")
	}
	defer terminal.Close()
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	if !wantsColour(terminal) || strings.Contains(succeed(t, "fix", writeFile(t, "a.js", brokenBasket)+":13"), "\x1b") {
		t.Error("a terminal needs colour, and a pipe none")
	}
	if t.Setenv("NO_COLOR", "1"); wantsColour(terminal) {
		t.Error("NO_COLOR is ignored")
	}
}

func TestVersionAndCompletion(t *testing.T) {
	for want, args := range map[string][]string{
		"tanto version ":            {"--version"},
		"complete -o default":       {"completion", "bash"},
		"text\ndiff\njson\nsarif\n": {"__complete", "fix", "--format", ""},
		"fp32\nbf16\n:":             {"__complete", "export", "--precision", ""},
		"katana\n":                  {"__complete", "train", "--model", ""},
	} {
		if got := succeed(t, args...); !strings.Contains(got, want) {
			t.Errorf("tanto %q prints %q, want %q", args, got, want)
		}
	}
}

// inRepository makes a git repository of files, and enters one of its folders.
func inRepository(t *testing.T, folder string, files map[string]string) (root string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(writeTree(t, files))
	must(t, err)
	must(t, exec.Command("git", "init", "--quiet", root).Run())
	t.Chdir(filepath.Join(root, folder))
	return root
}

func TestDiffsApplyThroughLinksAndFromOtherFolders(t *testing.T) {
	root := inRepository(t, ".", map[string]string{"lib/a.js": "", "lib/deep/b.js": "", "test/c.js": ""})
	entry, file := filepath.Join(t.TempDir(), "entry"), filepath.Join(root, "lib", "a.js")
	for link, target := range map[string]string{entry: root, "linked": "lib", "linked.js": "lib/a.js", "test/deep": "../lib/deep"} {
		must(t, os.Symlink(target, link))
	}
	for _, tc := range []struct{ name, in, target, applyIn string }{
		{"through a linked folder", root, "linked/a.js:13", ""},
		{"a linked file", root, "linked.js:13", ""},
		{"a scan of a linked folder", root, "linked", ""},
		{"a real path from a linked working folder", entry, file + ":13", ""},
		{"a linked path from the real working folder", root, entry + "/lib/a.js:13", ""},
		{"out and back in", root + "/lib", "../lib/a.js:13", ""},
		{"the parent of a link", root, "test/deep/../a.js:13", ""},
		{"a scan of the parent of a link", root, "test/deep/..", ""},
		{"a sibling folder", root + "/test", "../lib/a.js:13", root},
		{"a scan of the parent", root + "/lib/deep", "..", root},
		{"from outside the repository", t.TempDir(), file + ":13", root},
	} {
		t.Chdir(tc.in)
		must(t, os.WriteFile(file, []byte(brokenBasket), 0o644))
		got := tanto("fix", tc.target, "--format", "diff")
		if strings.Contains(got.stderr, "Apply it in "+tc.applyIn) != (tc.applyIn != "") {
			t.Errorf("%s: the note is %q", tc.name, got.stderr)
		}
		for _, tool := range [][]string{{"git", "apply"}, {"patch", "-p1", "--batch"}} {
			if _, err := exec.LookPath(tool[0]); err != nil && tool[0] == "patch" {
				continue // unlike git, it is not needed to build or use Tanto
			}
			must(t, os.WriteFile(file, []byte(brokenBasket), 0o644))
			apply := exec.Command(tool[0], tool[1:]...)
			apply.Dir, apply.Stdin = tc.applyIn, strings.NewReader(got.stdout)
			if output, err := apply.CombinedOutput(); err != nil || readFile(t, file) != basket {
				t.Errorf("%s: %s said %s (%v) to\n%s", tc.name, tool[0], output, err, got.stdout)
			}
		}
	}

	plain := writeTree(t, map[string]string{"lib/a.js": brokenBasket, "test/b.js": ""})
	t.Chdir(filepath.Join(plain, "test"))
	if diff := succeed(t, "fix", "../lib/a.js:13", "--format", "diff"); !strings.HasPrefix(diff, "--- a/lib/a.js\n") {
		t.Errorf("outside a repository, the diff is\n%s", diff)
	}
}

func TestSARIFNamesFilesFromTheRepositorysRootAndSaysWhatChanges(t *testing.T) {
	root := inRepository(t, "packages/web", map[string]string{"packages/web/src/a.js": brokenBasket, "packages/api/a.js": brokenBasket})
	must(t, os.Symlink("src", "linked"))
	for target, want := range map[string]string{
		"src": "packages/web/src/a.js", "linked/a.js:13": "packages/web/src/a.js", "../api": "packages/api/a.js", root + "/packages/api/a.js": "packages/api/a.js",
	} {
		log, err := sarif.FromString(succeed(t, "fix", target, "--format", "sarif"))
		must(t, err)
		result := log.Runs[0].Results[0]
		if uri := *result.Locations[0].PhysicalLocation.ArtifactLocation.URI; uri != want || !strings.HasPrefix(*result.Message.Text, `Replace "subtotl" with "subtotal" (score 0.`) {
			t.Errorf("%s: %s has the message %q", target, uri, *result.Message.Text)
		}
	}
}

func TestFixTakesLocationsAsToolsPrintThem(t *testing.T) {
	for text, want := range map[string][2]string{
		"a.js":                                   {"a.js", ""},
		"a.js:5:3:":                              {"a.js", "5"},
		"src/a.ts(5,3):":                         {"src/a.ts", "5"},
		"file:///a.js":                           {"/a.js", ""},
		"file:///a.js:5:3":                       {"/a.js", "5"},
		"file://localhost/my%20%C3%A9.js:5":      {"/my é.js", "5"},
		"file:///a.js?t=17:5:3":                  {"/a.js", "5"},
		"(file:///a.js:5:3)":                     {"/a.js", "5"},
		"    at async file:///a.js:5:3\r":        {"/a.js", "5"},
		"at Object.<anonymous> (/a.js:5:3) {":    {"/a.js", "5"},
		"at new Cart [as c] (/b (old)/a.js:5:3)": {"/b (old)/a.js", "5"},
		"at /b (old)/a.js:5:3":                   {"/b (old)/a.js", "5"},
		"at src/a.js:5:3":                        {"src/a.js", "5"},
		"total/<@file:///a.js:5:3":               {"/a.js", "5"},
		"node_modules/@scope/100%.js:5":          {"node_modules/@scope/100%.js", "5"},
		"(shop)/page.tsx:5":                      {"(shop)/page.tsx", "5"},
	} {
		if path, line, err := parseLocation(text); err != nil || [2]string{path, line} != want {
			t.Errorf("%q gives %q, %q, %v; want %q", text, path, line, err, want)
		}
	}
	file := writeFile(t, "my basket.js", brokenBasket)
	frame := "at total (" + (&url.URL{Scheme: "file", Path: file}).String() + ":13:26)"
	if got, want := succeed(t, "fix", frame, "--json"), succeed(t, "fix", file, "--line", "13", "--json"); got != want {
		t.Errorf("%s gives %s, want %s", frame, got, want)
	}
	for _, remote := range []string{"at f (node:internal/timers:5:3)", "webpack://app/./a.js:5:3", "file://server/a.js:5"} {
		refuse(t, 2, "not a file on this machine", "fix", remote)
	}
}
