package slicer

import (
	"cmp"
	"strings"
	"testing"
)

// Each source is valid, and must get the tree of its plainer twin, or at least one without errors.
func TestGrammarFaultsSpoilNothing(t *testing.T) {
	for _, tc := range []struct{ name, source, twin string }{
		{"return ends at its line", "function f(a) { return\n(a) }", "function f(a) { return; (a) }"},
		{"return ends at a comment", "function f(a) { return // no\n[a] }", "function f(a) { return; [a] }"},
		{"yield ends at its line", "function* f(a) { yield\n(a) }", "function* f(a) { yield; (a) }"},
		{"getter over two lines", "class A { get\nv() {} }", "class A { get v() {} }"},
		{"modifiers on lines of their own", "class A { static // s\nset\nv(x) {} }", "class A { static set v(x) {} }"},
		{"static getter over two lines", "class A { static get\nv() {} }", "class A { static get v() {} }"},
		{"field named get", "class A { get\n}", "class A { get; }"},
		{"export over two lines", "export\nfunction f() {}\nexport\ndefault 1", "export function f() {} export default 1"},
		{"from on its own line", "export { a }\nfrom 'a'\nf()", "export { a } from 'a'; f()"},
		{"let over two lines", "let\na = 1", "let a = 1"},
		{"await over two lines", "async () => { const a = await\nf() }", "async () => { const a = await f() }"},
		{"increment before a bracket", "a++\n[b].map(f)", "a++; [b].map(f)"},
		{"arrow before a bracket", "f = () => {}\n(g)()", "f = () => {}; (g)()"},
		{"declaration before a bracket", "var a\n[a] = b", "var a; [a] = b"},
		{"import before a bracket", "import a from 'a'\n(a)()", "import a from 'a'; (a)()"},
		{"break before a bracket", "for (;;) { break\n[a].map(f) }", "for (;;) { break; [a].map(f) }"},
		{"name that starts like in", "a = 1\nin_use = 2\nin$ = 3", "a = 1; in_use = 2; in$ = 3"},
		{"field before a generator", "class A { a\n*b() {}\nc\n['d'] = 1 }", "class A { a; *b() {} c; ['d'] = 1 }"},
		{"ampersands in JSX", "x = a && b || <a href='?a&b&&c'>R&D && {c & d ^ e}</a>", ""},
		{"ampersand in a fragment", "x = <>a & b</>", ""},
		{"reserved attribute names", "x = <a class='b' for={c} in default><F.default in /></a>", ""},
		{"reserved tag names", "x = <switch><var>{a in b}</var><this.Row /></switch>", ""},
		{"reserved import names", "import { class as a, null as b } from 'c'; export { a as if }; export * as in from 'd'", ""},
		{"await before brackets", "await (await a).b()", ""},
		{"using as a name", "var a,\n  using = b; using = c", ""},
		{"long run of comments", "a\n" + strings.Repeat("/* b */ // c\n", 100) + ".d\n" + strings.Repeat("// e\n", 100) + "f", "a.d; f"},
		{"long run of comments in a template", "a = `" + strings.Repeat("// ${b}\n", 100) + "`", ""},
		{"export with attributes", "export { a } from './a.json' with { type: 'json' }; f()", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if err := Check([]byte(tc.source)); err != nil {
				t.Fatal(err)
			}
			tree := parse(t, tc.source)
			if errors := tree.SyntaxErrors(); len(errors) > 0 {
				t.Errorf("errors at %v in %s", errors, outline(tree))
			}
			if got, want := outline(tree), outline(parse(t, tc.twin)); tc.twin != "" && got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			checkPrintsAs(t, tree, cmp.Or(tc.twin, tc.source))
		})
	}
}

func TestSyntaxErrorSpoilsOnlyItsStatement(t *testing.T) {
	for _, broken := range []string{
		"const x = ;", "const x = (1 +;", "f(1, 2", "f(1 2);", "let 5 = x;", "x = 'open;", "x = [1, 2;", "x = { a: 1;",
		"if (a b) { g(); }", "@#!", "x.;", "f(a));", "const = 3;", "x = a +* b; y = ;", "return return;",
		"x = <a>b;", "x = `${a`;", "import a from 'open;", "if (a) {", "f(function () {", "x = a[1;",
	} {
		t.Run(broken, func(t *testing.T) {
			source := strings.ReplaceAll(`const rate = 2; // keep
BROKEN // drop
function price(n) { // keep
  const base = n * rate; // keep
  BROKEN // drop
  const label = 'x'; // drop
  return base + 1; // criterion
}
price(3); // keep
`, "BROKEN", broken)
			checkMarkers(t, JavaScript, source)
			tree := parse(t, source)
			lines := map[int]bool{}
			for _, offset := range tree.SyntaxErrors() {
				lines[tree.Line(offset)] = true
			}
			if len(lines) != 2 || !lines[2] || !lines[5] {
				t.Errorf("errors on lines %v, want 2 and 5", lines)
			}
		})
	}
}
