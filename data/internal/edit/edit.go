// Package edit finds the one-node edit between two trees, and turns an edit
// into the few bytes that it changes.
//
// An edit is applied to text, never to a tree: the patched source is parsed
// again, and its fingerprint says whether it is the source that was wanted.
// Replacing an operator may therefore regroup its operands.
package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// Op is a kind of edit. Package data exports these numbers.
type Op uint8

// The four edits, and None for any other change.
const (
	None Op = iota
	AddNode
	DelNode
	RepType
	RepVal
)

// OpNames holds the name of each Op in files and output.
var OpNames = []string{"NONE", "ADD_NODE", "DEL_NODE", "REP_TYPE", "REP_VAL"}

// Edit is data.Edit over the nodes of a whole tree.
type Edit struct {
	Op          Op
	Node        int
	Sibling     int
	Type, Value string
}

// Patch replaces the bytes from Start up to End by Text.
type Patch struct {
	Start, End int
	Text       string
}

// Apply returns a patched copy of source.
func (p Patch) Apply(source []byte) []byte {
	return slices.Concat(source[:p.Start], []byte(p.Text), source[p.End:])
}

// Tree is a parsed source that can be edited.
type Tree struct{ *slicer.Tree }

// Parse builds the tree of source, syntax errors and all.
func Parse(language slicer.Language, source []byte) (Tree, error) {
	tree, err := language.Parse(source)
	return Tree{tree}, err
}

// Reparse builds the tree of another version of t's source, at the cost of what differs.
func (t Tree) Reparse(source []byte) (Tree, error) {
	tree, err := t.Tree.Reparse(source)
	return Tree{tree}, err
}

const typeSeparator = "@"

// Type joins the kind of node n with its field in the parent.
func (t Tree) Type(n int) string {
	if t.Nodes[n].Field == "" {
		return t.Nodes[n].Kind
	}
	return t.Nodes[n].Kind + typeSeparator + t.Nodes[n].Field
}

func splitType(nodeType string) (kind, field string) {
	kind, field, _ = strings.Cut(nodeType, typeSeparator)
	return kind, field
}

// IsLeaf reports whether node n has no children.
func (t Tree) IsLeaf(n int) bool { return t.Nodes[n].End == n+1 }

// Value is the canonical token of node n, or empty. Empty array and object
// literals count as tokens, because fixes use them as they use null or 0.
func (t Tree) Value(n int) string {
	if t.IsLeaf(n) {
		switch t.Nodes[n].Kind {
		case "array", "array_pattern":
			return "[]"
		case "object", "object_pattern":
			return "{}"
		}
	}
	return t.Nodes[n].Value
}

// Allows reports whether some edit with this op applies to node n.
func (t Tree) Allows(n int, op Op) bool {
	switch op {
	case AddNode:
		return t.canInsertAnywhere(n)
	case DelNode:
		return t.canDelete(n)
	case RepType:
		return len(t.OtherKinds(n)) > 0
	case RepVal:
		return t.Value(n) != "" && t.Nodes[n].Kind != "error"
	}
	return false
}

// Touches reports whether an edit changes the line, or inserts next to it.
// It reads only the edit's Op, Node and Sibling.
func (t Tree) Touches(e Edit, line int) bool {
	node := &t.Nodes[e.Node]
	start, stop := node.Start, node.Start
	switch e.Op {
	case None:
		return false
	case AddNode:
		start, stop = t.gap(e.Node, e.Sibling)
	case RepType:
		start = t.keywordAt(e.Node)
		stop = start
	case RepVal:
		stop = max(start, node.Stop-1)
	}
	return t.Line(start) <= line && line <= t.Line(stop)
}

// Patch returns the bytes that an edit changes. It checks the edit against the
// tree, but does not parse the result.
func (t Tree) Patch(e Edit) (Patch, error) {
	if !t.Allows(e.Node, e.Op) {
		return Patch{}, fmt.Errorf("the edit does not apply to a node of type %s", t.Type(e.Node))
	}
	switch e.Op {
	case AddNode:
		return t.insert(e)
	case DelNode:
		return t.delete(e.Node), nil
	case RepType:
		return t.retype(e.Node, e.Type)
	}
	return t.replace(e.Node, e.Value)
}

var errNoChange = errors.New("the edit changes nothing")

// Next is the child of parent after sibling, where -1 stands for no child.
func (t Tree) Next(parent, sibling int) int {
	n := parent + 1
	if sibling >= 0 {
		n = t.Nodes[sibling].End
	}
	if n < t.Nodes[parent].End {
		return n
	}
	return -1
}

// Previous is the sibling before node n, or -1.
func (t Tree) Previous(n int) int {
	parent := t.Nodes[n].Parent
	if n--; n == parent {
		return -1
	}
	for t.Nodes[n].Parent != parent {
		n = t.Nodes[n].Parent
	}
	return n
}

// Child is the first child of n in the field, or -1.
func (t Tree) Child(n int, field string) int {
	c := t.Next(n, -1)
	for c >= 0 && t.Nodes[c].Field != field {
		c = t.Next(n, c)
	}
	return c
}

func (t Tree) parentKind(n int) string {
	if n == 0 {
		return ""
	}
	return t.Nodes[t.Nodes[n].Parent].Kind
}

func (t Tree) hasField(n int, field string) bool { return n >= 0 && t.Nodes[n].Field == field }
