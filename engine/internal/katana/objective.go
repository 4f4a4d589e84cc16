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
func (b *Batch) FirstID() string {
	if len(b.samples) == 0 {
		return ""
	}
	return b.samples[0].Graph.ID
}

// Pack fills the batch with a share's samples. Dropout is keyed by
// seed, step, the sample's number and the node, so a sample's mask does not
// depend on the rest of its batch. Buckets, if not nil, pad the batch.
func (m *Model) Pack(b *Batch, samples []*data.Sample, share model.Share, seed uint64, buckets *Buckets) {
	b.samples, b.keys, b.weights = samples, b.keys[:0], b.weights[:0]
	b.choices.reset()
	stepKey := model.Key(model.Key(seed, 0), share.Step)
	for i, number := range share.Samples {
		g := samples[i].Graph
		b.weights = append(b.weights, share.Weight())
		b.choices.add(m, g, int32(len(b.keys)), m.label(g))
		sampleKey := model.Key(stepKey, number)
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
	var (
		sum  tensor
		made []program.Choice
	)
	for s := range scores {
		loss, _ := b.SoftmaxLoss(scores[s], choices.targets[s])
		if sum != nil {
			loss = b.Add(sum, loss)
		}
		sum, made = loss, append(made, program.Choice{Scores: scores[s], Targets: choices.targets[s]})
	}
	return model.Objective{Loss: sum, Weight: weight, Choices: made, Feed: func(packed model.Batch) {
		p := packed.(*Batch)
		g.feed(&p.graphs)
		choices.feed(&p.choices)
		program.Feed(g.keys, p.keys)
		program.Feed(weight, p.weights)
	}}
}
