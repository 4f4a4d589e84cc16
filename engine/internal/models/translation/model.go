// Package translation holds the four Transformers of Ding, Ray, Devanbu and Hellendoorn's
// "Patching as Translation", which rewrite a line piece by piece. docs/translation.md describes them.
package translation

import (
	"fmt"
	"math"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

type (
	tensor = *ml.Tensor
	affine = ml.Affine
	view   = linefeatures.View
)

// The start and end tokens are two bytes that no line has.
const (
	startPiece = 0
	endPiece   = linefeatures.EndPiece
)

// The decoder's attention has a bias for each of these kinds of encoded row.
const (
	aroundLine = iota
	inLine
	rowKinds
)

// The edit model's two pointers: where the new pieces go, and where the deleted ones end.
const (
	startPointer = iota
	endPointer
	pointers
)

// Model is the network's structure. Its weights live in a buffer laid out by Parameters.
type Model struct {
	Config Config
	Pieces *data.Pieces

	parameters        nn.Parameters
	pieces, positions nn.Embedding
	encoder           []nn.EncoderLayer
	decoder           []nn.DecoderLayer
	// score rates each place for a pointer. pointerInput projects the chosen place into the decoder's input.
	score, pointerInput [pointers]nn.Linear
}

// New lays out the network.
func New(config Config, pieces *data.Pieces) *Model {
	m := &Model{Config: config, Pieces: pieces}
	s, width, kinds := &m.parameters, config.Width, 0
	spread := 1 / math.Sqrt(float64(width)) // so that the first scores have a variance of 1
	m.pieces, m.positions = s.Embedding("pieces", pieces.Len(), width, spread), s.Embedding("positions", m.positionCount(), width, spread)
	if config.Window > 0 {
		kinds = rowKinds
	}
	for i := range config.Layers {
		m.encoder = append(m.encoder, s.EncoderLayer(fmt.Sprintf("encoder.layers.%d", i), width, 4*width, config.heads(), 0))
		m.decoder = append(m.decoder, s.DecoderLayer(fmt.Sprintf("decoder.layers.%d", i), width, 4*width, config.heads(), kinds))
	}
	for i, name := range [pointers]string{"start", "end"} {
		if config.Edits {
			m.score[i], m.pointerInput[i] = s.Matrix("pointers."+name+".score", width, 1), s.Matrix("pointers."+name+".carry", width, width)
		}
	}
	return m
}

// Parameters lists the weights.
func (m *Model) Parameters() *nn.Parameters { return &m.parameters }

// Header has the configuration and the pieces.
func (m *Model) Header() (model.Header, error) { return model.NewHeader(m.Config, m.Pieces) }

// CopySize sets the options that Config holds.
func (m *Model) CopySize(to *model.Options) {
	c := m.Config
	to.Width, to.Layers, to.Rows, to.MaxLine, to.Slice = c.Width, c.Layers, c.Window, c.MaxLine, c.Slice
}

// positionCount is the number of position embeddings. The line always starts at position Window.
func (m *Model) positionCount() int { return m.Config.Window + m.Config.mostRows() }

func (m *Model) embed(b *nn.Builder, in sequenceInputs) tensor {
	return b.LayerNorm(b.GatherOnto(b.Gather(m.pieces.Table(b), in.pieces), m.positions.Table(b), in.positions, ml.Identity))
}

func (m *Model) encode(b *nn.Builder, in sequenceInputs, dropout *nn.Dropout) tensor {
	x := dropout.Apply(b, m.embed(b, in))
	for _, layer := range m.encoder {
		x = layer.Forward(b, x, ml.AttentionMask{Queries: in.segments, Keys: in.segments}, dropout)
	}
	return b.LayerNorm(x)
}

// memory is what the decoder reads of the encoder.
type memory struct {
	rows   tensor
	layers []nn.Keys
}

func (m *Model) memoryOf(b *nn.Builder, rows tensor) memory {
	from := memory{rows: rows}
	for _, layer := range m.decoder {
		from.layers = append(from.layers, layer.Memory(b, rows))
	}
	return from
}

// decode scores the piece after each step. The cache may be nil.
func (m *Model) decode(b *nn.Builder, in *stepInputs, sequences ml.Segments, cache *nn.KVCache, from memory, views ml.Segments, dropout *nn.Dropout) tensor {
	x := m.embed(b, in.sequenceInputs)
	for i, pointed := range in.pointed {
		x = m.pointerInput[i].Forward(b, b.Gather(from.rows, pointed), affine{Add: x})
	}
	x = dropout.Apply(b, x)
	mask := ml.AttentionMask{Queries: in.segments, Keys: views, Kinds: in.kinds}
	for i, layer := range m.decoder {
		x = layer.Forward(b, x, sequences, cache, from.layers[i], mask, dropout)
	}
	return b.MatMulT(b.LayerNorm(x), m.pieces.Table(b))
}
