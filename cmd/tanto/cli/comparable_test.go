package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEveryKindOfModelTrainsOnTheSample(t *testing.T) {
	runs := t.TempDir()
	t.Setenv("TMPDIR", t.TempDir())
	for _, model := range []string{"katana", "edits"} {
		run := filepath.Join(runs, model)
		succeed(t, "train", "-o", run, "--model", model, "--width", "32", "--layers", "1", "--steps", "2")
		if log := logOf(t, run); log[len(log)-1].Step != 2 {
			t.Errorf("%s logs %+v", model, log)
		}
	}
	succeed(t, "train", "-o", filepath.Join(runs, "katana"), "--resume", "--steps", "3")
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

// The rate is too low to change a weight, so equal validation sets give equal losses.
func TestRemovalsLeavesTheValidationSetAlone(t *testing.T) {
	var valid strings.Builder
	valid.WriteString(readFile(t, tinyPairs(t, "g")))
	for i := range 24 {
		const source = "function h%d(a) {\n%s  return a + %[1]d;\n}\n"
		must(t, printJSON(&valid, map[string]string{"buggy": fmt.Sprintf(source, i, "  debugger;\n"), "fixed": fmt.Sprintf(source, i, "")}))
	}
	prepared := filepath.Join(t.TempDir(), "data")
	succeed(t, "prepare", "--train", tinyPairs(t, "f"), "--valid", writeFile(t, "valid.jsonl", valid.String()), "-o", prepared)
	var losses []float64
	for _, share := range []string{"0", "1"} {
		run := t.TempDir()
		succeed(t, trainTanto(prepared, run, "--steps", "1", "--lr", "1e-30", "--removals", share)...)
		losses = append(losses, logOf(t, run)[0].ValidLoss)
	}
	if losses[0] == 0 || losses[0] != losses[1] {
		t.Errorf("the validation losses are %v", losses)
	}
}

func TestRanksGiveEachPairsRowInItsFile(t *testing.T) {
	var pairs strings.Builder
	for _, filter := range []string{"hunks", "paper", "hunks", "paper"} {
		must(t, printJSON(&pairs, map[string]string{"id": "same", "buggy": brokenBasket, "fixed": basket, "filter": filter}))
	}
	ranks := filepath.Join(t.TempDir(), "ranks.jsonl")
	succeed(t, "eval", writeFile(t, "pairs.jsonl", pairs.String()), "--filter", "paper", "--ranks", ranks)
	if got := decodeLines[rankedPair](t, readFile(t, ranks)); !slices.Equal(got, []rankedPair{{"same", 2, 1}, {"same", 4, 1}}) {
		t.Errorf("the ranks are %+v", got)
	}
}
