package frames

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// resolver matches printed paths, which may be another machine's, to the files of a project.
type resolver struct {
	root  string
	known map[string]string
	// byName lists the project's files, from the root, under their last element.
	byName func() map[string][]string
}

func newResolver(root string) *resolver {
	if absolute, err := filepath.Abs(root); err == nil {
		root = absolute
	}
	return &resolver{root: root, known: map[string]string{}, byName: sync.OnceValue(func() map[string][]string { return listFiles(root) })}
}

// resolve returns the absolute path of the project's file, or "" if there is none.
func (r *resolver) resolve(printed string) string {
	found, ok := r.known[printed]
	if !ok {
		found = r.find(plainPath(printed))
		r.known[printed] = found
	}
	return found
}

func (r *resolver) find(name string) string {
	name = strings.TrimPrefix(name, r.root+"/")
	parts := strings.Split(strings.TrimLeft(name, "/"), "/")
	if strings.HasPrefix(name, "node:") || path.Ext(name) == "" || slices.Contains(parts, "node_modules") {
		return ""
	}
	for len(parts) > 1 && parts[0] == ".." {
		parts = parts[1:]
	}
	// The longest ending of the path decides. A file at exactly that place wins. Otherwise the
	// tool may have run in a folder of the project, as in a workspace, and only one file may fit.
	for i := range parts {
		ending := strings.Join(parts[i:], "/")
		if file := filepath.Join(r.root, ending); isFile(file) {
			return file
		}
		if i > 0 && i == len(parts)-1 {
			break // a name alone says too little once its folders have failed to match
		}
		var fitting []string
		for _, file := range r.byName()[parts[len(parts)-1]] {
			if strings.HasSuffix(file, "/"+ending) {
				fitting = append(fitting, file)
			}
		}
		if len(fitting) == 1 {
			return filepath.Join(r.root, fitting[0])
		}
		if len(fitting) > 1 {
			break
		}
	}
	return ""
}

var urlStart = regexp.MustCompile(`^[a-z][a-z-]+://[^/]*`)

// plainPath turns a URL or a Windows path into a clean path with forward slashes.
func plainPath(printed string) string {
	if start := urlStart.FindString(printed); start != "" {
		printed, _, _ = strings.Cut(printed[len(start):], "?")
		if decoded, err := url.PathUnescape(printed); err == nil {
			printed = decoded
		}
	}
	return path.Clean(strings.ReplaceAll(printed, `\`, "/"))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// maxListed ends the walk of a root that is no project, such as a home folder.
const maxListed = 200_000

func listFiles(root string) map[string][]string {
	byName, listed := map[string][]string{}, 0
	_ = fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		listed++
		switch {
		case listed > maxListed:
			return fs.SkipAll
		case err != nil: // an unreadable folder has nothing to patch
		case entry.IsDir() && file != "." && (entry.Name() == "node_modules" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case entry.Type().IsRegular():
			byName[entry.Name()] = append(byName[entry.Name()], file)
		}
		return nil
	})
	return byName
}
