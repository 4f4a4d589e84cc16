package slicer

import (
	"errors"
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/depend"
	"github.com/tanto-repair/tanto/slicer/internal/render"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Slice is a set of nodes of one Tree that holds the parent of each of them.
type Slice struct {
	// Nodes are indices into the tree's Nodes, in ascending order.
	Nodes []int

	tree *Tree
}

// Slice returns the nodes on the lines and all that can affect them, by data
// and control dependence. Lines that use no name get their enclosing function,
// class or file. A line out of range is an error, as is no line with code.
func (t *Tree) Slice(lines ...int) (*Slice, error) {
	criterion, err := t.criterion(lines)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(criterion, func(line depend.Line) bool { return slices.ContainsFunc(line.Nodes, t.isName) }) {
		return t.completed(t.analysis().Backward(criterion)), nil
	}
	return t.completed(t.enclosing(criterion)), nil
}

// Forward returns the nodes on the lines and all that they can affect, with the
// headers around those. Its errors are those of Slice.
func (t *Tree) Forward(lines ...int) (*Slice, error) {
	criterion, err := t.criterion(lines)
	if err != nil {
		return nil, err
	}
	return t.completed(t.analysis().Forward(criterion)), nil
}

var errJava = errors.New("slices and graphs are for JavaScript and TypeScript, not Java")

// criterion passes over the lines without code, since a range has them.
func (t *Tree) criterion(lines []int) ([]depend.Line, error) {
	if t.Language == Java {
		return nil, errJava
	}
	var criterion []depend.Line
	noCode := errors.New("no line was given")
	for _, line := range lines {
		start, stop, err := t.LineSpan(line)
		if err != nil {
			return nil, err
		}
		var nodes []int
		if nodes, noCode = t.NodesOn(line); noCode == nil {
			criterion = append(criterion, depend.Line{Nodes: nodes, Start: start, Stop: stop})
		}
	}
	if len(criterion) == 0 {
		return nil, noCode
	}
	return criterion, nil
}

func (t *Tree) completed(kept []bool) *Slice {
	render.Complete(t.syntax, t.variables(), kept)
	return t.sliceOf(kept)
}

// isName reports whether leaf n names a variable, a property that is looked up,
// or a literal's key for anything but a function.
func (t *Tree) isName(n int) bool {
	node := &t.Nodes[n]
	if node.Field == "key" && t.syntax.Kind(node.Parent) == syntax.Pair {
		return !syntax.IsFunction(t.syntax.Kind(t.syntax.Last(node.Parent)))
	}
	return t.variables()[n] != nil && node.Value != "undefined" ||
		node.Kind == syntax.This || node.Kind == syntax.Super || t.syntax.NamesTypeMember(n) ||
		node.Kind == syntax.Property && t.syntax.Kind(node.Parent) == syntax.Member
}

// enclosing selects the nodes of the lines, and all of the innermost function, class or file around each.
func (t *Tree) enclosing(lines []depend.Line) []bool {
	kept, whole := make([]bool, len(t.Nodes)), map[int]bool{}
	for _, line := range lines {
		for _, n := range line.Nodes {
			kept[n] = true
		}
		unit := line.Nodes[len(line.Nodes)-1]
		for unit > 0 && !syntax.IsFunction(t.Nodes[unit].Kind) && !syntax.IsClass(t.Nodes[unit].Kind) {
			unit = t.Nodes[unit].Parent
		}
		if !whole[unit] {
			whole[unit] = true
			t.keepSubtree(kept, unit)
		}
	}
	return kept
}

func (t *Tree) sliceOf(kept []bool) *Slice {
	s := &Slice{tree: t}
	for n, keep := range kept {
		if keep {
			s.Nodes = append(s.Nodes, n)
		}
	}
	return s
}

// Has reports whether node n is in the slice.
func (s *Slice) Has(n int) bool {
	_, found := slices.BinarySearch(s.Nodes, n)
	return found
}

// Print returns the slice as JavaScript, valid if the file is, and for each of
// its lines the number of the line in the file. Comments are left out. Where a
// window cuts through an expression, the rest of it is printed too.
func (s *Slice) Print() (source string, lines []int) {
	kept := s.mask()
	render.Complete(s.tree.syntax, s.tree.variables(), kept)
	return render.Print(s.tree.syntax, kept)
}

// Tokens counts the names, literals, keywords and punctuation marks of the slice's nodes.
func (s *Slice) Tokens() int {
	kept, count := s.mask(), 0
	for _, token := range s.tree.syntax.Tokens {
		if kept[token.Owner] {
			count++
		}
	}
	return count
}

func (s *Slice) mask() []bool {
	kept := make([]bool, len(s.tree.Nodes))
	for _, n := range s.Nodes {
		kept[n] = true
	}
	return kept
}

// Union adds to s what a slice of another version of the file keeps. Nodes are
// matched over the start and the end that the two trees share; the result is a
// slice of s's tree.
func (s *Slice) Union(other *Slice) *Slice {
	ours, theirs := s.tree.Nodes, other.tree.Nodes
	same := func(a, b *Node) bool { return a.Kind == b.Kind && a.Field == b.Field && a.Value == b.Value }
	shared, prefix, suffix := min(len(ours), len(theirs)), 0, 0
	for prefix < shared && same(&ours[prefix], &theirs[prefix]) {
		prefix++
	}
	for prefix+suffix < shared && same(&ours[len(ours)-1-suffix], &theirs[len(theirs)-1-suffix]) {
		suffix++
	}
	kept := s.mask()
	for _, n := range other.Nodes {
		if n >= len(theirs)-suffix {
			n += len(ours) - len(theirs)
		} else if n >= prefix {
			continue
		}
		for ; n >= 0 && !kept[n]; n = ours[n].Parent {
			kept[n] = true
		}
	}
	return s.tree.sliceOf(kept)
}
