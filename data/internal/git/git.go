// Package git reads histories and ignore rules through the git program.
//
// It runs plumbing commands only, which change nothing and start no hook,
// filter or pager. Only Clone may use the network, so an object that a partial
// clone lacks is missing rather than fetched.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Error is git's refusal of a repository or an object. Any other error of this
// package is a fault of the machine, such as a missing or killed git.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

// Refused reports whether err is an [Error].
func Refused(err error) bool { return errors.As(err, new(*Error)) }

// Repository is a git directory.
type Repository struct{ dir string }

// Open takes a work tree or a bare repository, but not a folder inside one.
func Open(ctx context.Context, folder string) (*Repository, error) {
	dir, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, &Error{errors.Unwrap(err).Error()}
	}
	if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
		dir = filepath.Join(dir, ".git")
	}
	r := &Repository{dir}
	_, err = r.run(ctx, "", "rev-parse", "--git-dir")
	return r, err
}

// Clone copies the history at a URL into an empty folder.
func Clone(ctx context.Context, url, folder string) (*Repository, error) {
	dir, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	cmd := command(ctx, "clone", "--bare", "--quiet", "--no-tags", "--template=", "--", url, dir)
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh")
	return &Repository{dir}, classifyError(cmd, cmd.Run())
}

// Origin is the URL of the remote named origin, or empty.
func (r *Repository) Origin(ctx context.Context) (string, error) {
	url, err := r.run(ctx, "", "config", "--default=", "--get", "remote.origin.url")
	return strings.TrimSpace(url), err
}

// Shallow reports whether the history is cut off.
func (r *Repository) Shallow(ctx context.Context) (bool, error) {
	answer, err := r.run(ctx, "", "rev-parse", "--is-shallow-repository")
	return answer == "true\n", err
}

// Resolve returns the commit that a revision names. An empty one means HEAD,
// or the newest branch where HEAD names a branch that was never pushed.
func (r *Repository) Resolve(ctx context.Context, revision string) (string, error) {
	if revision != "" {
		id, err := r.run(ctx, "", "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
		if Refused(err) {
			err = &Error{"it has no commit " + revision}
		}
		return strings.TrimSpace(id), err
	}
	id, err := r.Resolve(ctx, "HEAD")
	if !Refused(err) {
		return id, err
	}
	id, err = r.run(ctx, "", "for-each-ref", "--count=1", "--sort=-committerdate", "--format=%(objectname)", "refs/heads")
	if err == nil && id == "" {
		err = &Error{"it has no commits"}
	}
	return strings.TrimSpace(id), err
}

// redirections would make git read another repository, as they do inside a hook.
var redirections = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
}

func command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirections, name)
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_FLUSH=0", "GIT_NO_REPLACE_OBJECTS=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	cmd.Stderr = new(bytes.Buffer)
	// A session of its own leaves ssh no terminal to prompt on, and lets one signal end git's children too.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

func (r *Repository) command(ctx context.Context, input string, args ...string) *exec.Cmd {
	cmd := command(ctx, append([]string{"--git-dir=" + r.dir}, args...)...)
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

// run returns what git printed, even if it then failed.
func (r *Repository) run(ctx context.Context, input string, args ...string) (string, error) {
	var output strings.Builder
	cmd := r.command(ctx, input, args...)
	cmd.Stdout = &output
	err := classifyError(cmd, cmd.Run())
	return output.String(), err
}

func classifyError(cmd *exec.Cmd, err error) error {
	if err == nil {
		return nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || !exit.Exited() {
		return fmt.Errorf("run git: %w", err)
	}
	for line := range strings.Lines(cmd.Stderr.(*bytes.Buffer).String()) {
		if cause, fatal := strings.CutPrefix(line, "fatal: "); fatal {
			return &Error{strings.TrimSpace(cause)}
		}
	}
	return &Error{"git ended with " + err.Error()}
}
