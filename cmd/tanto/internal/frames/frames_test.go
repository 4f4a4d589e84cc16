package frames

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func project(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestParse(t *testing.T) {
	root := project(t, map[string]string{
		"index.js": "", "src/cart.js": "", "src/cart.ts": "", "src/my cart (old).js": "", "test/cart.test.js": "", "node_modules/dep/index.js": "",
		"packages/a/lib/only.ts": "", "packages/a/lib/both.ts": "", "packages/b/lib/both.ts": "",
	})
	for _, tc := range []struct {
		name, output string
		want         []string // path:line:column kind depth message
	}{
		{"V8", `TypeError: no
    at total (ROOT/src/cart.js:12:3)
    at Array.map (<anonymous>)
    at run (ROOT/node_modules/dep/index.js:1:1)
    at async ROOT/test/cart.test.js:5:10
    at Module._compile (node:internal/modules/cjs/index.js:1105:14)
    at Object.<anonymous> [as f] (ROOT/index.js:2:1) {
  code: 1
}
RangeError: again
    at new Cart (ROOT/src/cart.js:4:1)`,
			[]string{"src/cart.js:12:3 0 0 TypeError: no", "test/cart.test.js:5:10 0 1 TypeError: no", "index.js:2:1 0 2 TypeError: no", "src/cart.js:4:1 0 0 RangeError: again"}},
		{"the line above an uncaught error", "ROOT/src/cart.js:7\n  foo(\n  ^\n", []string{"src/cart.js:7:0 0 0 "}},
		{"percent-encoded URL", "    at f (file://ROOT/src/my%20cart%20(old).js?v=1:1:2)", []string{"src/my cart (old).js:1:2 0 0 "}},
		{"spaces and brackets", "at ROOT/src/my cart (old).js:1:2\nat f (ROOT/src/my cart (old).js:3:4)", []string{"src/my cart (old).js:1:2 0 0 ", "src/my cart (old).js:3:4 0 1 "}},
		{"Windows", "Error: x\r\n    at f (C:\\a\\b\\src\\cart.js:3:4)\r\n    at file:///D:/a/index.js:5:6\r\n", []string{"src/cart.js:3:4 0 0 Error: x", "index.js:5:6 0 1 Error: x"}},
		{"a saved log of CI", "2026-01-02T03:04:05.678Z     at f (/home/runner/work/shop/shop/src/cart.js:3:4)", []string{"src/cart.js:3:4 0 0 "}},
		{"Jest in colour", "  \x1b[1m● cart › sums\x1b[22m\n\n    > 5 | expect(a)\n\n      \x1b[2mat Object.toBe (\x1b[22m\x1b[36mtest/cart.test.js\x1b[39m\x1b[2m:5:13)\x1b[22m", []string{"test/cart.test.js:5:13 0 0 ● cart › sums"}},
		{"Vitest", "AssertionError: expected 1\n ❯ Module.total src/cart.ts:3:9\n ❯ src/my cart (old).js:8:1", []string{"src/cart.ts:3:9 0 0 AssertionError: expected 1", "src/my cart (old).js:8:1 0 1 AssertionError: expected 1"}},
		{"TAP", "  location: 'ROOT/test/cart.test.js:1:1'\n  stack: |-\n    total (file://ROOT/src/cart.js:2:3)\n    ROOT/index.js:4:5", []string{"src/cart.js:2:3 0 0 ", "index.js:4:5 0 1 "}},
		{"browsers", "total@http://localhost:5173/src/cart.js?t=17:3:4\n    at f (webpack-internal:///./src/cart.ts:5:6)", []string{"src/cart.js:3:4 0 0 ", "src/cart.ts:5:6 0 1 "}},
		{"tsc", "src/cart.ts(3,7): error TS2551: No.\n\x1b[96msrc/cart.ts\x1b[0m:\x1b[93m4\x1b[0m:\x1b[93m1\x1b[0m - \x1b[91merror\x1b[0m TS1: Nor.", []string{"src/cart.ts:3:7 1 0 error TS2551: No.", "src/cart.ts:4:1 1 0 error TS1: Nor."}},
		{"tsc in a workspace", "lib/only.ts(1,1): error TS1: A.\nlib/both.ts(1,1): error TS1: B.", []string{"packages/a/lib/only.ts:1:1 1 0 error TS1: A."}},
		{"stylish", "\nROOT/src/cart.js\n   3:7   error    'x' is not defined  no-undef\n  10:1   warning  Odd  odd\n\n/ci/gone.js\n  1:1  error  A  b\n", []string{"src/cart.js:3:7 1 0 error 'x' is not defined no-undef", "src/cart.js:10:1 1 0 warning Odd odd"}},
		{"unix", "ROOT/src/cart.js:3:7: No x. [Error/no-undef]", []string{"src/cart.js:3:7 1 0 No x. [Error/no-undef]"}},
		{"JSON", "> lint\n" + `[{"filePath":"C:\\ci\\src\\cart.js","messages":[{"line":3,"column":7,"message":"No x."}]}]` + "\nnpm error", []string{"src/cart.js:3:7 1 0 No x."}},
		{"another file of the same name", "at f (/usr/lib/tool/cart.js:1:1)\nat g (../../../../etc/ld.so.conf:1:1)", nil},
	} {
		var got []string
		for _, l := range Parse(strings.ReplaceAll(tc.output, "ROOT", root), root) {
			got = append(got, fmt.Sprintf("%s:%d:%d %d %d %s", strings.TrimPrefix(l.Path, root+"/"), l.Line, l.Column, l.Kind, l.Depth, l.Message))
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s:\n got %q\nwant %q", tc.name, got, tc.want)
		}
	}
}
