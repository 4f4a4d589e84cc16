package data

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestASplitByTimeHoldsOutTheNewest(t *testing.T) {
	// Two pairs share each day. The days are shuffled, in all three forms, and some lie before 1970.
	day := func(i int) int { return i / 2 * 7 % 50 }
	pairs := fixes(100, func(i int, pair *Pair) {
		date := time.Date(1969, 12, 10+day(i), 0, 0, 0, 0, time.UTC)
		if layout := dateLayouts[i%len(dateLayouts)]; layout == time.DateOnly {
			pair.Date = date.Format(layout)
		} else {
			pair.Date = date.In(time.FixedZone("", -3600*(i%5))).Format(layout)
		}
		pair.Repo, pair.Path = fmt.Sprint(i%10), fmt.Sprint(day(i), ".js")
	})
	report, folder := prepare(t, PrepareOptions{Pairs: writePairs(t, pairs...), Grouping: ByTime})
	if report.Train != 80 || report.Valid != 10 || report.Test != 10 || report.Grouping != ByTime {
		t.Errorf("%+v", report)
	}
	for file, want := range map[string]string{"valid.jsonl.gz": "40.js 41.js 42.js 43.js 44.js", "test.jsonl.gz": "45.js 46.js 47.js 48.js 49.js"} {
		held, err := allPairs(filepath.Join(folder, file))
		must(t, err)
		var days []string
		for _, pair := range held {
			days = append(days, pair.Path)
		}
		slices.Sort(days)
		if got := strings.Join(slices.Compact(days), " "); got != want {
			t.Errorf("%s has the days %s, want %s", file, got, want)
		}
	}
}

func TestASplitByTimeLeavesEachSplitAGroup(t *testing.T) {
	for _, tc := range []struct {
		oldestFirst []int
		want        [3]int
	}{
		{[]int{5, 5}, [3]int{10, 0, 0}},
		{[]int{1, 1, 98}, [3]int{1, 1, 98}},
		{[]int{96, 1, 1, 1, 1}, [3]int{96, 1, 3}},
		{[]int{70, 9, 9, 4, 8}, [3]int{79, 13, 8}},
	} {
		if got, _ := splitSizes(tc.oldestFirst, holdOutNewest); got != tc.want {
			t.Errorf("%v: got %v, want %v", tc.oldestFirst, got, tc.want)
		}
	}
}

func TestASplitByTimeNamesAPairWithoutADate(t *testing.T) {
	for date, want := range map[string]string{"": `pair 7 has no "date"`, "31/05/2024": `pair 7 has the "date" "31/05/2024"`} {
		pairs := fixes(10, func(_ int, pair *Pair) { pair.Date = "2024-05-31" })
		pairs[7].Date = date
		_, err := Prepare(t.Context(), PrepareOptions{Pairs: writePairs(t, pairs...), Folder: t.TempDir(), Grouping: ByTime})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
