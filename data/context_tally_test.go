package data

import (
	"testing"

	"github.com/tanto-repair/tanto/data/stats"
	"github.com/tanto-repair/tanto/slicer"
)

func TestContextTally(t *testing.T) {
	tree, err := slicer.Parse([]byte("// Comment.\nlet a;\n\nif (c) a = 1;\nf(a);\ng();\n"))
	if err != nil {
		t.Fatal(err)
	}
	var tally ContextTally
	for _, line := range []int{2, 4, 5, 6} { // slices of 1, 2, 3 and 1 lines, and 3, 11, 16 and 4 tokens
		slice, err := tree.Slice(line)
		if err != nil {
			t.Fatal(err)
		}
		if err := tally.Add(tree, line, slice); err != nil {
			t.Fatal(err)
		}
	}
	got := tally.Summary()
	if got.Slices != 4 || got.Guarded != 0.25 || got.Controlled != 0.5 ||
		got.Lines != (stats.Measure{File: stats.Spread{Mean: 4, Median: 4}, Slice: stats.Spread{Mean: 1.75, Median: 1.5}, Kept: stats.Spread{Mean: 0.4375, Median: 0.375}}) ||
		got.Tokens.File != (stats.Spread{Mean: 20, Median: 20}) || got.Tokens.Slice != (stats.Spread{Mean: 8.5, Median: 7.5}) {
		t.Errorf("got %+v", got)
	}
}
