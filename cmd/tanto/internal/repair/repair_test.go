package repair

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/localize"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project is one of testdata's, unpacked. Its fields are the "name: value" lines above the files:
//
//	needs    a package from NODE_PATH, which becomes the project's node_modules
//	folder   where to run, if not in the root
//	command  the one that fails
//	method   words of the message that says how candidates are tested
//	failure  the name of the failing test
//	patched  the path and line of the bug
//
// A file whose content is "-> TARGET" is a link.
type project struct {
	root   string
	fields map[string]string
}

func unpack(t *testing.T, archive *txtar.Archive) project {
	t.Helper()
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("this needs node and npm")
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	p := project{root, map[string]string{}}
	for line := range strings.Lines(string(archive.Comment)) {
		if name, value, found := strings.Cut(strings.TrimSpace(line), ": "); found {
			p.fields[name] = value
		}
	}
	for _, file := range archive.Files {
		path := filepath.Join(root, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(string(file.Data), "-> "); isLink {
			must(t, os.Symlink(strings.TrimSpace(target), path))
		} else {
			must(t, os.WriteFile(path, file.Data, 0o644))
		}
	}
	if needed := p.fields["needs"]; needed != "" {
		packages := os.Getenv("NODE_PATH")
		if _, err := os.Stat(filepath.Join(packages, needed)); err != nil {
			t.Skipf("this needs %s in NODE_PATH; 'make tools' installs it", needed)
		}
		must(t, os.Symlink(packages, filepath.Join(root, "node_modules")))
		t.Setenv("PATH", filepath.Join(packages, ".bin")+":"+os.Getenv("PATH"))
	}
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("npm_config_update_notifier", "false")
	t.Chdir(filepath.Join(root, p.fields["folder"]))
	return p
}

func (p project) files(t *testing.T) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(p.root, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		files[path] = string(content)
		return err
	}))
	return files
}

// repair uses templates alone, so that no test depends on the built-in model. It must leave no trace.
func (p project) repair(t *testing.T, options Options) (result Result, messages string, err error) {
	t.Helper()
	var mutex sync.Mutex
	options.Command, options.Budget, options.Jobs, options.Top, options.Tried = p.fields["command"], 8*time.Minute, 2, cmp.Or(options.Top, 1), new(atomic.Int64)
	options.Notify = func(message string) {
		mutex.Lock()
		defer mutex.Unlock()
		messages += message + "\n"
	}
	before := p.files(t)
	result, err = Run(t.Context(), nil, options)
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "tanto*")); len(left) > 0 || !maps.Equal(p.files(t), before) {
		t.Errorf("the project has changed, or %v is left behind", left)
	}
	return result, messages, err
}

func TestEachKindOfProjectIsRepaired(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) { checkRepair(t, unpack(t, archive), sandbox.Options{}) })
		// In a copy, all paths differ from the user's.
		if name == "workspace" || name == "two-edits" || name == "unknown-runner" {
			t.Run(name+" in a copy", func(t *testing.T) { checkRepair(t, unpack(t, archive), sandbox.Options{Copy: true}) })
		}
	}
}

func checkRepair(t *testing.T, p project, options sandbox.Options) {
	result, messages, err := p.repair(t, Options{Sandbox: options})
	if err != nil || len(result.Patches) != 1 {
		t.Fatalf("the patches are %+v, with the error %v, after:\n%s", result.Patches, err, messages)
	}
	placeOf := func(path string, line int) string {
		return fmt.Sprintf("%s:%d", strings.TrimPrefix(path, p.root+"/"), line)
	}
	patch, want := result.Patches[0], p.fields["patched"]
	if got := placeOf(patch.Path, 1+bytes.Count(patch.Source[:patch.Start], []byte("\n"))); got != want {
		t.Errorf("the patch %q is at %s, want %s", patch.Text, got, want)
	}
	if rank := slices.IndexFunc(result.Suspects, func(s localize.Suspect) bool { return placeOf(s.Path, s.Line) == want }); rank < 0 || rank >= 8 {
		t.Errorf("the bug has the rank %d among %v", rank, result.Suspects)
	}
	if !strings.Contains(messages, p.fields["method"]) || strings.Join(result.Failures, ", ") != p.fields["failure"] {
		t.Errorf("the failures are %q, after:\n%s", result.Failures, messages)
	}
	must(t, os.WriteFile(patch.Path, patch.Apply(patch.Source), 0o644))
	if output, err := exec.Command("sh", "-c", p.fields["command"]).CombinedOutput(); err != nil {
		t.Errorf("with the patch %q, the command fails:\n%s", patch.Text, output)
	}
}

// wrongTest can be made to pass only by changing the test, which is not named like one, or its configuration.
const wrongTest = `command: node verify.js
-- name.js --
exports.name = String;
-- app.config.js --
exports.isStrict = true;
-- verify.js --
require('./name.js');
if (require('./app.config.js').isStrict) process.exit(1);
`

func TestTestsAndConfigurationArePatchedOnlyIfNamed(t *testing.T) {
	p := unpack(t, txtar.Parse([]byte(wrongTest)))
	result, _, err := p.repair(t, Options{Paths: []string{"."}})
	if err != nil || len(result.Patches) > 0 || !result.Exhausted || len(result.Suspects) != 1 {
		t.Errorf("the result is %+v, %v", result, err)
	}
	result, _, err = p.repair(t, Options{Paths: []string{"app.config.js"}, Top: 2})
	if err != nil || len(result.Patches) != 2 || filepath.Base(result.Patches[0].Path) != "app.config.js" || result.Patches[0].Patch == result.Patches[1].Patch {
		t.Errorf("with the configuration named, the result is %+v, %v", result, err)
	}
	p.fields["command"] = "true"
	if _, _, err := p.repair(t, Options{}); !errors.Is(err, ErrPasses) {
		t.Errorf("a command that passes gives %v", err)
	}
}
