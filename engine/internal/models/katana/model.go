// Package katana is the network of Sintaha, Nashid and Mesbah's "Katana", which
// is Hoppity's: a graph encoder, and a GRU that predicts an edit, one choice
// at a time. docs/katana.md gives the equations.
package katana

import (
	"fmt"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

type (
	tensor = *ml.Tensor
	affine = ml.Affine
)

// Config is the network's size.
type Config struct {
	Width  int `json:"width"`
	Layers int `json:"layers"`
}

const (
	maxWidth  = 2048
	maxLayers = 32
)

// Check refuses a size that cannot be built.
func (c Config) Check() error {
	if c.Width < 1 || c.Width > maxWidth {
		return fmt.Errorf("the width is %d; it must be 1 to %d", c.Width, maxWidth)
	}
	if c.Layers < 1 || c.Layers > maxLayers {
		return fmt.Errorf("the number of layers is %d; it must be 1 to %d", c.Layers, maxLayers)
	}
	return nil
}

// operations counts the four edits, and data.None as the stop.
const operations = int(data.RepVal) + 1

// Model is the network's structure. Its weights live in a buffer laid out by Parameters.
type Model struct {
	Config     Config
	Vocabulary *data.Vocabulary
	// Context is the part of a file that its graphs cover.
	Context data.Context

	parameters nn.Parameters
	nodeTypes  nn.Embedding
	inputNorm  nn.BatchNorm
	layers     []layer

	cell                                          nn.GRU
	opWords, typeWords, valueWords                nn.Embedding
	locationPointer, valuePointer, siblingPointer pointer
	opHead, typeHead, valueHead                   head
}

// New lays out the network.
func New(config Config, vocabulary *data.Vocabulary, context data.Context) *Model {
	m := &Model{Config: config, Vocabulary: vocabulary, Context: context}
	s, width := &m.parameters, config.Width
	m.nodeTypes = s.Embedding("encoder.types", vocabulary.NodeTypes.Len(), width, 1)
	m.inputNorm = s.BatchNorm("encoder.norm", width)
	for i := range config.Layers {
		m.layers = append(m.layers, newLayer(s, fmt.Sprintf("encoder.layers.%d", i), width))
	}
	m.cell = s.GRU("decoder.cell", width)
	m.locationPointer = newPointer(s, "decoder.location.pointer", width)
	m.opHead = newHead(s, "decoder.op.head", width, operations)
	m.opWords = s.Embedding("decoder.op.words", operations, width, 1)
	m.typeHead = newHead(s, "decoder.type.head", width, vocabulary.EditTypes.Len())
	m.typeWords = s.Embedding("decoder.type.words", vocabulary.EditTypes.Len(), width, 1)
	m.valueHead = newHead(s, "decoder.value.head", width, vocabulary.Values.Len())
	m.valuePointer = newPointer(s, "decoder.value.pointer", width)
	m.valueWords = s.Embedding("decoder.value.words", vocabulary.Values.Len(), width, 1)
	m.siblingPointer = newPointer(s, "decoder.sibling.pointer", width)
	return m
}

// Parameters lists the weights.
func (m *Model) Parameters() *nn.Parameters { return &m.parameters }

// Header has the configuration, the vocabulary and the context.
func (m *Model) Header() (model.Header, error) {
	header, err := model.NewHeader(m.Config, m.Vocabulary)
	header.Context = string(m.Context)
	return header, err
}

// CopySize sets the width and the layers.
func (m *Model) CopySize(to *model.Options) { to.Width, to.Layers = m.Config.Width, m.Config.Layers }

// encode returns a vector for each node and for each graph.
func (m *Model) encode(b *nn.Builder, g *graphInputs, dropout float64) (nodes, graphs tensor) {
	rows := nn.NormRows{Live: g.live}
	h := b.Gather(b.GatherOnto(nil, m.nodeTypes.Table(b), g.types, ml.Tanh), g.typeGroups)
	h = m.inputNorm.Forward(b, h, rows)
	pooled := b.MaxPool(h, g.members.Segments())
	for i, l := range m.layers {
		if dropout > 0 {
			rows.Keys, rows.Salt, rows.Dropout = g.keys, i, dropout
		}
		h = l.forward(b, h, g.rounds[min(i, 1)], rows)
		pooled = b.Add(pooled, b.MaxPool(h, g.members.Segments()))
	}
	return h, b.Scale(pooled, 1/float64(len(m.layers)+1))
}

// layer is one round of message passing.
type layer struct {
	message, merge, output nn.Linear
	mergeNorm, norm        nn.BatchNorm
}

func newLayer(s *nn.Parameters, name string, width int) layer {
	return layer{
		message:   s.Linear(name+".message", data.EdgeTypes, width, width),
		merge:     s.Matrix(name+".merge", data.EdgeTypes*width, width),
		mergeNorm: s.BatchNorm(name+".merge_norm", width),
		output:    s.Matrix(name+".output", width, width),
		norm:      s.BatchNorm(name+".norm", width),
	}
}

// forward transforms each distinct message once. That is exact: the sum of W h + b
// over a node's edges of one type is W (sum h) + degree b, and a type without edges
// adds tanh(0) = 0 to the product of merge with the concatenated messages.
func (l layer) forward(b *nn.Builder, h tensor, m messageInputs, rows nn.NormRows) tensor {
	messages := l.message.Forward(b, b.Gather(h, m.senders), affine{GroupEnds: m.ends, BiasScale: m.degrees, Activation: ml.Tanh})
	merged := b.Gather(l.merge.Forward(b, messages, affine{GroupEnds: m.ends}), m.inboxes)
	merged = l.mergeNorm.Forward(b, merged, nn.NormRows{Live: rows.Live})
	return l.norm.Forward(b, l.output.Forward(b, merged, affine{Add: h, Activation: ml.Tanh}), rows)
}

// stage is one choice of an edit, in the order they are made.
type stage int

const (
	locationStage stage = iota
	opStage
	typeStage
	valueStage
	siblingStage
	stages
)

// locate scores every node of each graph as the edit's place.
func (m *Model) locate(b *nn.Builder, nodes, graphs tensor, members ml.Sparse) ml.Scores {
	return m.locationPointer.forward(b, graphs, nodes, members)
}

// decode scores the choices after the location, each given those before it.
// Every head runs for every row, with masks in place of branches on the edit's kind.
func (m *Model) decode(b *nn.Builder, nodes, state tensor, c *choiceInputs) (scores [stages]ml.Scores) {
	state = m.cell.Forward(b, state, b.Gather(nodes, c.location), nil)
	scores[opStage].Dense = m.opHead.forward(b, state)

	state = m.cell.Forward(b, state, b.Gather(m.opWords.Table(b), c.op), nil)
	scores[typeStage].Dense = m.typeHead.forward(b, state)

	state = m.cell.Forward(b, state, b.Gather(m.typeWords.Table(b), c.editType), c.hasType)
	scores[valueStage] = m.valuePointer.forward(b, state, b.Gather(nodes, c.values.nodes), c.values.owners)
	scores[valueStage].Dense = m.valueHead.forward(b, state)

	value := b.Add(b.Gather(m.valueWords.Table(b), c.valueWord), b.Gather(nodes, c.valueNode))
	state = m.cell.Forward(b, state, value, nil)
	scores[siblingStage] = m.siblingPointer.forward(b, state, b.Gather(nodes, c.siblings.nodes), c.siblings.owners)
	return scores
}

// pointer is an MLP that scores [state, node]. Its first layer is split in two,
// so that the state's half is computed once for all of its candidates.
type pointer struct{ state, node, hidden, score nn.Linear }

func newPointer(s *nn.Parameters, name string, width int) pointer {
	return pointer{
		state:  s.Linear(name+".state", width, 2*width),
		node:   s.Matrix(name+".node", width, 2*width),
		hidden: s.Linear(name+".hidden", 2*width, 2*width),
		score:  s.Linear(name+".score", 2*width, 1),
	}
}

func (p pointer) forward(b *nn.Builder, state, candidates tensor, owners ml.Sparse) ml.Scores {
	x := b.GatherOnto(p.node.Forward(b, candidates, affine{}), p.state.Forward(b, state, affine{}), owners.Transposed(), ml.ELU)
	x = p.hidden.Forward(b, x, affine{Activation: ml.ELU})
	return ml.Scores{Ragged: p.score.Forward(b, x, affine{}), Segments: owners.Segments()}
}

// head scores a fixed list of classes.
type head struct{ hidden, score nn.Linear }

func newHead(s *nn.Parameters, name string, width, classes int) head {
	return head{s.Linear(name+".hidden", width, width), s.Linear(name+".score", width, classes)}
}

func (h head) forward(b *nn.Builder, state tensor) tensor {
	return h.score.Forward(b, h.hidden.Forward(b, state, affine{Activation: ml.Tanh}), affine{})
}
