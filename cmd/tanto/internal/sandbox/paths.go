package sandbox

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is where Linux, too, takes a chain of links for a loop.
const maxLinks = 40

// resolve returns the absolute path without links that writing to a path would reach.
// Unlike filepath.EvalSymlinks, it does not need the file to exist.
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		here, _ := os.Getwd() // Find fails without a working folder
		path = here + "/" + path
	}
	// Cleaning the path first would be wrong: after a link, ".." is the parent of the link's target.
	real, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(real, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			real = next
			continue
		}
		links++
		rest = append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			real = "/"
		}
	}
	return real
}

// within reports whether a path is a folder or lies under it. Both are clean and absolute.
func within(folder, path string) bool {
	rest, found := strings.CutPrefix(path, folder)
	return found && (rest == "" || rest[0] == '/' || folder == "/")
}

// upwards yields an absolute path and then its ancestors, without the file system's root.
func upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := filepath.Clean(path); at != "/" && yield(at); {
			at = filepath.Dir(at)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
