package data

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/slicer"
)

func pathOf(pair Pair) string  { return pair.Path }
func fixedOf(pair Pair) string { return strings.TrimSpace(pair.Fixed) }

func TestMineAppliesThePapersFilter(t *testing.T) {
	const long = "function f(a, b) {\n  const c = a + b;\n  log(a, b, c);\n  return c;\n}\n"
	odd := "-a \"b\"\né.jsx"
	repository := newRepository(t, "shop.git",
		testCommit{message: "fix: start", files: tree{
			"a.js": "f(1)\n", "test/a.js": "t(1)\n", "b.ts": "let a = 1\n", "c.py": "f(1)\n", "two.js": "f(1)\ng(1)\n", "old.js": long, odd: "<a b />",
			"latin.js": "f(1) // \xe9\n", "\xe9.js": "f(1)", "link.js": "120000 a", "sub.js": "160000 " + strings.Repeat("1", 40), "broken.js": "f(1, (",
		}},
		testCommit{message: "Tidy", files: tree{"a.js": "f(2)\n"}},
		testCommit{message: "Add a preFIX", files: tree{"a.js": "// Why.\nf( 3 );\n", "test/a.js": "t(2)\n", "c.py": "f(2)\n", "two.js": "f(2)\ng(2)\n"}},
		testCommit{message: "Move\n\nRESOLVES 4", files: tree{"old.js": "", "new.js": strings.Replace(long, "a + b", "a - b", 1), "added.js": "other()"}},
		testCommit{message: "debug", more: "from :3\n", files: tree{"b.ts": "let a = 2\n", odd: "<a b c />", "\xe9.js": "f(2)"}},
		testCommit{message: "Merge the fix", more: "from :4\nmerge :5\n", files: tree{"b.ts": "let a = 2\n"}},
		testCommit{message: "fix", files: tree{"latin.js": "f(2) // \xe9\n", "link.js": "120000 b", "sub.js": "160000 " + strings.Repeat("2", 40), "broken.js": "f(2, ("}},
	)
	pairs, report := minePairs(t, MineFilter{}, repository)
	wantEach(t, pairs, func(p Pair) string { return fmt.Sprint(p.Path, " ", p.Language, " ", p.Op, " ", p.Line) },
		odd+" javascript ADD_NODE 1", "b.ts typescript REP_VAL 1", `\xe9.js javascript REP_VAL 1`,
		"new.js javascript REP_VAL 2", "a.js javascript REP_VAL 1", "test/a.js javascript REP_VAL 1")
	commit := runGit(t, repository, "", "rev-parse", "main~3")
	want := Pair{
		ID: "shop@" + commit[:12] + ":a.js", Buggy: "f(2)\n", Fixed: "// Why.\nf( 3 );\n", Line: 1,
		Repo: "shop", Commit: commit, Path: "a.js", Language: "javascript", Op: "REP_VAL", Filter: "paper", Date: "2020-09-13T12:26:42Z",
	}
	skipped := map[string]int{"merge": 1, "no keyword": 1, "not UTF-8": 1, "not one node": 1, "submodule": 1, "unparsable": 1}
	if !slices.Contains(pairs, want) || report.Commits != 7 || !maps.Equal(report.Skipped, skipped) {
		t.Errorf("got %+v\n%+v", pairs, report)
	}
}

func TestMineWidensAndNarrows(t *testing.T) {
	body := func(a, b, c string) string { return fmt.Sprintf("f(%s)\nkeep()\ng(%s)\nkeep()\nh(%s)\n", a, b, c) }
	repository := newRepository(t, "r",
		testCommit{message: "start", date: 1, files: tree{"a.js": body("1", "1", "1"), "b.ts": "f(1)"}},
		testCommit{message: "fix", date: 2, files: tree{"a.js": body("2", "1", "1")}},
		testCommit{message: "tune", files: tree{"a.js": body("3", "1", "1")}},
		testCommit{message: "fix", files: tree{"a.js": body("3", "a.b", "1")}},
		testCommit{message: "tune", files: tree{"a.js": body("4", "!c", "1,\n2, 3")}},
		testCommit{message: "fix", files: tree{"a.js": body("5", "!d", "1,\n2, 3")}},
		testCommit{message: "fix", files: tree{"b.ts": "f(2)"}},
	)
	describe := func(p Pair) string { return fmt.Sprint(p.Filter, " ", p.Line) }
	for _, tc := range []struct {
		filter MineFilter
		want   []string
	}{
		{MineFilter{}, []string{"paper 1", "paper 1"}},
		{MineFilter{Since: time.Unix(3, 0)}, []string{"paper 1"}},
		{MineFilter{MaxFileBytes: 4}, []string{"paper 1"}},
		{MineFilter{Languages: []slicer.Language{slicer.TSX}}, nil},
		{MineFilter{AnyMessage: true}, []string{"paper 1", "any-message 1", "paper 1"}},
		{MineFilter{Lines: true}, []string{"paper 1", "lines 3", "paper 1"}},
		{MineFilter{Hunks: true}, []string{"paper 1", "hunks 1", "hunks 3", "paper 1"}},
		{MineFilter{Statements: true}, []string{"paper 1", "statements 1", "statements 3", "paper 1"}},
		{MineFilter{Statements: true, Lines: true}, []string{"paper 1", "statements 1", "lines 3", "paper 1"}},
		{MineFilter{Statements: true, NoParse: true, AnyMessage: true}, []string{
			"statements 1", "statements 1", "any-message+statements 1", "statements 3", "any-message+statements 1",
		}},
		{MineFilter{Hunks: true, AnyMessage: true, MaxHunks: 2}, []string{"paper 1", "hunks 1", "hunks 3", "any-message 1", "paper 1"}},
		{MineFilter{Hunks: true, AnyMessage: true, Lines: true, WideCommits: 2}, []string{"paper 1", "lines 3", "paper 1"}},
		{MineFilter{Hunks: true, AnyMessage: true, Lines: true}, []string{
			"paper 1", "hunks 1", "hunks 3", "any-message+hunks 1", "any-message+hunks+lines 3", "lines 3", "any-message 1", "paper 1",
		}},
	} {
		pairs, _ := minePairs(t, tc.filter, repository)
		wantEach(t, pairs, describe, tc.want...)
	}
	pairs, _ := minePairs(t, MineFilter{Hunks: true}, repository)
	if hunk := pairs[2]; hunk.Buggy != body("4", "!c", "1,\n2, 3") || hunk.Fixed != body("4", "!d", "1,\n2, 3") {
		t.Errorf("only the hunk may change: %+v", hunk)
	}
}

func TestMineSkipsWhatItCannotRead(t *testing.T) {
	for _, tc := range []struct {
		name, object string
		damage       func(string) error
		want         []string
	}{
		{"blob", "main~2:a.js", os.Remove, []string{"f(5)", "f(2)", "f(1)"}},
		{"tree", "main~2^{tree}", os.Remove, []string{"f(5)", "f(2)", "f(1)"}},
		{"commit", "main~3", os.Remove, []string{"f(5)", "f(4)"}},
		{"damaged blob", "main~2:a.js", func(path string) error {
			must(t, os.Chmod(path, 0o644))
			return os.Truncate(path, 16)
		}, []string{"f(5)", "f(2)", "f(1)"}},
	} {
		repository := newRepository(t, "r", counting(6)...)
		must(t, tc.damage(objectFile(t, repository, tc.object)))
		pairs, report := minePairs(t, MineFilter{}, repository)
		if wantEach(t, pairs, fixedOf, tc.want...); report.Skipped["missing object"] == 0 {
			t.Errorf("%s: %+v", tc.name, report)
		}
	}

	// Only the search for renames needs the missing blob.
	renaming := newRepository(t, "r",
		testCommit{files: tree{"a.js": "f(1)", "big": "one"}}, testCommit{message: "fix", files: tree{"a.js": "f(2)", "big": "", "large": "two"}})
	must(t, os.Remove(objectFile(t, renaming, "main:large")))
	work := t.TempDir()
	runGit(t, work, "", "clone", "--depth=2", "file://"+newRepository(t, "r", counting(6)...), "shallow")
	must(t, os.Mkdir(filepath.Join(work, "shallow", "inside"), 0o755))
	pairs, report := minePairs(t, MineFilter{}, filepath.Join(work, "missing"), work, filepath.Join(work, "shallow", "inside"),
		"file://"+work, newRepository(t, "empty"), filepath.Join(work, "shallow"), renaming)
	if wantEach(t, pairs, fixedOf, "f(5)", "f(2)"); report.Skipped["bad repository"] != 5 || report.Skipped["shallow clone"] != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestMineDoesNotFetchWhatAPartialCloneLacks(t *testing.T) {
	origin, work := newRepository(t, "r", counting(3)...), t.TempDir()
	runGit(t, origin, "", "config", "uploadpack.allowFilter", "true")
	runGit(t, work, "", "clone", "--bare", "--filter=blob:none", "file://"+origin, "partial")
	if pairs, report := minePairs(t, MineFilter{}, filepath.Join(work, "partial")); len(pairs) != 0 || report.Skipped["missing object"] != 2 {
		t.Errorf("got %+v", report)
	}
}

func TestMineReadsListsAndNamesRepositories(t *testing.T) {
	first, second, hosted := newRepository(t, "app", counting(4)...), newRepository(t, "app", counting(2)...), newRepository(t, "x", counting(2)...)
	runGit(t, hosted, "", "config", "remote.origin.url", "git@example.org:owner/name.git")
	runGit(t, second, "", "symbolic-ref", "HEAD", "refs/heads/never-pushed")
	pinned := runGit(t, first, "", "rev-parse", "main~2")
	list := filepath.Join(filepath.Dir(first), "my list.tsv")
	must(t, os.WriteFile(list, fmt.Appendf(nil, "\uFEFF# A comment\r\n\r\napp\t%s\r\nfile://%s\t\towner/name\t12\r\n%s", pinned, second, second), 0o644))
	pairs, report := minePairs(t, MineFilter{}, list, hosted, hosted+"/")
	wantEach(t, pairs, func(p Pair) string { return p.Repo + " " + fixedOf(p) }, first+" f(1)", "owner/name f(1)", second+" f(1)", "owner/name f(1)")
	if report.Repositories[0].Head != pinned {
		t.Errorf("got %+v", report.Repositories)
	}
}

func TestMineTakesNamesAsText(t *testing.T) {
	repository := newRepository(t, "--help", counting(2)...)
	t.Chdir(filepath.Dir(repository))
	t.Setenv("GIT_DIR", t.TempDir())
	list := writeFile(t, "list", "--help\t--all\next::touch marker\n--upload-pack=touch marker\n")
	pairs, report := minePairs(t, MineFilter{}, "--help", list)
	if wantEach(t, pairs, pathOf, "a.js"); report.Skipped["bad repository"] != 3 || fileutil.Exists("marker") {
		t.Errorf("got %+v", report)
	}
}

func TestMineTakesJava(t *testing.T) {
	class := func(body string) tree {
		return tree{"A.java": "class A {\n  int f(int a) { return " + body + "; }\n}\n"}
	}
	repository := newRepository(t, "r",
		testCommit{message: "start", files: class("a + 1")},
		testCommit{message: "fix", files: class("a - 1")},
		testCommit{message: "fix", files: class("Math.abs(a) - 1")},
		testCommit{message: "fix", files: class("Math.abs(a - 1")},
	)
	pairs, _ := minePairs(t, MineFilter{Lines: true}, repository)
	wantEach(t, pairs, func(p Pair) string { return fmt.Sprint(p.Language, " ", p.Op, " ", p.Line, " ", p.Filter) }, "java NONE 2 lines", "java REP_VAL 2 paper")
}

func TestMineFollowsManyRenamesOrCountsTheCommit(t *testing.T) {
	for files, wantPairs := range map[int]int{60: 1, 1001: 0} {
		before, after := tree{}, tree{}
		for i := range files {
			body := fmt.Sprintf("function sum%d(items) {\n  const total%[1]d = add(items, %[1]d);\n  return total%[1]d;\n}\n", i)
			old, renamed := fmt.Sprintf("part%d.js", i), fmt.Sprintf("part%d.mjs", i)
			before[old], after[old], after[renamed] = body+"f(a);\n", "", body+"f(a); // moved\n"
		}
		after["part7.mjs"] = strings.Replace(before["part7.js"], "f(a)", "f(b)", 1)
		pairs, report := minePairs(t, MineFilter{}, newRepository(t, "r", testCommit{files: before}, testCommit{message: "fix", files: after}))
		if len(pairs) != wantPairs || report.Skipped["over the rename limit"] != 1-wantPairs {
			t.Errorf("%d renamed files give %+v", files, report)
		}
	}
}
