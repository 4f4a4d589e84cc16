package data

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sort"

	"github.com/apache/arrow/go/v16/arrow"

	"github.com/tanto-repair/tanto/data/internal/parallel"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// GraphDataset is a numbered list of graphs that stay in their files. It keeps four bytes of each in memory.
type GraphDataset struct {
	blocks []graphBlock
	nodes  int
	graphSummary
}

// graphBlock is a run of graphs that are read together: a record batch of a file, or some that are in memory.
type graphBlock struct {
	first, count int
	path         string
	batch        table.Block
	checksum     uint32
	graphs       []Graph
}

// NewGraphDataset takes graphs that are in memory already. They must be valid, as those of [ReadDataset] are.
func NewGraphDataset(graphs []Graph) *GraphDataset {
	d := &GraphDataset{}
	for i := range graphs {
		d.count(&graphs[i])
	}
	d.addBlock(graphBlock{graphs: graphs, count: len(graphs)})
	d.finish()
	return d
}

// addBlock takes the next block. The summary must have the sizes of its graphs already.
func (d *GraphDataset) addBlock(block graphBlock) {
	if block.count == 0 {
		return
	}
	if last := len(d.blocks) - 1; last >= 0 {
		block.first = d.blocks[last].first + d.blocks[last].count
	}
	d.blocks = append(d.blocks, block)
	for graph := range block.count {
		d.nodes += d.Nodes(block.first + graph)
	}
}

// Len counts the graphs.
func (d *GraphDataset) Len() int { return len(d.stored.Sizes) }

// Nodes counts those of one graph.
func (d *GraphDataset) Nodes(graph int) int { return d.stored.Sizes[graph].nodes() }

// Hash identifies the graphs, their order and their edits, but not their IDs.
func (d *GraphDataset) Hash() string { return d.stored.Hash }

// Vocabulary lists the graphs' types, and at most so many of their commonest values.
func (d *GraphDataset) Vocabulary(values int) *Vocabulary {
	all := &d.stored
	return &Vocabulary{newWords(all.NodeTypes), newWords(all.EditTypes), newWords(all.Values[:min(values, len(all.Values))])}
}

func (d *GraphDataset) blockOf(graph int) int {
	return sort.Search(len(d.blocks), func(i int) bool { return d.blocks[i].first > graph }) - 1
}

// About so many nodes, or so many graphs, are in memory at once.
const windowNodes, windowGraphs = 4 << 20, 1 << 15

// window is the number of blocks that a shuffle mixes.
func (d *GraphDataset) window() int {
	return max(2, min(windowNodes*len(d.blocks)/max(d.nodes, 1), windowGraphs*len(d.blocks)/max(d.Len(), 1)))
}

// addFile returns the context that the file names, if any. Unless it may use a summary that the
// file has, it decodes and checks each graph, and shows it to visit.
func (d *GraphDataset) addFile(path string, useSummary bool, visit func(*Graph)) (_ Context, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	schema, batches, err := table.Index(file)
	if err != nil {
		return "", err
	}
	named, err := checkGraphSchema(schema)
	if err != nil {
		return "", err
	}
	if !useSummary || !d.load(file, len(batches)) {
		return named, d.decodeAll(file, batches, visit)
	}
	// Damage should stop a run before it starts, and checksums take far less time than decoding.
	var buffer []byte
	for i, batch := range batches {
		checksum, err := batch.Verify(file, &buffer)
		if err != nil {
			return "", err
		}
		d.addBlock(graphBlock{count: d.stored.BatchRows[i], path: path, batch: batch, checksum: checksum})
	}
	return named, nil
}

func (d *GraphDataset) decodeAll(file *os.File, batches []table.Block, visit func(*Graph)) error {
	type decoded struct {
		graphBlock
		rows []Graph // up to the one that failed
		err  error
	}
	all := func(yield func(table.Block, error) bool) {
		for i := 0; i < len(batches) && yield(batches[i], nil); i++ {
		}
	}
	threads, before := min(runtime.GOMAXPROCS(0), 8), d.Len()
	for next, err := range parallel.Map(context.Background(), threads, threads, all, func(_ context.Context, batch table.Block) (next decoded, err error) {
		var record arrow.Record
		if record, next.checksum, err = batch.Load(file); err == nil {
			next.rows, next.err = decodeGraphs(record)
			next.path, next.batch, next.count = file.Name(), batch, len(next.rows)
		}
		return next, err
	}) {
		if err != nil {
			return err
		} else if next.err != nil {
			return fmt.Errorf("row %d: %w", d.Len()-before+len(next.rows), next.err)
		}
		for i := range next.rows {
			d.count(&next.rows[i])
			visit(&next.rows[i])
		}
		d.addBlock(next.graphBlock)
	}
	return nil
}
