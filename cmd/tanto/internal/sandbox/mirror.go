package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

const maxCopiedBytes = 16 << 30

// mirror is a copy of a project. The copy of /a/b is base/a/b, so relative paths between its trees still work.
type mirror struct {
	*Project
	base string
	// made has what each entry under base looked like when it was made.
	made map[string]stamp
}

// stamp changes whenever a file does: no program can set a ctime. A folder has only its mode.
type stamp struct {
	mode         uint32
	inode        uint64
	size         int64
	mtime, ctime unix.Timespec
}

func stampOf(path string) (stamp, error) {
	var s unix.Stat_t
	if err := unix.Lstat(path, &s); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	if s.Mode&unix.S_IFMT == unix.S_IFDIR {
		return stamp{mode: uint32(s.Mode)}, nil
	}
	return stamp{uint32(s.Mode), s.Ino, s.Size, s.Mtim, s.Ctim}, nil
}

func newMirror(project *Project, base string) (view, error) {
	if project.bytes > maxCopiedBytes {
		return nil, fmt.Errorf("the project in %s has %d GiB with the targets of its links, and at most %d GiB are copied to run a command on",
			project.Root, project.bytes>>30, maxCopiedBytes>>30)
	}
	return &mirror{Project: project, base: base, made: map[string]stamp{}}, nil
}

func (m *mirror) prepare(ctx context.Context, command Command) (*process, error) {
	if err := m.restore(ctx); err != nil {
		return nil, fmt.Errorf("copy the project to %s: %w", os.TempDir(), err)
	}
	for path, content := range command.Files {
		m.made[m.base+path] = stamp{} // no file has this stamp, so the next run restores it
		if err := errors.Join(os.RemoveAll(m.base+path), os.MkdirAll(filepath.Dir(m.base+path), 0o755)); err != nil {
			return nil, err
		}
		if err := writePatched(m.base+path, path, content); err != nil {
			return nil, err
		}
	}
	return m.redirected(command.Line, append(os.Environ(), command.Environment...))
}

// writePatched makes a file with the permissions of the original, if there is one.
func writePatched(path, original string, content []byte) error {
	info, err := os.Stat(original)
	if errors.Is(err, fs.ErrNotExist) {
		return os.WriteFile(path, content, 0o644)
	} else if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(path, content, 0o600), os.Chmod(path, info.Mode().Perm()))
}

func (m *mirror) withUserPaths(output []byte) []byte {
	return bytes.ReplaceAll(output, []byte(m.base), nil)
}

func (m *mirror) commandPath(path string) string { return m.base + path }
func (m *mirror) storedAt(i int) string          { return m.base + m.trees[i] }

func (m *mirror) isOriginal(stored string) bool {
	now, err := stampOf(stored)
	return err == nil && now == m.made[stored]
}

// restore removes what a command added or changed, and then copies what is missing: the first time, everything.
func (m *mirror) restore(ctx context.Context) error {
	intact, err := m.removeChanges()
	if err != nil {
		return err
	}
	if len(intact) == len(m.made) && len(intact) > 0 {
		return nil
	}
	m.made = intact
	for _, tree := range m.trees {
		if err := m.makeFolders(filepath.Dir(tree)); err != nil {
			return err
		}
		err := walk(tree, func(path string, info fs.FileInfo) error {
			if _, present := m.made[m.base+path]; present {
				return nil
			}
			if err := m.copyEntry(path, info); isUnreadable(err) {
				return nil
			} else if err != nil {
				return err
			}
			return errors.Join(ctx.Err(), m.record(m.base+path))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// removeChanges returns the entries that are still as they were made. It follows no link, since a command may have made it.
func (m *mirror) removeChanges() (map[string]stamp, error) {
	intact := make(map[string]stamp, len(m.made))
	if !exists(m.base) {
		return intact, nil
	}
	return intact, filepath.WalkDir(m.base, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		now, err := stampOf(path)
		if err != nil {
			return err
		}
		if now == m.made[path] {
			intact[path] = now
			return nil
		}
		if err := removeAll(path); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

func (m *mirror) record(copied string) (err error) {
	m.made[copied], err = stampOf(copied)
	return err
}

// makeFolders makes an empty folder, and its ancestors, in the place of one that is not copied.
func (m *mirror) makeFolders(folder string) error {
	err := os.MkdirAll(m.base+folder, 0o700)
	for at := range upwards(folder) {
		err = errors.Join(err, m.record(m.base+at))
	}
	return errors.Join(err, m.record(m.base))
}

// copyEntry gives fs.ErrNotExist for a pipe, a socket or a device, which are left out.
func (m *mirror) copyEntry(path string, info fs.FileInfo) error {
	to := m.base + path
	switch label, repository := gitPointer(path, info); {
	case info.IsDir():
		return errors.Join(os.Mkdir(to, 0o700), os.Chmod(to, info.Mode().Perm()|0o700))
	case info.Mode()&fs.ModeSymlink != 0:
		return os.Symlink(m.linkText(path), to)
	case repository != "":
		return os.WriteFile(to, []byte(label+m.base+repository+"\n"), info.Mode().Perm())
	case !info.Mode().IsRegular():
		return fs.ErrNotExist
	}
	if err := cloneFile(path, to); err != nil {
		return err
	}
	// Build tools compare the times of sources and their outputs.
	return errors.Join(os.Chmod(to, info.Mode().Perm()), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// linkText is what the copy of a link holds. A relative link within the project stays as it is, so that git sees no change.
func (m *mirror) linkText(link string) string {
	text, err := os.Readlink(link)
	if err == nil && filepath.IsLocal(filepath.Join(filepath.Dir(link)[1:], text)) && !filepath.IsAbs(text) && m.holds(filepath.Join(filepath.Dir(link), text)) {
		return text
	}
	return m.inCopy(resolve(link))
}

// inCopy leaves a path outside the project as it is.
func (m *mirror) inCopy(path string) string {
	if m.holds(path) {
		return m.base + path
	}
	return path
}

// copyFile uses copy_file_range on Linux, which shares the blocks on Btrfs and XFS.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
