package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tanto-repair/tanto/data"
)

// Package repair tests the runners. These tests are of flags and output, and their command needs no Node.js.
const (
	wrongLimit = "// é\r\nexport const isFull = (size) => size > 9;\r\n"
	limitTest  = "grep -q 'size >= 9' ../src/limit.js || { echo 'not ok 1 - is full at 9'; exit 1; }"
)

func enterRepairProject(t *testing.T) (file string) {
	root := writeTree(t, map[string]string{"package.json": "{}", "src/limit.js": wrongLimit, "docs/notes.txt": ""})
	t.Setenv("TMPDIR", t.TempDir())
	t.Chdir(filepath.Join(root, "docs"))
	return filepath.Join(root, "src", "limit.js")
}

func TestRepairPrintsAndWritesItsPatch(t *testing.T) {
	file, want := enterRepairProject(t), strings.Replace(wrongLimit, "size > 9", "size >= 9", 1)
	var result struct {
		Patches []struct {
			data.Patch
			Path  string
			Score float64
		}
		Tried    int
		Suspects []struct {
			Path string
			Line int
		}
	}
	must(t, json.Unmarshal([]byte(succeed(t, "repair", "--test", limitTest, "--budget", "5m", "--json")), &result))
	patch, suspect := result.Patches[0], result.Suspects[0]
	if string(patch.Apply([]byte(readFile(t, patch.Path)))) != want || patch.Score <= 0 || result.Tried == 0 || suspect.Path != "../src/limit.js" || suspect.Line != 2 {
		t.Errorf("the result is %+v", result)
	}
	output := succeed(t, "repair", "../src", "--test", limitTest, "--budget", "5m", "--jobs", "1", "--write")
	for _, part := range []string{"+export const isFull = (size) => size >= 9;", "is full at 9", "do not prove"} {
		if !strings.Contains(output, part) {
			t.Errorf("the output lacks %q:\n%s", part, output)
		}
	}
	if readFile(t, file) != want {
		t.Error("the patch was not written")
	}
	refuse(t, 1, "already succeeds", "repair", "--test", limitTest)
}

func TestRepairWithoutAPatchListsSuspects(t *testing.T) {
	enterRepairProject(t)
	must(t, os.WriteFile("../src/limit.js", []byte("debugger;\n"), 0o644))
	if got := tanto("repair", "--test", "false", "--budget", "5m"); got.status != 1 || !strings.Contains(got.stdout, "../src/limit.js:1  debugger;") {
		t.Errorf("a command that always fails gives %+v", got)
	}
	if got := tanto("repair", "--test", "sleep 600", "--budget", "100ms", "--timeout", "1h", "--json"); got.status != 1 || !strings.Contains(got.stdout, `"patches":[]`) || !strings.Contains(got.stderr, "--budget") {
		t.Errorf("a command that outlasts the budget gives %+v", got)
	}
	refuse(t, 2, "--test", "repair")
	refuse(t, 2, "--budget", "repair", "--test", "false", "--budget", "0s")
	refuse(t, 2, "--jobs", "repair", "--test", "false", "--jobs", "0")
	refuse(t, 1, "could not run", "repair", "--test", "no-such-program")
	refuse(t, 1, "missing.js", "repair", "missing.js", "--test", "false")
	refuse(t, 1, "not a JavaScript", "repair", "notes.txt", "--test", "false")
}

func TestAKillDuringARepairLeavesTheFileAsItWas(t *testing.T) {
	file := enterRepairProject(t)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		started := filepath.Join(t.TempDir(), "started")
		process := subprocess("repair", "--write", "--budget", "5m", "--test", "grep -q 'size > 9;' ../src/limit.js && exit 1; touch '"+started+"'; sleep 600")
		must(t, process.Start())
		for _, err := os.Stat(started); err != nil; _, err = os.Stat(started) {
			time.Sleep(5 * time.Millisecond)
		}
		must(t, process.Process.Signal(signal))
		if err := process.Wait(); err == nil || readFile(t, file) != wrongLimit {
			t.Errorf("%v: the command ended with %v, or the file changed", signal, err)
		}
	}
}
