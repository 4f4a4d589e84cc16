package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// workspace is a project's files without their history, so that nothing in it tells where a fix was undone.
// It stays in one place, so the runners' caches are as warm as a developer's.
type workspace struct{ clone, folder string }

// openWorkspace puts the files back as they are at the project's commit.
func openWorkspace(ctx context.Context, clones string, p project) (workspace, error) {
	clones, err := filepath.Abs(clones)
	if err != nil {
		return workspace{}, err
	}
	name := filepath.Base(p.repository)
	w := workspace{clone: filepath.Join(clones, name), folder: filepath.Join(clones, ".work", name)}
	archive, err := output(ctx, w.clone, nil, "git", "archive", p.commit)
	if err != nil {
		return w, fmt.Errorf("%s must be a clone of %s: %w", w.clone, p.repository, err)
	}
	if err := w.empty(); err != nil {
		return w, err
	}
	if _, err := output(ctx, w.folder, archive, "tar", "-xm"); err != nil {
		return w, err
	}
	_, err = output(ctx, w.folder, nil, "git", "init", "-q")
	return w, err
}

// empty leaves only node_modules in the folder.
func (w workspace) empty() error {
	if err := os.MkdirAll(w.folder, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(w.folder)
	if err != nil {
		return err
	}
	hasPackages := false
	for _, entry := range entries {
		if entry.Name() == "node_modules" {
			hasPackages = true
		} else if err := os.RemoveAll(filepath.Join(w.folder, entry.Name())); err != nil {
			return err
		}
	}
	if hasPackages {
		return nil
	}
	// The copy gets its name only once it is whole, so an interrupted run can resume.
	partial := filepath.Join(w.folder, "node_modules.partial")
	if err := os.CopyFS(partial, os.DirFS(filepath.Join(w.clone, "node_modules"))); err != nil {
		return fmt.Errorf("copy the packages of %s: %w", w.clone, err)
	}
	return os.Rename(partial, filepath.Join(w.folder, "node_modules"))
}

// undo applies a fix's change of one file in reverse. One line of context on each side must still match.
func (w workspace) undo(ctx context.Context, fix, file string) (b bug, err error) {
	b = bug{folder: w.folder, file: file}
	path := filepath.Join(w.folder, file)
	if b.fixed, err = os.ReadFile(path); err != nil {
		return b, err
	}
	patch, err := output(ctx, w.clone, nil, "git", "diff-tree", "-p", fix, "--", file)
	if err != nil {
		return b, err
	}
	if _, err := output(ctx, w.folder, patch, "git", "apply", "--reverse", "-C1"); err != nil {
		return b, err
	}
	b.buggy, err = os.ReadFile(path)
	return b, err
}

func (w workspace) restore(b bug) error {
	return os.WriteFile(filepath.Join(w.folder, b.file), b.fixed, fs.ModePerm)
}

// commit makes the bug part of the only commit.
func (w workspace) commit(ctx context.Context) error {
	if _, err := output(ctx, w.folder, nil, "git", "add", "--all"); err != nil {
		return err
	}
	_, err := output(ctx, w.folder, nil, "git", "-c", "user.name=bench", "-c", "user.email=", "-c", "commit.gpgsign=false", "commit", "-qm", "Start")
	return err
}

// output runs a command, and returns its standard output even if it fails.
func output(ctx context.Context, folder string, input []byte, name string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, name, args...)
	command.Dir, command.Stdin, command.Stderr = folder, bytes.NewReader(input), &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", filepath.Base(name), args[0], err, strings.TrimSpace(stderr.String()))
	}
	return stdout, err
}
