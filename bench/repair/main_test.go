package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func needNode(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryFunctionDiffersFromItsFixOnItsTests(t *testing.T) {
	needNode(t)
	script := "const same = (a, b) => { try { return require('util').isDeepStrictEqual(a(), b) } catch { return false } };\n"
	for _, f := range append(functions("dev"), functions("test")...) {
		calls := "[" + strings.ReplaceAll(strings.TrimSpace(f.calls), "\n", "], [") + "]"
		run := func(source string) string {
			return "() => {" + source + "return [" + calls + "].map((a) => " + f.name + "(...a)) }"
		}
		script += "if (same(" + run(f.buggy) + ", (" + run(f.fixed) + ")())) console.log('" + f.name + "');\n"
	}
	unnoticed, err := output(t.Context(), "", []byte(script), "node", "-")
	if err != nil || len(unnoticed) > 0 {
		t.Errorf("the tests miss the bugs of %q: %v", unnoticed, err)
	}
}

func TestMeasurementJudgesPatchesItselfAndResumes(t *testing.T) {
	needNode(t)
	const buggy, fixed = "exports.f = (a) =>\n  a - 2;\n", "exports.f = (a) =>\n  a + 2;\n"
	folder := t.TempDir()
	// This stands in for tanto, and gives the answer that lies in the bug's folder.
	m := measurement{tanto: filepath.Join(folder, "tanto"), resultsPath: filepath.Join(folder, "results.jsonl"), budget: time.Second}
	must(t, os.WriteFile(m.tanto, []byte("#!/bin/sh\ncat answer.json\n"), 0o755))
	setUps := 0
	answering := func(group, text string) task {
		b := bug{folder: t.TempDir(), file: "f.js", test: `node -e 'process.exit(require("./f.js").f(2) - 4)'`, buggy: []byte(buggy), fixed: []byte(fixed)}
		answer := `{"patches": [{"path": "f.js", "start": 23, "end": 24, "text": "` + text + `"}], "tried": 3, "suspects": [{"path": "f.js", "line": 1}, {"path": "f.js", "line": 2}]}`
		must(t, os.WriteFile(filepath.Join(b.folder, "f.js"), b.buggy, 0o644))
		must(t, os.WriteFile(filepath.Join(b.folder, "answer.json"), []byte(answer), 0o644))
		return task{name: group, group: group, setUp: func(context.Context) (bug, error) { setUps++; return b, nil }}
	}
	tasks := []task{answering("real", "+ "), answering("passing", "*"), answering("wrong", "/"), answering("broken", `"`)}
	must(t, m.run(t.Context(), tasks[:2], io.Discard))
	var table bytes.Buffer
	must(t, m.run(t.Context(), tasks, &table))
	for _, row := range []string{"real | 1 | 1 | 1 | 0 | 1 |", "passing | 1 | 1 | 0 |", "wrong | 1 | 0 | 0 |", "broken | 1 | 0 | 0 | 0 | 0 |", "**All** | 4 | 2 | 1 | 0 | 3 |"} {
		if !strings.Contains(table.String(), row) {
			t.Errorf("no row starts with %q:\n%s", row, &table)
		}
	}
	var stored bytes.Buffer
	m.asJSON = true
	must(t, m.run(t.Context(), tasks, &stored))
	if text := stored.String(); !strings.Contains(text, `"bugs":4,"passing":2,"real":1,`) || !strings.Contains(text, `"median_rank":2,`) || strings.Contains(text, `"patch"`) {
		t.Errorf("the JSON is %s", text)
	}
	if setUps != len(tasks) {
		t.Errorf("%d bugs were set up %d times", len(tasks), setUps)
	}
}

func TestSelectionTakesSmallFixesThatTestsNotice(t *testing.T) {
	clones := t.TempDir()
	clone := filepath.Join(clones, "shop")
	must(t, os.MkdirAll(filepath.Join(clone, "node_modules"), 0o755))
	_, err := output(t.Context(), clone, nil, "git", "init", "-q")
	must(t, err)
	source := "a(1);\n\n\nb(1);\n\n\nc(1);\n\n\nd(1);\n"
	for _, step := range [][2]string{{"Start", ""}, {"Fix a", "a"}, {"Fix b, which no test covers", "b"}, {"Change c", "c"}, {"Fix d", "d"}} {
		if name := step[1]; name != "" {
			source = strings.Replace(source, name+"(1)", name+"(2)", 1)
		}
		must(t, os.WriteFile(filepath.Join(clone, "index.js"), []byte(source), 0o644))
		_, err := output(t.Context(), clone, nil, "sh", "-c", `git add . && git -c user.name=a -c user.email= commit -qm "$0"`, step[0])
		must(t, err)
	}
	var list bytes.Buffer
	must(t, selectFrom(t.Context(), clones, project{"a/shop", "HEAD", "grep", "! grep '[acd](1)' index.js"}, &list))
	var got []string
	for _, row := range rows(list.String()) {
		got = append(got, row[3]+" "+row[5])
	}
	if strings.Join(got, ", ") != "10 dev, 1 test" {
		t.Errorf("the list is\n%s", &list)
	}
}

func TestABugWhoseTestsCannotTellItsFixIsRefused(t *testing.T) {
	for test, want := range map[string]string{"false": "even with the real fix", "true": "with the bug in place"} {
		b := bug{folder: t.TempDir(), file: "f.js", test: test}
		if err := b.verify(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the command %q gives %v", test, err)
		}
	}
}

func TestAddedCodeBlamesTheNearestLinesOfCode(t *testing.T) {
	b := bug{buggy: []byte("a();\n\n// Why.\nb();\n"), fixed: []byte("a();\n\nadded();\n// Why.\nb();\n")}
	if first, last := b.lines(); first != 1 || last != 4 {
		t.Errorf("the lines are %d to %d", first, last)
	}
}
