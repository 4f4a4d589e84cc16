// Package outfile writes the files that a user names on the command line.
//
// A regular file is replaced in one step. A symbolic link is followed. A device or a
// pipe, such as /dev/stdout, is written to.
package outfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/term"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/terminal"
)

// IsStream reports whether a path is written to, and so loses nothing: a device, a
// pipe, or the file that the shell has opened as standard output or error.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() && !info.IsDir() || StandardStream(path) != nil)
}

// StandardStream returns standard output or error if the path names it, and else nil.
func StandardStream(path string) *os.File {
	info, err := os.Stat(path)
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, openErr := stream.Stat(); err == nil && openErr == nil && os.SameFile(info, open) {
			return stream
		}
	}
	return nil
}

// Write gives a file its content. One that exists keeps its permissions, owner and group.
func Write(path string, content []byte) (err error) {
	if IsStream(path) {
		err = writeStream(path, bytes.NewReader(content))
	} else {
		err = replace(followLinks(path), content)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// Produce is Write for a function that makes a regular file itself, by renaming one to the path that it is given.
func Produce(path string, produce func(path string) error) error {
	if !IsStream(path) {
		return produce(followLinks(path))
	}
	scratch, err := os.MkdirTemp("", "tanto-output")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	staged := filepath.Join(scratch, filepath.Base(path))
	if err := produce(staged); err != nil {
		return err
	}
	content, err := os.Open(staged)
	if err != nil {
		return err
	}
	defer content.Close()
	return writeStream(path, content)
}

// followLinks returns the name at the end of a chain of links, which need not exist yet.
func followLinks(path string) string {
	const maxLinks = 40 // Linux takes more for a loop
	for range maxLinks {
		target, err := os.Readlink(path)
		folder, folderErr := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil || folderErr != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = filepath.Join(folder, target)
		}
	}
	return path
}

func writeStream(path string, content io.Reader) (err error) {
	// Opening /dev/stdout again would write from the start of a file that the shell is appending to.
	stream := StandardStream(path)
	if stream == nil {
		if stream, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stream.Close()) }()
	}
	if term.IsTerminal(int(stream.Fd())) {
		return terminal.Copy(stream, content)
	}
	_, err = io.Copy(stream, content)
	return err
}

func replace(path string, content []byte) error {
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return renameio.WriteFile(path, content, 0o666, renameio.WithTempDir(filepath.Dir(path)))
	} else if err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
	if err == nil {
		defer file.Cleanup()
		err = copyOwner(file.File, old)
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) {
		// Only root can give a new file to another user, and EINVAL is an owner that a container does not know.
		return overwrite(path, content)
	} else if err != nil {
		return err
	}
	if _, err := file.Write(content); err != nil {
		return err
	}
	if err := file.Chmod(old.Mode()); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func copyOwner(file *os.File, from fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	have, want := info.Sys().(*syscall.Stat_t), from.Sys().(*syscall.Stat_t)
	if have.Uid == want.Uid && have.Gid == want.Gid {
		return nil // some file systems refuse even a chown that changes nothing
	}
	return file.Chown(int(want.Uid), int(want.Gid))
}

// overwrite writes in place. What goes past the old end is written first, so that a full disk leaves the old content.
func overwrite(path string, content []byte) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	oldSize, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	shared := min(oldSize, int64(len(content)))
	if _, err := file.Write(content[shared:]); err != nil {
		return errors.Join(err, file.Truncate(oldSize))
	}
	if _, err := file.WriteAt(content[:shared], 0); err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(len(content))), file.Sync())
}

// Links counts a file's names, which are more than one if it has hard links.
func Links(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }
