package nn

import (
	"slices"

	"github.com/tanto-repair/tanto/engine/ml"
)

// KVCache lets a decoder run only the newest steps of each sequence, by feeding back the keys and values
// of the earlier ones. Each sequence keeps its own [History], so a beam can fork and reorder them freely.
//
// For each run: Reset, Add every sequence, and Feed. Afterwards Extend gives the longer histories.
type KVCache struct {
	rows      *ml.Dim // the cached steps and the new ones
	newest    ml.Sparse
	sequences ml.Segments
	// For each layer's keys, and then its values: the input with the cached rows, and the result with the new ones.
	cached, added []*ml.Tensor

	values         [][]float32
	newestRows     ml.CSR
	offsets, first []int32 // where each sequence starts among all rows, and among the new ones
}

// History has a row for each step of a sequence so far, with every layer's key and value.
type History [][]float32

// NewKVCache declares a cache. `steps` counts the new steps of all sequences together.
func NewKVCache(b *Builder, sequences, steps *ml.Dim) *KVCache {
	rows := ml.Variable()
	return &KVCache{rows: rows, newest: b.Sparse(rows, steps), sequences: b.Segments(sequences, rows)}
}

// join puts each sequence's new rows after its cached ones. The input has zeros in their places.
func (c *KVCache) join(b *Builder, added *ml.Tensor) *ml.Tensor {
	cached := b.Input(c.rows, added.Width())
	c.cached, c.added, c.values = append(c.cached, cached), append(c.added, added), append(c.values, nil)
	return b.GatherOnto(cached, added, c.newest, ml.Identity)
}

// Results lists the tensors whose values Extend needs.
func (c *KVCache) Results() []*ml.Tensor { return c.added }

// Reset starts a batch.
func (c *KVCache) Reset() {
	for i := range c.values {
		c.values[i] = c.values[i][:0]
	}
	c.newestRows.Reset()
	c.offsets, c.first = append(c.offsets[:0], 0), append(c.first[:0], 0)
}

// Add appends a sequence to the batch, with the number of new steps that it takes.
func (c *KVCache) Add(history History, steps int) {
	column := 0
	for i, t := range c.added {
		for _, row := range history {
			c.values[i] = append(c.values[i], row[column:][:t.Width()]...)
		}
		c.values[i] = append(c.values[i], make([]float32, steps*t.Width())...)
		column += t.Width()
	}
	c.newestRows.Pad(c.newestRows.Len() + len(history))
	first := c.first[len(c.first)-1]
	for step := range int32(steps) {
		c.newestRows.AddRow(first + step)
	}
	c.offsets, c.first = append(c.offsets, int32(c.newestRows.Len())), append(c.first, first+int32(steps))
}

// Feed makes the batch the input of the next run.
func (c *KVCache) Feed() {
	c.newestRows.Finish(int(c.first[len(c.first)-1]))
	c.newest.Feed(&c.newestRows)
	c.sequences.Feed(c.offsets)
	for i, input := range c.cached {
		ml.Feed(input, c.values[i])
	}
}

// Extend returns the history of one of the batch's sequences with its new steps. The old history stays valid.
func (c *KVCache) Extend(history History, sequence int, results map[*ml.Tensor][]float32) History {
	history = slices.Clip(history)
	for step := c.first[sequence]; step < c.first[sequence+1]; step++ {
		row := make([]float32, 0, len(c.added)*c.added[0].Width())
		for _, t := range c.added {
			row = append(row, results[t][int(step)*t.Width():][:t.Width()]...)
		}
		history = append(history, row)
	}
	return history
}
