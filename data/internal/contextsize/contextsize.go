// Package contextsize computes the Katana paper's statistics of what slicing removes.
//
// Lines are lines with code, so comments and blank lines count on neither side.
package contextsize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// Spread sums up a sample of numbers.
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

type size [3]int // lines, tokens, nodes

// Tally gathers slices. The zero value is empty.
type Tally struct {
	files, slices       []size
	guarded, controlled int
}

func sizeOf(slice *slicer.Slice) size {
	_, lines := slice.Print()
	return size{len(lines), slice.Tokens(), len(slice.Nodes)}
}

// Add counts the slice of a line.
func (t *Tally) Add(tree *slicer.Tree, line int, slice *slicer.Slice) error {
	file, err := tree.Enclosing(line, slicer.FileUnit)
	if err != nil {
		return err
	}
	around, err := tree.Enclosing(line, slicer.LineUnit)
	if err != nil {
		return err
	}
	t.files, t.slices = append(t.files, sizeOf(file)), append(t.slices, sizeOf(slice))
	isControl := func(n int) bool {
		switch tree.Nodes[n].Kind {
		case "if_statement", "switch_statement", "for_statement", "for_in_statement", "for_of_statement",
			"while_statement", "do_statement", "try_statement":
			return true
		}
		return false
	}
	if slices.ContainsFunc(around.Nodes, isControl) {
		t.guarded++
	}
	if slices.ContainsFunc(slice.Nodes, isControl) {
		t.controlled++
	}
	return nil
}

// Summary sums up the slices so far.
func (t *Tally) Summary() Summary {
	count := len(t.slices)
	if count == 0 {
		return Summary{}
	}
	return Summary{count, t.measure(0), t.measure(1), t.measure(2), float64(t.guarded) / float64(count), float64(t.controlled) / float64(count)}
}

func (t *Tally) measure(unit int) Measure {
	var files, sliced, kept []float64
	for i := range t.slices {
		file, slice := float64(t.files[i][unit]), float64(t.slices[i][unit])
		files, sliced, kept = append(files, file), append(sliced, slice), append(kept, slice/file)
	}
	return Measure{spreadOf(files), spreadOf(sliced), spreadOf(kept)}
}

func spreadOf(values []float64) Spread {
	slices.Sort(values)
	sum, count := 0.0, len(values)
	for _, value := range values {
		sum += value
	}
	return Spread{sum / float64(count), (values[(count-1)/2] + values[count/2]) / 2}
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
