package katana

import (
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Batch is labelled graphs, packed for an Objective.
type Batch struct {
	graphs  data.Batch
	choices packedChoices
	keys    []uint32
	weights []float32
	samples []*data.Sample
	nodes   int // without padding
	shape   shape
}

// Graphs counts the batch's graphs.
func (b *Batch) Graphs() int { return len(b.samples) }

// Nodes counts the batch's nodes.
func (b *Batch) Nodes() int { return b.nodes }

// FirstID names the first graph.
func (b *Batch) FirstID() string { return b.samples[0].Graph.ID }

// Pack fills the batch with the samples at the indices. Dropout is keyed by
// seed, step, the sample's index and the node, so a sample's mask does not
// depend on the rest of its batch. Buckets, if not nil, pad the batch.
func (m *Model) Pack(b *Batch, samples []*data.Sample, indices []int, seed uint64, step int, buckets *Buckets) {
	b.samples, b.keys, b.weights = b.samples[:0], b.keys[:0], b.weights[:0]
	b.choices.reset()
	stepKey := model.Key(model.Key(seed, 0), step)
	for _, index := range indices {
		g := samples[index].Graph
		b.samples = append(b.samples, samples[index])
		b.weights = append(b.weights, 1/float32(len(indices)))
		b.choices.add(m, g, int32(len(b.keys)), m.label(g))
		sampleKey := model.Key(stepKey, index)
		for node := range g.Types {
			b.keys = append(b.keys, uint32(model.Key(sampleKey, node)))
		}
	}
	b.graphs.Pack(b.samples, m.Vocabulary)
	b.nodes = len(b.keys)
	b.shape = shape{b.graphs.Shape(), b.choices.values.nodes.Len(), b.choices.siblings.nodes.Len()}
	if buckets != nil {
		buckets.round(&b.shape)
	}
	b.graphs.Finish(b.shape.Shape)
	b.choices.finish(m, b.shape.Nodes, b.shape.Graphs, b.shape.values, b.shape.siblings)
	b.keys = append(b.keys, make([]uint32, b.shape.Nodes-len(b.keys))...)
	b.weights = append(b.weights, make([]float32, b.shape.Graphs-len(b.weights))...)
}

// Objective adds the forward pass to b, with the true choices fed to the decoder.
func (m *Model) Objective(b *nn.Builder, dropout float64) model.Objective {
	g := m.newGraphInputs(b)
	g.keys = b.Input(g.nodes, 1)
	weight, choices := b.Input(g.graphs, 1), m.newChoiceInputs(b, g.graphs, g.nodes)

	nodes, graphs := m.encode(b, g, dropout)
	scores := m.decode(b, nodes, graphs, choices)
	scores[locationStage] = m.locate(b, nodes, graphs, g.members)
	var sum tensor
	for s := range scores {
		loss, _ := b.SoftmaxLoss(scores[s], choices.targets[s])
		if sum != nil {
			loss = b.Add(sum, loss)
		}
		sum = loss
	}
	return model.Objective{Loss: sum, Weight: weight, Feed: func(packed model.Batch) {
		p := packed.(*Batch)
		g.feed(&p.graphs)
		choices.feed(&p.choices)
		program.Feed(g.keys, p.keys)
		program.Feed(weight, p.weights)
	}}
}
