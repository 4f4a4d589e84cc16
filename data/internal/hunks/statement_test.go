package hunks

import (
	"fmt"
	"strings"
	"testing"
)

// inModule surrounds some lines, so that they start on line 2.
func inModule(lines string) string { return "async function main() {\n" + lines + "\n}\nmain()\n" }

func TestStatementsAndTheirLines(t *testing.T) {
	many := func(n int) string { return strings.Repeat("x, ", n) }
	long := many(maxNewTokens)
	for _, tc := range [][4]string{
		{"a guard", "f()\ng()", "f()\nif (!a) return\ng()", "3"},
		{"a guard after a comment", "// Why.\n\ng()", "if (!a) return\n// Why.\n\ng()", "4"},
		{"a last statement", "f();", "f();\ng(a.b);", "3"},
		{"a statement that starts like the next", "f(\n1)", "f(\n2 + a)\nf(\n1)", "2"},
		{"the end of a line", "a = b\nf()", "a = b - 1\nf()", "2"},
		{"the end of a line, and the next", "a = b\nf()", "a = b - 1\ng()", "2"},
		{"a call before the semicolon", "a\n.b();\nf();", "a\n.b()\n.c(1);\nf();", "3"},
		{"two lines removed", "f()\ng(1)\ng(2)\ng(3)", "f()\ng(3)", "3"},
		{"after lines that are only laid out anew", "// a\nf(a,\nb, c)", "// b\nf(a, b, !c)", "4"},
		{"five lines wrapped", "a()\nb()\nc()\nd()\ne()", "if (x) {\na()\nb()\nc()\nd()\ne()\n}", "2"},
		{"six lines apart", "a(1)\nb()\nc()\nd()\ne()\nf(1)", "a(2)\nb()\nc()\nd()\ne()\nf(2)", NotOneNode},
		{"the most tokens", "f()", "f(" + many(maxNewTokens) + ")", "2"},
		{"a token more", "f()", "f(" + many(maxNewTokens+1) + ")", NotOneNode},
		{"three places", "f(1," + long + "2," + long + "3)", "f(a," + long + "b," + long + "c)", "2"},
		{"four places", "f(1," + long + "2," + long + "3," + long + "4)", "f(a," + long + "b," + long + "c," + long + "d)", NotOneNode},
		{"within a template", "f(`a\nb\nc`, 1)", "f(`a\nB\nc`, 2)", "3"},
	} {
		for _, noParse := range []bool{false, true} {
			if got := outcome(Extractor{Statements: true, NoParse: noParse}, "a.js", inModule(tc[1]), inModule(tc[2])); got != tc[3] {
				t.Errorf("%s, no parse %v: got %q, want %q", tc[0], noParse, got, tc[3])
			}
		}
	}
}

func TestHunksOfStatementsMustStandAlone(t *testing.T) {
	rest := strings.Repeat("keep(used)\n", maxOldLines)
	for _, tc := range [][3]string{
		{"f()\n", "if (a) {\n  f()\n}\n", "1 7"},
		{"", "import used from 'a'\n", "1 6"},
		{"", "import other from 'a'\n", "6"},
		{"import {a} from 'a'\n", "import {a, other} from 'a'\n", "7"},
		{"import {a, used} from 'a'\n", "import {a} from 'a'\n", "7"},
		{"const used = f()\n", "", "7"},
		{"f(a)\n", "f(other)\n", "7"},
		{"f(a)\n", "f(used)\n", "1 7"},
		{"f.a()\n", "f.other()\n", "1 7"},
	} {
		if got := outcome(Extractor{Statements: true, Hunks: true, NoParse: true}, "a.js", tc[0]+rest+"g(1)\n", tc[1]+rest+"g(2)\n"); got != tc[2] {
			t.Errorf("%q: got %q", tc, got)
		}
	}
}

func TestCosmeticChangesAndTheFixesThatResembleThem(t *testing.T) {
	for cosmetic, cases := range map[bool][][2]string{
		true: {
			{"var a = 1", "const a = 1"},
			{"const a = 1\nb.a = 2", "let a = 1\nb.a = 2"},
			{"return (a + b)", "return a + b"},
			{"x = a && b || c * d + e", "x = (a && b) || (c * d) + e"},
			{"if (a) f()", "if (a) {\nf()\n}"},
			{"f('a ' + b + '!')", "f(`a ${b}!`)"},
			{"f(function (a) {\ng(a)\n})", "f(a => {\ng(a)\n})"},
			{"f(function (a) { return g(a) })", "f((a) => g(a))"},
			{"f(a => { return g(a) })", "f(a => g(a))"},
			{"x = {f: function () {}}", "x = {f() {}}"},
			{"x = {'a': b['c'], d: d}", "x = {a: b.c, d}"},
			{"f()", "'use strict'\nf()"},
			{"f()\nconsole.log('a', g(b))\ndebugger", "f()"},
			{"it('works', f)", "it('fails', f)"},
			{"f(1)\ng(2)", "g(2)\nf(1)"},
			{"import {a, b} from 'a'", "import {b, a} from 'a'"},
			{"let a = f()\ng(a, x.a)", "let b = f()\ng(b, x.a)"},
			{"try {} catch (e) {}", "try {} catch (_) {}"},
		},
		false: {
			{"const a = 1\na += 2", "let a = 1\na += 2"},
			{"a = 1", "let a = 1"},
			{"x = a + b * c", "x = (a + b) * c"},
			{"x = a - b - c", "x = a - (b - c)"},
			{"x = a && b || c", "x = a && (b || c)"},
			{"x = !a in b", "x = !(a in b)"},
			{"x = await a.b", "x = (await a).b"},
			{"x = f", "x = f()"},
			{"f(a => {b: a})", "f(a => ({b: a}))"},
			{"if (a)\nf()\ng()", "if (a) {\nf()\ng()\n}"},
			{"if (a) f(); g()", "if (a) { f(); g() }"},
			{"f('a ${b}')", "f(`a ${b}`)"},
			{"f('a' + b)", "f(`a ${b}`)"},
			{"f(function () {\nthis.g()\n})", "f(() => {\nthis.g()\n})"},
			{"f(a => { g(a) })", "f(a => g(a))"},
			{"f(a => { g(a) })", "f(a => { return g(a) })"},
			{"f(g())", "f(function () { return g() })"},
			{"f(g())", "f(() => g())"},
			{"x = a[b]", "x = a['b']"},
			{"x = a ? 'b' : c", "x = a ? b : c"},
			{"console.error(a)", "console.error(b)"},
			{"/a/.test('b')", "/a/.test('c')"},
			{"f(a, b)", "f(b, a)"},
			{"f(\na,\nb\n)", "f(\nb,\na\n)"},
			{"let a = f()\ng(b)", "let b = f()\ng(b)"},
			{"let a = f()\ng(a)", "let b = f()\ng(a)"},
			{"let a: string", "let a: number"},
		},
	} {
		for _, tc := range cases {
			got := outcome(Extractor{Statements: true, SkipCosmetic: true, NoParse: true}, "a.ts", inModule(tc[0]), inModule(tc[1]))
			if _, err := fmt.Sscan(got, new(int)); cosmetic && got != Cosmetic || !cosmetic && err != nil {
				t.Errorf("%q: got %q, want cosmetic %v", tc, got, cosmetic)
			}
		}
	}
}
