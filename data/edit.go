package data

import (
	"fmt"

	"github.com/tanto-repair/tanto/data/internal/edit"
)

// Op is a kind of edit.
type Op uint8

// The four edits, and None for a change that is not one of them.
const (
	None    = Op(edit.None)
	AddNode = Op(edit.AddNode)
	DelNode = Op(edit.DelNode)
	RepType = Op(edit.RepType)
	RepVal  = Op(edit.RepVal)
)

var opNames = edit.OpNames

// String returns the name that files and commands use, such as "ADD_NODE".
func (op Op) String() string {
	if int(op) >= len(opNames) {
		return fmt.Sprintf("Op(%d)", op)
	}
	return opNames[op]
}

// Edit changes one node of a graph, or of a [Source]'s tree.
type Edit struct {
	Op Op
	// Node is the node to change; for AddNode, the new node's parent.
	Node int
	// Sibling is the child of Node that AddNode inserts after. It is -1 for
	// the first place, and for the other ops.
	Sibling int
	// Type is the new node type, for AddNode and RepType.
	Type string
	// Value is the new token, for AddNode and RepVal.
	Value string
}

// Patch replaces a source's bytes from Start up to End by Text.
type Patch struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

// Apply returns a patched copy of the source that the patch was made for.
func (p Patch) Apply(source []byte) []byte {
	return edit.Patch(p).Apply(source)
}

func (e Edit) internal() edit.Edit {
	return edit.Edit{Op: edit.Op(e.Op), Node: e.Node, Sibling: e.Sibling, Type: e.Type, Value: e.Value}
}

func exportEdit(e edit.Edit) Edit { return Edit{Op(e.Op), e.Node, e.Sibling, e.Type, e.Value} }
