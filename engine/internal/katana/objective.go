package katana

import (
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Batch is labelled graphs, packed for an Objective. Packing needs no device,
// so it can run ahead of training.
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

// Pack fills the batch with the samples at the indices. Dropout is keyed by
// seed, step, the sample's index and the node, so a sample's mask does not
// depend on the rest of its batch. Buckets, if not nil, pad the batch.
func (m *Model) Pack(b *Batch, samples []*data.Sample, indices []int, seed uint64, step int, buckets *Buckets) {
	b.samples, b.keys, b.weights = b.samples[:0], b.keys[:0], b.weights[:0]
	b.choices.reset()
	stepKey := scramble(scramble(seed) + uint64(step))
	for _, index := range indices {
		g := samples[index].Graph
		b.samples = append(b.samples, samples[index])
		b.weights = append(b.weights, 1/float32(len(indices)))
		b.choices.add(m, g, int32(len(b.keys)), m.label(g))
		sampleKey := scramble(stepKey + uint64(index))
		for node := range g.Types {
			b.keys = append(b.keys, uint32(scramble(sampleKey+uint64(node))))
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

// scramble is SplitMix64's step.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Objective is the loss of a Batch, inside a program.
type Objective struct {
	// Loss is each graph's sum of cross-entropies, and Weight its share of the batch.
	Loss, Weight tensor

	graphs  *graphInputs
	choices *choiceInputs
}

// Objective adds the forward pass to b, with the true choices fed to the decoder.
func (m *Model) Objective(b *nn.Builder, dropout float64) *Objective {
	g := m.newGraphInputs(b)
	g.keys = b.Input(g.nodes, 1)
	o := &Objective{Weight: b.Input(g.graphs, 1), graphs: g, choices: m.newChoiceInputs(b, g.graphs, g.nodes)}

	nodes, graphs := m.encode(b, g, dropout)
	scores := m.decode(b, nodes, graphs, o.choices)
	scores[locationStage] = m.locate(b, nodes, graphs, g.members)
	for s := range scores {
		loss, _ := b.SoftmaxLoss(scores[s], o.choices.targets[s])
		if o.Loss != nil {
			loss = b.Add(o.Loss, loss)
		}
		o.Loss = loss
	}
	return o
}

// Feed makes the batch the input of the next run.
func (o *Objective) Feed(b *Batch) {
	o.graphs.feed(&b.graphs)
	o.choices.feed(&b.choices)
	program.Feed(o.graphs.keys, b.keys)
	program.Feed(o.Weight, b.weights)
}
