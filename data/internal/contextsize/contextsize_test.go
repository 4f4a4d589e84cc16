package contextsize

import (
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

func TestSummary(t *testing.T) {
	tree, err := slicer.Parse([]byte("// Comment.\nlet a;\n\nif (c) a = 1;\nf(a);\ng();\n"))
	if err != nil {
		t.Fatal(err)
	}
	var tally Tally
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
		got.Lines != (Measure{Spread{4, 4}, Spread{1.75, 1.5}, Spread{0.4375, 0.375}}) ||
		got.Tokens.File != (Spread{20, 20}) || got.Tokens.Slice != (Spread{8.5, 7.5}) {
		t.Errorf("got %+v", got)
	}
}
