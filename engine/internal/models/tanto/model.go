// Package tanto is Tanto's own network: an encoder of a line in its context, and a decoder that
// makes an edit's choices one by one. docs/model.md gives the equations.
package tanto

import (
	"fmt"
	"strings"

	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

type (
	tensor = *ml.Tensor
	affine = ml.Affine
)

// Embeddings start small, so that Adam's steps soon outweigh their random start. An
// encoded row, whose variance is 1, is scaled down to count as much as a few of them.
const (
	embeddingSpread = 0.03
	rowWeight       = 0.1
)

// Model is the network's structure. Its weights live in a buffer laid out by Parameters.
type Model struct {
	Config Config
	features.Featuriser

	parameters      nn.Parameters
	features, words nn.Embedding
	otherWords      nn.Linear
	// Messages pass before and after the layers of attention.
	messages []messageLayer
	layers   []nn.EncoderLayer
	decoder  []nn.DecoderLayer
	chooser  chooser
}

// New lays out the network.
func New(config Config, vocabulary *features.Vocabulary) *Model {
	m := &Model{Config: config, Featuriser: features.Featuriser{Vocabulary: vocabulary, Settings: config.Settings()}}
	s, width := &m.parameters, config.Width
	featureRows, wordRows := m.Sizes()
	m.features = s.Embedding("features", featureRows, width, embeddingSpread)
	m.words = s.Embedding("words", wordRows, width, embeddingSpread)
	m.otherWords = s.Matrix("other_words", width, width)
	kinds, rounds := 0, 2
	if config.has("bias") {
		kinds = features.PairKinds
	}
	for i := range config.Layers {
		if config.has("attention") {
			m.layers = append(m.layers, s.EncoderLayer(fmt.Sprintf("encoder.layers.%d", i), width, 2*width, config.heads(), kinds))
		} else {
			rounds++
		}
	}
	for i := range rounds {
		m.messages = append(m.messages, newMessageLayer(s, fmt.Sprintf("encoder.messages.%d", i), width))
	}
	for i := range decoderLayers {
		m.decoder = append(m.decoder, s.DecoderLayer(fmt.Sprintf("decoder.layers.%d", i), width, 4*width, config.heads(), 0))
	}
	m.chooser = newChooser(s, "decoder.chooser", width, m.Pieces())
	return m
}

// Parameters lists the weights.
func (m *Model) Parameters() *nn.Parameters { return &m.parameters }

// Header has the configuration and the vocabulary.
func (m *Model) Header() (model.Header, error) { return model.NewHeader(m.Config, m.Vocabulary) }

// CopySize sets the options that Config holds.
func (m *Model) CopySize(to *model.Options) {
	to.Width, to.Layers, to.Rows, to.Spans, to.Without = m.Config.Width, m.Config.Layers, m.Config.Rows, m.Config.Spans, strings.Join(m.Config.Without, ",")
}

// embed sums each bag. Given encoded rows, bags may also point at those, and at other words.
func (m *Model) embed(b *nn.Builder, bags *bagInputs, rows tensor) tensor {
	sum := b.GatherOnto(b.Gather(m.features.Table(b), bags[features.Feature]), m.words.Table(b), bags[features.Word], ml.Identity)
	if rows != nil {
		sum = b.GatherOnto(sum, rows, bags[features.Row], ml.Identity)
		sum = m.otherWords.Forward(b, b.Gather(m.words.Table(b), bags[features.OtherWord]), affine{Add: sum})
	}
	return b.LayerNorm(sum)
}

// encode returns a vector for each row.
func (m *Model) encode(b *nn.Builder, in *graphInputs, dropout *nn.Dropout) tensor {
	x := m.messages[0].forward(b, dropout.Apply(b, m.embed(b, in.bags, nil)), in, dropout)
	for _, layer := range m.layers {
		x = layer.Forward(b, x, ml.AttentionMask{Queries: in.graphs, Keys: in.graphs, Kinds: in.kinds}, dropout)
	}
	for _, layer := range m.messages[1:] {
		x = layer.forward(b, x, in, dropout)
	}
	return b.LayerNorm(x)
}

// messageLayer is one round of message passing, as a residual block.
type messageLayer struct {
	own, output nn.Linear
	edges       [edgeTypes]nn.Linear
}

var senders = [edgeTypes]string{"parent", "children", "previous", "next"}

func newMessageLayer(s *nn.Parameters, name string, width int) messageLayer {
	l := messageLayer{own: s.Linear(name+".own", width, width), output: s.Linear(name+".output", width, width)}
	for edge, sender := range senders {
		l.edges[edge] = s.Matrix(name+"."+sender, width, width)
	}
	return l
}

func (l messageLayer) forward(b *nn.Builder, x tensor, in *graphInputs, dropout *nn.Dropout) tensor {
	normed := b.LayerNorm(x)
	var sum tensor
	for edge, weights := range l.edges {
		sum = weights.Forward(b, b.Gather(normed, in.edges[edge]), affine{Add: sum})
	}
	return l.output.Residual(b, x, l.own.Forward(b, normed, affine{Add: sum, Activation: ml.ReLU}), dropout)
}

// memory is what the decoder reads of the encoder.
type memory struct {
	rows     tensor
	segments ml.Segments
	keys     func(layer int) nn.Keys
}

func (m *Model) memoryOf(b *nn.Builder, rows tensor, segments ml.Segments) memory {
	return memory{rows, segments, func(layer int) nn.Keys { return m.decoder[layer].Memory(b, rows) }}
}

// decode scores the classes of each choice, given the encoded rows and the choices before it. The cache may be nil.
func (m *Model) decode(b *nn.Builder, from memory, in *choiceInputs, cache *nn.KVCache, dropout *nn.Dropout) ml.Scores {
	pointed := b.Scale(from.rows, rowWeight)
	x := dropout.Apply(b, m.embed(b, in.steps, pointed))
	for i, layer := range m.decoder {
		x = layer.Forward(b, x, in.edits, cache, from.keys(i), ml.AttentionMask{Queries: in.byGraph, Keys: from.segments}, dropout)
	}
	return m.chooser.forward(b, b.LayerNorm(b.Gather(x, in.scored)), m.embed(b, in.options, pointed), in.owners)
}

// chooser scores the pieces from a choice's state alone, and each option with an MLP that the state steers.
type chooser struct{ pieces, gate, shift, first, second, score nn.Linear }

func newChooser(s *nn.Parameters, name string, width, pieces int) chooser {
	return chooser{
		pieces: s.Linear(name+".pieces", width, pieces),
		gate:   s.Linear(name+".gate", width, width),
		shift:  s.Linear(name+".shift", width, width),
		first:  s.Matrix(name+".first", width, width),
		second: s.Linear(name+".second", width, width),
		score:  s.Linear(name+".score", width, 1),
	}
}

// Temper divides every choice's scores by a temperature, by scaling the layers that give them.
func (m *Model) Temper(weights []float32, temperature float32) {
	pieces, score := m.chooser.pieces, m.chooser.score
	for _, p := range []*nn.Parameter{pieces.Weight, pieces.Bias, score.Weight, score.Bias} {
		values := bridge.Parameters(m).Find(p.Name()).In(weights)
		for i := range values {
			values[i] /= temperature
		}
	}
}

func (c chooser) forward(b *nn.Builder, states, options tensor, owners ml.Sparse) ml.Scores {
	gates := b.Gather(c.gate.Forward(b, states, affine{}), owners.Transposed())
	x := c.first.Forward(b, b.Add(b.Multiply(options, gates), options), affine{})
	x = b.GatherOnto(x, c.shift.Forward(b, states, affine{}), owners.Transposed(), ml.ReLU)
	x = c.second.Forward(b, x, affine{Activation: ml.ReLU})
	return ml.Scores{Dense: c.pieces.Forward(b, states, affine{}), Ragged: c.score.Forward(b, x, affine{}), Segments: owners.Segments()}
}
