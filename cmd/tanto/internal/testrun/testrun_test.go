package testrun

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
	"github.com/tanto-repair/tanto/slicer"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open writes some files to a new folder, enters it, and surveys a command there.
func open(t *testing.T, command string, jobs int, files map[string]string) (*Suite, Coverage) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("this needs node")
	}
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(folder)
	for name, content := range files {
		must(t, os.WriteFile(name, []byte(content), 0o644))
	}
	project, err := sandbox.Find(".")
	must(t, err)
	s, err := Open(t.Context(), project, Options{Command: command, Jobs: jobs, Timeout: time.Minute, LoopLimit: time.Minute, Quick: time.Minute, Notify: func(string) {}})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	coverage, err := s.Survey(t.Context())
	must(t, err)
	return s, coverage
}

func (s *Suite) patch(name, source string) Patch {
	return Patch{filepath.Join(s.project.Root, name), []byte(source)}
}

// try is patient enough for a busy machine.
func (s *Suite) try(t *testing.T, name, source string) Verdict {
	t.Helper()
	verdict, err := s.Workers[0].Try(t.Context(), Attempt{Patch: s.patch(name, source), Patience: 10})
	must(t, err)
	return verdict
}

const (
	wrongDouble = "exports.double = (n) => {\n  if (n > 1) {\n    return n + 2;\n  }\n  return 2 * n;\n};\n"
	rightDouble = "exports.double = (n) => 2 * n;\n"
	doubleTests = "const assert = require('assert'), { double } = require('./double.js');\n" +
		"assert.equal(double(1), 2);\nassert.equal(double(3), 6);\nassert.equal(double(4), 8);\n"
)

func TestEachAssertionHasItsOwnCoverage(t *testing.T) {
	s, coverage := open(t, "node test.js", 1, map[string]string{"double.js": wrongDouble, "test.js": doubleTests})
	source := s.patch("double.js", "").Path
	for i, want := range []struct {
		failed bool
		lines  []int
	}{{false, []int{1, 2, 5}}, {true, []int{1, 2, 3}}, {true, []int{1, 2, 3}}} {
		if test := coverage.Tests[i]; test.Failed != want.failed || !slices.Equal(test.Lines[source], want.lines) {
			t.Errorf("assertion %d gives %+v, want %+v", i+1, test, want)
		}
	}
}

func TestOneHostOutlivesWhatWrongPatchesDo(t *testing.T) {
	s, _ := open(t, "node test.js", 1, map[string]string{"double.js": wrongDouble, "test.js": doubleTests, "unused.js": "1;"})
	if verdict := s.try(t, "double.js", "exports.double = (n) => n == 3 ? 6 : n + 1;"); verdict.Passed || verdict.Progress != 0.5 || verdict.Remaining[0].Assertion != 3 {
		t.Errorf("a patch that fixes one of two assertions gives %+v", verdict)
	}
	first := s.Workers[0].host
	for body, timesOut := range map[string]bool{
		"for (;;);": true,
		"const a = []; while (true) a.push([n]);":                                 true,
		"for (;;) try { for (;;); } catch {}":                                     true,
		"(async () => { while (true) await 0; })(); return 2 * n;":                true,
		"const f = (k) => { return k ? f(k - 1) + f(k - 1) : 1; }; return f(99);": true,
		"return exports.double(n);":                                               false,
		"(async () => { while (true) await 0; })(); return 0;":                    false,
		"process.exit(3);": false,
		"leak = setInterval(() => { throw 1; }); throw null;":            false,
		"require('net').createServer().listen(0, '127.0.0.1'); throw 0;": false,
		"return n +;": false,
	} {
		if verdict := s.try(t, "double.js", "exports.double = (n) => { "+body+" };"); verdict.Passed || verdict.TimedOut != timesOut {
			t.Errorf("%s gives %+v", body, verdict)
		}
		if verdict := s.try(t, "double.js", "if (typeof leak != 'undefined') throw 1;"+rightDouble); !verdict.Passed {
			t.Errorf("after %s, the right patch gives %+v", body, verdict)
		}
	}
	if s.Workers[0].host != first {
		t.Error("the host was started again")
	}
	if verdict := s.try(t, "unused.js", "2;"); !verdict.Skipped {
		t.Errorf("a file that no test loads gives %+v", verdict)
	}
	// No guard sees a regular expression's backtracking, so the host is ended.
	if verdict, err := s.Workers[0].Try(t.Context(), Attempt{Patch: s.patch("double.js", "/(a+)+b/.test('a'.repeat(99));"), Patience: 1}); err != nil || !verdict.TimedOut {
		t.Errorf("a loop without a guard gives %+v, %v", verdict, err)
	}
	if !s.try(t, "double.js", rightDouble).Passed {
		t.Error("the next host fails the right patch")
	}
}

func TestAnAttemptThatIsCalledOffSpoilsNoOther(t *testing.T) {
	s, _ := open(t, "node test.js", 1, map[string]string{"double.js": wrongDouble, "test.js": doubleTests})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	s.Workers[0].stopHost()
	if _, err := s.Workers[0].Try(ended, Attempt{Patch: s.patch("double.js", rightDouble), Patience: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("the first attempt gives %v", err)
	}
	if !s.try(t, "double.js", rightDouble).Passed {
		t.Error("the second attempt fails the right patch")
	}
}

func TestAHostThatCannotStandInIsNotUsed(t *testing.T) {
	for name, tests := range map[string]string{
		"the module is cached":         "const { double } = (globalThis.cached ??= require('./double.js')); process.exit(double(3) - 6);",
		"the tests behave differently": "if (typeof __tantoGuard == 'function') process.exit(0);" + doubleTests,
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := open(t, "node test.js", 1, map[string]string{"double.js": wrongDouble, "test.js": tests})
			if !s.try(t, "double.js", rightDouble).Passed || s.try(t, "double.js", wrongDouble).Passed || s.announced[inHost].Load() {
				t.Error("a host judged the patches")
			}
		})
	}
}

func TestTestsThatShareAFileRunOneAtATime(t *testing.T) {
	t.Setenv("SHARED", t.TempDir())
	// The second run keeps the lock until the third has met it.
	const command = `mkdir "$SHARED/lock" 2>/dev/null || { touch "$SHARED/met"; echo locked; exit 1; }
		if test -e "$SHARED/ran"; then until test -e "$SHARED/met"; do sleep 0.01; done; fi
		touch "$SHARED/ran"; rmdir "$SHARED/lock"; echo wrong; exit 1`
	s, _ := open(t, command, 2, nil)
	if must(t, s.CompareRuns(t.Context())); !s.serial.Load() {
		t.Error("the runs still overlap")
	}
	s, _ = open(t, `echo "wrong in $$ ms"; exit 1`, 2, nil)
	if must(t, s.CompareRuns(t.Context())); s.serial.Load() {
		t.Error("runs that share nothing were made to wait")
	}
}

func TestARunThatFindsItsPortTakenIsRepeatedAlone(t *testing.T) {
	t.Setenv("SHARED", t.TempDir())
	s, _ := open(t, `grep -q right a.js || exit 1; mkdir "$SHARED/once" 2>/dev/null || exit 0; echo 'listen EADDRINUSE'; exit 1`, 2, map[string]string{"a.js": "wrong"})
	if verdict := s.try(t, "a.js", "right"); !verdict.Passed || !s.serial.Load() {
		t.Errorf("the verdict is %+v, and serial is %v", verdict, s.serial.Load())
	}
}

func TestConfirmTellsFlakyTestsFromPatches(t *testing.T) {
	// Each letter is the outcome of one run, from the one without a patch on.
	for outcomes, want := range map[string]struct {
		confirmation Confirmation
		err          error
	}{"FPPFF": {Confirmed, nil}, "FF": {Rejected, nil}, "FPFFFFFF": {Flaky, nil}, "FPPFP": {Confirmed, ErrFlaky}, "FPFFP": {Flaky, ErrFlaky}} {
		t.Setenv("RUNS", filepath.Join(t.TempDir(), "runs"))
		s, _ := open(t, `echo >>"$RUNS"; test $(echo `+outcomes+` | cut -c $(($(wc -l <"$RUNS")))) = P`, 1, map[string]string{"a.js": ""})
		if got, err := s.Confirm(t.Context(), s.patch("a.js", "1")); got != want.confirmation || !errors.Is(err, want.err) {
			t.Errorf("%s gives %v and %v, want %+v", outcomes, got, err, want)
		}
	}
}

func TestGuardsKeepTheProgramAndItsLines(t *testing.T) {
	for source, want := range map[string]string{
		"while (a) b();":                                              "while (a) {@b();}",
		"do a++; while (a)":                                           "do {@a++;} while (a)",
		"x: for (a of b)\n  for (;;) c\nd":                            "x: for (a of b)\n  {@for (;;) {@c}}\nd",
		"if (a) while (b); else c":                                    "if (a) while (b){@;} else c",
		"f(() => 1, function () {})":                                  "f(() => 1, function () {@})",
		"function f() { 'use strict'; }":                              "function f() { 'use strict'; }",
		"class A extends B { constructor() { super(); } m() { a; } }": "class A extends B { constructor() { super(); } m() {@ a; } }",
	} {
		tree, err := slicer.Parse([]byte(source))
		must(t, err)
		if got := guarded(tree); strings.ReplaceAll(string(got), guardCall, "@") != want || slicer.Check(got) != nil {
			t.Errorf("%q becomes %q, want %q", source, got, want)
		}
	}
}

func TestFailuresAreReadFromEachRunnersOutput(t *testing.T) {
	for output, want := range map[string]string{
		"ok 1 - a\n    not ok 2 - adds up\nnot ok 3 - later # TODO\n":                  "adds up",
		"✔ a (1ms)\n✖ adds up (2.5ms)\n✖ failing tests:\n✖ adds up (2.5ms)\n":          "adds up",
		"  ● Console\n\x1b[1m  ● cart › adds up\x1b[22m\n":                             "cart › adds up",
		" FAIL  src/cart.test.ts > adds up\n":                                          "adds up",
		"    1) adds up\n  1 failing\n  1) adds up:\n":                                 "adds up",
		"src/a.ts(3,7): error TS2322: Wrong.\nsrc/a.ts:9:1 - error TS2322: Wrong.\r\n": "TS2322: Wrong.",
	} {
		if got := failuresIn([]byte(output)); !slices.Equal(got, []string{want}) {
			t.Errorf("%q names %q, want %q", output, got, want)
		}
	}
}

func TestAnEffectComparesTheFailingTestsMessages(t *testing.T) {
	id := ID{Name: "adds"}
	failing := func(message string) report { return report{Tests: []Test{{ID: id, Failed: true, Message: message}}} }
	for want, patched := range map[Effect]report{
		KeepsFailure:   failing("AssertionError: 1 is not 3"),
		ChangesFailure: failing("AssertionError: 2 is not 3"),
		UnknownEffect:  failing("TypeError: add is not a function"),
		FixesFailure:   {Tests: []Test{{ID: id}, {ID: ID{Name: "other"}, Failed: true}}},
	} {
		if got := effectOn([]ID{id}, failing("AssertionError: 1 is not 3"), patched); got != want {
			t.Errorf("%+v has the effect %d, want %d", patched.Tests, got, want)
		}
	}
}
