package data

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow/go/v16/arrow"
)

// SampleReader decodes the graphs that it is asked for, and no others. It keeps only the record batches that it unpacked
// last. That suits the order of [Batching.Epoch]. It is safe for concurrent use.
type SampleReader struct {
	dataset    *GraphDataset
	vocabulary *Vocabulary
	capacity   int // in blocks

	mutex  sync.Mutex
	open   map[int]*openBlock
	oldest []int
}

type openBlock struct {
	*graphBlock
	record func() (arrow.Record, error)
	// samples are kept for later epochs, if the whole dataset fits.
	samples []atomic.Pointer[Sample]
}

// NewReader makes the samples of graphs in memory at once, and the others when they are asked for.
func (d *GraphDataset) NewReader(vocabulary *Vocabulary) *SampleReader {
	// The spare capacity is for batches that are packed a little out of order.
	r := &SampleReader{dataset: d, vocabulary: vocabulary, capacity: d.window() + d.window()/8 + 1, open: map[int]*openBlock{}}
	if len(d.blocks) == 1 && d.blocks[0].graphs != nil {
		block := r.blocksOf(nil, []int{0})[0]
		for row := range block.graphs {
			block.samples[row].Store(NewSample(&block.graphs[row], vocabulary))
		}
	}
	return r
}

// Append adds the samples of some graphs to a list. It fails if a file has changed since the dataset was opened.
func (r *SampleReader) Append(samples []*Sample, graphs []int) ([]*Sample, error) {
	var (
		onStack [64]*openBlock
		reader  *graphReader
	)
	for i, block := range r.blocksOf(onStack[:0], graphs) {
		row := graphs[i] - block.first
		if block.samples != nil && block.samples[row].Load() != nil {
			samples = append(samples, block.samples[row].Load())
			continue
		} else if reader == nil {
			reader = &graphReader{}
		}
		g, err := block.graph(reader, row)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", block.path, err)
		}
		if samples = append(samples, NewSample(g, r.vocabulary)); block.samples != nil {
			block.samples[row].Store(samples[len(samples)-1])
		}
	}
	return samples, nil
}

func (r *SampleReader) blocksOf(blocks []*openBlock, graphs []int) []*openBlock {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, graph := range graphs {
		number := r.dataset.blockOf(graph)
		if r.open[number] == nil {
			if len(r.oldest) == r.capacity {
				delete(r.open, r.oldest[0])
				r.oldest = slices.Delete(r.oldest, 0, 1)
			}
			block := &openBlock{graphBlock: &r.dataset.blocks[number]}
			if block.record = sync.OnceValues(block.load); len(r.dataset.blocks) <= r.dataset.window() {
				block.samples = make([]atomic.Pointer[Sample], block.count)
			}
			r.open[number], r.oldest = block, append(r.oldest, number)
		}
		blocks = append(blocks, r.open[number])
	}
	return blocks
}

func (b *graphBlock) load() (arrow.Record, error) {
	file, err := os.Open(b.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	record, checksum, err := b.batch.Load(file)
	if err != nil || checksum != b.checksum {
		return nil, errors.New("the file has changed since the run began")
	}
	return record, nil
}

func (b *openBlock) graph(reader *graphReader, row int) (*Graph, error) {
	record, err := b.record()
	if err != nil {
		return nil, err
	}
	g, err := reader.decode(record, row)
	return &g, err
}
