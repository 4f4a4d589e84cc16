package stats

import (
	"fmt"
	"strings"
)

// Spread summarises a sample of numbers.
type Spread struct {
	Mean   float64 `json:"mean"`
	Median float64 `json:"median"`
}

// Measure compares files with their slices in one unit.
type Measure struct {
	File  Spread `json:"file"`
	Slice Spread `json:"slice"`
	// Kept is each slice's share of its own file.
	Kept Spread `json:"kept"`
}

// Summary describes a sample of slices. Shares are fractions.
type Summary struct {
	Slices int     `json:"slices"`
	Lines  Measure `json:"lines"`
	Tokens Measure `json:"tokens"`
	Nodes  Measure `json:"nodes"`
	// Guarded is the share of lines that lie in a branch, loop or try.
	Guarded float64 `json:"guarded"`
	// Controlled is the share of slices that hold such a statement anywhere.
	Controlled float64 `json:"controlled"`
}

// String is a table for people.
func (s Summary) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%-14s%20s%20s%20s\n", "mean, median", "file", "slice", "kept")
	for i, m := range []Measure{s.Lines, s.Tokens, s.Nodes} {
		fmt.Fprintf(&out, "%-14s%12.1f%8.0f%12.1f%8.0f%11.1f%%%7.1f%%\n", []string{"lines", "tokens", "nodes"}[i],
			m.File.Mean, m.File.Median, m.Slice.Mean, m.Slice.Median, 100*m.Kept.Mean, 100*m.Kept.Median)
	}
	fmt.Fprintf(&out, "Of %d lines, %.1f%% lie in a branch, loop or try, and %.1f%% have one in their slice.\n", s.Slices, 100*s.Guarded, 100*s.Controlled)
	return out.String()
}
