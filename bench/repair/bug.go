package main

import (
	"context"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// task is a bug that is yet to be set up.
type task struct {
	name, group string
	setUp       func(context.Context) (bug, error)
}

// bug is a project in a folder, with one faulty file.
type bug struct {
	folder, file, test string
	buggy, fixed       []byte
	// temporary is set if the folder goes once the bug has been measured.
	temporary bool
}

// testTimeout ends the tests of a bug that makes them loop.
const testTimeout = 2 * time.Minute

func (b bug) passes(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "sh", "-c", b.test)
	command.Dir, command.SysProcAttr = b.folder, &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command.Run() == nil
}

// isFixedBy reports whether a version of the file has the same tree as the real fix.
func (b bug) isFixedBy(version []byte) bool {
	language, _ := slicer.LanguageOf(b.file)
	got, gotErr := data.Fingerprint(language, version)
	want, wantErr := data.Fingerprint(language, b.fixed)
	return gotErr == nil && wantErr == nil && got == want
}

// holdsCode is false for a blank line, a comment, and a line of only brackets. No such line is ever a suspect.
func holdsCode(line string) bool {
	line = strings.Trim(line, " \t\r{}()[];,")
	return line != "" && !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "/*") && !strings.HasPrefix(line, "*")
}

// lines are those that the fix changes. If it only adds code, they are the nearest lines of code on each side of the gap.
func (b bug) lines() (first, last int) {
	buggy, fixed := strings.Split(string(b.buggy), "\n"), strings.Split(string(b.fixed), "\n")
	before, after := 0, 0
	for before < min(len(buggy), len(fixed)) && buggy[before] == fixed[before] {
		before++
	}
	for before+after < min(len(buggy), len(fixed)) && buggy[len(buggy)-1-after] == fixed[len(fixed)-1-after] {
		after++
	}
	if before+after == len(buggy) {
		first, last = max(before, 1), before+1
		for first > 1 && !holdsCode(buggy[first-1]) {
			first--
		}
		for last < len(buggy) && !holdsCode(buggy[last-1]) {
			last++
		}
		return first, last
	}
	return before + 1, len(buggy) - after
}
