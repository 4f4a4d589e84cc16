package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
)

// summary is that of a group of bugs.
type summary struct {
	Name      string `json:"name"`
	Bugs      int    `json:"bugs"`
	Passing   int    `json:"passing"`
	Real      int    `json:"real"`
	LineFirst int    `json:"line_first"`
	LineInTen int    `json:"line_in_ten"`
	// MedianRank is 0 if half of the faulty lines are not among the suspects, and MedianSeconds if no patch passes.
	MedianRank    float64 `json:"median_rank"`
	MedianSeconds float64 `json:"median_seconds"`
	Rate          float64 `json:"candidates_per_second"`
}

func summarise(name string, results []result) summary {
	count := func(holds func(result) bool) (n int) {
		for _, r := range results {
			if holds(r) {
				n++
			}
		}
		return n
	}
	var ranks, toPatch []float64
	tried, seconds := 0, 0.0
	for _, r := range results {
		tried, seconds, ranks = tried+r.Tried, seconds+r.Seconds, append(ranks, cmp.Or(float64(r.Rank), math.Inf(1)))
		if r.Passes {
			toPatch = append(toPatch, r.Seconds)
		}
	}
	return summary{
		Name: name, Bugs: len(results), Passing: len(toPatch), Real: count(func(r result) bool { return r.Real }),
		LineFirst: count(func(r result) bool { return r.Rank == 1 }), LineInTen: count(func(r result) bool { return 1 <= r.Rank && r.Rank <= 10 }),
		MedianRank: median(ranks), MedianSeconds: median(toPatch), Rate: float64(tried) / seconds,
	}
}

// median is 0 if there is none, or it is infinite.
func median(values []float64) float64 {
	slices.Sort(values)
	n := len(values)
	if n == 0 || math.IsInf(values[n/2], 1) {
		return 0
	}
	return (values[(n-1)/2] + values[n/2]) / 2
}

func summariseGroups(results []result) (summaries []summary) {
	groups := map[string][]result{}
	for _, r := range results {
		groups[r.Group] = append(groups[r.Group], r)
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		summaries = append(summaries, summarise(name, groups[name]))
	}
	return summaries
}

// writeTable prints a row for each group of bugs, and one for all, in Markdown.
func writeTable(w io.Writer, results []result) {
	orDash := func(x float64) string {
		if x == 0 {
			return "–"
		}
		return fmt.Sprintf("%.1f", x)
	}
	fmt.Fprintln(w, "| | Bugs | Passing patch | Real fix | Line first | Line in ten | Median rank | Median seconds to a patch | Candidates a second |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, s := range append(summariseGroups(results), summarise("**All**", results)) {
		fmt.Fprintf(w, "| %s | %d | %d | %d | %d | %d | %s | %s | %.1f |\n",
			s.Name, s.Bugs, s.Passing, s.Real, s.LineFirst, s.LineInTen, orDash(s.MedianRank), orDash(s.MedianSeconds), s.Rate)
	}
}

// writeJSON leaves out the patches, which quote other people's code.
func writeJSON(w io.Writer, results []result) error {
	results = slices.Clone(results)
	for i := range results {
		results[i].Patch = nil
	}
	return json.NewEncoder(w).Encode(map[string]any{"all": summarise("All", results), "groups": summariseGroups(results), "bugs": results})
}
