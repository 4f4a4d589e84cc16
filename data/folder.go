package data

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/fileutil"
	"github.com/tanto-repair/tanto/data/internal/git"
	"github.com/tanto-repair/tanto/data/internal/lex"
	"github.com/tanto-repair/tanto/data/internal/noise"
	"github.com/tanto-repair/tanto/slicer"
)

// Reasons for leaving a path out of a scan, besides those of package noise.
const (
	skipIgnored = "ignored by git"
	skipHidden  = "hidden"
	skipLink    = "link"
)

// SourceList is what [ListSources] finds. Its paths start with the folder, and are in name order.
type SourceList struct {
	// Paths names the JavaScript and TypeScript files, and the Vue, Svelte and HTML files that have a script.
	Paths []string
	// Skipped lists the other sources, and the folders that were not entered, by reason: "ignored by git",
	// "hidden", "link", "vendored", "generated" or "minified". A folder's path ends in a separator.
	Skipped map[string][]string
	// Warning says why git could not list what it ignores, if so. Those files are then among the Paths.
	Warning string
}

// ListSources finds the hand-written sources under a folder, for a scan.
// The folder itself is never skipped, whatever its name, and even if git ignores it.
func ListSources(ctx context.Context, folder string) (*SourceList, error) {
	resolved, err := resolveLinks(folder)
	if err != nil {
		return nil, err
	}
	if cleaned, _ := resolveLinks(filepath.Clean(folder)); cleaned != resolved {
		folder = resolved // joining a name to link/.. would drop the link
	}
	list, ignored := &SourceList{Skipped: map[string][]string{}}, map[string]bool{}
	askGit := func(root string) {
		paths, err := git.Ignored(ctx, root)
		if err != nil {
			list.Warning = fmt.Sprintf("cannot tell what git ignores in %s: %v", root, err)
		}
		maps.Copy(ignored, paths)
	}
	repository := findAbove(resolved, func(folder string) bool { return holds(folder, ".git") })
	if repository != "" {
		askGit(repository)
	}
	if findAbove(resolved, func(folder string) bool { return ignored[folder] }) != "" {
		clear(ignored)
	}
	// The folders from the project's root down to this one tell src/build from a build's output.
	// Outside any project, the folder's name and the path that was typed stand in for them.
	base := filepath.Base(resolved)
	if project := cmp.Or(repository, findAbove(resolved, func(folder string) bool { return holds(folder, "package.json") })); project != "" {
		base = filepath.ToSlash(strings.TrimPrefix(resolved, project))
	} else if !filepath.IsAbs(folder) {
		base = filepath.ToSlash(folder) + "/" + base
	}

	return list, sourceWalk{
		exclude: func(name string, isFolder bool) string {
			path := filepath.Join(resolved, name)
			if ignored[path] {
				return skipIgnored
			} else if !isFolder {
				return noise.OfPathUnder(base, name)
			}
			reason := noise.OfPathUnder(base, name+"/")
			if reason == "" && holds(path, ".git") {
				askGit(path)
			}
			return reason
		},
		skipped: func(path, reason string) { list.Skipped[reason] = append(list.Skipped[reason], path) },
		found: func(path, _ string) error {
			list.Paths = append(list.Paths, path)
			return context.Cause(ctx)
		},
	}.run(folder)
}

// ReadSources streams the JavaScript and TypeScript under a folder, in name order, as pairs
// with no fixed source. Path and ID start with the folder. It leaves out hidden folders,
// links, and what may be vendored, generated or minified. It stops after the first error.
// Vue, Svelte and HTML files count if they have a script. A file over [slicer.MaxSourceBytes] is cut
// just past that size, so it does not parse.
//
// Unlike [ListSources], it depends on nothing outside the folder, not even git's ignore rules,
// because a training run resumes only on the same files.
func ReadSources(folder string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		err := sourceWalk{
			exclude: func(name string, isFolder bool) string {
				if isFolder {
					return noise.OfPath(name + "/")
				} else if noise.HasSuspectName(name) {
					return noise.Generated
				}
				return noise.OfPath(name)
			},
			skipped: func(_, _ string) {},
			found: func(path, text string) error {
				if !yield(Pair{ID: path, Path: path, Buggy: text}, nil) {
					return fs.SkipAll
				}
				return nil
			},
		}.run(folder)
		if err != nil {
			yield(Pair{}, err)
		}
	}
}

// sourceWalk visits the sources under a folder. It skips hidden folders, links, and files whose content is generated or minified.
type sourceWalk struct {
	// exclude returns a further reason to skip a source or folder, given its name within the walk, or "".
	exclude func(name string, isFolder bool) string
	skipped func(path, reason string)
	found   func(path, text string) error
}

func (w sourceWalk) run(folder string) error {
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		path := filepath.Join(folder, filepath.FromSlash(name))
		language, known := slicer.LanguageOf(name)
		isSource := known && language != slicer.Java
		switch {
		case entry.IsDir():
			return w.visitFolder(name, path)
		case entry.Type()&fs.ModeSymlink != 0:
			if target, err := os.Stat(path); isSource || err == nil && target.IsDir() {
				w.skipped(path, skipLink)
			}
		case isSource && entry.Type().IsRegular():
			return w.visitFile(name, path, language)
		}
		return nil
	})
	if err != nil {
		return &fs.PathError{Op: "read", Path: folder, Err: err}
	}
	return nil
}

func (w sourceWalk) visitFolder(name, path string) error {
	reason := skipHidden
	if base := filepath.Base(name); base == ".git" {
		return fs.SkipDir // nobody needs to be told
	} else if base[0] != '.' {
		reason = w.exclude(name, true)
	}
	if reason == "" {
		return nil
	}
	w.skipped(path+string(filepath.Separator), reason)
	return fs.SkipDir
}

func (w sourceWalk) visitFile(name, path string, language slicer.Language) error {
	if reason := w.exclude(name, false); reason != "" {
		w.skipped(path, reason)
		return nil
	}
	content, err := fileutil.ReadPrefix(path, slicer.MaxSourceBytes+1)
	if err != nil {
		return err
	}
	text := string(content)
	if len(text) > slicer.MaxSourceBytes {
		return w.found(path, text) // so that the parser's refusal names the limit
	}
	code := lex.ScriptText(language, text)
	if language.IsMarkup() && strings.TrimSpace(code) == "" {
		return nil
	}
	if reason := noise.OfContent(code); reason != "" {
		w.skipped(path, reason)
		return nil
	}
	return w.found(path, text)
}

// resolveLinks returns the absolute path without symbolic links.
func resolveLinks(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = here + string(filepath.Separator) + path // Join would apply .. before the links are followed
	}
	return filepath.EvalSymlinks(path)
}

// findAbove returns the nearest folder that matches, starting from the given one, or "".
func findAbove(folder string, matches func(folder string) bool) string {
	for ; !matches(folder); folder = filepath.Dir(folder) {
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
	return folder
}

func holds(folder, name string) bool { return fileutil.Exists(filepath.Join(folder, name)) }
