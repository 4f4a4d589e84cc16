// Package recovery works around the bugs of the tree-sitter grammars, and keeps
// syntax errors local.
//
// It parses a masked copy of the source, in which what the grammar rejects
// is respelt and what is missing is put in. The tree's offsets are those of the
// real source, and that is where the text of each token is read. A token that
// was put in has no width.
package recovery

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
	// Repaired holds the span of each error that was repaired, empty for a missing token.
	Repaired []Span
	// Modifiers holds the words that the tree leaves out, in order.
	Modifiers []Span
}

type parser struct {
	Result
	masked
	hasErrors bool // whether Nodes has errors
	budget    int  // bytes that the search for masks may still parse
}

// The search for masks parses at most this many times the source, and this many bytes.
const (
	maxTries      = 400
	maxBytesTried = 16 << 20
)

// Tree improves on the nodes that a first parse of source gave.
func Tree(d dialect.Dialect, source []byte, nodes []concrete.Node, hasErrors bool) Result {
	p := newParser(d, source, nodes, hasErrors)
	if p.hasErrors && d == dialect.JavaScript {
		if flow := asFlow(source, p); flow != nil {
			return flow.result()
		}
	}
	if p.hasErrors {
		p.repairErrors()
		p.respellNearErrors()
		for p.hasErrors && p.maskGrammarError() {
		}
		p.restoreTypeKeywords(source)
		p.fixMisparses()
	}
	return p.result()
}

// newParser applies the masks that need no search.
func newParser(d dialect.Dialect, source []byte, nodes []concrete.Node, hasErrors bool) *parser {
	p := &parser{Result: Result{Nodes: nodes, Grammar: d}, masked: masked{text: source}, hasErrors: hasErrors}
	p.budget = min(maxTries*len(source), maxBytesTried)
	if d != dialect.JavaScript {
		p.maskImportTypes()
		if p.hasErrors {
			p.maskRejectedTypeScript()
		}
	}
	if p.hasErrors {
		p.maskRejected()
	}
	p.fixMisparses()
	return p
}

func (p *parser) result() Result {
	if len(p.added) > 0 {
		for i := range p.Nodes {
			node := &p.Nodes[i]
			node.Start, node.Stop = uint32(p.inSource(int(node.Start))), uint32(p.inSource(int(node.Stop)))
		}
	}
	return p.Result
}

// spend reports whether the budget allows what costs as much as so many runs of esbuild.
func (p *parser) spend(runs int) bool {
	p.budget -= runs * len(p.text)
	return p.budget >= 0
}

func (p *parser) fixMisparses() {
	// Joining static to get can reveal that get must be joined too.
	for range 2 {
		text := maskMisparses(p.text, p.Nodes)
		if text == nil {
			break
		}
		p.adoptUnlessWorse(masked{text, p.added})
	}
	if p.Grammar != dialect.JavaScript {
		p.maskMisparsedTypeScript()
	}
}

func (p *parser) adoptUnlessWorse(d masked) bool {
	nodes, hasErrors := concrete.Parse(p.Grammar, d.text)
	if errorCost(nodes) > errorCost(p.Nodes) {
		return false
	}
	p.masked, p.Nodes, p.hasErrors = d, nodes, hasErrors
	return true
}

func isError(node *concrete.Node) bool { return node.Missing || node.Kind() == concrete.Error }

// errorCost grows with the number and the size of a tree's errors.
func errorCost(nodes []concrete.Node) int {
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
