package infer

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// In each case, the marked node has the clue in the first source, and lacks it in the second.
var clueCases = []struct {
	clue          Clue
	with, without string
}{
	{Undeclared, "«totl» + totl", "«structuredClone»(a)"},
	{Undeclared, "/* global a */ «b»()", "/* global a, b */ «b»()"},
	{UndeclaredOnce, "f(«totl»)", "f(«app», app)"},
	{LacksThis, "class A { constructor() { this.n = 0 } m() { return «n» } }", "class A { n = 0; static m() { return «n» } }"},
	{NamedLikeMember, "class A { n = 0; m(n) { return «n» } }", "class A { k = 0; m(n) { return «n» } }"},
	{StandardName, "a.«toLowerCase»()", "a.«toLowercase»()"},
	{NearStandard, "a.«toLowercase»()", "a.«targets»"},
	{NearStandard, "a.«lenght»", "a.«lenght» + b.lenght"},
	{KnownMember, "Math.«floor»(a)", "Math.«flor»(a)"},
	{UnknownMember, "const o = {a: 1}; o.«b»", "const o = {a: 1}; fill(o); o.«b»"},
	{UnknownMember, "class A { m() { this.«k»() } }", "class A extends B { m() { this.«k»() } }"},
	{UnknownMember, "interface P { a: 1 } const p: P = {«b»: 1}", "interface Q { b: 1 } interface P extends Q { a: 1 } const p: P = {«b»: 1}"},
	{UnknownMember, "[1].map(x => x).«get»()", "rows.map(x => x).«get»()"},
	{UnlistedMember, "<a «class»='b' />", "<a «data-id»='b' />"},
	{NearMember, "<a «onclick»={f} />", "<a «onClick»={f} />"},
	{NearMember, "class A extends React.Component { «componentDidmount»() {} }", "class A extends React.Component { «componentDidMount»() {} }"},
	{MemberOfOtherType, "new Set(a).«length»", "new Set(a).«size»"},
	{NotExported, "import {«fromat»} from './util'", "import {«fromat»} from './unknown'"},
	{NotExported, "const {«readfile»} = require('node:fs')", "import {«SpawnOptions»} from 'child_process'"},
	{NoDefaultExport, "import «util» from './util'", "import «util» from './unknown'"},
	{DefaultNamedLikeExport, "import «parse» from './util'", "import «util» from './util'"},
	{KnownString, "a.addEventListener(«'click'», f)", "a.addEventListener(«'onclick'», f)"},
	{UnknownString, "typeof a === «'array'»", "typeof a === «'object'»"},
	{UnknownString, "type S = 'on' | 'off'; function f(s: S) { switch (s) { case «'of'»: } }", "function f(s: string) { switch (s) { case «'of'»: } }"},
	{NearString, "a.s = 'done'; if (a.s === «'Done'») f()", "a.s = 'done'; if (a.t === «'Done'») f()"},

	{NeverRead, "let «a» = 1; a = 2", "export let «a» = 1"},
	{UnusedParameter, "function f(«a», b) { return b }", "function f(«_a», b) { return b }"},
	{NeverReassigned, "let «a» = 1", "let «a» = 1; a++"},
	{NeverAssigned, "let a; f(«a»)", "let a; [a] = g(); f(«a»)"},
	{ConstantAssigned, "«const a = 1;» a += 1", "«const a = {};» a.b = 1"},
	{Shadows, "let a; if (b) { let «a» = 1 }", "{ let a } { let «a» }"},
	{UsedBeforeDeclaration, "f(«a»); const a = 1", "f(() => «a»); const a = 1"},
	{InnerLoopVariable, "for (let i = 0;;) for (let j = 0;;) f(«j»)", "for (let i = 0;;) for (let j = 0;;) f(«i»)"},
	{OuterLoopVariable, "for (let i = 0;;) for (let j = 0;;) f(«i»)", "for (let i = 0;;) for (let j = 0;;) f(«j»)"},
	{OtherLoopsVariable, "for (let i = 0;;) for (let j = 0; j < n; «i»++) f()", "for (let i = 0;;) for (let j = 0; j < «i»; j++) f()"},

	{NamedLikeUnread, "for (const k of ks) f(o.«k»)", "for (const k of ks) f(o.«k», k)"},
	{NamedLikeUnread, "import Icon from 'a'; <«icon» />", "import Link from 'a'; <«link» />"},
	{NearStandard, "<A «onchange»={f} />", "<A «onChange»={f} />"},
	{MemberOfOtherType, "function f(a) { a.map(x => x); return a.«size» }", "function f(a) { a.forEach(x => x); return a.«size» }"},
	{MemberOfOtherType, "const m = new Map(); «m[k]»", "const m = {}; «m[k]»"},
	{TemplateInQuotes, "let a; `«{a}»`", "let b; `«{a}»`"},
	{TypeMismatch, "async function f()«: number» { return 1 }", "async function f()«: Promise<number>» { return 1 }"},
	{LooseMismatch, "let a«: string» = null", "let a«: string | null» = null"},
	{FallsThrough, "switch (a) { case 1: f(); «case 2:» }", "switch (a) { case 1: «case 2:» }"},
	{ResultDiscarded, "if (a)«;» { f() }", "while (f())«;» g()"},

	{MayBeNull, "const u = us.find(u => u.a); «u».b", "const u = us.find(u => u.a); if (!u) throw e; «u».b"},
	{MayBeNull, "function f(a?: string) { «a».trim() }", "function f(a?: string) { «a»?.trim() }"},
	{MayBeNull, "«'a'.match(r)»[1]", "«'a'.split(r)»[1]"},
	{NullAtFirst, "class A { t = null; m() { «this.t».stop() } }", "class A { t = null; m() { this.t = make(); «this.t».stop() } }"},
	{Guarded, "a.b != null && «a.b».c", "a.b != null || «a.b».c"},
	{Guarded, "if (a?.b) «a».c", "if (a?.b) f(); «a».c"},
	{NullHere, "if (a) return; «a».b", "if (!a) a = f(); «a».b"},
	{InvertedGuard, "«a» || a.b", "!«a» || a.b"},
	{OptionalElsewhere, "f(a.b?.c); g(«a.b».d)", "f(z.b?.c); g(a.b.c, «a.b».d)"},
	{TestedElsewhere, "if (a) f(); «a».b", "if (a) «a».b"},
	{TestedAfterUse, "if (a.b && «a») f()", "if («a» && a.b) f()"},

	{PromiseAsValue, "const r = «fetch(u)»; r.json()", "const r = «fetch(u)»; r.then(f)"},
	{PromiseAsValue, "async function ok() {} if («ok()») f()", "async function ok() {} if (await «ok()») f()"},
	{FloatingPromise, "class A { async s() {} m() { «this.s()» } }", "class A { async s() {} m() { return «this.s()» } }"},
	{AwaitedElsewhere, "await db.get(1); const b = «db.get(2)»", "await db.get(1); const b = [«db.get(2)»]"},
	{NotAwaitedElsewhere, "f(g(1)); «await g(2)»", "await g(1); «await g(2)»"},
	{AwaitsNoPromise, "«await a.map(async x => x)»", "«await Promise.all(a)»"},
	{InAsync, "async () => «f()»", "async () => () => «f()»"},
	{AwaitOutsideAsync, "function f() { «await g()» }", "async function f() { «await g()» }"},
	{LacksAsync, "«function f() { await g() }»", "«function f() { return async () => await g() }»"},
	{AsyncWithoutAwait, "«async» function f() { g() }", "«async» function f() { for await (a of b); }"},
	{AsyncCallbackIgnored, "a.filter(«async x => x»)", "a.map(«async x => x»)"},

	{LacksNew, "«Map()»", "«Array(3)»"},
	{ConstructedElsewhere, "new A(); «A()»", "A(); «A()»"},
	{NotConstructible, "const f = () => 1; «new f()»", "function F() {} «new F()»"},
	{CalledElsewhere, "if (a.ready()) f(); if («a.ready») g()", "if («a.ready») a.ready()"},
	{NotCalledElsewhere, "f(a.n); f(«a.n»())", "f(a.n()); f(«a.n»())"},
	{NotCallable, "f(«a.length()»)", "f(«a.size()»)"},
	{FunctionAsValue, "const t = «Date.now» - 1", "const t = «Date.now»"},
	{FunctionAsValue, "function ok() {} if («ok») f()", "function g(ok = () => {}) { if («ok») f() }"},
	{CallForFunction, "function f() { g() } setTimeout(«f()», 1)", "function f() { return () => g() } setTimeout(«f()», 1)"},
	{TooFewArguments, "function f(a: 1, b: 1) {} «f(1)»", "function f(a: 1, b?: 1) {} «f(1)»"},
	{FewerThanParameters, "function f(a, b) {} «f(1)»", "function f(a, b) {} «f(...c)»"},
	{TooManyArguments, "«Math.round(a, 2)»", "function f() { return arguments } «f(1)»"},
	{ArityDiffers, "f(a, b); f(c, d); «f(e)»", "f(a, b); f(c); «f(e)»"},
	{NamedLikeOwnParameter, "function f(name) {} f(«userName»)", "function f(name) {} f(«id»)"},
	{NamedLikeOtherParameter, "function f(from, to) {} f(«a.to», a.from)", "function f(from, to) {} f(«a.to», b.to)"},
	{LacksSpread, "const a = [1]; Math.max(«a»)", "const a = [1]; Math.max(...«a»)"},
	{LacksSpread, "import {useState} from 'react'; const [a, setA] = useState([]); setA([«a», 1])", "const a = []; f([«a», 1])"},

	{LacksReturn, "const b = a.map(x => { «x * 2;» })", "a.forEach(x => { «f(x);» })"},
	{LacksReturn, "function f(a) { «g(a);» } const b = f(1)", "function f(a) { «g(a);» } f(1)"},
	{LacksReturn, "«function f(): number { g() }»", "«function f(): Promise<void> { g() }»"},
	{ReturnsOnSomePaths, "function f(a) { if (a) return 1; «g(a);» }", "function f(a) { if (a) return; «g(a);» }"},
	{LacksExit, "if (e) { «reject(e);» } resolve(v)", "if (e) { «reject(e);» } else resolve(v)"},
	{ResultDiscarded, "«s.trim()»;", "«s.splice(1)»;"},
	{ErrorNotThrown, "«new ParseError('a')»;", "class E extends Error { constructor() { «super()»; } }"},
	{VoidUsed, "const b = «a.forEach(x => x)»", "() => «a.forEach(x => x)»"},
	{TypeMismatch, "function f(n: number) {} f(«'1'»)", "async function f(): Promise<number> { return «Promise.resolve(1)» }"},
	{LooseMismatch, "const a = [1]; if («a» > 0) f()", "const a = 1; f('x' + «a»)"},
	{LacksKeys, "function A(p: {a: 1}) {} «<A />»", "function A(p: {a?: 1}) {} «<A />»"},

	{AssignmentAsCondition, "if (a «=» 1) f()", "while ((m «=» r.exec(s))) f()"},
	{IdenticalOperands, "«a.x === a.x»", "«a.x * a.x»"},
	{Repeated, "if (a > 1) f(); else if («a > 1») g()", "if (a > 1) f(); else if («a > 2») g()"},
	{Repeated, "f({a: 1, «a»: 2})", "f({get a() {}, set «a»(v) {}})"},
	{ConstantCondition, "a !== 1 «||» a !== 2", "a !== 1 «&&» a !== 2"},
	{IndexAsCondition, "if («a.indexOf(b)») f()", "if («a.indexOf(b)» >= 0) f()"},
	{SuspectOperator, "«!a === 'b'»", "«!a === !b»"},
	{BoundWithinLength, "for (let i = 0; i «<» a.length; i++) f(a[i])", "for (let i = 0; i «<» n; i++) f(a[i])"},
	{BoundPastLength, "for (let i = 0; i «<=» a.length; i++) f(a[i])", "for (let i = 1; i «<=» a.length; i++) f(a[i - 1])"},
	{BoundPastLength, "for (let i = «a.length»; i >= 0; i--) f(a[i])", "for (let i = «a.length»; i > 0; i--) f(a[i - 1])"},
	{IndexPastEnd, "f(a[«a.length»])", "a[«a.length»] = 1"},
	{LoopSkipsEnd, "for (let i = 1; «i < a.length»; i++) f(a[i])", "for (let i = 1; «i < a.length»; i++) f(a[i - 1])"},
	{LoopDirection, "for (let i = 0; i < n; i«--») f()", "for (let i = n; 0 < i; i«--») f()"},
	{WrongLoopKind, "«for (const u in us) f(u.name)»", "«for (const u in us) f(us[u])»"},
	{FallsThrough, "switch (a) { case 1: «f();» case 2: }", "switch (a) { case 1: «f();» /* falls through */ case 2: }"},
	{Unreachable, "function f() { return; «g();» }", "function f() { if (a) return; «g();» }"},
	{TemplateInQuotes, "f(«'${a}'»)", "f(«'$a'»)"},
	{SortsNumbersAsText, "«[10, 9].sort()»", "«['b', 'a'].sort()»"},
	{LosesThis, "class A { m() { setTimeout(function () { «this».m() }) } }", "class A { m() { setTimeout(() => { «this».m() }) } }"},
	{LosesThis, "class A { m() { <a onClick={«this.m»} /> } }", "class A { m = () => { <a onClick={«this.m»} /> } }"},

	{LacksDependencies, "function A({id}) { useEffect(() => f(id), «[]») }", "function A() { const [a, setA] = useState(); useEffect(() => setA(1), «[]») }"},
	{UnlistedDependency, "function A(p) { useMemo(() => «p».a, [p.b]) }", "function A(p) { useMemo(() => «p».a.c, [p.a]) }"},
	{LacksDependencyList, "«useEffect(f)»", "«useEffect(f, [])»"},
	{LacksKey, "a.map(x => «<li>»{x}</li>)", "a.map(x => «<li key={x}>»{x}</li>)"},
	{StateMutated, "const [a, setA] = React.useState([]); «a».push(1)", "const [a, setA] = React.useState([]); «a».concat(1)"},
	{StateMutated, "class A extends Component { m() { «this.state.a» = 1 } }", "class A extends Component { constructor() { «this.state» = {} } }"},
	{SetsStateInRender, "function A() { const [a, setA] = useState(0); <a onClick={«setA(1)»} /> }", "function A() { const [a, setA] = useState(0); <a onClick={() => «setA(1)»} /> }"},
}

func TestClues(t *testing.T) {
	has := func(source string, clue Clue) bool {
		f, nodes := marked(t, source)
		return slices.ContainsFunc(nodes, func(n int) bool { return slices.Contains(f.Clues(nil, n), clue) })
	}
	var covered [clueCount]bool
	for _, c := range clueCases {
		covered[c.clue] = true
		if !has(c.with, c.clue) {
			t.Errorf("%s is missing in %s", clueNames()[c.clue], c.with)
		}
		if has(c.without, c.clue) {
			t.Errorf("%s is wrong in %s", clueNames()[c.clue], c.without)
		}
	}
	if clue := slices.Index(covered[:], false); clue >= 0 {
		t.Errorf("%s has no case", clueNames()[clue])
	}
}

// Stored weights depend on the numbers, so the manual's table records them.
func TestCluesAreNumberedAsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/clues.md")
	if err != nil {
		t.Fatal(err)
	}
	for clue, name := range clueNames() {
		if row := fmt.Sprintf("| %d | `%s` |", clue, name); !strings.Contains(string(manual), row) {
			t.Errorf("docs/clues.md has no row %s", row)
		}
	}
}
