package data

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func TestMineKeepsTheLikeliestFixesWithinItsLimits(t *testing.T) {
	// Each commit changes the first line, or the first and the last.
	first, last := 0, 0
	var history []testCommit
	for _, message := range []string{"start", "fix one", "fix two", "tune one", "tune two", "fix one", "tune one", "fix two"} {
		if first++; strings.HasSuffix(message, "two") {
			last++
		}
		history = append(history, testCommit{message: message, files: tree{"a.js": fmt.Sprintf("f(%d)\n%sg(%d)\n", first, strings.Repeat("keep()\n", 5), last)}})
	}
	repository := newRepository(t, "r", history...)
	all := []string{
		"statements f(6)", "statements f(2)", "hunks+statements f(8)", "hunks+statements f(7)", "hunks+statements f(3)", "hunks+statements f(2)",
		"any-message+statements f(7)", "any-message+statements f(4)", "any-message+hunks+statements f(5)", "any-message+hunks+statements f(4)",
	}
	for limit, kept := range map[int]int{1: 2, 3: 3, 7: 7, 10: 8, 27: 9, 100: 10} {
		pairs, _ := minePairs(t, MineFilter{Statements: true, NoParse: true, Hunks: true, AnyMessage: true, MaxPairs: limit}, repository)
		wantEach(t, pairs, func(p Pair) string { return p.Filter + " " + p.Fixed[:4] }, all[:kept]...)
	}
}

func TestMineSkipsDataFilesAndLargeCommits(t *testing.T) {
	version := func(n int) tree {
		files := tree{}
		for i, path := range []string{"a.js", "b.ts", "b.d.ts", "locales/de.js", "test/fixtures/a.js"} {
			files[path] = fmt.Sprintf("f(%d%d)\n", n, i)
		}
		return files
	}
	repository := newRepository(t, "r", testCommit{message: "start", files: version(1)}, testCommit{message: "tune", files: version(2)}, testCommit{message: "fix", files: version(3)})
	for limit, want := range map[int][]string{1: {"a.js", "b.ts"}, 2: {"a.js", "b.ts", "a.js", "b.ts"}} {
		pairs, _ := minePairs(t, MineFilter{AnyMessage: true, SkipCosmetic: true, MaxFiles: limit}, repository)
		wantEach(t, pairs, pathOf, want...)
	}
}

func TestExportsAreThoseOfTheParentCommitAndTheSameOnDisk(t *testing.T) {
	source := "import {a} from './lib'\nimport * as b from '../b.js'\nimport {c} from './gone'\nconst {d} = require('./d')\n" + strings.Repeat("keep()\n", 20)
	before := tree{
		"src/main.ts": source + "a(1)\n", "src/lib/index.ts": "export * from './more'\nexport const a = 1\n",
		"src/lib/more.tsx": "export default 1\nexport type M = 2\n", "b.ts": "export default class {}\n", "src/d.js": "exports.d = 1\n",
	}
	const want = "../b.js\tdefault\n./d\td\n./lib\tM a\n"
	repository := newRepository(t, "r", testCommit{message: "start", files: before}, testCommit{message: "fix", files: tree{
		"src/main.ts": "", "moved/main.ts": source + "a(2)\n", "src/d.js": "module.exports = {later, d}\n", "src/gone.ts": "export let c\n",
	}})
	for exports, want := range map[bool]string{true: want, false: ""} {
		pairs, _ := minePairs(t, MineFilter{Exports: exports}, repository)
		wantEach(t, pairs, func(p Pair) string { return p.ImportedExports }, want)
	}

	folder := t.TempDir()
	for path, text := range before {
		must(t, os.MkdirAll(filepath.Join(folder, filepath.Dir(path)), 0o777))
		must(t, os.WriteFile(filepath.Join(folder, path), []byte(text), 0o666))
	}
	must(t, os.Symlink("src/main.ts", filepath.Join(folder, "link.ts")))
	t.Chdir(folder)
	for _, path := range []string{"src/main.ts", "link.ts", "src/unsaved.ts", filepath.Join(folder, "src/main.ts")} {
		if got := FormatExports(ReadExports(path, slicer.TypeScript, []byte(source))); got != want {
			t.Errorf("%s: got %q", path, got)
		}
	}
}
