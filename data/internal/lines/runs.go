package lines

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer"
)

// SliceColumn is the column of a changes table that holds the Runs of the buggy line's slice.
const SliceColumn = "slice_runs"

// Runs is a set of lines. It lists, in order, the first line of each run and the line after its last.
type Runs []int32

// RunsOf returns the lines that a slice keeps.
func RunsOf(slice *slicer.Slice) Runs {
	_, kept := slice.Print()
	runs := Runs{}
	for _, line := range kept {
		if last := len(runs) - 1; last > 0 && runs[last] == int32(line) {
			runs[last]++
		} else {
			runs = append(runs, int32(line), int32(line+1))
		}
	}
	return runs
}

// SliceRuns returns the lines of a line's slice, or an empty list, not nil, if it has no slice.
func SliceRuns(tree *slicer.Tree, line int) (Runs, error) {
	slice, err := tree.Slice(line)
	if err != nil {
		return Runs{}, err
	}
	return RunsOf(slice), nil
}

// Has reports whether a line is in the set.
func (r Runs) Has(line int) bool {
	passed, _ := slices.BinarySearch(r, int32(line+1))
	return passed%2 == 1
}
