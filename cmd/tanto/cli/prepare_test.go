package cli

import (
	"path/filepath"
	"strings"
	"testing"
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
