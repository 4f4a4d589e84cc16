// Package mend gets a true tree out of a grammar that has faults, and keeps
// syntax errors local.
//
// It parses a masked copy of the source, of the same length, in which what the
// grammar trips over is respelt. Offsets then hold for the real source, and
// that is where the text of each token is read.
package mend

import (
	"bytes"

	"github.com/tanto-repair/tanto/slicer/internal/concrete"
	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// Span is a range of bytes.
type Span struct{ Start, Stop int }

// Result is a concrete tree, and the broken parts of the source that it shows as single identifiers.
type Result struct {
	Nodes  []concrete.Node
	Broken []Span
}

type mender struct {
	Result
	dialect dialect.Dialect
	text    []byte // the masked copy
	faulty  bool   // whether Nodes has errors
	tries   int
}

// The search for masks stops after this many parses, or this many bytes parsed.
const (
	maxTries      = 200
	maxBytesTried = 16 << 20
)

// Tree improves on the nodes that a first parse of source gave.
func Tree(d dialect.Dialect, source []byte, nodes []concrete.Node, faulty bool) Result {
	m := mender{Result: Result{Nodes: nodes}, dialect: d, text: source, faulty: faulty}
	m.tries = min(maxTries, maxBytesTried/max(1, len(source)))
	if m.faulty {
		m.maskRejected()
	}
	m.mendLineEnds()
	if !m.faulty {
		return m.Result
	}
	m.maskErrors()
	for m.faulty && m.maskFault() {
	}
	m.mendLineEnds()
	return m.Result
}

func (m *mender) mendLineEnds() {
	// Joining static to get can reveal that get must be joined too.
	for range 2 {
		text := maskLineEnds(m.text, m.Nodes)
		if text == nil {
			return
		}
		m.adoptUnlessWorse(text)
	}
}

func (m *mender) adopt(text []byte) {
	m.text = text
	m.Nodes, m.faulty = concrete.Parse(m.dialect, text)
}

func (m *mender) adoptUnlessWorse(text []byte) {
	if nodes, faulty := concrete.Parse(m.dialect, text); damage(nodes) <= damage(m.Nodes) {
		m.text, m.Nodes, m.faulty = text, nodes, faulty
	}
}

// damage grows with the number and the size of a tree's errors.
func damage(nodes []concrete.Node) int {
	const perError = 1 << 10
	total := 0
	for i := range nodes {
		if node := &nodes[i]; node.Missing || node.Kind() == concrete.Error {
			total += perError + int(node.Stop-node.Start)
		}
	}
	return total
}

func fill(text []byte, start, stop int, with byte) {
	for i := start; i < stop; i++ {
		text[i] = with
	}
}

// lineAt is the line around an offset, without the blanks at its ends.
func lineAt(text []byte, offset int) Span {
	start := bytes.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := bytes.Cut(text[start:], []byte("\n"))
	line = bytes.TrimRight(line, " \t\r")
	return Span{start + len(line) - len(bytes.TrimLeft(line, " \t\uFEFF")), start + len(line)}
}
