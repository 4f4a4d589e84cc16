package edit

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer"
)

// diffTokens compares two trees of Java, whose only edit is to replace one token.
func diffTokens(buggy, fixed Tree) Change {
	ours, theirs := buggy.Nodes, fixed.Nodes
	same := func(a, b slicer.Node) bool { return a.Value == b.Value }
	n := 1
	for n < min(len(ours), len(theirs)) && same(ours[n], theirs[n]) {
		n++
	}
	change := Change{Edit: Edit{Sibling: -1}, Line: buggy.Line(ours[min(n, len(ours)-1)].Start)}
	if n < len(ours) && len(ours) == len(theirs) && slices.EqualFunc(ours[n+1:], theirs[n+1:], same) {
		change.Op, change.Node, change.Value = RepVal, n, theirs[n].Value
		change.Patch, change.FixedLine = Patch{ours[n].Start, ours[n].Stop, theirs[n].Value}, fixed.Line(theirs[n].Start)
	}
	return change
}
