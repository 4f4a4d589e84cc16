package exports

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tanto-repair/tanto/slicer"
)

const unknown = "?"

func imported(source string, files map[string]string) map[string][]string {
	project := fstest.MapFS{}
	for path, text := range files {
		project[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return new(Reader).Imported(project, "main.ts", slicer.TypeScript, []byte(source))
}

func TestAListIsWholeOrLeftOut(t *testing.T) {
	for _, tc := range [][2]string{
		{"export default function f() {}\nexport async function* g() {}\nexport abstract class C {}", "C default g"},
		{"export const a = f(1, z), b = 2\nexport let c, d", "a b c d"},
		{"export const {a, z: b, c = z, ...d} = z, [e] = z", "a b c d e"},
		{"export const a: Map<Y, Z> = new Map<Y, Z>(), b = y < z, c = <Y, Z = 1>() => 1\nconst y = 1, z = 2", "a b c"},
		{"export {a, z as b, type C, default,} from 'z'\nexport type {D}\nexport * as e from 'z'", "C D a b default e"},
		{"export interface I {}\nexport declare const enum E {}\nexport namespace N { export const z = 1 }", "E I N"},
		{"\uFEFF// export const y\r\nf('export const z')\r\nexport const a = `${z.export}`\r\n", "a"},
		{"export * from './one'\nexport const a = 1", "a one two"},
		{"export * from './zero'", unknown},
		{"export * from './m'", unknown},
		{"export * from 'react'\nexport const a = 1", unknown},
		{"export = z", unknown},
		{"export const a = <p>:(</p>\nexport const b = 1", unknown},
		{"exports.a = exports.b = 1\nmodule.exports.c = exports.z\nObject.defineProperty(exports, 'd', {})", "a b c d"},
		{"module.exports = exports = {a, b: f(y, z), async c() {}, 'd': 1, get: 2, ...require('./two')}", "a b c d get two"},
		{"export type A = {}\nmodule.exports = {b}", "A b"},
		{"export type A = {}\nmodule.exports = z", unknown},
		{"export function a(exports) { return exports }", "a"},
		{"module.exports = {a, ...z}", unknown},
		{"module.exports = {a, [z]: 1}", unknown},
		{"module.exports = f\nmodule.exports.a = 1", unknown},
		{"const z = module.exports = {a}\nz.b = 1", unknown},
		{"exports.a = 1\nObject.assign(exports, z)", unknown},
		{"exports.a = 1\nexports[z] = 1", unknown},
		{"window.a = 1", unknown},
		{"export const a = 1" + strings.Repeat("\n", maxFileBytes), unknown},
	} {
		names, known := imported("import {a} from './m'", map[string]string{
			"m.tsx": tc[0], "zero.js": "export * from './one'", "one.js": "export * from './two'\nexport let one\nexport default 1", "two.js": "export let two",
		})["./m"]
		if got := strings.Join(names, " "); known && got != tc[1] || !known && tc[1] != unknown {
			t.Errorf("%.200q: got %q, known %v", tc[0], got, known)
		}
	}
}

func TestOnlyImportsOfNamesAreFollowed(t *testing.T) {
	for source, want := range map[string]int{
		"import d, {a} from './m'": 1, "import * as m from \"./m.js\"": 1, "export {a} from './m'": 1,
		"const {a} = require('./m')": 1, "require('./m').a()": 1, "const m = require('./m')\nm.a()": 1,
		"const m = require('./m')\nm()": 0, "import './m'": 0, "import {a} from 'm'": 0, "import {a} from './m.css'": 0, "// import {a} from './m'": 0,
	} {
		if got := imported(source, map[string]string{"m.js": "export let a", "m.css": "export let a"}); len(got) != want {
			t.Errorf("%q: got %v", source, got)
		}
	}
}

func TestADefaultImportIsFollowedOnlyIntoAnESModule(t *testing.T) {
	project := fstest.MapFS{"es.js": {Data: []byte("export let a")}, "common.js": {Data: []byte("exports.a = 1")}}
	got := (&Reader{Defaults: true}).Imported(project, "main.js", slicer.JavaScript, []byte("import a from './es'\nimport b from './common'"))
	if Format(got) != "./es\ta\n" {
		t.Errorf("got %v", got)
	}
}

func TestTheWorkForOneSourceIsBounded(t *testing.T) {
	for size, want := range map[int]int{0: maxFiles, maxTotalBytes / 4: 4} {
		source, files := "", map[string]string{}
		for i := range maxFiles + 1 {
			source += fmt.Sprintf("import {a} from './%d'\n", i)
			files[fmt.Sprint(i, ".js")] = "export let a" + strings.Repeat("\n", size)
		}
		if got := len(imported(source, files)); got != want {
			t.Errorf("files of %d bytes: read %d, want %d", size, got, want)
		}
	}
}

// An editor asks while files are half written.
func TestAnyTextCanBeRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields("export exports module . = { } ( ) [ ] , ; : < > * ... as from const require './m' a ` ${ / ' async default")
	for range 5000 {
		text := ""
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))] + " "
		}
		for _, name := range imported("import {a} from './m'\n"+text, map[string]string{"m.js": text})["./m"] {
			if len(strings.Fields(name)) != 1 {
				t.Fatalf("%q exports %q", text, name)
			}
		}
	}
}
