package slicer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// markedCases reads the model-labelled cases, by name. Each is sliced from its
// line marked "// criterion"; lines marked "// keep" must be in the slice, and
// lines marked "// drop" must not.
func markedCases(t testing.TB) []txtar.File {
	t.Helper()
	paths, err := filepath.Glob("testdata/*/*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	var cases []txtar.File
	for _, path := range paths {
		data, err := os.ReadFile(path)
		switch {
		case filepath.Ext(path) == ".js":
			cases = append(cases, txtar.File{Name: filepath.Base(path), Data: data})
		case filepath.Ext(path) == ".txtar":
			cases = append(cases, txtar.Parse(data).Files...)
		default:
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return cases
}

func marked(source, marker string) (lines []int) {
	for i, line := range strings.Split(source, "\n") {
		if strings.HasSuffix(strings.TrimSpace(line), "// "+marker) {
			lines = append(lines, i+1)
		}
	}
	return lines
}

func parse(t testing.TB, source string) *Tree {
	t.Helper()
	return parseAs(t, JavaScript, source)
}

func parseAs(t testing.TB, language Language, source string) *Tree {
	t.Helper()
	tree, err := language.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func sliceAt(t testing.TB, tree *Tree, line int) *Slice {
	t.Helper()
	slice, err := tree.Slice(line)
	if err != nil {
		t.Fatal(err)
	}
	return slice
}

func checkMarkers(t *testing.T, language Language, source string) {
	t.Helper()
	text, lines := sliceAt(t, parseAs(t, language, source), marked(source, "criterion")[0]).Print()
	all := strings.Split(source, "\n")
	for _, line := range append(marked(source, "keep"), marked(source, "criterion")...) {
		if !slices.Contains(lines, line) {
			t.Errorf("line %d is missing: %s", line, all[line-1])
		}
	}
	for _, line := range marked(source, "drop") {
		if slices.Contains(lines, line) {
			t.Errorf("line %d is kept: %s", line, all[line-1])
		}
	}
	if err := language.Check([]byte(text)); err != nil && language.Check([]byte(source)) == nil {
		t.Errorf("slice is invalid: %v\n%s", err, text)
	}
}

func TestMarkedCases(t *testing.T) {
	for _, c := range markedCases(t) {
		language, _ := LanguageOf(c.Name)
		t.Run(c.Name, func(t *testing.T) { checkMarkers(t, language, string(c.Data)) })
		t.Run(c.Name+" with BOM and CRLF", func(t *testing.T) {
			source := strings.ReplaceAll(string(c.Data), "\n", "\r\n")
			if !strings.HasPrefix(source, "#!") {
				source = "\uFEFF" + source
			}
			checkMarkers(t, language, source)
		})
	}
}
