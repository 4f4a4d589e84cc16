package main

import (
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestMeasuresFoldersAndPairs(t *testing.T) {
	folder := t.TempDir()
	err := os.CopyFS(folder, fstest.MapFS{
		"a.js":      {Data: []byte("f(a);\n// Comment.\nif (b) {\n  g(c);\n}\n")},
		"broken.js": {Data: []byte("f(;\n")},
		"pairs.jsonl": {Data: []byte(`{"buggy": "f(a);\ng(b);\n", "fixed": "f(a);\ng(c);\n"}` + "\n" +
			`{"buggy": "f(a);\n", "fixed": "g(b, c);\n"}` + "\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		folder:                               "Of 3 lines, 66.7% lie in a branch",
		filepath.Join(folder, "pairs.jsonl"): "Of 1 lines, 0.0% lie in a branch",
	} {
		samples, err := draw([]string{path}, 10, rand.New(rand.NewSource(1)))
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := measure(samples, &out); err != nil || !strings.Contains(out.String(), want) || !strings.Contains(out.String(), "100.00% do") {
			t.Errorf("%s: %v\n%s", path, err, &out)
		}
	}
}
