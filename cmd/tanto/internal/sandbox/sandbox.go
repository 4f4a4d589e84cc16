// Package sandbox runs a user's command on patched files, without changing the user's project.
//
//	project, err := sandbox.Find("src/cart.js")
//	box, err := sandbox.New(ctx, project, sandbox.Options{})
//	defer box.Close()
//	result, err := box.Run(ctx, sandbox.Command{Line: "npm test", Timeout: time.Minute, Files: patched})
//
// Each run sees the project's own files with its patch on top, and whatever it writes among
// them is discarded. Linux's overlay file system does that without copying. Where that
// cannot be used, the project is copied once, and what a run changed is put back.
//
// This guards against accidents, not malice: a command can write anywhere outside the project.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Options choose how a sandbox is made.
type Options struct {
	// Copy makes a copy even where an overlay would work.
	Copy bool
}

// Command is one run.
type Command struct {
	// Line is run by sh, in the working folder.
	Line    string
	Timeout time.Duration
	// Files gives other contents to some of the project's files, by the user's paths.
	Files map[string][]byte
}

// Result is how a run ended.
type Result struct {
	// Status is the exit status, or 128 plus the signal that ended the command.
	Status   int
	TimedOut bool
	// Output is standard output and error together. Of a long one, the start and the end are kept.
	Output []byte
}

// Passed reports whether the command succeeded in time.
func (r Result) Passed() bool { return r.Status == 0 && !r.TimedOut }

// CouldNotStart reports whether the shell found no program to run, or could not execute it.
func (r Result) CouldNotStart() bool { return r.Status == 126 || r.Status == 127 }

// view shows a project to commands: as an overlay or as a copy.
type view interface {
	// prepare discards what the last run wrote, applies the files, which have real paths,
	// and returns the process that runs the command line among them.
	prepare(ctx context.Context, line string, files map[string][]byte) (*process, error)
	// withUserPaths turns the paths in a command's output into those that the user knows.
	withUserPaths(output []byte) []byte
}

// Sandbox runs one command at a time. Several sandboxes of one project can run at once.
type Sandbox struct {
	project *Project
	scratch string
	view    view
}

// New makes a sandbox in the folder for temporary files. Close removes it.
func New(ctx context.Context, project *Project, options Options) (*Sandbox, error) {
	scratch, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{project: project, scratch: resolve(scratch)}
	if !options.Copy {
		s.view = newOverlay(ctx, project, filepath.Join(s.scratch, "layers"))
	}
	if s.view == nil {
		if s.view, err = newMirror(project, filepath.Join(s.scratch, "copy")); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

const scratchPrefix = "tanto-check"

// Run returns once the command and all that it started have ended. If ctx ends first, that is the error.
func (s *Sandbox) Run(ctx context.Context, command Command) (Result, error) {
	files := map[string][]byte{}
	for path, content := range command.Files {
		real := resolve(path)
		if !s.project.holds(real) {
			return Result{}, fmt.Errorf("%s is outside the project, %s", path, s.project.Root)
		}
		files[real] = content
	}
	process, err := s.view.prepare(ctx, command.Line, files)
	if err != nil {
		return Result{}, err
	}
	result, err := process.run(ctx, command.Timeout)
	result.Output = s.view.withUserPaths(result.Output)
	return result, err
}

// Close removes the sandbox's files.
func (s *Sandbox) Close() error { return removeAll(s.scratch) }

// removeAll also removes the folders that a command has made read-only.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal below reports what still stands in the way
		}
		return nil
	})
	return os.RemoveAll(path)
}
