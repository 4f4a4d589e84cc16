package data

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// writeFile puts content in a fresh folder and returns its path.
func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, causes ...string) {
	t.Helper()
	for _, cause := range causes {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("error = %v, want one with %q", err, cause)
		}
	}
}

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	_, err := w.Write([]byte(content))
	must(t, err)
	must(t, w.Close())
	return buffer.String()
}

func allPairs(path string) ([]Pair, error) {
	var pairs []Pair
	for pair, err := range ReadPairs(path) {
		if err != nil {
			return pairs, err
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

func TestReadPairsAsPeopleSaveThem(t *testing.T) {
	const (
		first  = `{"id": "7", "buggy": "f(1)", "fixed": "f(2)", "line": 1, "repo": "r", "commit": "c"}`
		second = `{"id": "b", "buggy": "é", "fixed": "e"}`
		clean  = first + "\n" + second + "\n"
	)
	want := []Pair{{ID: "7", Buggy: "f(1)", Fixed: "f(2)", Line: 1, Repo: "r", Commit: "c"}, {ID: "b", Buggy: "é", Fixed: "e"}}
	for name, content := range map[string]string{
		"clean":           clean,
		"byte order mark": "\uFEFF" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":     "\n" + first + "\n \n\n" + second + "\n\n",
		"no last newline": strings.TrimSpace(clean),
		"gzip":            gzipped(t, "\uFEFF"+clean),
		"joined gzip":     gzipped(t, first+"\n") + gzipped(t, second),
		"numeric id":      strings.Replace(clean, `"7"`, `7`, 1),
		"data frame":      strings.NewReplacer(`: 1,`, `: 1.0,`, `"e"}`, `"e", "line": null, "repo": null}`).Replace(clean),
		"long line":       strings.Replace(clean, `{`, `{"unknown": "`+strings.Repeat("x", 1<<20)+`", `, 1),
	} {
		got, err := allPairs(writeFile(t, "my pairs.jsonl", content))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestReadPairsNamesWhatIsBroken(t *testing.T) {
	const good = `{"buggy": "a", "fixed": "b"}` + "\n\n"
	for content, cause := range map[string]string{
		`{"buggy": "a", "fixed": `:                   "broken JSON",
		`{"buggy": "a"}`:                             `"fixed" is missing`,
		`{"fixed": "a", "buggy": null}`:              `"buggy" is missing`,
		`{"buggy": 1, "fixed": "b"}`:                 `"buggy" cannot be a JSON number`,
		`{"buggy": "a", "fixed": "b", "line": 0}`:    "lines count from 1",
		`{"buggy": "a", "fixed": "b", "line": 1.5}`:  "lines count from 1",
		`{"buggy": "a", "fixed": "b", "line": "on"}`: `"line"`,
		`["a", "b"]`:   "not a JSON object",
		"\x00\x01\xff": "binary",
	} {
		_, err := allPairs(writeFile(t, "pairs.jsonl", good+content))
		wantError(t, err, "pairs.jsonl: line 3", cause)
	}
	whole := gzipped(t, strings.Repeat(good, 100))
	_, err := allPairs(writeFile(t, "cut.jsonl.gz", whole[:len(whole)-10]))
	wantError(t, err, "cut.jsonl.gz", "unexpected EOF")
}

func TestReadPairsFromKatanasFolders(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{
		"01-01-2019:00_6_0app_buggy.js": "f(a)", "01-01-2019:00_6_0app_fixed.js": "f(b)", "01-01-2019:00_6_0app_ast_diff.txt": "",
		"more data/b_buggy.ts": "g(1) // \xe9", "more data/b_fixed.ts": "g(2)",
		"._b_buggy.js": "\x00", "._b_fixed.js": "\x00", "lone_buggy.js": "h()", "other_fixed.js": "h()",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
	}
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(folder, link))
	want := []Pair{
		{ID: "01-01-2019:00_6_0app", Buggy: "f(a)", Fixed: "f(b)", Path: "01-01-2019:00_6_0app.js"},
		{ID: "more data/b.ts", Buggy: "g(1) // \uFFFD", Fixed: "g(2)", Path: "more data/b.ts"},
	}
	if got, err := allPairs(link); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if report, _ := prepare(t, PrepareOptions{Pairs: []string{folder}}); report.Pairs != 4 || report.Train != 2 || report.Skipped[skipLone] != 2 {
		t.Errorf("got %+v", report)
	}
}
