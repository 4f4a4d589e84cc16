package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const oneFixAndOneRewrite = `{"id": 1, "buggy": "f(a)", "fixed": "f(b)"}
{"id": 2, "buggy": "f(a)", "fixed": "g(b)"}
`

func TestPrepareReportsWhatItKeptAndSkipped(t *testing.T) {
	pairs, folder := writeFile(t, "a, b.jsonl", oneFixAndOneRewrite), filepath.Join(t.TempDir(), "data")
	got := succeed(t, "prepare", pairs, "-o", folder)
	for _, want := range []string{"Kept 1 of 2 pairs", "1  REP_VAL", "1  not one node", "Overlap between splits, removed: 0", "train.arrow"} {
		if !strings.Contains(got, want) {
			t.Errorf("output lacks %q:\n%s", want, got)
		}
	}
	refuse(t, 1, "--overwrite", "prepare", pairs, "-o", folder)

	got = succeed(t, "prepare", "--train", pairs, "-o", folder, "--overwrite", "--context", "file", "--json")
	const want = `{"context":"file","pairs":2,"train":1,"valid":0,"test":0,"overlap":0,"changes":{"train":2},` +
		`"ops":{"REP_VAL":1},"skipped":{"not one node":1},"files":["train.arrow","train.changes.arrow"]}`
	if got != want+"\n" {
		t.Errorf("got %s, want %s", got, want)
	}

	got = succeed(t, "prepare", pairs, "-o", folder, "--overwrite", "--no-graphs", "--split", "random")
	if !strings.Contains(got, "Kept 2 of 2 pairs, without graphs") || !strings.Contains(got, "Wrote train.changes.arrow in") {
		t.Errorf("without graphs:\n%s", got)
	}
}

func TestPrepareRefusesBadInput(t *testing.T) {
	pairs, folder := writeFile(t, "pairs.jsonl", oneFixAndOneRewrite), filepath.Join(t.TempDir(), "data")
	refuse(t, 2, "-o", "prepare", pairs)
	refuse(t, 2, "--train", "prepare", "--valid", pairs, "-o", folder)
	refuse(t, 2, "not both", "prepare", pairs, "--train", pairs, "-o", folder)
	refuse(t, 2, "dual-union", "prepare", pairs, "-o", folder, "--context", "double")
	refuse(t, 2, "--threads", "prepare", pairs, "-o", folder, "--threads", "-1")
	refuse(t, 2, "random", "prepare", pairs, "-o", folder, "--split", "file")
	refuse(t, 2, "split already", "prepare", "--train", pairs, "-o", folder, "--split", "random")
	refuse(t, 1, "missing.jsonl", "prepare", "missing.jsonl", "-o", folder)
	refuse(t, 1, "is a folder", "prepare", t.TempDir(), "-o", folder)
	refuse(t, 1, "needs a folder", "prepare", pairs, "-o", pairs)
	refuse(t, 1, "binary", "prepare", writeFile(t, "a.png", "\x89PNG\x00"), "-o", folder)
	refuse(t, 1, "cut.jsonl: line 3", "prepare", writeFile(t, "cut.jsonl", oneFixAndOneRewrite+`{"id"`), "-o", folder)
}

func TestAKilledPrepareLeavesNothing(t *testing.T) {
	var pairs strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&pairs, `{"buggy": "f(%d, a)", "fixed": "f(%[1]d, b)"}`+"\n", i)
	}
	parent, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	process := subprocess("prepare", writeFile(t, "pairs.jsonl", pairs.String()), "-o", filepath.Join(parent, "new", "data"), "--threads", "1")
	must(t, process.Start())
	isWriting := func(descriptor string) bool {
		target, _ := os.Readlink(descriptor)
		return strings.HasPrefix(target, parent+"/")
	}
	var open []string
	for {
		open, _ = filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", process.Process.Pid))
		if len(open) == 0 || slices.ContainsFunc(open, isWriting) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	must(t, process.Process.Kill())
	if err := process.Wait(); err != nil && len(open) == 0 {
		t.Skip("skipped: this system does not list a process's open files")
	}
	if left, err := os.ReadDir(parent); err != nil || len(left) > 0 {
		t.Errorf("it left %v (%v)", left, err)
	}
}

func TestEveryCommandNamesAJSONArrayOrPrettyPrinting(t *testing.T) {
	const pair, pretty = `{"id": 1, "buggy": "f(a)", "fixed": "f(b)", "line": 1}`, "{\n  \"buggy\": \"f(a)\",\n  \"fixed\": \"f(b)\"\n}"
	for content, cause := range map[string]string{
		"[" + pair + "," + pair + "]":    "is a JSON array",
		"\uFEFF[\r\n" + pretty + "\r\n]": "is a JSON array",
		pretty + "\n" + pretty:           "is pretty-printed",
	} {
		file := writeFile(t, "pairs.json", content)
		for _, args := range [][]string{{"eval"}, {"analyze"}, {"fix", "--batch"}, {"prepare", "-o", filepath.Join(t.TempDir(), "data")}} {
			refuse(t, 1, cause, append(args, file)...)
		}
	}
}
