package trial

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// project is a folder and its copy. All paths are absolute, with no links in them.
type project struct{ root, copy string }

const mostBytes, mostFiles = 1 << 30, 100_000

// linked are the folders that are too large to copy, and that no patch changes.
var linked = []string{".git", "node_modules"}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func holds(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// rootOf is the repository, or else the package, or else the working folder that holds
// a file or folder. Failing all three, it is the file's own folder.
func rootOf(target, workingFolder string) string {
	if info, err := os.Stat(target); err == nil && !info.IsDir() {
		target = filepath.Dir(target)
	}
	for _, marker := range []string{".git", "package.json"} {
		for folder := target; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
			if _, err := os.Lstat(filepath.Join(folder, marker)); err == nil {
				return folder
			}
		}
	}
	if holds(workingFolder, target) && workingFolder != filepath.Dir(workingFolder) {
		return workingFolder
	}
	return target
}

// inCopy leaves a path outside the project as it is.
func (p project) inCopy(path string) string {
	if relative, _ := filepath.Rel(p.root, path); holds(p.root, path) {
		return filepath.Join(p.copy, relative)
	}
	return path
}

// fill makes the copy, in which target must be no link. It passes over the scratch folder.
func (p project) fill(target, scratch string) error {
	var bytes, files int64
	return filepath.WalkDir(p.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if bytes, files = bytes+info.Size(), files+1; bytes > mostBytes || files > mostFiles {
			return fmt.Errorf("--check copies %s, which has over %d files or %d MiB; run it from a smaller project", p.root, mostFiles, mostBytes>>20)
		}
		switch to := p.inCopy(path); {
		case path == scratch:
			return fs.SkipDir
		case entry.IsDir() && slices.Contains(linked, entry.Name()) && !holds(path, target):
			if err := os.Symlink(path, to); err != nil {
				return err
			}
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(to, 0o700)
		case entry.Type()&fs.ModeSymlink != 0:
			if destination, err := realPath(path); err == nil {
				return os.Symlink(p.inCopy(destination), to)
			}
		case entry.Type().IsRegular():
			content, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			return os.WriteFile(to, content, info.Mode().Perm())
		}
		return nil
	})
}

// substitute gives the copy of a file other content, until restore is called.
func (p project) substitute(file string, content []byte) (restore func() error, err error) {
	copied, err := realPath(p.inCopy(file))
	if err != nil {
		return nil, err
	}
	if inside, err := realPath(p.copy); err != nil || !holds(inside, copied) {
		return nil, fmt.Errorf("%s is outside the project that --check copied, %s", file, p.root)
	}
	original, err := os.ReadFile(copied)
	if err != nil {
		return nil, err
	}
	write := func(content []byte) error { return renameio.WriteFile(copied, content, 0o666) }
	return func() error { return write(original) }, write(content)
}
