package sandbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxFiles stops the walk of a project that has a link to a whole disk.
const maxFiles = 2_000_000

// Project is the set of files that a sandbox protects. Its paths are absolute, and have no links in them.
type Project struct {
	// Root is the repository, workspace or package around the target.
	Root          string
	workingFolder string
	// trees are the files and folders to protect: Root, and all that can be reached from it
	// through links, git's pointers and Node's search for node_modules. None holds another.
	trees []string
	files int
	bytes int64
	// otherOwners is set if some file has another owner or group than this process.
	otherOwners bool
}

// Find lists the project of a file or folder, and that of the working folder.
func Find(target string) (*Project, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := &Project{workingFolder: resolve(here)}
	folder := resolve(target)
	if !isFolder(folder) {
		folder = filepath.Dir(folder)
	}
	if p.Root = rootOf(folder); p.Root == "" {
		p.Root = folder
		if within(p.workingFolder, folder) && p.workingFolder != "/" {
			p.Root = p.workingFolder
		}
	}
	pending := []string{p.Root, cmp.Or(rootOf(p.workingFolder), p.Root)}
	for ; len(pending) > 0; pending = pending[1:] {
		if tree := pending[0]; !p.holds(tree) {
			reached, err := p.add(tree)
			if err != nil {
				return nil, err
			}
			pending = append(pending, reached...)
		}
	}
	return p, nil
}

// rootOf returns the repository or the workspace around a folder, whichever is larger.
// With neither, it returns the nearest package, or "".
func rootOf(folder string) string {
	var repository, workspace, nearestPackage string
	for at := range upwards(folder) {
		if exists(filepath.Join(at, ".git")) {
			repository = cmp.Or(repository, at)
		}
		if isWorkspace(at) {
			workspace = cmp.Or(workspace, at)
		}
		if exists(filepath.Join(at, "package.json")) {
			nearestPackage = cmp.Or(nearestPackage, at)
		}
	}
	if workspace != "" && within(workspace, repository) {
		return workspace
	}
	return cmp.Or(repository, workspace, nearestPackage)
}

func isWorkspace(folder string) bool {
	var manifest struct{ Workspaces any }
	text, _ := os.ReadFile(filepath.Join(folder, "package.json"))
	_ = json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &manifest) // a missing or broken one declares none
	return manifest.Workspaces != nil || exists(filepath.Join(folder, "pnpm-workspace.yaml")) || exists(filepath.Join(folder, "lerna.json"))
}

func (p *Project) holds(path string) bool {
	return slices.ContainsFunc(p.trees, func(tree string) bool { return within(tree, path) })
}

// realPath resolves the links in a path, which must lead into the project.
func (p *Project) realPath(path string) (string, error) {
	real := resolve(path)
	if !p.holds(real) {
		return "", fmt.Errorf("%s is outside the project, %s", path, p.Root)
	}
	return real, nil
}

// add takes in one more tree, and returns the paths that it leads to.
func (p *Project) add(tree string) (reached []string, err error) {
	if tree == "/" {
		return nil, fmt.Errorf("the project in %s is, or has a link to, the whole file system; a command cannot be kept from changing that", p.Root)
	}
	for folder := range upwards(filepath.Dir(tree)) {
		if modules := filepath.Join(folder, "node_modules"); isFolder(modules) {
			reached = append(reached, resolve(modules))
		}
	}
	uid, gid := uint32(os.Geteuid()), uint32(os.Getegid())
	err = walk(tree, func(path string, info fs.FileInfo) error {
		if info.IsDir() && slices.Contains(p.trees, path) {
			return fs.SkipDir
		}
		if p.files++; p.files > maxFiles {
			return fmt.Errorf("the project in %s has over %d files, counting those of %s; that is too many to run a command on", p.Root, maxFiles, tree)
		}
		p.bytes += info.Size()
		if owner := info.Sys().(*syscall.Stat_t); owner.Uid != uid || owner.Gid != gid {
			p.otherOwners = true
		}
		if target := pointerIn(path, info); target != "" && !within(tree, target) && !isSpecial(target) {
			reached = append(reached, target)
		}
		return nil
	})
	p.trees = append(slices.DeleteFunc(p.trees, func(inner string) bool { return within(tree, inner) }), tree)
	return reached, err
}

// walk visits a tree without following links. It passes over sandboxes, since TMPDIR may be
// in the project, and over what cannot be read, which a command could not read either.
func walk(tree string, visit func(path string, info fs.FileInfo) error) error {
	temporary := resolve(os.TempDir())
	return filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case isUnreadable(err):
			return nil
		case err != nil:
			return err
		case info.IsDir() && strings.HasPrefix(info.Name(), scratchPrefix) && path != tree && filepath.Dir(path) == temporary:
			return fs.SkipDir
		}
		return visit(path, info)
	})
}

func isUnreadable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)
}

// isSpecial reports whether a path is a device, a pipe, a socket or one of the kernel's files. Those have no copy.
func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular() || within("/proc", path) || within("/sys", path) || path == "/dev"
}

// pointerIn returns where a link or one of git's pointer files leads, and "" for any other file.
func pointerIn(path string, info fs.FileInfo) string {
	if info.Mode()&fs.ModeSymlink != 0 {
		return resolve(path)
	}
	_, target := gitPointer(path, info)
	return target
}

// gitPointer reads the .git file of a worktree or submodule, or the commondir file that
// leads from there to the main repository. The file is the label and then a path.
func gitPointer(path string, info fs.FileInfo) (label, target string) {
	switch {
	case !info.Mode().IsRegular():
		return "", ""
	case info.Name() == ".git":
		label = "gitdir: "
	case info.Name() != "commondir" || !exists(filepath.Join(filepath.Dir(path), "HEAD")):
		return "", ""
	}
	text, _ := os.ReadFile(path)
	target, found := strings.CutPrefix(strings.TrimSpace(string(text)), label)
	if !found || target == "" {
		return "", ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Dir(path) + "/" + target
	}
	return label, resolve(target)
}
