package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// workspace is a shell script that makes a project, and the files around it that its links lead to.
const workspace = `
mkdir -p linked/lib node_modules/hoisted 'my, app'/node_modules/dep 'my, app'/packages/a/src
echo linked >linked/lib/index.js; echo hoisted >node_modules/hoisted/index.js
ln -s 'my, app' entrance
cd 'my, app'
echo '{"workspaces": ["packages/*"]}' >package.json; echo '{}' >packages/a/package.json
echo buggy >packages/a/src/index.js; echo dep >node_modules/dep/index.js
ln -s ../packages/a node_modules/relative; ln -s "$PWD/packages/a" node_modules/absolute; ln -s ../../entrance/packages/a node_modules/roundabout
ln -s ../../linked node_modules/linked; ln -s /dev/null null; ln -s loop loop; ln -s missing dangling
touch -t 200101010000 node_modules/dep/index.js
`

// fixture runs commands in a sandbox.
type fixture struct {
	*testing.T
	top string
	box *Sandbox
}

// inBothViews makes files with a script, enters a folder among them, and runs a test in an overlay and in a copy.
// No test may change those files, or leave any behind.
func inBothViews(t *testing.T, script, folder, target string, test func(fixture)) {
	for name, options := range map[string]Options{"overlay": {}, "copy": {Copy: true}} {
		t.Run(name, func(t *testing.T) {
			top := resolve(t.TempDir())
			t.Setenv("TMPDIR", t.TempDir())
			t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
			t.Setenv("TOP", top)
			t.Chdir(top)
			if output, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			before := snapshot(t, top)
			t.Chdir(filepath.Join(top, folder))
			project, err := Find(target)
			must(t, err)
			box, err := New(t.Context(), project, options)
			must(t, err)
			defer func() {
				must(t, box.Close())
				if after := snapshot(t, top); !maps.Equal(after, before) {
					t.Errorf("the user's files were\n%v\nand are\n%v", before, after)
				}
				if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
					t.Errorf("%v is left behind", left)
				}
			}()
			if _, copied := box.view.(*mirror); copied && !options.Copy {
				t.Skip("no overlay is possible here")
			}
			test(fixture{t, top, box})
		})
	}
}

func snapshot(t *testing.T, top string) map[string]string {
	files := map[string]string{}
	must(t, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		content, _ := os.ReadFile(path)
		files[path] = fmt.Sprint(info.Mode(), info.ModTime(), string(content))
		return err
	}))
	return files
}

// prints runs a command that must succeed with this output. patched, unless "", is a file to give the content "fixed".
func (f fixture) prints(patched, line, want string) {
	f.Helper()
	command := Command{Line: "set -e; " + line, Timeout: time.Minute}
	if patched != "" {
		command.Files = map[string][]byte{patched: []byte("fixed\n")}
	}
	result, err := f.box.Run(f.Context(), command)
	must(f.T, err)
	if got := strings.Join(strings.Fields(string(result.Output)), " "); !result.Passed() || got != want {
		f.Errorf("%s: status %d and %q, want %q", line, result.Status, got, want)
	}
}

func TestEveryWayToAFileLeadsToItsPatch(t *testing.T) {
	const file = "src/index.js"
	inBothViews(t, workspace, "entrance/packages/a", file, func(f fixture) {
		f.Setenv("SOURCES", "/nowhere:"+f.top+"/my, app/packages")
		for _, path := range []string{
			file, `"$PWD"/` + file, `"${SOURCES#*:}"/a/` + file, "'" + f.top + "/my, app/packages/a/" + file + "'", f.top + "/entrance/packages/a/" + file,
			"../../node_modules/relative/" + file, "../../node_modules/absolute/" + file, "../../node_modules/roundabout/" + file,
		} {
			f.prints(file, "cat "+path, "fixed")
		}
		f.prints("", "cat "+file+" ../../null ../../../node_modules/hoisted/index.js; pwd -P", "buggy hoisted "+f.top+"/my, app/packages/a")
		f.prints("../../node_modules/linked/lib/index.js", "cat ../../node_modules/linked/lib/index.js", "fixed")
		if _, err := f.box.Run(f.Context(), Command{Files: map[string][]byte{f.top + "/other.js": nil}}); err == nil {
			f.Error("a file outside the project was patched")
		}
	})
}

func TestAWorkingFolderOutsideTheProjectLeadsToThePatch(t *testing.T) {
	const file = "entrance/packages/a/src/index.js"
	inBothViews(t, workspace+"echo script >../test.sh", ".", file, func(f fixture) {
		f.prints(file, "cat test.sh "+file+"; cd 'my, app'; cat packages/a/src/index.js; rm -r node_modules", "script fixed fixed")
	})
}

func TestEachRunStartsFromTheUsersFiles(t *testing.T) {
	inBothViews(t, workspace, "my, app", "packages/a", func(f fixture) {
		for _, damage := range []string{
			"mkdir -p dist/locked; touch dist/locked/a; chmod 0 dist/locked; chmod 500 dist",
			"rm -r node_modules/* ../node_modules/hoisted",
			"echo DEP >node_modules/dep/index.js; touch -t 200101010000 node_modules/dep/index.js",
			"echo spoilt >node_modules/linked/lib/index.js; echo new >dangling",
			"rm -r packages; ln -s ../linked packages",
			"rm -r node_modules/linked/lib; mv node_modules old; touch node_modules",
			"chmod 0 package.json packages",
		} {
			f.prints("packages/a/src/index.js", damage, "")
			f.prints("", "cat packages/a/src/index.js node_modules/dep/index.js node_modules/linked/lib/* ../node_modules/*/*; LC_ALL=C ls; "+
				"test package.json -nt node_modules/dep/index.js; ls -l package.json | cut -c -3",
				"buggy dep linked hoisted dangling loop node_modules null package.json packages -rw")
		}
	})
}

func TestAFolderNeedNotBeNamedInUTF8(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such names")
	}
	const folder = "caf\xe9"
	script := "mkdir " + folder + " " + folder + "2; echo buggy >" + folder + "/a.js; echo other >" + folder + "2/a.js"
	inBothViews(t, script, folder, "a.js", func(f fixture) {
		f.prints("a.js", "cat a.js "+f.top+"/"+folder+"/a.js "+f.top+"/"+folder+"2/a.js", "fixed fixed other")
	})
}

func TestLinksToSingleFilesLeadToCopies(t *testing.T) {
	script := workspace + "echo settings >../settings; ln -s ../settings .env; ln -s ../unborn log"
	inBothViews(t, script, "my, app", ".", func(f fixture) {
		for range 2 {
			f.prints("", "echo more >>.env; echo line >>log; cat .env log", "settings more line")
		}
	})
}

func TestGitCommandsLeaveTheRepositoryAlone(t *testing.T) {
	const git = "git -c user.name=t -c user.email=t@example.invalid "
	script := "git init -q main; cd main; echo buggy >a.js; ln -s a.js b.js; git add .; " + git + "commit -qm first; git worktree add -q ../branch"
	for _, folder := range []string{"main", "branch"} {
		inBothViews(t, script, folder, "a.js", func(f fixture) {
			for range 2 {
				f.prints("a.js", "git status --short; "+git+"commit -qam second; git tag v2; git gc -q; git log --format=%s", "M a.js second first")
			}
		})
	}
}

func TestOutputIsBoundedAndKeepsBothEnds(t *testing.T) {
	inBothViews(t, workspace, "my, app", ".", func(f fixture) {
		result, err := f.box.Run(f.Context(), Command{Line: "echo first; yes | head -c 20000000; echo last >&2; exit 3", Timeout: time.Minute})
		must(f.T, err)
		output := string(result.Output)
		if result.Status != 3 || len(output) > 2*keptBytes+100 || !strings.HasPrefix(output, "first\n") || !strings.HasSuffix(output, "y\nlast\n") {
			f.Errorf("status %d, and %d bytes of output", result.Status, len(output))
		}
	})
}

func TestNothingOutlivesARun(t *testing.T) {
	start := `sleep 600 & echo $! >>"$PIDS"; `
	if runtime.GOOS == "linux" {
		start += `setsid sh -c 'sleep 600 & echo $! >>"$PIDS"; wait' >/dev/null 2>&1 & until [ $(wc -l <"$PIDS") = 2 ]; do sleep 0.01; done; `
	}
	inBothViews(t, workspace, "my, app", ".", func(f fixture) {
		for _, ending := range []string{"exit 0", `touch "$PIDS.ready"; sleep 600`} {
			pids := filepath.Join(f.TempDir(), "pids")
			f.Setenv("PIDS", pids)
			ctx, cancel := context.WithCancel(f.Context())
			go func() {
				for !exists(pids+".ready") && ctx.Err() == nil {
					time.Sleep(5 * time.Millisecond)
				}
				cancel()
			}()
			result, err := f.box.Run(ctx, Command{Line: start + ending, Timeout: time.Minute})
			if cancel(); result.Passed() != (ending == "exit 0") && !errors.Is(err, context.Canceled) {
				f.Errorf("%s gives %+v, %v", ending, result, err)
			}
			list, err := os.ReadFile(pids)
			must(f.T, err)
			for _, word := range strings.Fields(string(list)) {
				if pid, _ := strconv.Atoi(word); syscall.Kill(pid, 0) == nil {
					f.Errorf("process %d is alive after %s", pid, ending)
				}
			}
		}
		result, err := f.box.Run(f.Context(), Command{Line: "sleep 600", Timeout: time.Millisecond})
		if must(f.T, err); !result.TimedOut || result.Passed() {
			f.Errorf("an endless command gives %+v", result)
		}
	})
}

func TestAProjectThatCannotBeCopiedIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("sparse", nil, 0o644))
	must(t, os.Truncate("sparse", maxCopiedBytes+1))
	project, err := Find(".")
	must(t, err)
	if _, err := New(t.Context(), project, Options{Copy: true}); err == nil || !strings.Contains(err.Error(), "at most 16 GiB") {
		t.Errorf("a huge project gives %v", err)
	}
	must(t, os.Symlink("/", "disk"))
	if _, err := Find("."); err == nil || !strings.Contains(err.Error(), "whole file system") {
		t.Errorf("a link to the root gives %v", err)
	}
}
