// Package slicer parses JavaScript and TypeScript, and finds the code that can affect a line.
//
// Slicing from line 3 keeps lines 1 and 3:
//
//	1  let total = 0
//	2  const label = "sum"
//	3  total += price
//
// A slice is a set of nodes in the original tree, so byte offsets stay valid
// for patching. Calls and aliases are followed within one file; eval and with
// are not. docs/parsing.md lists the tree's kinds, and docs/slicing.md the rules.
package slicer

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/tanto-repair/tanto/slicer/internal/depend"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/flow"
	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/review"
	"github.com/tanto-repair/tanto/slicer/internal/scope"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Node is one node of a [Tree].
type Node struct {
	Kind        string // such as "call_expression"
	Field       string // role in the parent, such as "callee"
	Value       string // canonical token of a leaf; empty for other nodes
	Parent      int    // index of the parent; -1 for the root
	End         int    // index past the subtree
	Start, Stop int    // the node's text is Source[Start:Stop]
}

// Tree is a parsed file. Nodes are in preorder: the root is node 0, and the
// subtree of node n is Nodes[n:Nodes[n].End]. A Tree must not be modified, and
// is safe for concurrent use.
type Tree struct {
	Language Language
	Source   []byte
	Nodes    []Node

	syntax    *syntax.Tree
	variables func() []*scope.Variable
	analysis  func() *depend.Analysis
	defects   func() *review.File
}

// MaxSourceBytes is the size of the largest source that can be parsed.
const MaxSourceBytes = syntax.MaxBytes

// Parse is JavaScript.Parse.
func Parse(source []byte) (*Tree, error) { return JavaScript.Parse(source) }

// Check is JavaScript.Check.
func Check(source []byte) error { return JavaScript.Check(source) }

// Parse builds the tree of a source, and keeps source without
// copying it. It tolerates syntax errors: see SyntaxErrors. It refuses binary
// input, more than 8 MiB, and nesting deeper than 2,000 levels.
func (l Language) Parse(source []byte) (*Tree, error) {
	return l.newTree(syntax.Parse(dialect.Dialect(l), source))
}

// Reparse returns what Parse would for another version of t's source. It parses
// only the statements around the difference, so a small change costs little.
func (t *Tree) Reparse(source []byte) (*Tree, error) {
	return t.Language.newTree(t.syntax.Reparse(source))
}

func (l Language) newTree(parsed *syntax.Tree, err error) (*Tree, error) {
	if err != nil {
		return nil, err
	}
	// The nodes are shared, not copied. The conversion compiles only while both types have the same fields.
	nodes := unsafe.Slice((*Node)(unsafe.SliceData(parsed.Nodes)), len(parsed.Nodes))
	t := &Tree{Language: l, Source: parsed.Source, Nodes: nodes, syntax: parsed}
	t.variables = sync.OnceValue(func() []*scope.Variable { return scope.Resolve(parsed) })
	t.analysis = sync.OnceValue(func() *depend.Analysis { return depend.New(heap.New(flow.New(parsed), t.variables())) })
	t.defects = sync.OnceValue(func() *review.File { return review.New(parsed, t.variables()) })
	return t, nil
}

// Check returns nil if source is a valid script or module. It uses
// another parser than Parse, and also finds early errors such as a repeated let.
func (l Language) Check(source []byte) error { return syntax.Check(dialect.Dialect(l), source) }

// Check is its language's Check of the tree's source, and is faster on a large one.
func (t *Tree) Check() error { return t.syntax.Check() }

// SyntaxErrors lists the byte offsets at which Parse met errors, in order.
func (t *Tree) SyntaxErrors() []int { return t.syntax.Errors }

// Children lists the children of node n in source order.
func (t *Tree) Children(n int) []int { return slices.Collect(t.syntax.Children(n)) }

// Line is the line, counted from 1, that holds the byte at offset.
// Lines end in LF or CRLF.
func (t *Tree) Line(offset int) int { return t.syntax.Line(offset) }

// LineSpan is the byte span of a line, without its line end or a byte order
// mark. A line out of range is an error.
func (t *Tree) LineSpan(line int) (start, stop int, err error) {
	switch count := t.syntax.LineCount(); {
	case count == 0:
		return 0, 0, fmt.Errorf("line %d is out of range: the source is empty", line)
	case line > count && count == 1 && bytes.ContainsRune(bytes.TrimSpace(t.Source), '\r'):
		return 0, 0, fmt.Errorf("line %d is out of range: the source ends its lines with CR alone; save it with LF or CRLF", line)
	case line < 1 || line > count:
		return 0, 0, fmt.Errorf("line %d is out of range: lines run from 1 to %d", line, count)
	}
	start, stop = t.syntax.LineSpan(line)
	return start, stop, nil
}

// NodesOn lists, in preorder, the nodes that start on the line or have a token
// of their own on it, keywords and punctuation included. A line out of range or
// without code is an error.
func (t *Tree) NodesOn(line int) ([]int, error) {
	start, stop, err := t.LineSpan(line)
	if err != nil {
		return nil, err
	}
	tokens := t.syntax.TokensIn(start, stop)
	nodes := make([]int, 0, 2*len(tokens))
	for _, token := range tokens {
		nodes = append(nodes, int(token.Owner))
		for n := t.Nodes[token.Owner].Parent; n > 0 && t.Nodes[n].Start == int(token.Start); n = t.Nodes[n].Parent {
			nodes = append(nodes, n)
		}
	}
	if len(nodes) == 0 {
		return nil, t.noCode(line)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes), nil
}

// Declaration is the leaf that first declares the variable named by leaf n:
// n itself for that leaf, and -1 for globals and nodes that name no variable.
func (t *Tree) Declaration(n int) int { return declarationOf(t.variables()[n]) }

// Token is a leaf, keyword or punctuation mark.
type Token struct {
	Start, Stop int32 // its text is Source[Start:Stop]
	Owner       int32 // the innermost node that holds it
}

// Tokens lists the tokens in source order, without comments. The list must not be modified.
func (t *Tree) Tokens() []Token {
	return unsafe.Slice((*Token)(unsafe.SliceData(t.syntax.Tokens)), len(t.syntax.Tokens))
}
