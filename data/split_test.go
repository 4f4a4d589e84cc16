package data

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

func TestSplitKeepsGroupsTogether(t *testing.T) {
	for name, tc := range map[string]struct {
		group       func(i int, pair *Pair)
		groups      int
		asked, used Grouping
	}{
		"repository":                  {func(i int, pair *Pair) { pair.Repo, pair.Commit = fmt.Sprint(i%10), fmt.Sprint(i) }, 10, "", ByRepository},
		"commit":                      {func(i int, pair *Pair) { pair.Commit = fmt.Sprint(i % 20) }, 20, "", ByCommit},
		"pair":                        {nil, 100, "", Random},
		"commit, of two repositories": {func(i int, pair *Pair) { pair.Repo, pair.Commit = fmt.Sprint(i%2), fmt.Sprint(i%20) }, 20, "", ByCommit},
		"pair, of one commit":         {func(i int, pair *Pair) { pair.Repo, pair.Commit = "r", "c" }, 100, "", Random},
		"commit, when asked":          {func(i int, pair *Pair) { pair.Repo, pair.Commit = fmt.Sprint(i/25), fmt.Sprint(i%20) }, 20, ByCommit, ByCommit},
		"pair, when asked":            {func(i int, pair *Pair) { pair.Repo, pair.Commit = fmt.Sprint(i%3), fmt.Sprint(i%3) }, 100, Random, Random},
	} {
		report, folder := prepare(t, PrepareOptions{Pairs: writePairs(t, fixes(100, tc.group)...), Grouping: tc.asked})
		if report.Train != 80 || report.Valid != 10 || report.Test != 10 || report.Grouping != tc.used {
			t.Errorf("by %s: %+v", name, report)
		}
		for _, file := range []string{"valid.jsonl.gz", "test.jsonl.gz"} {
			pairs, err := allPairs(filepath.Join(folder, file))
			must(t, err)
			groups := map[int]bool{}
			for _, pair := range pairs {
				var i int
				_, err := fmt.Sscan(pair.ID, &i)
				must(t, err)
				groups[i%tc.groups] = true
			}
			if len(pairs) != 10 || len(groups) != tc.groups/10 || pairs[0].Line != 1 {
				t.Errorf("by %s: %s has %d pairs of %d groups", name, file, len(pairs), len(groups))
			}
		}
	}
}

func TestTinySetsStillTrain(t *testing.T) {
	for count := 1; count <= 6; count++ {
		if report, _ := prepare(t, PrepareOptions{Pairs: writePairs(t, fixes(count, nil)...)}); report.Train == 0 {
			t.Errorf("%d pairs: %+v", count, report)
		}
	}
	// The one usable pair falls to a held-out split for some of these seeds.
	pairs := writePairs(t, fix(0), Pair{Buggy: "a", Fixed: "a"}, Pair{Buggy: "b", Fixed: "b"})
	for seed := range uint64(6) {
		if report, _ := prepare(t, PrepareOptions{Pairs: pairs, Seed: seed}); report.Train != 1 {
			t.Errorf("seed %d: %+v", seed, report)
		}
	}
}

// splitSizes numbers groups of these sizes from 0, and counts the pairs that a rule gives to each split.
func splitSizes(groups []int, rule func(sizes map[uint64]int, total int) map[uint64]split) (pairs [3]int, heldOut map[uint64]split) {
	sizes, total := map[uint64]int{}, 0
	for group, size := range groups {
		sizes[uint64(group)], total = size, total+size
	}
	heldOut = rule(sizes, total)
	for group, size := range sizes {
		pairs[heldOut[group]] += size
	}
	return pairs, heldOut
}

func TestHoldOutWithDominantGroups(t *testing.T) {
	for _, tc := range []struct {
		sizes []int
		want  [3]int
	}{
		{[]int{1, 98, 1}, [3]int{98, 1, 1}},
		{[]int{20, 50, 30}, [3]int{50, 20, 30}},
		{[]int{45, 45, 3, 3, 2, 2}, [3]int{90, 5, 5}},
		// The group of 90 would fit, but would be nearly all of a split.
		{append([]int{90, 610}, slices.Repeat([]int{10}, 30)...), [3]int{800, 100, 100}},
	} {
		got, heldOut := splitSizes(tc.sizes, holdOut)
		if group := slices.Index(tc.sizes, 90); group >= 0 && heldOut[uint64(group)] != trainSplit {
			t.Errorf("%v: a large group is held out", tc.sizes)
		}
		if got != tc.want {
			t.Errorf("%v: got %v, want %v", tc.sizes, got, tc.want)
		}
	}
}

func TestAForkRepeatsItsOrigin(t *testing.T) {
	const (
		above = "function total(lines, rate) {\n  let sum = 0;\n  for (const line of lines) sum += line.price * line.count;\n"
		below = "}\nfunction label(line) {\n  return [line.name, line.size].filter(Boolean).join(' ').trim();\n}\n"
	)
	change := func(above, below, fixed string) Pair {
		return Pair{Buggy: above + "  return sum + rate;\n" + below, Fixed: above + "  return " + fixed + ";\n" + below}
	}
	for _, fixed := range []string{"sum * rate", "sum * (1 + rate)"} {
		for _, noGraphs := range []bool{false, true} {
			report, _ := prepare(t, PrepareOptions{
				NoGraphs: noGraphs,
				Train:    writePairs(t, fix(0), change(above, below, fixed), change("// A copy.\r\n"+above, below+"label({});\n", fixed)),
				Test: writePairs(t,
					change(above, "}\n", fixed),
					change("function total(sum, rate) {\n  sum ||= 1;\n", below, fixed),
					change(above, below, "sum - rate"),
					change("function other(rate, sum) {\n", "}\n", fixed)),
			})
			if report.Overlap != 2 || report.Skipped[skipRepeated] != 1 || report.Changes["train"] != 2 || report.Changes["test"] != 2 {
				t.Errorf("%s: %+v", fixed, report)
			}
		}
	}
}
