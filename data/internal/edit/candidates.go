package edit

import "slices"

// CandidateEdits lists the edits that touch a line, without their values. An AddNode's
// type is its field alone. A line out of range or without code is an error.
func (t Tree) CandidateEdits(line int) ([]Edit, error) {
	nodes, err := t.NodesOn(line)
	if err != nil {
		return nil, err
	}
	edits := make([]Edit, 0, 2*len(nodes))
	offer := func(e Edit) {
		if t.Touches(e, line) {
			edits = append(edits, e)
		}
	}
	type gap struct{ parent, sibling int }
	seen := make(map[gap]bool, 2*len(nodes))
	insertAfter := func(parent, sibling int) {
		if parent < 0 || seen[gap{parent, sibling}] {
			return
		}
		seen[gap{parent, sibling}] = true
		for _, p := range places[t.Nodes[parent].Kind] {
			if t.opensAfter(p, parent, sibling) {
				offer(Edit{Op: AddNode, Node: parent, Sibling: sibling, Type: typeSeparator + p.field})
			}
		}
	}
	for _, n := range nodes {
		for _, op := range []Op{RepVal, DelNode} {
			if t.Allows(n, op) {
				offer(Edit{Op: op, Node: n, Sibling: -1})
			}
		}
		for _, kind := range t.OtherKinds(n) {
			offer(Edit{Op: RepType, Node: n, Sibling: -1, Type: kind})
		}
		if n > 0 {
			insertAfter(t.Nodes[n].Parent, t.Previous(n))
		}
		insertAfter(n, -1)
		insertAfter(n, t.lastChild(n))
		// What ends on the line may have started on an earlier one.
		for m := n; m > 0 && t.Line(t.Nodes[m].Stop-1) == line && !seen[gap{t.Nodes[m].Parent, m}]; m = t.Nodes[m].Parent {
			insertAfter(t.Nodes[m].Parent, m)
		}
	}
	return edits, nil
}

func (t Tree) lastChild(n int) int {
	if t.IsLeaf(n) {
		return -1
	}
	child := t.Nodes[n].End - 1
	for t.Nodes[child].Parent != n {
		child = t.Nodes[child].Parent
	}
	return child
}

// WithoutValue strips an edit down to its form in CandidateEdits.
func (e Edit) WithoutValue() Edit {
	kind, field := splitType(e.Type)
	if e.Value, e.Type = "", kind; e.Op == AddNode {
		e.Type = typeSeparator + field
	}
	return e
}

// Accepts reports whether one of the CandidateEdits can take its value: a single token of a sort that fits there.
func (t Tree) Accepts(e Edit) bool {
	if e.Op == RepVal {
		return e.Value != "" && e.Value != t.Value(e.Node) && t.fits(e.Node, e.Value)
	}
	_, field := splitType(e.Type)
	return e.Op == AddNode && e.Value != "" && slices.ContainsFunc(places[t.Nodes[e.Node].Kind], func(p place) bool {
		return p.field == field && p.accepts != nil && p.accepts(e.Value)
	})
}
