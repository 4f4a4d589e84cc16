package sample

import (
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestBugsCoverEveryPatternAndKeepModulesApart(t *testing.T) {
	bugs, err := Bugs(1)
	if err != nil || len(bugs) < 1500 {
		t.Fatalf("%d bugs, %v", len(bugs), err)
	}
	splitOf, trained, ids := map[string]string{}, map[string]bool{}, map[string]bool{}
	for _, bug := range bugs {
		if split, seen := splitOf[bug.Fixed]; seen && split != bug.Split || ids[bug.ID] {
			t.Errorf("%s repeats an id, or its module is in two splits", bug.ID)
		}
		splitOf[bug.Fixed], ids[bug.ID] = bug.Split, true
		trained[bug.Pattern] = trained[bug.Pattern] || bug.Split == "train"
	}
	for _, pattern := range patterns {
		if !trained[pattern.name] {
			t.Errorf("no training bug is a %s", pattern.name)
		}
	}
	again, err := bugsOf(txtar.Parse(modules).Files[0], rand.New(rand.NewPCG(1, 0)))
	if err != nil || !slices.Equal(again, bugs[:len(again)]) {
		t.Errorf("the same seed gave other bugs (%v)", err)
	}
}
