package cli

import (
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
