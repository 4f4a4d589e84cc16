package cli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func checkedProject(t *testing.T) (root, file string) {
	root = writeTree(t, map[string]string{"package.json": "{}", "src/basket.js": brokenBasket, "node_modules/dep/index.js": "", "want.js": basket})
	must(t, os.Symlink("src", filepath.Join(root, "lib")))
	t.Setenv("TMPDIR", t.TempDir())
	t.Chdir(root)
	return root, filepath.Join(root, "src", "basket.js")
}

func TestCheckKeepsThePatchesThatPass(t *testing.T) {
	root, file := checkedProject(t)
	for command, want := range map[string]int{
		"cmp src/basket.js want.js && test -f node_modules/dep/index.js": 1,
		"cmp lib/basket.js want.js":                                      1,
		"cmp '" + file + "' '" + root + "'/want.js":                      1,
		"! cmp src/basket.js want.js":                                    4,
		"echo spoilt > src/basket.js; rm -f want.js; false":              0,
	} {
		if patches := patchesOf(t, succeed(t, "fix", "lib/basket.js", "--line", "13", "--json", "--check", command)); len(patches) != want {
			t.Errorf("%s keeps %+v, want %d patches", command, patches, want)
		}
	}
	all := patchesOf(t, succeed(t, "fix", file, "--line", "13", "--json"))
	if first := patchesOf(t, succeed(t, "fix", file, "--line", "13", "--json", "--check", "true", "--check-first")); len(first) != 1 || first[0] != all[0] {
		t.Errorf("--check-first keeps %+v of %+v", first, all)
	}
	if left, _ := os.ReadDir(os.TempDir()); readFile(t, file) != brokenBasket || readFile(t, root, "want.js") != basket || len(left) > 0 {
		t.Errorf("the checks changed the project, or left %v behind", left)
	}
	got := tanto("fix", file, "--line", "13", "--top", "1", "--check", "sleep 60", "--check-timeout", "50ms", "--write")
	if got.status != 0 || !strings.Contains(got.stderr, "--check-timeout") || readFile(t, file) != brokenBasket {
		t.Errorf("an endless check gives %+v", got)
	}
	if got := tanto("fix", file, "--line", "13", "--check", "no-such-program"); got.status != 1 || !strings.Contains(got.stderr, "could not run") {
		t.Errorf("a missing program gives %+v", got)
	}
	if succeed(t, "fix", ".", "--check", "cmp src/basket.js want.js", "--write"); readFile(t, file) != basket {
		t.Errorf("the patch that passes was not written")
	}
}

func TestAKillDuringACheckLeavesTheFileAsItWas(t *testing.T) {
	_, file := checkedProject(t)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		started := filepath.Join(t.TempDir(), "started")
		process := subprocess("fix", file, "--line", "13", "--write", "--check", "touch '"+started+"'; while test -e '"+started+"'; do sleep 0.05; done")
		must(t, process.Start())
		for _, err := os.Stat(started); err != nil; _, err = os.Stat(started) {
			time.Sleep(5 * time.Millisecond)
		}
		during := readFile(t, file)
		must(t, process.Process.Signal(signal))
		if err := process.Wait(); err == nil || during != brokenBasket || readFile(t, file) != brokenBasket {
			t.Errorf("%v: the command ended with %v, or the file changed", signal, err)
		}
		must(t, os.Remove(started))
	}
}
