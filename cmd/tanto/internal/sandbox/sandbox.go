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
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
	Line string
	// Environment has NAME=VALUE entries that add to this process's, or replace them.
	Environment []string
	// Timeout and MemoryLimit stop the command, unless they are 0. The memory is the resident
	// bytes of all its processes together, and is measured only on Linux.
	Timeout     time.Duration
	MemoryLimit int64
	// Files gives other contents to some of the project's files, or adds files, by the user's paths.
	Files map[string][]byte
}

// Result is how a run ended.
type Result struct {
	// Status is the exit status, or 128 plus the signal that ended the command.
	Status                int
	TimedOut, OutOfMemory bool
	Duration              time.Duration
	// PeakMemory is the most that was seen, ten times a second, of what MemoryLimit limits.
	PeakMemory int64
	// Output is standard output and error together. Of a long one, the start and the end are kept.
	Output []byte
}

// Passed reports whether the command succeeded within its limits.
func (r Result) Passed() bool { return r.Status == 0 && !r.TimedOut && !r.OutOfMemory }

// CouldNotStart reports whether the shell found no program to run, or could not execute it.
func (r Result) CouldNotStart() bool { return r.Status == 126 || r.Status == 127 }

// view shows a project to commands: as an overlay or as a copy.
type view interface {
	// prepare discards what the last run wrote, applies the command's files, whose paths must have
	// no links in them, and returns the process that runs the command among them.
	prepare(ctx context.Context, command Command) (*process, error)
	// commandPath is the path by which a command reaches one of the project's files.
	commandPath(path string) string
	// storedAt is where, outside the command, one finds what it wrote in the i-th tree.
	storedAt(i int) string
	// isOriginal reports whether a file under storedAt is an unchanged copy of the user's.
	isOriginal(stored string) bool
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
	scratch, err := TempDir()
	if err != nil {
		return nil, err
	}
	s := &Sandbox{project: project, scratch: scratch}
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

// TempDir makes a temporary folder that commands share with the caller, even if TMPDIR is within the project.
func TempDir() (string, error) {
	folder, err := os.MkdirTemp("", scratchPrefix)
	return resolve(folder), err
}

// Run returns once the command and all that it started have ended. If ctx ends first, that is the error.
func (s *Sandbox) Run(ctx context.Context, command Command) (Result, error) {
	process, err := s.prepare(ctx, command)
	if err != nil {
		return Result{}, err
	}
	result, err := process.run(ctx, command)
	result.Output = s.WithUserPaths(result.Output)
	return result, err
}

func (s *Sandbox) prepare(ctx context.Context, command Command) (*process, error) {
	files := map[string][]byte{}
	for path, content := range command.Files {
		real, err := s.project.realPath(path)
		if err != nil {
			return nil, err
		}
		files[real] = content
	}
	command.Files = files
	return s.view.prepare(ctx, command)
}

// CommandPath is the path by which a running command reaches the sandbox's version of one of the project's files.
func (s *Sandbox) CommandPath(path string) (string, error) {
	real, err := s.project.realPath(path)
	return s.view.commandPath(real), err
}

// WithUserPaths turns the paths in a text that a command wrote into those that the user knows.
func (s *Sandbox) WithUserPaths(text []byte) []byte { return s.view.withUserPaths(text) }

// Written returns the files that the last run was given, made or changed, by the user's paths, if wanted
// accepts them. It does not look in node_modules or in hidden folders.
func (s *Sandbox) Written(wanted func(path string, size int64) bool) (map[string][]byte, error) {
	files := map[string][]byte{}
	for i, tree := range s.project.trees {
		stored := s.view.storedAt(i)
		err := walk(stored, func(at string, info fs.FileInfo) (err error) {
			path := tree + strings.TrimPrefix(at, stored)
			if name := filepath.Base(path); info.IsDir() && (name == "node_modules" || at != stored && name[0] == '.') {
				return fs.SkipDir
			}
			if info.Mode().IsRegular() && info.Mode()&0o400 != 0 && !s.view.isOriginal(at) && wanted(path, info.Size()) {
				files[path], err = os.ReadFile(at)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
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
