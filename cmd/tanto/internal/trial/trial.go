// Package trial runs a user's tests on patched versions of a file.
//
// The tests run in a temporary copy of the file's project. The user's own file is
// never written, so no failure or kill can leave it changed.
package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

// Trial is a command, and a copy of the project to run it in.
type Trial struct {
	command string
	timeout time.Duration
	project
	scratch, workingFolder string
}

// New copies the project of a file. Close removes the copy.
func New(file, command string, timeout time.Duration) (_ *Trial, err error) {
	t := &Trial{timeout: timeout}
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if t.workingFolder, err = filepath.EvalSymlinks(here); err != nil {
		return nil, err
	}
	target, err := realPath(file)
	if err != nil {
		return nil, err
	}
	if t.scratch, err = os.MkdirTemp("", "tanto-check"); err != nil {
		return nil, err
	}
	t.root = rootOf(target, t.workingFolder)
	t.copy = filepath.Join(t.scratch, filepath.Base(t.root))
	if err := t.fill(target, t.scratch); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	// A command that names the project by its full path must see the patch too.
	mention := regexp.MustCompile(`(^|[^\w./-])` + regexp.QuoteMeta(t.root) + `($|[^\w.-])`)
	t.command = mention.ReplaceAllString(command, "${1}"+t.copy+"${2}")
	return t, nil
}

// Run reports whether the command succeeds while the file has this content, and what it printed.
// A command that runs out of time has failed, since a patch can make a loop endless.
func (t *Trial) Run(ctx context.Context, file string, content []byte) (passed bool, output []byte, err error) {
	target, err := realPath(file)
	if err != nil {
		return false, nil, err
	}
	restore, err := t.substitute(target, content)
	if err != nil {
		return false, nil, err
	}
	defer func() { err = errors.Join(err, restore()) }()

	limited, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	shell := exec.CommandContext(limited, "sh", "-c", t.command)
	shell.Dir, shell.SysProcAttr, shell.WaitDelay = t.inCopy(t.workingFolder), &syscall.SysProcAttr{Setpgid: true}, time.Second
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	output, err = shell.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return false, nil, errors.New("the check was interrupted; your files are unchanged")
	case shell.ProcessState == nil:
		return false, nil, err
	case shell.ProcessState.ExitCode() == notExecutable || shell.ProcessState.ExitCode() == notFound:
		return false, nil, fmt.Errorf("the --check command could not run: %s", output)
	case limited.Err() != nil:
		output = fmt.Appendf(output, "(stopped after %v; see --check-timeout)\n", t.timeout)
	}
	return shell.ProcessState.Success(), output, nil
}

// The shell's own exit codes.
const notExecutable, notFound = 126, 127

// Close removes the copy.
func (t *Trial) Close() error { return os.RemoveAll(t.scratch) }
