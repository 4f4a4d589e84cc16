package edit

import (
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func parse(t testing.TB, source string) Tree {
	t.Helper()
	return parseAs(t, slicer.JavaScript, source)
}

func parseAs(t testing.TB, language slicer.Language, source string) Tree {
	t.Helper()
	tree, err := Parse(language, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// sides expands the one «old¦new» in a case.
func sides(marked string) (old, new string) {
	before, rest, _ := strings.Cut(marked, "«")
	inside, after, _ := strings.Cut(rest, "»")
	old, new, _ = strings.Cut(inside, "¦")
	return before + old + after, before + new + after
}

// wantExact checks the op, and that its patch gives the fixed source byte for
// byte, also with CRLF line ends and a byte order mark.
func wantExact(t *testing.T, op Op, buggy, fixed string) {
	t.Helper()
	wantExactIn(t, slicer.JavaScript, op, buggy, fixed)
}

func wantExactIn(t *testing.T, language slicer.Language, op Op, buggy, fixed string) {
	t.Helper()
	for _, save := range []func(string) string{
		strings.Clone,
		func(source string) string { return "\uFEFF" + strings.ReplaceAll(source+"\n", "\n", "\r\n") },
	} {
		tree, want := parseAs(t, language, save(buggy)), save(fixed)
		change := Diff(tree, parseAs(t, language, want), 0)
		if change.Op != op {
			t.Errorf("%q to %q: op %d, want %d", tree.Source, want, change.Op, op)
			return
		}
		if got := string(change.Patch.Apply(tree.Source)); got != want {
			t.Errorf("%q: patched to %q, want %q", tree.Source, got, want)
			return
		}
		if _, err := tree.NodesOn(change.Line); err != nil || !tree.Touches(change.Edit, change.Line) {
			t.Errorf("%q to %q: the edit is not on line %d (%v)", tree.Source, want, change.Line, err)
		}
	}
}

func TestInsertionsAndDeletionsFollowTheLayout(t *testing.T) {
	for _, marked := range []string{
		"f(«¦a»)", "f(a«¦, b»)", "f(«¦a, »b)", "f(a, «¦b, »c)", "f(a,b«¦,c»)", "f( a«¦, b» )", "f(a«¦, {}»)", "f(a«¦, `b`»)",
		"f('x'«¦, 'it\\'s \"y\"'»)", "new F(«¦/a/g»)", "new F«¦()»;", "f(/* first */ a«¦, b» /* last */)",
		"x = [«¦1»]", "x = [1, «¦2, »3,]", "x = [1,«¦ 2,»]", "x = {«¦ a »}", "x = { a«¦, b» }", "x = { «¦a, »b: 1 }",
		"x = [\n  1,\n«¦  2,\n»  3\n]", "x = [\n«¦\t1,\n»\t2\n]", "x = [\n  1«¦,\n  2»\n]", "x = [\n  1,\n«¦  2,\n»]",
		"x = [\n  1, // one\n«¦  2,\n»  // three\n  3,\n]", "x = [\n  1« // one¦, // one\n  2»\n]",
		"x = [ // all\n«¦  1,\n»  2,\n]", "x = [\n  1, 2«¦, 3»,\n  4, 5\n]", "x = [ 1\n«¦    , 2\n»    , 3\n    ]",
		"function f(a«¦, b») {}", "g((a«¦, b») => 1)", "const { a«¦, b» } = c", "const [«¦a, »b] = c",
		"var a«¦, b»;", "let «¦a, »b = 1", "var a = 1,\n«¦    b,\n»    c;", "var a«¦ = 0»;", "class A { b«¦ = 1»; }",
		"import { a«¦, b» } from 'm'", "import «¦a, »{ b } from 'm'", "import { a«¦ as b» } from 'm'", "let a, b; export { a«¦, b» }",
		"function f() { return«¦ a»; }", "function f() {\n  return«¦ false»\n}", "function* f() { yield«¦ 1»; }",
		"a: for (;;) break«¦ a»;", "try {} catch«¦ (e)» {}", "x = function«¦ f»() {}", "x = async function«¦ f»() {}",
		"«¦async »function f() {}", "x = «¦async »() => 1", "function«¦*» f() {}", "x = async function«¦*» () {}",
		"class A { «¦static »f() {} }", "class A { static «¦async »f() {} }", "x = { «¦get »f() {} }", "class A { «¦*»f() {} }",
		"a«¦?».b", "a«¦?.»[b]", "a«¦?.»(b)", "async () => { for«¦ await» (a of b); }", "export«¦ default» function f() {}",
		"«¦'use strict';\n»f('a');", "function f() {\n«¦  'use strict'\n»  g('a')\n}", "if (a) {\n  f();\n«¦  return;\n»}",
		"switch (a) {\ncase 1:\n  f(); // first\n«¦  break;\n»case 2:\n}", "switch (a) { case 1: f();«¦ break;» default: }",
		"switch (a) {\n  default:\n«¦    break;\n»}",
		"<a«¦ b»/>", "<a b«¦ c-d»>e</a>", "<a «¦b »c={1} />", "<a\n  b\n«¦  c\n»/>", "<a b«¦=\"c\"» />", "<a>«¦b»</a>", "<a>{«¦b»}</a>",
		"`${a}«¦ b»`", "`«¦b\nc»${a}`",
	} {
		smaller, larger := sides(marked)
		wantExact(t, AddNode, smaller, larger)
		wantExact(t, DelNode, larger, smaller)
	}
	wantExact(t, AddNode, "g(a => 1)", "g((a, b) => 1)")
	wantExact(t, DelNode, "g(a => 1)", "g(() => 1)")
	wantExact(t, AddNode, "function f() {}", "function f() { return; }")
}

func TestDeletionTakesASubtreeAndLeavesComments(t *testing.T) {
	for _, marked := range []string{
		"f(a«, b.c(d)¦»)", "f(«function () {\n  g();\n}, ¦»a)", "x = {\n«  a: 1,\n¦»  b: 2\n}",
		"a();\n«b();\n¦»c();", "a();\n«b(); ¦»// why\nc();", "a(); «b(); ¦»c();", "a()\n«b()\n¦»;[1].map(c)",
		"f(«a /* gone */,¦/* gone */» b)", "f(a«, /* gone */ b¦ /* gone */»)", "var a« = /* one */ 1¦ /* one */»;",
		"if (a) {}« else {}¦»", "if (a) {}\n«else {}\n¦»b()", "try {} catch {}« finally {}¦»", "class A« extends B¦» {}",
		"class A {\n«  b = 1;\n¦»  c() {}\n}", "for (;« a < b¦»;) {}", "<a>\n«  <b />\n¦»  <c />\n</a>", "<a« b={1}¦» />",
		"`a«${b}¦»c`", "<a>b«{c}¦»d</a>", "[a, ,« b¦»] = c",
	} {
		buggy, fixed := sides(marked)
		wantExact(t, DelNode, buggy, fixed)
	}
}

func TestKeywordsAreTypes(t *testing.T) {
	for _, marked := range []string{
		"x = «¦new »F(a)", "x = «¦new »a.b[c](d).e()", "«¦new »F()", "function f() { «¦return »g(); }", "«¦throw »new E()",
		"function f() { «return¦throw» e; }", "«var¦let» a = 1", "«let¦const» a = 1", "export «var¦const» a = 1",
		"for («var¦let» i = 0;;);", "for («var¦const» a of b);", "for (a «in¦of» b);", "for (const [a] /* c */\n  «in¦of» b);",
		"for (;;) «break¦continue»", "function f() { for (;;) «break¦return»; }", "«if¦while» (a) b()",
	} {
		a, b := sides(marked)
		wantExact(t, RepType, a, b)
		wantExact(t, RepType, b, a)
	}
}

func TestLeavesAreValuesWhateverTheirKind(t *testing.T) {
	for _, marked := range []string{
		"f(«a¦'b'», 'c')", "f(«null¦undefined»)", "«this¦self».a", "x = «[]¦{}»", "x = «null¦[]»", "x = «1e3¦0xFFn»", "x = «/[/]/¦/\\//i»",
		"a.«b¦default»", "x = { «a¦'a-b'»: 'c' }", "x = { «a¦b» }", "x = «\"a\"¦\"b'\\\"\"»", "x = «'a'¦'\\\\\\''»", "«é¦ñ» = 1",
		"a «+¦*» b * c", "a && b «||¦&&» c", "if (a «=¦===» b);", "a «+=¦=» b", "a «in¦instanceof» b", "«!¦typeof »a", "a«++¦--»", "«-¦--»a",
		"class A { «get¦static» a() {} #b; #c; d() { this.#b } }", "class A { #b; #c; d() { this.«#b¦#c» } }",
		"`a\n«b¦$ \\`»\n${c}`", "<a b='«c¦\"»' />", "<a «b¦data-b»={1} />", "<a>«b¦c d»</a>", "<«a¦B» />", "import { «a¦default» as b } from 'm'",
	} {
		a, b := sides(marked)
		wantExact(t, RepVal, a, b)
		wantExact(t, RepVal, b, a)
	}
}

func TestNoBreakSpacesSeparateTokens(t *testing.T) {
	wantExact(t, RepType, "for (a\u00a0in\u00a0b);", "for (a\u00a0of\u00a0b);")
	wantExact(t, RepType, "var\u00a0é = 1", "let\u00a0é = 1")
	wantExact(t, RepVal, "typeof\u00a0a", "typeof\u00a0ñ")
}

func TestTokensDoNotFuse(t *testing.T) {
	wantExact(t, RepVal, "a<b", "a in b")
	wantExact(t, RepVal, "a*+b", "a+ +b")
	wantExact(t, RepVal, "typeof'a'", "typeof b")
	wantExact(t, RepVal, "a/b", "a/ /c/")
	wantExact(t, DelNode, "function*f() {}", "function f() {}")
}

func TestLargerChangesAreNotEdits(t *testing.T) {
	for marked, line := range map[string]int{
		"a;\nf(«a, b¦b, a»)":           2,
		"a;\nf(«¦b.c»)":                2,
		"a;\nx = «0¦-1»":               2,
		"a;\n«b¦!b»":                   2,
		"a;\n«b¦b.c»\nd":               2,
		"a\n.b()\n.c()«¦.d()»\ne":      3,
		"a;\n«¦b();\n»c":               2,
		"a;\n«<b></b>¦<c></c>»":        2,
		"a;\n«(b + c) * d¦b + c * d»":  2,
		"a;\nx = [b,«¦,» c]":           2,
		"() => {\nreturn« ¦\n»a }":     2,
		"«f('a', b,) // c¦f(\"a\",b)»": 0,
		"«a => b¦(a) => b;;»":          0,
	} {
		buggy, fixed := sides(marked)
		if change := Diff(parse(t, buggy), parse(t, fixed), 0); change.Op != None || change.Line != line {
			t.Errorf("%q: op %d on line %d, want none on line %d", marked, change.Op, change.Line, line)
		}
	}
}

func TestEqualSiblingsAreToldApartByTheLine(t *testing.T) {
	buggy, fixed := parse(t, "f();\nf();\nf();\n"), parse(t, "f();\nf();\n")
	for line := 1; line <= 3; line++ {
		if change := Diff(buggy, fixed, line); change.Op != DelNode || change.Line != line {
			t.Errorf("asked for line %d, got op %d on line %d", line, change.Op, change.Line)
		}
	}
}

func TestValuesThatAreNotOneFittingTokenAreRefused(t *testing.T) {
	for _, tc := range []struct{ source, old, value string }{
		{"f(a)", "a", "a"},
		{"f(a)", "a", "b, c"},
		{"f(a)", "a", "+"},
		{"f(a)", "a", ""},
		{"f(a)", "a", `"b" + "c"`},
		{"a(b)", "a", "typeof"},
		{"a.b", "b", `"c"`},
		{"a + b", "+", "c"},
		{"a + b", "+", ","},
		{"`a`", "a", "${b}"},
		{"`a`", "a", "b` + `c"},
		{"<b>a</b>", "a", "{c}"},
	} {
		tree := parse(t, tc.source)
		n := tree.nearest(0, func(n int) bool { return tree.Value(n) == tc.old })
		if patch, err := tree.Patch(Edit{Op: RepVal, Node: n, Value: tc.value}); err == nil {
			t.Errorf("%s in %s became %q", tc.old, tc.source, patch.Text)
		}
	}
}
