// Package mend gets a true tree out of a grammar that has faults, and keeps
// syntax errors local.
//
// It parses a masked copy of the source, in which what the grammar trips over
// is respelt and what is missing is put in. The tree's offsets are those of the
// real source, and that is where the text of each token is read. A token that
// was put in has no width.
package mend

import (
	"math"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// Span is a range of bytes.
type Span struct{ Start, Stop int }

// Result is a concrete tree, and what it does not show of the source.
type Result struct {
	Nodes   []concrete.Node
	Grammar dialect.Dialect // TSX for JavaScript with Flow's types
	// Broken holds the span of each error that was mended, empty for a missing token.
	Broken []Span
	// Modifiers holds the words that the tree leaves out, in order.
	Modifiers []Span
}

type mender struct {
	Result
	draft
	faulty bool // whether Nodes has errors
	budget int  // bytes that the search for masks may still parse
}

// The search for masks parses at most this many times the source, and this many bytes.
const (
	maxTries      = 400
	maxBytesTried = 16 << 20
)

// Tree improves on the nodes that a first parse of source gave.
func Tree(d dialect.Dialect, source []byte, nodes []concrete.Node, faulty bool) Result {
	m := newMender(d, source, nodes, faulty)
	if m.faulty && d == dialect.JavaScript {
		if flow := asFlow(source, m); flow != nil {
			return flow.result()
		}
	}
	if m.faulty {
		m.mendErrors()
		for m.faulty && m.maskFault() {
		}
		m.mendMisreadings()
	}
	return m.result()
}

// newMender applies the masks that need no search.
func newMender(d dialect.Dialect, source []byte, nodes []concrete.Node, faulty bool) *mender {
	m := &mender{Result: Result{Nodes: nodes, Grammar: d}, draft: draft{text: source}, faulty: faulty}
	m.budget = min(maxTries*len(source), maxBytesTried)
	if d != dialect.JavaScript {
		m.maskImportTypes()
		if m.faulty {
			m.maskRejectedTypeScript()
		}
	}
	if m.faulty {
		m.maskRejected()
	}
	m.mendMisreadings()
	return m
}

func (m *mender) result() Result {
	if len(m.added) > 0 {
		for i := range m.Nodes {
			node := &m.Nodes[i]
			node.Start, node.Stop = uint32(m.inSource(int(node.Start))), uint32(m.inSource(int(node.Stop)))
		}
	}
	return m.Result
}

// spend reports whether the budget allows what costs as much as so many runs of esbuild.
func (m *mender) spend(runs int) bool {
	m.budget -= runs * len(m.text)
	return m.budget >= 0
}

func (m *mender) mendMisreadings() {
	// Joining static to get can reveal that get must be joined too.
	for range 2 {
		text := maskMisreadings(m.text, m.Nodes)
		if text == nil {
			break
		}
		m.adoptUnlessWorse(draft{text, m.added})
	}
	if m.Grammar != dialect.JavaScript {
		m.maskMisreadTypeScript()
	}
}

func (m *mender) adoptUnlessWorse(d draft) bool {
	nodes, faulty := concrete.Parse(m.Grammar, d.text)
	if damage(nodes) > damage(m.Nodes) {
		return false
	}
	m.draft, m.Nodes, m.faulty = d, nodes, faulty
	return true
}

func isError(node *concrete.Node) bool { return node.Missing || node.Kind() == concrete.Error }

// damage grows with the number and the size of a tree's errors.
func damage(nodes []concrete.Node) int {
	if nodes == nil { // the grammar gave up
		return math.MaxInt
	}
	const perError = 1 << 10
	total := 0
	for i := range nodes {
		if node := &nodes[i]; isError(node) {
			total += perError + int(node.Stop-node.Start)
		}
	}
	return total
}
