package patches

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// DiffFolder is the folder that the diffs' paths start from, and so where they apply. It is empty for the
// working folder. Since git apply and patch refuse a path that has ".." or goes through a symbolic link,
// files outside the working folder are named from their repository's root, or else from a common parent.
func DiffFolder(suggestions []Suggestion) string {
	here, files := resolve("."), filesOf(suggestions)
	if holdsAll(here, files) {
		return ""
	}
	return cmp.Or(repositoryOf(files), findAbove(here, func(folder string) bool { return holdsAll(folder, files) }))
}

// diffName is a suggestion's path from a DiffFolder.
func (s Suggestion) diffName(folder string) string {
	name, _ := relative(resolve(folder), resolve(s.Path))
	return name
}

// repositoryOf returns the root of a git repository that holds all the files, or "". It prefers the
// working folder's, so that a submodule's files are named as the project around it names them.
func repositoryOf(files []string) string {
	isRoot := func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, ".git"))
		return err == nil && holdsAll(folder, files)
	}
	if root := findAbove(resolve("."), isRoot); root != "" || len(files) == 0 {
		return root
	}
	return findAbove(filepath.Dir(files[0]), isRoot)
}

func filesOf(suggestions []Suggestion) (files []string) {
	for _, file := range byFile(suggestions) {
		files = append(files, resolve(file[0].Path))
	}
	return files
}

// resolve returns the absolute path without symbolic links. The path need not exist, as standard input's may not.
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		here, _ := os.Getwd()                           // without one, paths start from the root
		path = here + string(filepath.Separator) + path // Join would apply .. before the links are followed
	}
	for end := len(path); end > 0; end-- {
		if end < len(path) && !os.IsPathSeparator(path[end]) {
			continue
		}
		if start, err := filepath.EvalSymlinks(path[:end]); err == nil {
			return filepath.Join(start, path[end:])
		}
	}
	return filepath.Clean(path)
}

// findAbove returns the nearest folder that matches, starting from the given one, or "".
func findAbove(folder string, matches func(folder string) bool) string {
	if matches(folder) {
		return folder
	} else if parent := filepath.Dir(folder); parent != folder {
		return findAbove(parent, matches)
	}
	return ""
}

func relative(folder, file string) (name string, inside bool) {
	name, err := filepath.Rel(folder, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

func holdsAll(folder string, files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		_, inside := relative(folder, file)
		return !inside
	})
}
