package slicer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/validity"
)

func labels(tree *Tree) []string {
	var all []string
	for n, node := range tree.Nodes {
		all = append(all, fmt.Sprintf("%s:%s%q/%d", node.Field, node.Kind, node.Value, node.End-n))
	}
	return all
}

func outline(tree *Tree) string { return strings.Join(labels(tree), " ") }

// checkPrintsAs fails if the whole tree, printed, does not mean what a source does.
func checkPrintsAs(t testing.TB, tree *Tree, source string) {
	t.Helper()
	whole := tree.sliceOf(slices.Repeat([]bool{true}, len(tree.Nodes)))
	if text, _ := whole.Print(); validity.Normalize(dialect.Dialect(tree.Language), []byte(text)) != validity.Normalize(dialect.Dialect(tree.Language), []byte(source)) {
		t.Errorf("%s\nprints as\n%s", tree.Source, text)
	}
}

func TestLayoutLeavesNoTrace(t *testing.T) {
	for _, pair := range [][2]string{
		{"f(a,b);", "/* c */ f( a, // d\r\n b, )"},
		{"a; b;", "\uFEFFa\n;b;;"},
		{"x = [1, 2]; y = {a}", "x = [1, 2,]; y = {a,}"},
		{`x = 'it\'s "so"'`, `x = "it's \"so\""`},
		{`x = 'A\n😀é'`, `x = "\x41\12\ud83d\ude00\u{e9}"`},
		{"x = 'ab'", "x = 'a\\\r\nb'"},
		{"x = `a\nb`", "x = `a\r\nb`"},
		{"x => 1", "(x) => 1"},
		{"<a b='c'>d e</a>", "<a\n b=\"c\">\n  d\n  e\n</a>"},
		{"f()", "#!/bin/node\nf()"},
	} {
		if a, b := outline(parse(t, pair[0])), outline(parse(t, pair[1])); a != b {
			t.Errorf("%q and %q differ:\n%s\n%s", pair[0], pair[1], a, b)
		}
	}
}

func TestMeaningShowsInTheTree(t *testing.T) {
	sources := []string{
		"a.b", "a?.b", "a[b]", "a?.[b]", "a(b)", "a?.(b)", "a`b`", "(a?.b).c", "a?.b.c", "a++", "++a", "[a]", "[,a]", "[a,,]", "[...a]",
		"function f() {}", "async function f() {}", "function* f() {}", "() => {}", "async () => {}", "() => ({})",
		"function* f() { yield a }", "function* f() { yield* a }", "for (a of b);", "for await (a of b);", "for (var a of b);",
		"for (a;;);", "for (;a;);", "for (;;a);", "if (a);", "if (a); else;", "using a = b", "await using a = b",
		"class A { b() {} }", "class A { get b() {} }", "class A { static b() {} }", "class A { *b() {} }",
		"class A { async b() {} }", "class A { b }", "class A { static b }", "class A { [b] }", "class A { static {} }",
		"export function f() {}", "export default function f() {}", "export * from 'a'", "export * as b from 'a'", "export {} from 'a'",
		"import a from 'a'", "import {a} from 'a'", "import * as a from 'a'", "new.target", "import.meta",
		"'\\n'", "'\\\\n'", "'\xe9'", "'\xe8'", "<a>b</a>", "<a>b </a>", "<a> </a>", "<a></a>", "<a/>", "/a/", "/a/g",
	}
	seen := map[string]string{}
	for _, source := range sources {
		tree := parse(t, source)
		if other, clash := seen[outline(tree)]; clash || len(tree.SyntaxErrors()) > 0 {
			t.Errorf("%q has errors %v, or the tree of %q", source, tree.SyntaxErrors(), other)
		}
		seen[outline(tree)] = source
		checkPrintsAs(t, tree, source)
	}
}

func TestCommonFixesChangeOneNode(t *testing.T) {
	for _, pair := range [][2]string{
		{"x = F(a)", "x = new F(a)"},
		{"() => { f(a) }", "() => { return f(a) }"},
		{"var a = 1, b", "let a = 1, b"},
		{"for (var a in b);", "for (const a in b);"},
		{"for (const a in b);", "for (const a of b);"},
		{"a = true", "a = false"},
		{"a = 1", "a += 1"},
		{"a < b", "a <= b"},
		{"a = undefined", "a = b"},
		{"`a\\n${b}`", "`c\\t${b}`"},
	} {
		a, b := labels(parse(t, pair[0])), labels(parse(t, pair[1]))
		changed := 0
		for n := range min(len(a), len(b)) {
			if a[n] != b[n] {
				changed++
			}
		}
		if changed != 1 || len(a) != len(b) {
			t.Errorf("%q to %q is not one node:\n%s\n%s", pair[0], pair[1], a, b)
		}
	}
}

func TestSpansAreThoseOfTheFile(t *testing.T) {
	source := "\uFEFFif (é) f('😀') // c\r\n\r\nfor (let i = 0;;) {} /* d */"
	tree := parse(t, source)
	var got []string
	for _, node := range tree.Nodes[1:] {
		got = append(got, fmt.Sprint(tree.Line(node.Start), " ", source[node.Start:node.Stop]))
	}
	want := []string{
		"1 if (é) f('😀')", "1 é", "1 f('😀')", "1 f('😀')", "1 f", "1 ('😀')", "1 '😀'",
		"3 for (let i = 0;;) {}", "3 let i = 0", "3 i = 0", "3 i", "3 0", "3 {}",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if start, stop, err := tree.LineSpan(1); err != nil || source[start:stop] != "if (é) f('😀') // c" {
		t.Errorf("line 1 is %q, %v", source[start:stop], err)
	}
	if children := tree.Children(0); !slices.Equal(children, []int{1, 8}) {
		t.Errorf("statements are %v", children)
	}
}

// Each case lists, for every leaf spelt x, which of those leaves declares it; -1 is none.
func TestDeclaration(t *testing.T) {
	for source, want := range map[string][]int{
		"x; var x; var x":                                {1, 1, 1},
		"x; { let x; x } x":                              {-1, 1, 1, -1},
		"let x; function f(a = x) { var x; x }":          {0, 0, 2, 2},
		"function f(x) { var x; x }":                     {0, 0, 0},
		"(function x() { x }); x":                        {0, 0, -1},
		"(class x { m() { x } }); x":                     {0, 0, -1},
		"{ function x() {} } x":                          {0, 0},
		"'use strict'; { function x() {} } x":            {0, -1},
		"let x; { function x() {} } x":                   {0, 1, 0},
		"try {} catch ({ x }) { x } x":                   {0, 0, -1},
		"for (const x of a) x; x":                        {0, 0, -1},
		"let x; switch (x) { case 1: let x; x }":         {0, 0, 2, 2},
		"let x; a.x; ({ x: 1, x }); x: for (;;) break x": {0, -1, -1, 0, -1, -1},
		"import { x as y, z as x } from 'm'; x":          {-1, 1, 1},
		"let x; export { x as y }; export { x } from ''": {0, 0, -1},
		"let x; <x x={x} />; <x.y />":                    {0, -1, -1, 0, 0},
		"class A { static { var x } m() { x } }":         {0, -1},
	} {
		tree := parse(t, source)
		var leaves, got []int
		for n, node := range tree.Nodes {
			if node.Value == "x" {
				leaves = append(leaves, n)
			}
		}
		for _, n := range leaves {
			got = append(got, slices.Index(leaves, tree.Declaration(n)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for source, valid := range map[string]bool{
		"":                              true,
		"return 010":                    true,
		"with (a) b":                    true,
		"import a from 'a'; await <a/>": true,
		"let a; let a":                  false,
		"break":                         false,
		"const a":                       false,
		"class A { m() { this.#b } }":   false,
		"f(":                            false,
	} {
		if err := Check([]byte(source)); (err == nil) != valid {
			t.Errorf("Check(%q) = %v", source, err)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	const deep = 20000
	for _, tc := range []struct{ source, cause string }{
		{"a\x00\x01\x02 b", "NUL byte"},
		{"\xff\xfel\x00e\x00t\x00", "UTF-16"},
		{"l\x00e\x00t\x00 \x00", "UTF-16"},
		{strings.Repeat(" ", 8<<20+1), "limit of 8 MiB"},
		{strings.Repeat("[", deep) + strings.Repeat("]", deep), "limit of 2000 levels"},
		{strings.Repeat("f(", deep), "limit of 2000 levels"},
		{"a" + strings.Repeat("\n.b()", deep), "limit of 2000 levels"},
	} {
		_, err := Parse([]byte(tc.source))
		for _, err := range []error{err, Check([]byte(tc.source))} {
			if err == nil || !strings.Contains(err.Error(), tc.cause) {
				t.Errorf("%.20q: got %v, want %q", tc.source, err, tc.cause)
			}
		}
	}
}

func TestLoneCarriageReturnsAreNamed(t *testing.T) {
	if _, err := parse(t, "a()\rb()\r").Slice(2); err == nil || !strings.Contains(err.Error(), "CR alone") {
		t.Errorf("got %v, want an error that names the line ends", err)
	}
}

func TestLinesWithoutCodeAreRefused(t *testing.T) {
	tree := parse(t, "f(\n\n// a\n/* b\nc */ `\n\n`)\n")
	for line, cause := range []string{"out of range", "", "no code", "no code", "no code", "", "", "", "out of range"} {
		_, err := tree.Slice(line)
		if (err == nil) != (cause == "") || err != nil && !strings.Contains(err.Error(), cause) {
			t.Errorf("line %d: got %v, want %q", line, err, cause)
		}
	}
}
