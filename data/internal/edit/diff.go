package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// Change is the difference between two sources.
type Change struct {
	// Edit has the op None unless its Patch gives the fixed source's fingerprint.
	Edit
	Patch Patch
	// Line and FixedLine have code, and hold the change in the two sources.
	// Line is 0 if the sources are equal.
	Line, FixedLine int
}

// maxCandidates bounds the parses that one difference can cost. Only runs of
// equal siblings give several candidates, and any of those will do.
const maxCandidates = 4

// Diff finds the edit that turns one tree into the other. Among equal choices
// it takes one that touches the line, and then the one nearest to the first
// byte that differs.
func Diff(buggy, fixed Tree, line int) Change {
	if buggy.sameCode(fixed) {
		return Change{Edit: Edit{Sibling: -1}}
	}
	if buggy.Language == slicer.Java {
		return diffTokens(buggy, fixed)
	}
	var candidates []Change
	switch growth := len(fixed.Nodes) - len(buggy.Nodes); {
	case growth == 0:
		candidates = replacements(buggy, fixed)
	case growth < 0:
		candidates = deletions(buggy, fixed)
	default:
		candidates = insertions(buggy, fixed)
	}
	firstLine := buggy.Line(commonPrefix(buggy.Source, fixed.Source))
	distance := func(c Change) int {
		if buggy.Touches(c.Edit, line) {
			return -1
		}
		return max(c.Line-firstLine, firstLine-c.Line)
	}
	slices.SortStableFunc(candidates, func(a, b Change) int { return cmp.Compare(distance(a), distance(b)) })
	for _, change := range candidates[:min(len(candidates), maxCandidates)] {
		var err error
		if change.Patch, err = buggy.Patch(change.Edit); err != nil {
			continue
		}
		if patched, err := fixed.Reparse(change.Patch.Apply(buggy.Source)); err == nil && patched.sameCode(fixed) {
			return change
		}
	}
	return Change{Edit: Edit{Sibling: -1}, Line: firstChangedLine(buggy, fixed)}
}

func commonPrefix[T comparable](a, b []T) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// replacements proposes the first leaf that differs, or else the first kind.
// Leaves are matched by their order, which regrouping operands keeps.
func replacements(buggy, fixed Tree) []Change {
	ours, theirs := buggy.leavesWithValues(), fixed.leavesWithValues()
	for i := range min(len(ours), len(theirs)) {
		n, m := ours[i], theirs[i]
		old, value := buggy.Value(n), fixed.Value(m)
		if old == value {
			continue
		}
		// Template text can span lines.
		within := strings.Count(old[:commonPrefix([]byte(old), []byte(value))], "\n")
		node := &buggy.Nodes[n]
		return []Change{{
			Edit:      Edit{Op: RepVal, Node: n, Sibling: -1, Value: value},
			Line:      min(buggy.Line(node.Start)+within, buggy.Line(node.Stop-1)),
			FixedLine: fixed.Line(fixed.Nodes[m].Start),
		}}
	}
	for n := range buggy.Nodes {
		if buggy.Nodes[n].Kind != fixed.Nodes[n].Kind {
			return []Change{{
				Edit:      Edit{Op: RepType, Node: n, Sibling: -1, Type: fixed.Type(n)},
				Line:      buggy.Line(buggy.keywordAt(n)),
				FixedLine: fixed.Line(fixed.keywordAt(n)),
			}}
		}
	}
	return nil
}

func (t Tree) leavesWithValues() []int {
	leaves := make([]int, 0, len(t.Nodes))
	for n := range t.Nodes {
		if t.Value(n) != "" {
			leaves = append(leaves, n)
		}
	}
	return leaves
}

var textKinds = setOf("template_text jsx_text")

func deletions(buggy, fixed Tree) []Change {
	nodes, n := extraSubtrees(buggy, fixed)
	// Removing what stands between two runs of text also joins them.
	if n < len(fixed.Nodes) && textKinds[buggy.Nodes[n].Kind] {
		if next := buggy.Next(buggy.Nodes[n].Parent, n); next >= 0 {
			nodes = append(nodes, next)
		}
	}
	var changes []Change
	for _, n := range nodes {
		changes = append(changes, Change{
			Edit:      Edit{Op: DelNode, Node: n, Sibling: -1},
			Line:      buggy.Line(buggy.Nodes[n].Start),
			FixedLine: lineOfGap(buggy, fixed, n),
		})
	}
	return changes
}

func insertions(buggy, fixed Tree) []Change {
	var changes []Change
	nodes, _ := extraSubtrees(fixed, buggy)
	for _, n := range nodes {
		if value := fixed.SoleToken(n); value != "" {
			changes = append(changes, Change{
				Edit:      Edit{Op: AddNode, Node: fixed.Nodes[n].Parent, Sibling: fixed.Previous(n), Type: fixed.Type(n), Value: value},
				Line:      lineOfGap(fixed, buggy, n),
				FixedLine: fixed.Line(fixed.Nodes[n].Start),
			})
		}
	}
	return changes
}

// wrappers are the kinds of node that the parser puts around a single token, so inserting the token also makes them.
var wrappers = setOf(`expression_statement variable_declarator import_specifier export_specifier jsx_attribute
	type_annotation type_arguments type_parameter`)

// SoleToken is the value by which AddNode makes the subtree of n, or empty if
// the subtree is more than one token.
func (t Tree) SoleToken(n int) string {
	switch kind, size := t.Nodes[n].Kind, t.Nodes[n].End-n; {
	case size == 1 && kind == "arguments":
		return "()"
	case size == 1 && jumpWords[strings.TrimSuffix(kind, "_statement")]:
		return strings.TrimSuffix(kind, "_statement")
	case size == 1 && kind == "template_string":
		return "``"
	case size == 1:
		return t.Value(n)
	case size == 2 && wrappers[kind]:
		return t.Value(n + 1)
	case size == 2 && kind == "template_string" && t.Value(n+1) != "":
		return "`" + t.Value(n+1) + "`"
	}
	return ""
}

// lineOfGap is the line of the smaller tree at which the larger one's extra
// node n is missing. The nodes before n have the same numbers in both.
func lineOfGap(larger, smaller Tree, n int) int {
	parent, sibling := larger.Nodes[n].Parent, larger.Previous(n)
	before, after := smaller.gap(parent, sibling)
	if smaller.Next(parent, sibling) >= 0 && (larger.startsLine(larger.Nodes[n].Start) || parent == 0 && sibling < 0) {
		return smaller.Line(after)
	}
	return smaller.Line(before)
}

// commonNodes counts the nodes at the start of two trees, and those at the end, that differ only in their offsets.
func commonNodes(a, b Tree) (prefix, suffix int) {
	aDepths, bDepths, most := a.depths(), b.depths(), min(len(a.Nodes), len(b.Nodes))
	same := func(n, m int) bool {
		x, y := &a.Nodes[n], &b.Nodes[m]
		return aDepths[n] == bDepths[m] && x.Value == y.Value && x.Kind == y.Kind && x.Field == y.Field
	}
	for prefix < most && same(prefix, prefix) {
		prefix++
	}
	for suffix < most && same(len(a.Nodes)-1-suffix, len(b.Nodes)-1-suffix) {
		suffix++
	}
	return prefix, suffix
}

func (t Tree) depths() []int32 {
	depths := make([]int32, len(t.Nodes))
	for n := 1; n < len(t.Nodes); n++ {
		depths[n] = depths[t.Nodes[n].Parent] + 1
	}
	return depths
}

// extraSubtrees lists the nodes whose removal turns the larger tree into the smaller. It also counts the nodes that start both.
func extraSubtrees(larger, smaller Tree) (nodes []int, prefix int) {
	prefix, suffix := commonNodes(larger, smaller)
	for n := prefix; n >= max(1, len(smaller.Nodes)-suffix); n-- {
		if larger.Nodes[n].End-n == len(larger.Nodes)-len(smaller.Nodes) {
			nodes = append(nodes, n)
		}
	}
	return nodes, prefix
}

// firstChangedLine finds the line of a change that need not be one edit.
func firstChangedLine(buggy, fixed Tree) int {
	ours, theirs := buggy.tokens(), fixed.tokens()
	i := 0
	for i < min(len(ours), len(theirs)) && ours[i].text == theirs[i].text {
		i++
	}
	switch {
	case len(ours) == 0:
		return 1
	case i == len(ours) && i == len(theirs):
		// Only commas, semicolons or line breaks differ.
		n, _ := commonNodes(buggy, fixed)
		return buggy.Line(buggy.Nodes[min(n, len(buggy.Nodes)-1)].Start)
	case i == len(ours), i > 0 && i < len(theirs) && fixed.Line(theirs[i-1].stop-1) == fixed.Line(theirs[i].start):
		// The fix goes on from the line of the last common token.
		return buggy.Line(ours[i-1].stop - 1)
	}
	return buggy.Line(ours[i].start)
}
