package slicer_test

import (
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

// A case marks its patch as «old→new».
var patchMark = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

func verdictOf(t *testing.T, language slicer.Language, marked string) slicer.Verdict {
	t.Helper()
	before, err := language.Parse([]byte(patchMark.ReplaceAllString(marked, "$1")))
	if err != nil {
		t.Fatal(err)
	}
	after, err := before.Reparse([]byte(patchMark.ReplaceAllString(marked, "$2")))
	if err != nil {
		t.Fatal(err)
	}
	if before.Check() != nil || after.Check() != nil {
		t.Errorf("%s does not parse: %v, %v", marked, before.Check(), after.Check())
	}
	return before.Review(after)
}

// inBothLanguages runs each case as JavaScript and as TypeScript, unless it starts with "ts:", "js:" or "vue:".
func inBothLanguages(t *testing.T, cases []string, check func(slicer.Verdict) bool) {
	t.Helper()
	for _, marked := range cases {
		languages := []slicer.Language{slicer.JavaScript, slicer.TSX}
		if prefix, rest, _ := strings.Cut(marked, ":"); len(prefix) <= len("svelte") {
			if language, err := slicer.ParseLanguage(prefix); err == nil {
				languages, marked = []slicer.Language{language}, rest
			}
		}
		for _, language := range languages {
			if verdict := verdictOf(t, language, marked); !check(verdict) {
				t.Errorf("%s in %s: %+v", marked, language, verdict)
			}
		}
	}
}

func TestReviewRefusesHarm(t *testing.T) {
	for reason, cases := range map[string][]string{
		"assigns to a constant": {
			"for («let→const» i = 0; i < 3; i++) f(i);",
			"«let→const» n = 0; function add() { n += 1; }",
			"«var→const» a = 1, b = 2; [a, b] = [b, a];",
			"«let→const» {a} = o; ({x: a = 1} = o);",
			"«let→const» k = ''; for (k in o) f(k);",
			"const a = 1; let b = 0; «b→a» = 2;",
			"const a = 1; if (a «===→=» 2) f();",
			"import a from 'a'; let b = 0; («b→a»)++;",
			"import * as ns from 'a'; const o = {}; «o→ns».x = 1;",
			"let a = 0; «a→undefined» = 1;",
			"ts:enum E {A} let b = 0; («b→E» as any) = 1;",
			"svelte:<script>«let→const» name = f();</script><input bind:value={name}>",
			"vue:<script setup>«let→const» n = 0;</script><template><a @click=\"n++\"/></template>",
		},
		"narrows a var": {
			"function f(c) { if (c) { «var→let» x = 1; } return x; }",
			"function f(a) { for («var→let» i = 0; i < 3; i++) {} return i; }",
			"let x = 0; function f(c) { if (c) { «var→const» x = 1; } return x; }",
			"function f(c) { if (c) { «var→let» x = 1; } else { var x = 2; } return x; }",
			"function f(c) { var x = 0; if (c) { «var→let» x = 1; } return x; }",
			"function f() { try { «var→const» {name} = g(); } catch {} return () => name; }",
			"function f(c) { switch (c) { case 1: «var→let» x = 1; break; case 2: x = 2; g(x); } }",
		},
		"before its declaration": {
			"const a = 1, b = f(«a→b»);",
			"const a = 1; f(«a→b»); let b = 2;",
			"function f(a) { var b = g(«a→b»); return b; }",
			"function f(a) { g(«a→b»); var b = 1; }",
			"function f(a, b = «a→c», c = 1) {}",
			"const {a, b = «a→b»} = o;",
			"const xs = f(); for (const x of «xs→x») g(x);",
			"class A {} new «A→B»(); class B {}",
			"class A {} class B extends «A→B» {}",
			"const total = xs.map(x => «x→total»);",
			"const a = 1; const b = (() => «a→b»)();",
			"main(); «var→let» n = 1; function main() { log(); } function log() { f(n); }",
			"function f(user) { { const «copy→user» = g(user); } }",
		},
		"removes a binding": {
			"«const a = f();→» g(a);",
			"function f(a«, b→») { return b; }",
			"function f(«name→title») { return name; }",
			"import {a«, URL→»} from 'm'; new URL(a);",
			"try {} catch «(error) →»{ f(error); }",
			"«function g() {}→» g();",
			"import «Button→Buton» from 'b'; f(<Button/>);",
			"class A { «size() {}→» f() { return this.size(); } }",
			"ts:class A { constructor(«private →»a: number) {} f() { return this.a; } }",
			"ts:«interface A {}→» let a: A = f();",
			"vue:<script setup>«const total = 1;→»</script><template>{{ total }}</template>",
			"vue:<script>export default { methods: { «save→store»() {} } }</script><template><a @click=\"save\"/></template>",
		},
		"neither in scope nor a known global": {
			"const total = 1; f(«total→totl»);",
			"function g() { const x = 1; } f(«1→x»);",
			"function g(location) {} f(«1→location»);",
			"f(«1→name»);",
			"function f(total) { return «totl→tot»; }",
			"(function (a) { return «a→b»; });",
			"f({«a: 1→missing»});",
			"export const a = totl + «1→totl»;",
			"export const a = «1→__dirname»;",
			"const f = () => «1→arguments»;",
			"import path from 'path'; «path→fs».readFileSync();",
			"ts:interface Shape {} f(«1→Shape»);",
			"ts:f(«1→Partial»);",
			"ts:const a = 1; let b: «number→a» = 1;",
			"ts:function f<T>(a: T) { return «a→T»; }",
		},
		"uses a type as a value": {
			"ts:import type {A} from 'a'; f(«1→A»);",
			"ts:import {«→type »A} from 'a'; new A();",
		},
		"a namespace as a type": {"ts:import * as path from 'path'; let a: «Date→path»;"},
		"adds a syntax error":   {"ts:interface A { limit«?→ readonly»: number }"},
		"among declarations":    {"ts:declare module 'a' { const b: 1;«→ debugger;» }"},
		"does nothing":          {"function f(a) { «return →»a; }", "let a; a «=→==» 1; a = 2;"},
		"cannot be reached":     {"function f() { «→return »g(); h(); }"},
		"all the code":          {"«(function () { f(); })();→»"},
		"never gets a value":    {"let a« = f()→»; a.b();", "let a; «a = f();→» g(a);"},
		"in strict code":        {"js:«→'use strict';» total = 0;"},
		"invalid regular expression": {
			`s.replace(«/\?.*$/→/?.*$/», '');`, "f(«/(a)/→/(a/»);", "f(«/[a-z]/→/[z-a]/»);", "new RegExp(«'a+'→'+'»);", "RegExp('a', «'g'→'x'»);",
		},
		"joins two statements": {
			"f(0)\n«debugger;\n→»[1, 2].forEach(f)",
			"const a = b\n«f();\n→»(() => {})()",
			"function g(a) { f()\n  «return →»[a] }",
			"let a = 1\n«a→[a]».concat(1)",
			"let a«→ = String»\n`b`.length",
			"f()\n«g();\n→»-f()",
			"class A { a = 1\n «b() {}\n→» [c] = 2 }",
		},
		"only white space": {"f(<p>«a b→a  b»</p>);", "f('a«→ »');", "f(`«a b→ab»`);"},
		"null or undefined": {
			"«this→undefined».items.push(1);", "«this→null»[0];", "const a = «f()→null»; a.b;", "const {a} = «this→undefined»;",
		},
		"a literal lacks":       {"f(«this→true».length);", "f(«this→[]».price);", "f(«this→'a'».items);"},
		"keyword as a property": {"this.«items→void»;", "f(this.«a→function»);"},
		"not a function":        {"«f→undefined»(1);", "«f→'a'»(1);", "const a = {}; «f→a»();", "«f→Math»(1);"},
		"without new":           {"class A {} «new →»A();", "f(«new →»Map());"},
		"not a constructor":     {"const f = () => 1; «→new »f();", "«→new »Math.max(1);"},
		"not a variable":        {"let n = 0; «n→[]»++;", "let n = 0; --«n→[n]»;"},
		"not iterable":          {"for (const a of «[]→0») f(a);", "for (const a in «{}→null») f(a);"},
		"same operand":          {"function f(a, b) { return a === «b→a»; }", "let a = 1, b = 2; a = «b→a»;"},
		"repeats a key":         {"f({a: 1, «b→a»: 2});", "class A { a() {} «b→a»() {} }", "f(<a b='1' «c→b»='2'/>);"},
		"a name twice":          {"js:function f(a, «b→a») {}", "ts:import {A«→, A»} from 'a';"},
		"outside a function":    {"f();«→ return;»"},
		"call of super":         {"class A extends B { constructor() { «super();→» } }"},
		"past the end":          {"for (let i = 0; i «<→<=» a.length; i++) f(a[i]);"},
	} {
		inBothLanguages(t, cases, func(v slicer.Verdict) bool { return v.Harm != nil && strings.Contains(v.Harm.Error(), reason) })
	}
}

func TestReviewAcceptsOrdinaryFixes(t *testing.T) {
	inBothLanguages(t, []string{
		"const o = {}; f(o.a «===→=» 1);",
		"const a = 1; function f(a) { g(a «===→=» 2); }",
		"function f() { return «1→later»; } const later = 2;",
		"«f→g»(); function g() {}",
		"const retry = () => «f→retry»();",
		"const timer = setTimeout(() => clearTimeout(«1→timer»));",
		"class A { static one = new «Object→A»(); b = «1→later» } const later = 1;",
		"const {a, b = «1→a»} = o;",
		"var app = «1→app» || {};",
		"function f() { for (;;) { g(«1→last»); var last = h(); } }",
		"function f(a) { for (var i = 0; i < 2; i++) { for («var→let» i = 0; i < 3; i++) {} g(i); } }",
		"for («var→let» i = 0; i < 3; i++) setTimeout(() => f(i));",
		"const a = 1; function f(«a→») { return a; }",
		"f(«1→undefined», «1→Number.NaN», «1→document», «1→process», «1→URL»);",
		"function f() { return «1→arguments»; }",
		"/* global a, config */ export default «1→config»;",
		"describe('a', () => { «xit→it»('b'); });",
		"const a = 1; a = 2; f(«1→2»);",
		"p.«then→catch»(f); m.«get→delete»(1); expect(a).to.be.«ok→true»;",
		"f(«/a/→/a{|]\\d{1,2}?(?<b>.)\\k<b>/»);",
		"var a = 1«→,»\n  b = 2",
		"f();\n«g();\n→»[1].map(f);",
		"f(1,\n  «a→[]»)",
		"f({get a() {}, set «b→a»(v) {}});",
		"for (let i = 1; i «<→<=» a.length; i++) f(a[i - 1]);",
		"for (let i = 0; i «<→<=» a.length; i++) f(a.slice(0, i));",
		"function f(a«→, done») {}",
		"ts:interface A { b: «string→number» }",
		"class A extends B { «size() {}→» f() { return this.size(); } }",
		"js:class A { «a = 1;→» f() { this.a = 2; return this.a; } }",
		"«import a from 'a';→» f();",
		"ts:class A { constructor(«→private »a: number) {} }",
		"vue:<script setup>import {ref} from 'vue'; const n = «f→ref»(0);</script><template><a @click=\"n++\"/></template>",
	}, func(v slicer.Verdict) bool { return v == slicer.Verdict{} })
}

func TestReviewMarksNamesThatOnlyAnotherFileCanDefine(t *testing.T) {
	inBothLanguages(t, []string{
		"js:f(config, «1→config»);",
		"export default f(config, config, «1→config»);",
		"(function () { return «_options→options»; });",
	}, func(v slicer.Verdict) bool { return v == slicer.Verdict{AssumesName: true} })
}

func TestReviewKnowsNeutralPatches(t *testing.T) {
	inBothLanguages(t, []string{
		"«let→const» a = 1; f(a);",
		"«const→var» a = 1; f(a);",
		"for («let→var» i = 0; i < 3; i++) f(i);",
		"function f() { for («var→let» i = 0; i < 3; i++) {} for (var i = 0; i < 3; i++) {} }",
		"function f(«a→b») {}",
		"function f() { «let unused = 0;→» g(); }",
		"function f() { g();«→ return;» }",
		"for (const a of b) { f(a);«→ continue;» }",
		"switch (a) { default: f();«→ break;» }",
		"«→'use strict';» export default 1;",
		"f(«1→1.0»);",
		"ts:let a: «string→Partial<Date>» = f();",
		"ts:function f(a«→?»: number) {}",
		"ts:class A { «→readonly »a = 1 }",
		"ts:import type {A} from 'a'; let b: «number→typeof A» = f();",
	}, func(v slicer.Verdict) bool { return v == slicer.Verdict{Neutral: true} })
}

func TestReviewKnowsRepairs(t *testing.T) {
	inBothLanguages(t, []string{
		"«const→let» n = 0; n++;",
		"function f(a) { const b = g(«b→a»); }",
		"const m = «→new »Map();",
		"f(«/(a/→/(a)/»);",
		"f();«n→»",
		"function f(a) { «→return »a > 1; }",
		"for (let i = 0; i «<=→<» a.length; i++) f(a[i]);",
		"for (let i = 0; i «<=→<» a.length; i++) f(i);",
		"for (let i = 1, n = this.a.length; ok && n «>=→>» i; i++) f(this.a[i]);",
		"for (let i = a.length«→ - 1»; i >= 0; i--) f(a[i]);",
		"let i = 0; while (i < a.length + «1→0») f(a[i]), i++;",
		"ts:import «type →»{A} from 'a'; new A();",
	}, func(v slicer.Verdict) bool { return v == slicer.Verdict{Repairs: true} })
	inBothLanguages(t, []string{
		"const n = 0; «n++;→»",
		"const b = f(); for (let i = 0; i <= «a→b».length; i++) f(a[i]);",
		"for (let i = «0→1»; i <= a.length; i++) f(a[i]);",
	}, func(v slicer.Verdict) bool { return !v.Repairs })
}

// Trees with syntax errors lack children that the rules count on.
func TestReviewSurvivesBrokenSources(t *testing.T) {
	paths, _ := filepath.Glob("testdata/acceptance/*.js")
	if len(paths) == 0 {
		t.Fatal("no sources")
	}
	random := rand.New(rand.NewSource(1))
	for i, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		language := []slicer.Language{slicer.JavaScript, slicer.TSX}[i%2]
		whole, err := language.Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		for range 5 {
			start := random.Intn(len(source))
			stop := min(start+1+random.Intn(12), len(source))
			broken, err := whole.Reparse(fmt.Appendf(nil, "%s%s", source[:start], source[stop:]))
			if err != nil {
				continue
			}
			whole.Review(broken)
			broken.Review(whole)
			broken.SyntaxErrorNear(broken.Line(start))
			if err := broken.CheckLanguage(); err != nil {
				t.Errorf("%s without %q: %v", path, source[start:stop], err)
			}
		}
	}
}
