package localize

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

var (
	// notSources matches the paths of tests, fixtures, snapshots and configuration.
	notSources = regexp.MustCompile(`(?i)(^|/)(tests?|specs?|e2e|cypress|fixtures?|mocks?|snapshots?|testdata|test-\w+|__(tests?|specs?|mocks?|fixtures?|snapshots?)__)/` +
		`|(^|[/._-])(tests?|specs?|fixtures?|snap|snapshot)(-d)?\.[^./]+$|(^|/)tests?[._-][^/]*$` +
		`|\.(config|conf|setup|workspace|d)\.[^./]+$|(^|/)(\.[^/]*|(gulpfile|gruntfile|setup-?tests?)\.[^/]+)$`)
	// camelCaseTest matches cartTest.js and testCart.js, but not latest.js.
	camelCaseTest = regexp.MustCompile(`[a-z\d](Test|Spec)s?\.[^./]+$|(^|/)test[A-Z\d][^/]*$`)
)

// IsSource reports whether a path from the project's root is that of ordinary code: no test, fixture, snapshot or configuration.
func IsSource(name string) bool {
	return !notSources.MatchString(name) && !camelCaseTest.MatchString(name)
}

// Files maps the real, absolute paths that may be patched to whether the user named that very file.
type Files map[string]bool

// ListFiles finds the hand-written sources under some paths, or with none, in the whole project at root.
// Tests, fixtures, snapshots and configuration count only if a path names them, or the folder that marks them as such.
func ListFiles(ctx context.Context, root string, paths []string) (Files, error) {
	files := Files{}
	if len(paths) == 0 {
		// The nearest package is listed on its own too, since git may ignore it, or it may be one of a repository's fixtures.
		here, err := realPath(".")
		if err == nil {
			err = files.addFolder(ctx, root)
		}
		if nearest := nearestPackage(here, root); err == nil && nearest != root {
			err = files.addFolder(ctx, nearest)
		}
		return files, err
	}
	for _, path := range paths {
		real, err := realPath(path)
		if err != nil {
			return nil, err
		}
		language, known := slicer.LanguageOf(real)
		switch info, err := os.Stat(real); {
		case err != nil:
			return nil, err
		case !strings.HasPrefix(real+"/", root+"/"):
			return nil, fmt.Errorf("%s is outside the project, %s", path, root)
		case info.IsDir():
			if err := files.addFolder(ctx, real); err != nil {
				return nil, err
			}
		case !info.Mode().IsRegular() || language == slicer.Java || !known && filepath.Ext(real) != "":
			return nil, fmt.Errorf("%s is not a JavaScript or TypeScript file", path)
		default:
			files[real] = true
		}
	}
	return files, nil
}

func (f Files) addFolder(ctx context.Context, folder string) error {
	sources, err := data.ListSources(ctx, folder)
	if err != nil {
		return err
	}
	for _, path := range sources.Paths {
		if _, listed := f[path]; !listed && IsSource(strings.TrimPrefix(path, folder+"/")) {
			f[path] = false
		}
	}
	return nil
}

// DropTests removes the files that ran as tests, whatever they are called, unless the user named them.
func (f Files) DropTests(paths ...string) {
	for _, path := range paths {
		if real, err := realPath(path); err == nil && !f[real] {
			delete(f, real)
		}
	}
}

// nearestPackage returns the folder itself if there is no package.json from there up to the root.
func nearestPackage(folder, root string) string {
	for at := folder; len(at) >= len(root) && at != "/"; at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, "package.json")); err == nil {
			return at
		}
	}
	return folder
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
