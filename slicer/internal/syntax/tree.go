// Package syntax parses JavaScript into one flat abstract tree.
//
// The tree is shaped for one-node edits: layout, comments and punctuation
// leave no nodes, every token that carries meaning is a leaf, and constructs
// that fixes often swap, such as a call and a new, have the same children.
package syntax

import (
	"bytes"
	"iter"
	"sort"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/markup"
)

// None stands for a node that is absent.
const None = -1

// Node is one node of a Tree, which refers to nodes by index.
type Node struct {
	Kind        string
	Field       string // role in the parent
	Value       string // canonical token of a leaf; empty for other nodes
	Parent      int    // None for the root
	End         int    // index past the subtree
	Start, Stop int    // the node's text is Source[Start:Stop]
}

// Tree is a parsed file. Nodes are in preorder, so the root is node 0.
type Tree struct {
	Dialect dialect.Dialect
	Source  []byte
	Nodes   []Node
	Tokens  []Token // in source order
	Errors  []int   // byte offsets of syntax errors, ascending

	// Page is set for Vue, Svelte and HTML. Dialect is then that of the <script> blocks.
	Page   *markup.Page
	blocks []*Tree // by script, with offsets of their own

	grammar    dialect.Dialect // TSX for JavaScript with types
	lineStarts []int
}

// Token is a leaf, keyword or punctuation mark, with the innermost node that holds it.
type Token struct{ Start, Stop, Owner int32 }

// Kind is the kind of node n, or empty for None.
func (t *Tree) Kind(n int) string {
	if n == None {
		return ""
	}
	return t.Nodes[n].Kind
}

// Parent is the parent of node n.
func (t *Tree) Parent(n int) int { return t.Nodes[n].Parent }

// Children yields the children of n in source order; None has none.
func (t *Tree) Children(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if n == None {
			return
		}
		for c := n + 1; c < t.Nodes[n].End && yield(c); {
			c = t.Nodes[c].End
		}
	}
}

// Child is the first child of n in the field, or None.
func (t *Tree) Child(n int, field string) int {
	for c := range t.Children(n) {
		if t.Nodes[c].Field == field {
			return c
		}
	}
	return None
}

// First is the first child of n, or None.
func (t *Tree) First(n int) int {
	if n == None || t.Nodes[n].End == n+1 {
		return None
	}
	return n + 1
}

// HasKeyword reports whether n has the modifier, such as static.
func (t *Tree) HasKeyword(n int, keyword string) bool {
	for c := range t.Children(n) {
		if t.Nodes[c].Kind == Keyword && t.Nodes[c].Value == keyword {
			return true
		}
	}
	return false
}

// Operator is the operator of expression n, or empty.
func (t *Tree) Operator(n int) string {
	if c := t.Child(n, "operator"); c != None {
		return t.Nodes[c].Value
	}
	return ""
}

// Contains reports whether n is in the subtree of ancestor, itself included.
func (t *Tree) Contains(ancestor, n int) bool {
	return ancestor <= n && n < t.Nodes[ancestor].End
}

// LineCount is the number of lines; a final line end starts no further line.
func (t *Tree) LineCount() int { return len(t.lineStarts) }

// Line is the line, counted from 1, that holds the byte at offset.
func (t *Tree) Line(offset int) int { return max(1, sort.SearchInts(t.lineStarts, offset+1)) }

// LineSpan is the byte span of an existing line, without its line end or a byte order mark.
func (t *Tree) LineSpan(line int) (start, stop int) {
	start, stop = t.lineStarts[line-1], len(t.Source)
	if line < len(t.lineStarts) {
		stop = t.lineStarts[line]
	}
	if line == 1 && bytes.HasPrefix(t.Source, byteOrderMark) {
		start = len(byteOrderMark)
	}
	text := bytes.TrimSuffix(t.Source[start:stop], []byte("\n"))
	return start, start + len(bytes.TrimSuffix(text, []byte("\r")))
}

// TokensIn lists the tokens that overlap a byte span.
func (t *Tree) TokensIn(start, stop int) []Token {
	first := sort.Search(len(t.Tokens), func(i int) bool { return int(t.Tokens[i].Stop) > start })
	rest := t.Tokens[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return int(rest[i].Start) >= stop })]
}

var byteOrderMark = []byte("\uFEFF")

func lineStarts(source []byte) []int {
	starts := make([]int, 0, bytes.Count(source, []byte("\n"))+1)
	offset := 0
	for line := range bytes.Lines(source) {
		starts = append(starts, offset)
		offset += len(line)
	}
	return starts
}
