package frames

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

func TestSourceMapsOfARealCompiler(t *testing.T) {
	source := "interface Line {\n  price: number\n}\n" + strings.Repeat("\n", 40) + "export function total(line: Line) {\n\n      return line.price\n}\n"
	compile := func(kind api.SourceMap) api.TransformResult {
		return api.Transform(source, api.TransformOptions{Loader: api.LoaderTS, Sourcemap: kind, Sourcefile: "../src/my cart.ts"})
	}
	external := compile(api.SourceMapExternal)
	root := project(t, map[string]string{
		"src/my cart.ts": source, "dist/inline.js": string(compile(api.SourceMapInline).Code),
		"dist/beside.js": string(external.Code), "dist/beside.js.map": string(external.Map),
		"dist/named.js": string(external.Code) + "//# sourceMappingURL=../maps/a.map\r\n", "maps/a.map": string(external.Map),
	})
	for _, name := range []string{"inline", "beside", "named"} {
		got := Location{Path: filepath.Join(root, "dist", name+".js"), Line: 2, Column: 10}.Original(root)
		if want := (Location{Path: filepath.Join(root, "src/my cart.ts"), Line: 46, Column: 14}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	if _, err := OpenSourceMap(filepath.Join(root, "src/my cart.ts")); !errors.Is(err, ErrNoSourceMap) {
		t.Errorf("a source has the error %v", err)
	}
}

func TestOriginal(t *testing.T) {
	m, err := ParseSourceMap([]byte(`{"sections": [
		{"offset": {"line": 0, "column": 0}, "map": {"sourceRoot": "src", "sources": ["a.ts"], "mappings": "AAAA;;IACE,I"}},
		{"offset": {"line": 3, "column": 5}, "map": {"sources": ["file:///b%20c.ts"], "mappings": "AAAA,EAAE;AACF"}}]}`), "/app")
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		name         string
		line, column int
		want         Location
	}{
		{"a line without mappings", 2, 1, Location{}},
		{"indentation", 3, 1, Location{Path: "/app/src/a.ts", Line: 2, Column: 3}},
		{"made-up code", 3, 9, Location{}},
		{"a section's first line", 4, 8, Location{Path: "/b c.ts", Line: 1, Column: 3}},
		{"a section's second line", 5, 1, Location{Path: "/b c.ts", Line: 2, Column: 1}},
	} {
		path, line, column, ok := m.Original(tc.line, tc.column)
		if got := (Location{Path: path, Line: line, Column: column}); got != tc.want || ok != (path != "") {
			t.Errorf("%s: got %+v, %v", tc.name, got, ok)
		}
	}
	for _, bad := range []string{`<html>`, `{"sources": [], "mappings": "AAAA"}`, `{"sources": ["a"], "mappings": "AAAg"}`, `{"mappings": "!"}`} {
		if _, err := ParseSourceMap([]byte(bad), "/"); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}
