package katana

import (
	"fmt"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/model"
)

// defaultMaxNodes is the most nodes of a graph that is trained on, unless --node-budget is higher.
const defaultMaxNodes = 20_000

type dataset struct {
	model   *Model
	graphs  *data.GraphDataset
	reader  *data.SampleReader
	largest int
	balance bool
	buckets buckets
}

// Datasets also makes the corpus's context the model's own.
func (m *Model) Datasets(from model.Corpus, o model.Options) (train, valid model.Dataset, err error) {
	c, is := from.(*graphCorpus)
	if !is {
		return nil, nil, errNoGraphs
	}
	m.Context = c.Context
	largest := max(o.NodeBudget, defaultMaxNodes)
	if (data.Batching{Largest: largest}).Sampler(c.Train).LeftOut() == c.Train.Len() {
		return nil, nil, fmt.Errorf("the data set has no training graph of at most %d nodes; raise --node-budget", largest)
	}
	open := func(graphs *data.GraphDataset, balance bool) *dataset {
		return &dataset{model: m, graphs: graphs, reader: graphs.NewReader(m.Vocabulary), largest: largest, balance: balance}
	}
	return open(c.Train, o.Balance), open(c.Valid, false), nil
}

func (d *dataset) Len() int { return d.graphs.Len() }

func (d *dataset) Cost(graph int) int { return d.graphs.Nodes(graph) }

func (d *dataset) ConfigureSampler(s *data.Sampler) {
	*s = data.Batching{Size: s.BatchSize, Nodes: s.Budget, Seed: s.Seed, Largest: d.largest, Balance: d.balance}.Sampler(d.graphs)
}

func (d *dataset) NewBatch() model.Batch { return &batch{dataset: d} }

type batch struct {
	dataset *dataset
	samples []*data.Sample
	graphs  data.Batch
	choices packedChoices
	keys    []uint32 // dropout's, one for each node
	shape   shape
}

// Collate keys dropout by the graph's number and the node, so a graph's mask does not depend on the rest of its batch.
func (b *batch) Collate(shard model.Shard) (summary model.Summary, err error) {
	m := b.dataset.model
	if b.samples, err = b.dataset.reader.Append(b.samples[:0], shard.Examples); err != nil {
		return summary, err
	}
	b.keys = b.keys[:0]
	b.choices.reset()
	for i, number := range shard.Examples {
		g, key := b.samples[i].Graph, model.Key(shard.Key, number)
		b.choices.add(m, g, int32(len(b.keys)), m.label(g))
		for node := range g.Types {
			b.keys = append(b.keys, uint32(model.Key(key, node)))
		}
	}
	summary = model.Summary{Examples: len(b.samples), Rows: len(b.keys)}
	if len(b.samples) > 0 {
		summary.FirstID = b.samples[0].Graph.ID
	}
	b.graphs.Pack(b.samples, m.Vocabulary)
	b.shape = shape{b.graphs.Shape(), b.choices.values.nodes.Len(), b.choices.siblings.nodes.Len()}
	if shard.Capacity > 0 {
		b.dataset.buckets.round(&b.shape, shard.Capacity)
	}
	b.graphs.Finish(b.shape.Shape)
	b.choices.finish(m, b.shape.Nodes, b.shape.Graphs, b.shape.values, b.shape.siblings)
	b.keys = append(b.keys, make([]uint32, b.shape.Nodes-len(b.keys))...)
	return summary, nil
}
