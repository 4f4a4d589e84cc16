package katana

import (
	"iter"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
)

// bucketBatches is the number of batches whose shapes set the padding.
const bucketBatches = 8

type course struct {
	data.Batching
	model   *Model
	shelf   *data.Shelf
	reader  *data.ShelfReader
	buckets *Buckets
}

// NewCourse returns the course of some graphs. Unless padding is 0, a share of one in so many of a batch has few shapes.
func (m *Model) NewCourse(shelf *data.Shelf, batching data.Batching, padding int) (model.Course, error) {
	c := &course{Batching: batching, model: m, shelf: shelf, reader: shelf.NewReader(m.Vocabulary)}
	if padding == 0 {
		return c, nil
	}
	var typical [][]*data.Sample
	for graphs := range c.Epoch(1) {
		samples, err := c.reader.Append(nil, graphs)
		if err != nil {
			return nil, err
		} else if typical = append(typical, samples); len(typical) == bucketBatches {
			break
		}
	}
	c.buckets = m.NewBuckets(typical, padding)
	return c, nil
}

func (c *course) Epoch(number int) iter.Seq[[]int] { return c.Batching.Epoch(c.shelf, number) }

func (c *course) LeftOut() (count int) {
	for graph := range c.shelf.Len() {
		if !c.Takes(c.shelf.Nodes(graph)) {
			count++
		}
	}
	return count
}

func (c *course) Sizes(sizes, samples []int) []int {
	for _, graph := range samples {
		sizes = append(sizes, c.shelf.Nodes(graph))
	}
	return sizes
}

func (c *course) NewBatch() model.Batch { return &Batch{} }

func (c *course) Pack(packed model.Batch, share model.Share) (err error) {
	b := packed.(*Batch)
	if b.samples, err = c.reader.Append(b.samples[:0], share.Samples); err == nil {
		c.model.Pack(b, b.samples, share, c.Seed, c.buckets)
	}
	return err
}
