package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
)

// writeTable prints a row for each group of bugs, and one for all, in Markdown.
func writeTable(w io.Writer, results []result) {
	groups := map[string][]result{}
	for _, r := range results {
		groups[r.Group] = append(groups[r.Group], r)
	}
	fmt.Fprintln(w, "| | Bugs | Passing patch | Real fix | Line first | Line in ten | Median seconds to a patch | Candidates a second |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		writeRow(w, name, groups[name])
	}
	writeRow(w, "**All**", results)
}

func writeRow(w io.Writer, name string, results []result) {
	count := func(holds func(result) bool) (n int) {
		for _, r := range results {
			if holds(r) {
				n++
			}
		}
		return n
	}
	var toPatch []float64
	tried, seconds := 0, 0.0
	for _, r := range results {
		tried, seconds = tried+r.Tried, seconds+r.Seconds
		if r.Passes {
			toPatch = append(toPatch, r.Seconds)
		}
	}
	median := "–"
	if n := len(toPatch); n > 0 {
		slices.Sort(toPatch)
		median = fmt.Sprintf("%.1f", (toPatch[(n-1)/2]+toPatch[n/2])/2)
	}
	fmt.Fprintf(w, "| %s | %d | %d | %d | %d | %d | %s | %.1f |\n", name, len(results), len(toPatch), count(func(r result) bool { return r.Real }),
		count(func(r result) bool { return r.Rank == 1 }), count(func(r result) bool { return 1 <= r.Rank && r.Rank <= 10 }), median, float64(tried)/seconds)
}
