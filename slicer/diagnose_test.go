package slicer_test

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func parseIn(t *testing.T, language slicer.Language, source string) *slicer.Tree {
	t.Helper()
	tree, err := language.Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestTheParserRepairsASyntaxErrorNearTheLine(t *testing.T) {
	far := strings.Repeat("f();\n", 9)
	for _, tc := range []struct {
		language slicer.Language
		marked   string
		line     int
	}{
		{slicer.JavaScript, "function f(a) {\n  return g(a, 1«→)»;\n}\n", 2},
		{slicer.JavaScript, "f(a, b«→)»", 1},
		{slicer.JavaScript, "if (a > b«→)» {\n  f();\n}\n", 2},
		{slicer.JavaScript, "const a = [1, 2«→]»;\n", 1},
		{slicer.JavaScript, "f(a«→,» b);\n", 1},
		{slicer.JavaScript, "const o = {\n  a: 1«→,»\n  b: 2,\n};\n", 2},
		{slicer.JavaScript, "f(a)«)→»;\n", 1},
		{slicer.JavaScript, "f('a«→'»);\n", 1},
		{slicer.JavaScript, "function f(a) {\n  if (a) {\n    g(); // why«→\n  }»\n  return a;\n}\n" + far, 3},
		{slicer.JavaScript, "function f(a) {\r\n  g();«→\r\n}»\r\n", 2},
		{slicer.JavaScript, "\uFEFFfunction f(a)«→ {»\n  g();\n}\n", 1},
		{slicer.JavaScript, "function f() {\n  g();\n}«\n}→»\n", 4},
		{slicer.JavaScript, "function f(a) {\n  «retrun→return» a;\n}\n", 2},
		{slicer.JavaScript, "g(1;\n" + far + "g(2«→)»;\n" + far + "g(3;\n", 11},
		{slicer.TypeScript, "function f(a: number): number {\n  return Math.abs(a«→)»;\n}\n", 2},
		{slicer.Vue, "<template><p/></template>\n<script>\nf(1«→)»;\n</script>\n", 3},
	} {
		source, want := patchMark.ReplaceAllString(tc.marked, "$1"), patchMark.ReplaceAllString(tc.marked, "$2")
		tree := parseIn(t, tc.language, source)
		problem := tree.SyntaxErrorNear(tc.line)
		if problem == nil || problem.Repair == nil || tree.CheckLanguage() != nil {
			t.Errorf("%q: got %+v and %v", source, problem, tree.CheckLanguage())
		} else if r := problem.Repair; source[:r.Start]+r.Text+source[r.Stop:] != want {
			t.Errorf("%q: the repair is %+v", source, r)
		}
	}
}

func TestOnlyRealSyntaxErrorsNearTheLineAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		"let a;\nlet a;\n":  "syntax error on line 2: The symbol \"a\" has already been declared",
		"const a = ;\n":     "syntax error on line 1: Unexpected \";\"",
		"f();\nlet a = b c": "syntax error on line 2: Expected \";\" but found \"c\"",
		"f(<p>a & b</p>);":  "",
		"function f(a: ?number, b: string): void {}\n": "", // Flow
		strings.Repeat("f();\n", 9) + "g(1;\n":         "",
	} {
		got := ""
		if problem := parseIn(t, slicer.JavaScript, source).SyntaxErrorNear(1); problem != nil {
			got = problem.Error()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestOtherLanguagesAreRefused(t *testing.T) {
	for _, source := range []string{
		"def add(a, b):\n    return a + b\n",
		"import os\n\nx = os.getcwd()\ny = len(x)\nprint(x, y)\nprint(y)\n",
		"# totals\nfor i in range(10):\n    print(i)\n",
		"class Cart:\n    def __init__(self):\n        self.items = []\n\n    def total(self) -> int:\n        return sum(i.price for i in self.items)\n",
		"Hello world",
		"Hello.",
		"Dear Ann,\n\nThanks for the report. It's fixed now (I think); let me know.\n",
		"# Title\n\nSome text, with `code` in it.\n\n- one item\n- another item\n",
	} {
		for _, language := range []slicer.Language{slicer.JavaScript, slicer.TypeScript} {
			if parseIn(t, language, source).CheckLanguage() == nil {
				t.Errorf("%q passes for %s", source, language)
			}
		}
	}
	for _, source := range []string{
		"const a = f(1 2 3)\n",
		"function f(a) {\n  if (a {\n    g(a;\n  }\n  return a +;\n}\n",
		"// @flow\ntype A = {| a: ?string, ... |};\nexport function f(a: A): void {}\n",
		"  total() {\n    return this.items.length;\n  }\n",
	} {
		if err := parseIn(t, slicer.JavaScript, source).CheckLanguage(); err != nil {
			t.Errorf("%q: %v", source, err)
		}
	}
}
