package train

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"

	"github.com/tanto-repair/tanto/data"
)

// hash identifies the training data by what a model sees of it. Checkpoints store it, so it must never change.
func (d *Data) hash() string {
	h := d.graphHash
	if h == nil {
		h = newHasher()
	}
	for _, m := range d.train {
		h.words(m.Text, m.Fix.Text)
		h.numbers(int(m.Language), m.Fix.Start, m.Fix.End, m.Line, int(m.Origin))
		h.flush()
	}
	for _, c := range d.trainLines {
		h.words(c.Old, c.New, c.Source)
		h.numbers(int(c.Language), c.Line)
		h.flush()
	}
	return hex.EncodeToString(h.sum.Sum(nil))
}

type hasher struct {
	sum    hash.Hash
	buffer []byte
}

func newHasher() *hasher { return &hasher{sum: sha256.New()} }

func (h *hasher) numbers(numbers ...int) {
	for _, n := range numbers {
		h.buffer = binary.AppendVarint(h.buffer, int64(n))
	}
}

func (h *hasher) words(words ...string) {
	h.numbers(len(words))
	for _, word := range words {
		h.numbers(len(word))
		h.buffer = append(h.buffer, word...)
	}
}

func (h *hasher) flush() {
	h.sum.Write(h.buffer)
	h.buffer = h.buffer[:0]
}

func (h *hasher) addGraph(g *data.Graph) {
	for _, list := range [][]string{g.Types, g.Values, g.FixedValues, {g.Edit.Type, g.Edit.Value}} {
		h.words(list...)
	}
	h.numbers(int(g.Edit.Op), g.Edit.Node, g.Edit.Sibling, len(g.Edges))
	for _, edge := range g.Edges {
		h.numbers(int(edge.Source), int(edge.Target), int(edge.Type))
	}
	h.flush()
}
