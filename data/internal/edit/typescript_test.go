package edit

import (
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func TestTypeScriptInsertionsAndDeletions(t *testing.T) {
	for _, marked := range []string{
		"let a«¦: string» = b", "let a: T«¦ = 1»;", "let a«¦!»: T", "function f(a)«¦: void» {}", "g((a: T)«¦: U» => a)",
		"function f(a«¦?»: T) {}", "function f(a?«¦: T») {}", "function f(a: T«¦, b») {}", "f«¦<T>»(a)", "new F<A«¦, B»>()", "new F<A>«¦()»;",
		"f<T>(a!«¦, 1»)", "await f<T>(«¦a»)", "type A<T«¦, U»> = T", "type A = [B«¦, 'c'», 'd']",
		"type A = B | C«¦ | null»", "type A = «¦B & »C & D", "type A =\n  | B\n«¦  | C\n»  | D", "type A =\n  | B\n  | C«¦\n  | D»;",
		"enum E {\n  A,\n«¦  B,\n»}", "«¦const »enum E {}", "class A implements B«¦, C» {}", "interface A extends «¦B, »C {}",
		"interface A { «¦readonly »b: T }", "interface A { b«¦?»: T }", "interface A { b«¦?»(): T }", "«¦abstract »class A {}",
		"class A { «¦private »b = 1 }", "class A { @C() «¦protected »b() {} }", "class A { static «¦readonly »b: T }", "class A { b«¦!»: T }",
		"class A { b?: T«¦ = 1» }", "class A { b?«¦: T» = 1 }", "class A { constructor(private «¦readonly »b: T) {} }",
		"import «¦type »{ A } from 'a'", "import { «¦type »A } from 'a'", "export «¦type »{ A } from 'a'",
	} {
		without, with := sides(marked)
		wantExactIn(t, slicer.TypeScript, AddNode, without, with)
		wantExactIn(t, slicer.TypeScript, DelNode, with, without)
	}
}

func TestTypeScriptEdits(t *testing.T) {
	for op, cases := range map[Op][]string{
		DelNode: {
			"interface A {\n«  b: T[];\n¦»  c: U;\n}", "type A = { «b: T, ¦»c: U }", "class A {\n«  b(): void;\n¦»  b(c?) {}\n}",
			"class A {\n«  @B(1)\n¦»  c() {}\n}", "class A« implements B<C>¦» {}", "function f«<T extends U>¦»() {}", "type A<T« extends U¦»> = T",
			"let a«: Map<B, C>¦» = d", "function f(a«: T[]¦» = []) {}", "type A = B« | C[]¦» | D", "a;\n«type B = C;\n¦»d;",
		},
		RepVal: {
			"let a: «string¦number»", "let a: «any¦Item»", "let a: «T¦null»", "let a: «'b'¦'c'»[]", "function f(): «void¦undefined» {}",
			"x as «T¦const»", "let a: «Array¦Set»<T>", "let a: B.«C¦D»", "class A { «public¦private» b }", "class A { b«?¦!»: T }",
			"interface A { «b¦default»: T }", "enum E { A = «1¦2» }", "a «+¦*» b!", `let a: «import("b")¦import("c")».D`,
		},
		RepType: {"x = «¦new »F<T>(a)", "x = a «as¦satisfies» T", "«let¦const» a: T = b", "() => { «¦return »a as T }"},
	} {
		for _, marked := range cases {
			buggy, fixed := sides(marked)
			wantExactIn(t, slicer.TypeScript, op, buggy, fixed)
		}
	}
	wantExactIn(t, slicer.TSX, AddNode, "x = <A<T> b />", "x = <A<T> b c />")
	wantExactIn(t, slicer.TSX, AddNode, "x = <A<T> />", "x = <A<T> b />")
}

func TestJavaScriptGetsNoTypes(t *testing.T) {
	tree := parse(t, "let a = 1")
	if _, err := tree.Patch(Edit{Op: AddNode, Node: 2, Sibling: 3, Type: "type_annotation@type", Value: "T"}); err == nil || tree.Allows(2, AddNode) {
		t.Error("a declarator of JavaScript takes a type")
	}
}
