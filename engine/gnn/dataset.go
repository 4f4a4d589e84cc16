package gnn

import (
	"sync"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine/model"
)

type dataset struct {
	graphs *graphs.Dataset
	split  graphs.Split
	shape  graphs.Shape
	needs  needs

	// A dataset of one graph gives the same batch in every step, apart from dropout's keys. So it is packed once.
	packOnce sync.Once
	only     content
}

// content is the part of a batch that does not depend on the step.
type content struct {
	packed *packed
	labels *packedLabels
}

func (d *dataset) Len() int { return d.graphs.Len() }

func (d *dataset) Cost(graph int) int { return d.graphs.Nodes(graph) }

func (d *dataset) ConfigureSampler(s *data.Sampler) { s.BlockEnds, s.Window = d.graphs.Blocks() }

func (d *dataset) NewBatch() model.Batch { return &batch{dataset: d, keys: map[string][]uint32{}} }

func (d *dataset) pack(into *content, list []*graphs.Graph, capacity int) {
	if into.packed == nil {
		*into = content{&packed{}, &packedLabels{}}
	}
	into.packed.pack(list, d.shape, d.needs, capacity)
	into.labels.pack(into.packed, list, d.split, d.shape.NodeLabels)
}

type batch struct {
	dataset *dataset
	list    []*graphs.Graph
	// content is either own or the dataset's only one.
	content
	own content
	// keys has dropout's key for each row of the row sets that need them.
	keys map[string][]uint32
}

func (b *batch) Collate(shard model.Shard) (summary model.Summary, err error) {
	d := b.dataset
	b.list = b.list[:0]
	for _, example := range shard.Examples {
		g, err := d.graphs.Graph(example)
		if err != nil {
			return summary, err
		}
		b.list = append(b.list, g)
	}
	if d.Len() == 1 && len(b.list) == 1 {
		d.packOnce.Do(func() { d.pack(&d.only, b.list, shard.Capacity) })
		b.content = d.only
	} else {
		d.pack(&b.own, b.list, shard.Capacity)
		b.content = b.own
	}
	for name := range d.needs.keyed {
		b.keys[name] = b.packed.rows[name].appendKeys(b.keys[name][:0], shard)
	}
	summary = model.Summary{Examples: len(b.list), Rows: b.packed.liveNodes}
	if len(b.list) > 0 {
		summary.FirstID = b.list[0].ID
	}
	return summary, nil
}

// appendKeys derives each row's key from the step, its graph's number, and its place within that graph.
func (r *packedRows) appendKeys(keys []uint32, shard model.Shard) []uint32 {
	for i, example := range shard.Examples {
		key := model.Key(shard.Key, example)
		for row := range int(r.starts[i+1] - r.starts[i]) {
			keys = append(keys, uint32(model.Key(key, row)))
		}
	}
	return padTo(keys, r.count)
}
