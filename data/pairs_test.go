package data

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"math/rand/v2"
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

func TestALineCutWithinAnEscapeIsBroken(t *testing.T) {
	const line = `{"buggy": "a", "fixed": "\n", "\u0069\n": 1, "x\ud83d\ude00\\": 2}`
	for end := 1; end < len(line); end++ {
		if _, err := decodePair([]byte(line[:end])); err == nil {
			t.Errorf("%s passed", line[:end])
		}
	}
}

func TestDamagedLinesDecodeAsTheStandardLibraryHasThem(t *testing.T) {
	const line = `{"id": 1, "x": [{"a": "\\"}, -1e3], "buggy": "é\n\"\u00e9\ud83d\ude00\/", "fixed": "\ud83d\\", "line": null}`
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	for range 30_000 {
		damaged := []byte(line)
		for range 1 + random.IntN(2) {
			at, from := 1+random.IntN(len(damaged)-1), random.IntN(len(line))
			damaged = slices.Replace(damaged, at, min(len(damaged), at+random.IntN(4)), []byte(line[from:from+random.IntN(2)])...)
		}
		if random.IntN(10) == 0 {
			damaged = damaged[:1+random.IntN(len(damaged))]
		}
		var want struct{ Buggy, Fixed string }
		if got, err := decodePair(damaged); err == nil && json.Unmarshal(damaged, &want) == nil {
			if valid++; got.Buggy != want.Buggy || got.Fixed != want.Fixed {
				t.Fatalf("%s: got %+q, want %+q", damaged, []string{got.Buggy, got.Fixed}, want)
			}
		} else if err == nil && !strings.HasSuffix(strings.TrimSpace(string(damaged)), "}") {
			t.Fatalf("%s is cut short, but passed", damaged)
		} else if err != nil && json.Valid(damaged) && strings.Contains(err.Error(), "broken") {
			t.Fatalf("%s is valid, but: %v", damaged, err)
		}
	}
	if valid < 1000 {
		t.Errorf("only %d lines stayed valid", valid)
	}
}
