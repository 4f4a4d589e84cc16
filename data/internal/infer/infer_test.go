package infer

import (
	"slices"
	"strings"
	"testing"
)

func TestType(t *testing.T) {
	for source, want := range map[string]Type{
		"«a + 'b'»":                                                    String,
		"«a + 1»":                                                      Unknown,
		"«a.split(',')[0].length»":                                     Number,
		"«a instanceof B»":                                             Boolean,
		"«a || []»":                                                    Array,
		"let a = 1; a = 'b'; «a»":                                      Unknown,
		"let a = ['']; a = a.map(f); «a[0]»":                           Unknown,
		"let a; a = new Map(); «a»":                                    Map,
		"function f(a = new Set()) { «a» }":                            Set,
		"async function f() { return 1 } «f()»":                        Promise,
		"async function f() { return 1 } «await f()»":                  Number,
		"const «f» = async () => {}":                                   AsyncFunction,
		"function f() { g() } «f()»":                                   Void,
		"class A { static b() { «this» } }":                            Class,
		"class A { constructor(private b: Date) {} m() { «this.b» } }": Date,
		"class A { get b() { return /c/ } } «new A().b»":               RegExp,
		"class A { b = 1 } class C extends A {} «new C().b»":           Number,
		"interface A { b: string[] } function f({b}: A) { for (const «c» of b); }": String,
		"type A = {b: number} | null; let a: A; «a.b»":                             Number,
		"const m = new Map<string, boolean>(); «m.get(a)»":                         Boolean,
		"[1].map(a => `${a}`).forEach(«b» => b)":                                   String,
		"fetch(a).then(r => r.text()).then(s => «s»)":                              String,
		"a.addEventListener('click', e => «e.target»)":                             Element,
		"<a onClick={e => «e»} />":                                                 Event,
		"import * as «fs» from 'node:fs'":                                          Module,
		"import {readFile} from 'fs/promises'; «readFile(a)»":                      Promise,
		"import {useState} from 'react'; const [«a», b] = useState('')":            String,
		"import {useState} from 'react'; const [a, «b»] = useState('')":            Setter,
		"import React from 'react'; const A: React.FC<{n: number}> = ({n}) => «n»": Number,
		"function useState() { return [] } const [a, «b»] = useState()":            Unknown,
		"enum E { A } «E»":                   Enum,
		"type A = B; type B = A; let «a»: A": Unknown,
		"const «a» = b, b = a":               Unknown,
	} {
		if f, nodes := marked(t, source); f.Type(nodes[len(nodes)-1]) != want {
			t.Errorf("%s has the type %d, want %d", source, f.Type(nodes[len(nodes)-1]), want)
		}
	}
}

func TestExpected(t *testing.T) {
	for source, want := range map[string]Type{
		"if (a && «b») f()":  Condition,
		"f(«a»)":             Unknown,
		"«a» * 2":            Number,
		"«a».toUpperCase()":  String,
		"setTimeout(«a», 1)": Function,
		"function f(a, done) { done() } f(1, «b»)":         Function,
		"async function f(): Promise<Date> { return «a» }": Date,
		"const a: {b: number[]} = {b: [«c»]}":              Number,
		"a.filter(b => «b»)":                               Condition,
		"for (const a of «b»);":                            Iterable,
	} {
		if f, nodes := marked(t, source); f.Expected(nodes[len(nodes)-1]) != want {
			t.Errorf("%s expects the type %d, want %d", source, f.Expected(nodes[len(nodes)-1]), want)
		}
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct {
		source, want string // want ends in ... if there are more
		complete     bool
	}{
		{"const o = {a: 1, b() {}}; o.«c»", "a b", true},
		{"const o = {a: 1, ...p}; o.«c»", "a", false},
		{"const o = {a: 1}; o[k] = 1; o.«c»", "a", false},
		{"class A { a; static s; m() { this.b = 1; this.«c» } }", "a m b", true},
		{"class A { a; static s; } A.«c»", "s", true},
		{"class A { m() { Object.assign(this, o); this.«c» } }", "m", false},
		{"interface A extends B { a: 1 } interface B { b: 1 } function f({«c»}: A) {}", "a b", true},
		{"interface A { a: 1; [k: string]: 1 } let a: A; a.«c»", "a", false},
		{"enum E { A, B = 2 } E.«C»", "A B", true},
		{"import * as u from './util'; u.«c»", "format parse", true},
		{"import {«c»} from './unknown'", "", false},
		{"import {«c»} from 'react'", "useState useEffect ...", false},
		{"function A({a, b = 1}) {} <A «c» />", "a b", true},
		{"'a'.«c»", "length toLowerCase ...", true},
		{"(req, res) => res.«c»", "status json ...", false},
		{"«c»", "console document ...", false},
		{"let a: 'x' | 'y' | null = «'c'»", `"x" "y"`, true},
		{"switch (a.k) { case 'x': case 'y': } a.k === «'c'»", `"x" "y"`, false},
		{"a.«c»", "", false},
	} {
		f, nodes := marked(t, c.source)
		names, complete := f.Names(nodes[len(nodes)-1])
		got := strings.Join(names, " ")
		if prefix, more := strings.CutSuffix(c.want, "..."); got != c.want && !(more && strings.HasPrefix(got, prefix)) || complete != c.complete {
			t.Errorf("%s has the names %.60q, complete %t; want %q, %t", c.source, got, complete, c.want, c.complete)
		}
	}
}

func TestMembers(t *testing.T) {
	f, nodes := marked(t, "const a = new Set(); f(«a»)")
	if names, complete := f.Members(nodes[0]); !complete || !slices.Contains(names, "size") || slices.Contains(names, "length") {
		t.Errorf("a set has the members %v, complete %t", names, complete)
	}
}

func TestMissing(t *testing.T) {
	for source, want := range map[string]string{
		"function A(props) { const r = useRef(), [n] = useState(); useEffect(() => f(props.id, r, n, n), «[]») }": "props.id n",
		"interface P { a: 1; b: 1; c?: 1 } const p: P = «{a: 1}»":                                                 "b",
		"interface P { a: 1; b: 1 } const p: P = «{...q}»":                                                        "",
		"function A({a, children}) {} xs.map(x => «<A />»)":                                                       "a key",
		"class A { constructor(a, b, c = 1) {} } «new A(1)»":                                                      "b c",
	} {
		if f, nodes := marked(t, source); strings.Join(f.Missing(nodes[len(nodes)-1]), " ") != want {
			t.Errorf("%s lacks %q, want %q", source, f.Missing(nodes[len(nodes)-1]), want)
		}
	}
}

func TestStandardNames(t *testing.T) {
	for typo, want := range map[string]string{
		"toLowercase": "toLowerCase", "lenght": "length", "getElementByID": "getElementById", "innerHtml": "innerHTML",
		"readFileSnyc": "readFileSync", "useEfect": "useEffect", "classname": "className", "foreach": "forEach",
	} {
		if similar := SimilarStandard(typo); IsStandard(typo) || !IsStandard(want) || len(similar) == 0 || similar[0] != want {
			t.Errorf("%s is like %v, want %s first", typo, similar, want)
		}
	}
}
