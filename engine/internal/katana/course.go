package katana

import (
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
)

// bucketBatches is the number of batches whose shapes set the padding.
const bucketBatches = 8

type course struct {
	data.Batching
	model   *Model
	samples []*data.Sample
	buckets *Buckets
}

// NewCourse returns the course of some graphs. With pad, its batches have few shapes.
func (m *Model) NewCourse(graphs []data.Graph, batching data.Batching, pad bool) model.Course {
	c := &course{Batching: batching, model: m, samples: make([]*data.Sample, len(graphs))}
	for i := range graphs {
		c.samples[i] = data.NewSample(&graphs[i], m.Vocabulary)
	}
	if pad {
		first := c.Epoch(1)
		c.buckets = m.NewBuckets(c.samples, first[:min(len(first), bucketBatches)])
	}
	return c
}

func (c *course) Epoch(number int) [][]int { return c.Batching.Epoch(c.samples, number) }

func (c *course) NewBatch() model.Batch { return &Batch{} }

func (c *course) Pack(batch model.Batch, samples []int, step int) {
	c.model.Pack(batch.(*Batch), c.samples, samples, c.Seed, step, c.buckets)
}
