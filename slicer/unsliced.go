package slicer

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// Unit is a part of a file that is taken whole, without regard to dependence.
type Unit int

const (
	// LineUnit is the line alone.
	LineUnit Unit = iota
	// FunctionUnit is the innermost function, or else the top-level statement.
	FunctionUnit
	// ClassUnit is the innermost class, or else the file.
	ClassUnit
	// FileUnit is the whole file.
	FileUnit
)

// Enclosing returns the nodes of the line, the unit around it, and their
// ancestors. A function or class that is only a part of the line does not
// count. A line out of range or without code is an error.
func (t *Tree) Enclosing(line int, unit Unit) (*Slice, error) {
	onLine, err := t.sliceableOn(line)
	if err != nil {
		return nil, err
	}
	kept := make([]bool, len(t.Nodes))
	for _, n := range onLine {
		for ; n >= 0 && !kept[n]; n = t.Nodes[n].Parent {
			kept[n] = true
		}
	}
	switch unit {
	case FileUnit:
		t.keepSubtree(kept, 0)
	case ClassUnit:
		t.keepSubtree(kept, t.innermost(kept, line, syntax.IsClass))
	case FunctionUnit:
		if function := t.innermost(kept, line, syntax.IsFunction); function > 0 {
			t.keepSubtree(kept, function)
			break
		}
		for statement := range t.syntax.Children(0) {
			if kept[statement] {
				t.keepSubtree(kept, statement)
			}
		}
	}
	return t.sliceOf(kept), nil
}

func (t *Tree) sliceableOn(line int) ([]int, error) {
	if t.Language == Java {
		return nil, errJava
	}
	return t.NodesOn(line)
}

// innermost is the last of the kept nodes that has a wanted kind and fills the line or goes beyond it, or the root.
func (t *Tree) innermost(kept []bool, line int, wanted func(kind string) bool) int {
	tokens := t.syntax.TokensIn(t.syntax.LineSpan(line))
	start, stop := int(tokens[0].Start), int(tokens[len(tokens)-1].Stop)
	if t.Source[stop-1] == ',' {
		stop--
	}
	for n := len(kept) - 1; n > 0; n-- {
		node := &t.Nodes[n]
		if kept[n] && wanted(node.Kind) && (node.Start < start || node.Stop > stop || node.Start == start && node.Stop == stop) {
			return n
		}
	}
	return 0
}

func (t *Tree) keepSubtree(kept []bool, root int) {
	for n := root; n < t.Nodes[root].End; n++ {
		kept[n] = true
	}
}

// windowNodes is the size of Hoppity's context.
const windowNodes = 500

// Window returns the unsliced context of the line: the whole file, cut to at
// most 500 nodes around the line, the line's own first. A line out of range or
// without code is an error.
func (t *Tree) Window(line int) (*Slice, error) {
	onLine, err := t.sliceableOn(line)
	if err != nil {
		return nil, err
	}
	kept, room := make([]bool, len(t.Nodes)), windowNodes
	add := func(n int) bool {
		var path []int
		for ; n >= 0 && !kept[n]; n = t.Nodes[n].Parent {
			path = append(path, n)
		}
		if len(path) > room {
			return false
		}
		for _, n := range path {
			kept[n] = true
		}
		room -= len(path)
		return true
	}
	add(0)
	for _, n := range onLine {
		add(n)
	}
	middle := onLine[len(onLine)/2]
	for i, before, after := 0, true, true; before || after; i++ {
		before = before && middle-i >= 0 && add(middle-i)
		after = after && middle+i < len(kept) && add(middle+i)
	}
	return t.sliceOf(kept), nil
}
