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

// ShelfReader gives a shelf's graphs as samples, and keeps only the blocks that it opened
// last. That suits the order of [Batching.Epoch]. It is safe for concurrent use.
type ShelfReader struct {
	shelf      *Shelf
	vocabulary *Vocabulary
	room       int

	mutex  sync.Mutex
	open   map[int]*openBlock
	oldest []int
}

type openBlock struct {
	*shelved
	record func() (arrow.Record, error)
	// samples are kept for later epochs, if the whole shelf fits.
	samples []atomic.Pointer[Sample]
}

// NewReader makes the samples of graphs in memory at once, and the others when they are asked for.
func (s *Shelf) NewReader(vocabulary *Vocabulary) *ShelfReader {
	// The spare room is for batches that are packed a little out of order.
	r := &ShelfReader{shelf: s, vocabulary: vocabulary, room: s.window() + s.window()/8 + 1, open: map[int]*openBlock{}}
	if len(s.blocks) == 1 && s.blocks[0].graphs != nil {
		block := r.blocksOf(nil, []int{0})[0]
		for row := range block.graphs {
			block.samples[row].Store(NewSample(&block.graphs[row], vocabulary))
		}
	}
	return r
}

// Append adds the samples of some graphs to a list. It fails if a file has changed since the shelf was made.
func (r *ShelfReader) Append(samples []*Sample, graphs []int) ([]*Sample, error) {
	var (
		room   [64]*openBlock
		reader *graphReader
	)
	for i, block := range r.blocksOf(room[:0], graphs) {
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

func (r *ShelfReader) blocksOf(blocks []*openBlock, graphs []int) []*openBlock {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, graph := range graphs {
		number := r.shelf.blockOf(graph)
		if r.open[number] == nil {
			if len(r.oldest) == r.room {
				delete(r.open, r.oldest[0])
				r.oldest = slices.Delete(r.oldest, 0, 1)
			}
			block := &openBlock{shelved: &r.shelf.blocks[number]}
			if block.record = sync.OnceValues(block.load); len(r.shelf.blocks) <= r.shelf.window() {
				block.samples = make([]atomic.Pointer[Sample], block.count)
			}
			r.open[number], r.oldest = block, append(r.oldest, number)
		}
		blocks = append(blocks, r.open[number])
	}
	return blocks
}

func (b *shelved) load() (arrow.Record, error) {
	file, err := os.Open(b.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	record, checksum, err := b.block.Load(file)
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
