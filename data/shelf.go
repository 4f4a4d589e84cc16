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

// Shelf is a numbered list of graphs that stay in their files. It keeps four bytes of each in memory.
type Shelf struct {
	blocks []shelved
	sizes  []graphSize
	nodes  int
}

// shelved is a run of graphs that are read together: a record batch of a file, or some that are in memory.
type shelved struct {
	first, count int
	path         string
	block        table.Block
	checksum     uint32
	graphs       []Graph
}

// graphSize is a graph's nodes, above three bits for the kind of its edit.
type graphSize uint32

const opBits = 3

// ShelfOf takes graphs that are in memory already. They must be valid, as those of [ReadDataset] are.
func ShelfOf(graphs []Graph) *Shelf {
	s := &Shelf{}
	s.add(shelved{graphs: graphs}, graphs)
	return s
}

func (s *Shelf) add(block shelved, graphs []Graph) {
	if block.first, block.count = s.Len(), len(graphs); block.count > 0 {
		s.blocks = append(s.blocks, block)
	}
	for _, g := range graphs {
		s.sizes = append(s.sizes, graphSize(min(len(g.Types), 1<<(32-opBits)-1))<<opBits|graphSize(g.Edit.Op))
		s.nodes += len(g.Types)
	}
}

// Len counts the graphs.
func (s *Shelf) Len() int { return len(s.sizes) }

// Nodes counts those of one graph.
func (s *Shelf) Nodes(graph int) int { return int(s.sizes[graph] >> opBits) }

func (s *Shelf) op(graph int) Op { return Op(s.sizes[graph] & (1<<opBits - 1)) }

func (s *Shelf) blockOf(graph int) int {
	return sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].first > graph }) - 1
}

// About so many nodes, or so many graphs, are in memory at once.
const windowNodes, windowGraphs = 4 << 20, 1 << 15

// window is the number of blocks that a shuffle mixes.
func (s *Shelf) window() int {
	return max(2, min(windowNodes*len(s.blocks)/max(s.nodes, 1), windowGraphs*len(s.blocks)/max(s.Len(), 1)))
}

// addFile checks each graph of a file and shows it to visit. It returns the context that the file names, if any.
func (s *Shelf) addFile(path string, visit func(*Graph)) (_ Context, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	schema, blocks, err := table.Index(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	named, err := checkGraphSchema(schema)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	type decoded struct {
		shelved
		rows []Graph // up to the one that failed
		err  error
	}
	all := func(yield func(table.Block, error) bool) {
		for i := 0; i < len(blocks) && yield(blocks[i], nil); i++ {
		}
	}
	threads, before := min(runtime.GOMAXPROCS(0), 8), s.Len()
	for d, err := range parallel.Map(context.Background(), threads, threads, all, func(_ context.Context, block table.Block) (d decoded, err error) {
		var record arrow.Record
		if record, d.checksum, err = block.Load(file); err == nil {
			d.path, d.block = path, block
			d.rows, d.err = decodeGraphs(record)
		}
		return d, err
	}) {
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		} else if d.err != nil {
			return "", fmt.Errorf("%s: row %d: %w", path, s.Len()-before+len(d.rows), d.err)
		}
		for i := range d.rows {
			visit(&d.rows[i])
		}
		s.add(d.shelved, d.rows)
	}
	return named, nil
}
