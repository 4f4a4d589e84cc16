package slicer

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLanguageNames(t *testing.T) {
	for path, want := range map[string]Language{"a.js": JavaScript, "a b.MJS": JavaScript, "a.d.ts": TypeScript, "a.cts": TypeScript, "a.ts/b.tsx": TSX} {
		byPath, known := LanguageOf(path)
		byName, err := ParseLanguage(want.String())
		if byPath != want || !known || byName != want || err != nil {
			t.Errorf("%s is %v, and its name gives %v, %v", path, byPath, byName, err)
		}
	}
	if language, known := LanguageOf("ts"); known || language != JavaScript {
		t.Errorf("a path without an extension is %v", language)
	}
	if _, err := ParseLanguage("cobol"); err == nil {
		t.Error("cobol is a language")
	}
}

// A model that has seen only JavaScript must find the same trees in TypeScript.
func TestJavaScriptHasOneTreeInAllLanguages(t *testing.T) {
	sources := []string{
		"using a = b; await using c = d, e = f; for (using g of h); for (await using i of j);",
		"await (a).b(); await [c].d", "class A extends B { @c d() {} static e = 1; abstract() {} get\nf() {} }", "a?.(b)",
		"function f(a, { b } = c, ...d) {}", "import a from 'a' with { type: 'json' }",
	}
	for _, c := range markedCases(t) {
		if filepath.Ext(c.Name) == ".js" && Check(c.Data) == nil {
			sources = append(sources, string(c.Data))
		}
	}
	for _, source := range sources {
		if got, want := outline(parseAs(t, TSX, source)), outline(parse(t, source)); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", source, got, want)
		}
	}
}

func TestTypeScriptMeaningShowsInTheTree(t *testing.T) {
	seen := map[string]string{}
	for source := range strings.SplitSeq(`let a: T|let a!: T|let a: T[]|let a: readonly T[]|let a: [T]|let a: [T?]|let a: [...T]|let a: keyof T|`+
		`let a: typeof T|let a: (T)|let a: () => T|let a: new () => T|let a: abstract new () => T|let a: A & B|let a: unique symbol|`+
		`a as T|a satisfies T|<T>a|a!|a<T>;|a as const|a<T>()|a?.<T>()|function f(a) {}|function f(a?) {}|function f(a: T) {}|function f(a);|`+
		`function f<T>() {}|function f<const T>() {}|type A<T> = B|type A<in T> = B|type A<out T> = B|type A<in out T> = B|`+
		`function f(a): a is T {}|function f(a): asserts a is T {}|enum E {}|const enum E {}|declare enum E {}|namespace N {}|module N {}|`+
		`declare global {}|declare module 'a' { `+"\n"+` global {} }|class A {}|abstract class A {}|class A extends B {}|class A implements B {}|`+
		`class A { b }|class A { b? }|class A { declare b }|class A { readonly b }|class A { accessor b }|class A { static accessor b }|`+
		`class A { static override b }|class A { private b }|class A { b() }|abstract class A { abstract b() }|abstract class A { abstract override b() }|`+
		`class A { constructor(b) {} }|class A { constructor(readonly b) {} }|import { A } from 'a'|import type { A } from 'a'|import { type A } from 'a'|`+
		`export * from 'a'|export type * from 'a'|export = a|export default a|export as namespace a|import a = b.c|import type a = b.c;|`+
		`type A = { [K in T]: B }|type A = { [K in T]?: B }|type A = { [K in T]-?: B }|type A = { readonly [K in T]: B }|type A = { -readonly [K in T]: B }|`+
		`let a: import('b').C<D>[]|f<typeof import('b')>()|f<<T>(a: T) => T>()|interface A { using: B }|let a: (any) => T|`+
		"a<T>`b`|a<{ b: T }>`c`|type A = `\\n${B}`", "|") {
		tree := parseAs(t, TypeScript, source)
		if other, clash := seen[outline(tree)]; clash || len(tree.SyntaxErrors()) > 0 {
			t.Errorf("%q has errors %v, or the tree of %q", source, tree.SyntaxErrors(), other)
		}
		seen[outline(tree)] = source
		whole, _ := tree.sliceOf(slices.Repeat([]bool{true}, len(tree.Nodes))).Print()
		if outline(parseAs(t, TypeScript, whole)) != outline(tree) {
			t.Errorf("%q prints as %q", source, whole)
		}
	}
}

func TestTypeScriptLayoutLeavesNoTrace(t *testing.T) {
	for _, pair := range [][2]string{
		{"type A = B | C | D", "type A =\n  | B\n  | C\n  | D;"},
		{"type A = B", "type A = | B"},
		{"interface A { b: C; d(): E }", "interface A {\n  b: C,\n  d(): E\n}"},
		{"let a: import('b').C", `let a: import("b").C`},
	} {
		if a, b := outline(parseAs(t, TypeScript, pair[0])), outline(parseAs(t, TypeScript, pair[1])); a != b {
			t.Errorf("%q and %q differ:\n%s\n%s", pair[0], pair[1], a, b)
		}
	}
}

func TestTypeScriptOperatorsGroupAsTheLanguageSays(t *testing.T) {
	for source, grouped := range map[string]string{
		"a + b!": "b!", "a + b! * c": "b! * c", "!a!.b": "a!.b", "await f<T>(a)": "f<T>(a)", "a && b as T": "b as T",
		"a + b as T": "a + b", "await new F<T>(a) as U": "await new F<T>(a)", "<T>a!": "a!", "a == b! + c": "b! + c",
	} {
		tree := parseAs(t, TypeScript, source)
		checkSound(t, tree)
		if !slices.ContainsFunc(tree.Children(2), func(n int) bool { return source[tree.Nodes[n].Start:tree.Nodes[n].Stop] == grouped }) {
			t.Errorf("%s is no operand of %s: %s", grouped, source, outline(tree))
		}
	}
}

func TestFlowTypesAreNoErrors(t *testing.T) {
	tree := parse(t, "import typeof A from 'a';\nexport opaque type B = ?string;\nfunction f<T>(c: {| +d: T |}): B { return (c: any) }")
	if len(tree.SyntaxErrors()) > 0 || len(tree.Children(0)) != 3 {
		t.Errorf("errors at %v in %s", tree.SyntaxErrors(), outline(tree))
	}
}

// Without the limit, esbuild would take 2^40 steps.
func TestAmbiguousArrowsAreRefused(t *testing.T) {
	source := []byte("x = " + strings.Repeat("a ? (b) : c => ", 40) + "d")
	_, err := TypeScript.Parse(source)
	for _, err := range []error{err, TypeScript.Check(source)} {
		if err == nil || !strings.Contains(err.Error(), "limit of 10 levels") {
			t.Errorf("got %v, want the limit", err)
		}
	}
	if err := TypeScript.Check([]byte(strings.Repeat("x = a ? (b) : c => d\n", 40))); err != nil {
		t.Errorf("one after another: %v", err)
	}
}
