package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMinedChangesArePackedAndTrainedOn(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "mine", historyOfFixes(t, 41), "-o", "pairs.jsonl", "--statements", "--no-parse", "--skip-cosmetic", "--exports", "--max-pairs", "5")
	succeed(t, "prepare", "pairs.jsonl", "-o", "data", "--changes-only")
	if tables, _ := filepath.Glob("data/*.arrow"); len(tables) != 3 {
		t.Errorf("--changes-only wrote %q", tables)
	}
	if got := succeed(t, "pack", "data", "-o", "packed", "--max-bytes", "8000", "--json"); !strings.HasPrefix(got, `{"train":32,"valid":4,`) {
		t.Errorf("got %s", got)
	}
	train := func(data string) []string {
		return []string{"train", data, "-o", data + "-run", "--model", "seq2seq", "--width", "32", "--layers", "1", "--steps", "2", "--batch", "4"}
	}
	succeed(t, train("data")...)
	succeed(t, train("packed")...)
	if readFile(t, "data-run/model.safetensors") != readFile(t, "packed-run/model.safetensors") {
		t.Error("the packed changes trained another model")
	}
	must(t, os.Rename("packed", "partial"))
	must(t, os.Remove("partial/train-0002.changes.arrow"))
	refuse(t, 1, "train-0002.changes.arrow is missing", train("partial")...)
}

func TestPackRefusesBadInput(t *testing.T) {
	folder := t.TempDir()
	refuse(t, 2, "one folder", "pack", "-o", folder)
	refuse(t, 2, "-o", "pack", folder)
	refuse(t, 2, "--max-bytes", "pack", folder, "-o", folder, "--max-bytes", "0")
	refuse(t, 1, "tanto prepare", "pack", folder, "-o", filepath.Join(folder, "packed"))
	refuse(t, 1, "tanto prepare", "pack", writeFile(t, "pairs.jsonl", ""), "-o", folder)
}
