package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tanto-repair/tanto/data"
)

func TestSampleHoldsOutItsExample(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "sample")
	if got := succeed(t, "sample", "-o", folder); !strings.Contains(got, "synthetic") || !strings.Contains(got, "line 3") {
		t.Errorf("output: %s", got)
	}
	answer, err := os.ReadFile(filepath.Join(folder, "example.fixed.js"))
	if err != nil {
		t.Fatal(err)
	}
	for pair, err := range data.ReadPairs(filepath.Join(folder, "train.jsonl")) {
		if err != nil || pair.Fixed == string(answer) {
			t.Fatalf("pair %s is the example's module, or is broken: %v", pair.ID, err)
		}
	}
	var report data.PrepareReport
	counts := succeed(t, "prepare", "--train", filepath.Join(folder, "test.jsonl"), "-o", folder, "--json")
	if err := json.Unmarshal([]byte(counts), &report); err != nil || len(report.Ops) != 4 || report.Train < report.Pairs*9/10 {
		t.Errorf("the test pairs gave %s (%v), want all four edits and few skipped", counts, err)
	}
}

func TestSampleKeepsAFileThatDiffers(t *testing.T) {
	refuse(t, 2, "-o", "sample")
	folder := filepath.Dir(writeFile(t, "example.js", "mine"))
	refuse(t, 1, "example.js exists and differs", "sample", "-o", folder)
	if entries, err := os.ReadDir(folder); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
}
