package data

import (
	"slices"

	"github.com/tanto-repair/tanto/data/stats"
	"github.com/tanto-repair/tanto/slicer"
)

type sliceSize [3]int // lines, tokens, nodes

// ContextTally gathers the Katana paper's statistics of slices. It counts only lines
// with code. The zero value is empty.
type ContextTally struct {
	files, slices       []sliceSize
	guarded, controlled int
}

func sizeOf(slice *slicer.Slice) sliceSize {
	_, lines := slice.Print()
	return sliceSize{len(lines), slice.Tokens(), len(slice.Nodes)}
}

// Add counts the slice of a line.
func (t *ContextTally) Add(tree *slicer.Tree, line int, slice *slicer.Slice) error {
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

// Summary gives the sizes before and after slicing, and the share of lines with control dependence.
func (t *ContextTally) Summary() stats.Summary {
	count := len(t.slices)
	if count == 0 {
		return stats.Summary{}
	}
	return stats.Summary{
		Slices: count, Lines: t.measure(0), Tokens: t.measure(1), Nodes: t.measure(2),
		Guarded: float64(t.guarded) / float64(count), Controlled: float64(t.controlled) / float64(count),
	}
}

func (t *ContextTally) measure(unit int) stats.Measure {
	var files, sliced, kept []float64
	for i := range t.slices {
		file, slice := float64(t.files[i][unit]), float64(t.slices[i][unit])
		files, sliced, kept = append(files, file), append(sliced, slice), append(kept, slice/file)
	}
	return stats.Measure{File: spreadOf(files), Slice: spreadOf(sliced), Kept: spreadOf(kept)}
}

func spreadOf(values []float64) stats.Spread {
	slices.Sort(values)
	sum, count := 0.0, len(values)
	for _, value := range values {
		sum += value
	}
	return stats.Spread{Mean: sum / float64(count), Median: (values[(count-1)/2] + values[count/2]) / 2}
}
