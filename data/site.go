package data

import (
	"errors"
	"fmt"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/slicer"
)

// Site is a buggy line, ready to be repaired. Its methods number nodes as its
// Graph does, and are safe for concurrent use.
type Site struct {
	Graph *Graph

	tree    edit.Tree
	line    int
	slice   *slicer.Slice
	numbers []int32 // each tree node's number in the graph, or -1
}

// NewSite builds the graph of a line's context. There is no fixed source
// here, so [Dual] and [DualUnion] get the single slice. The site keeps source
// without copying it. A line out of range or without code is an error.
func NewSite(language slicer.Language, source []byte, line int, context Context) (*Site, error) {
	parsed, err := ParseSource(language, source)
	if err != nil {
		return nil, err
	}
	return parsed.Site(line, context)
}

// Site is [NewSite] for a source that is parsed already.
func (s *Source) Site(line int, context Context) (*Site, error) {
	if _, err := ParseContext(string(context)); err != nil {
		return nil, err
	}
	return siteIn(s.editable(), line, context)
}

func siteIn(tree edit.Tree, line int, context Context) (*Site, error) {
	slice, err := context.Cut(tree.Tree, line)
	if err != nil {
		return nil, err
	}
	return siteOver(tree, line, slice), nil
}

func siteOver(tree edit.Tree, line int, slice *slicer.Slice) *Site {
	s := &Site{tree: tree, line: line, slice: slice}
	s.Graph, s.numbers = buildGraph(tree, slice.Nodes)
	return s
}

func (s *Site) isTreeNode(node int) bool { return 0 <= node && node < len(s.slice.Nodes) }

// Allows reports whether an edit with this op could apply to the node.
func (s *Site) Allows(node int, op Op) bool {
	return s.isTreeNode(node) && s.tree.Allows(s.slice.Nodes[node], edit.Op(op))
}

// OnLine reports whether an edit changes the site's line, or inserts right next
// to it. It reads only the edit's Op, Node and Sibling.
func (s *Site) OnLine(e Edit) bool {
	inTree, err := s.toTree(e)
	return err == nil && s.tree.Touches(inTree, s.line) &&
		(e.Op != AddNode || s.tree.CanInsert(inTree.Node, inTree.Sibling))
}

// InSource renumbers an edit of the graph for the [Source] that the site is in.
func (s *Site) InSource(e Edit) (Edit, error) {
	inTree, err := s.toTree(e)
	return exportEdit(inTree), err
}

// Patch turns an edit into bytes. It fails where [Source.Apply] or [Source.CheckPatched] does.
func (s *Site) Patch(e Edit) (Patch, error) {
	inTree, err := s.toTree(e)
	if err != nil {
		return Patch{}, err
	}
	patch, err := s.tree.Patch(inTree)
	if err != nil {
		return Patch{}, err
	}
	return Patch(patch), s.check(patch.Apply(s.tree.Source))
}

func (s *Site) check(text []byte) error {
	source, _ := newSource(s.tree.Tree, nil)
	patched, err := source.Reparse(text)
	if err != nil {
		return err
	}
	return source.CheckPatched(patched)
}

// Label returns the edit that gives the fixed source, with the op None if no
// one edit does. If the edit's node is not in the graph, inGraph is false and
// Node is -1, but the rest of the edit is still set.
func (s *Site) Label(fixed []byte) (e Edit, inGraph bool, err error) {
	after, err := s.tree.Reparse(fixed)
	if err != nil {
		return Edit{Node: -1, Sibling: -1}, false, err
	}
	e, inGraph = s.fromTree(edit.Diff(s.tree, after, s.line).Edit)
	return e, inGraph, nil
}

func (s *Site) toTree(e Edit) (edit.Edit, error) {
	if !s.isTreeNode(e.Node) {
		return edit.Edit{}, fmt.Errorf("node %d is not one of the graph's %d tree nodes", e.Node, len(s.slice.Nodes))
	}
	inTree := edit.Edit{Op: edit.Op(e.Op), Node: s.slice.Nodes[e.Node], Sibling: -1, Type: e.Type, Value: e.Value}
	if e.Op != AddNode {
		return inTree, nil
	}
	if e.Sibling != -1 {
		if !s.isTreeNode(e.Sibling) || s.tree.Nodes[s.slice.Nodes[e.Sibling]].Parent != inTree.Node {
			return edit.Edit{}, errors.New("the sibling is not a child of the node")
		}
		inTree.Sibling = s.slice.Nodes[e.Sibling]
	}
	// If the slice leaves out the next children, one place in the graph
	// stands for several in the file. Take the first that is on the line.
	later := inTree
	for !s.tree.Touches(later, s.line) {
		later.Sibling = s.tree.Next(later.Node, later.Sibling)
		if later.Sibling < 0 || s.numbers[later.Sibling] >= 0 {
			return inTree, nil
		}
	}
	return later, nil
}

func (s *Site) fromTree(inTree edit.Edit) (e Edit, inGraph bool) {
	outside := Edit{Op: Op(inTree.Op), Node: -1, Sibling: -1, Type: inTree.Type, Value: inTree.Value}
	if outside.Op == None {
		return outside, false
	}
	e = outside
	e.Node = int(s.numbers[inTree.Node])
	for sibling := inTree.Sibling; sibling >= 0 && e.Sibling < 0; sibling = s.tree.Previous(sibling) {
		e.Sibling = int(s.numbers[sibling])
	}
	if back, err := s.toTree(e); err != nil || back != inTree {
		return outside, false
	}
	return e, true
}
