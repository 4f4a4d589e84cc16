package graphs

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow/go/v16/arrow"
)

// Corpus is the graphs to train and to validate on. They stay in their files, apart from a bounded cache.
type Corpus struct {
	// Shape covers all of the graphs.
	Shape Shape
	// Train and Valid have the graphs with a label in their split. Where masks split the nodes, they share graphs.
	Train, Valid *Dataset

	hash   hash.Hash
	blocks []block
	// largest is the memory of the largest block's graphs, in bytes.
	largest int

	mutex sync.Mutex
	// cached has the blocks that were asked for last, and order their numbers, oldest first.
	cached map[int]func() ([]*Graph, error)
	order  []int
}

// Dataset is a numbered list of a corpus's graphs. It keeps 12 bytes of each in memory, and is safe for concurrent use.
type Dataset struct {
	corpus *Corpus
	graphs []entry
}

type entry struct{ block, row, nodes int32 }

// windowBytes is the memory of the blocks that a shuffle mixes. The cache holds about twice as much.
var windowBytes = 256 << 20

// Open reads each path once, to check and count its graphs. A path is a folder with train.arrow and perhaps
// valid.arrow, or a file that stands for train.arrow. Nodes in a training graph's valid_mask are validated on too.
func Open(paths []string) (*Corpus, error) {
	c := &Corpus{hash: sha256.New(), cached: map[int]func() ([]*Graph, error){}}
	c.Train, c.Valid = &Dataset{corpus: c}, &Dataset{corpus: c}
	for _, path := range paths {
		if err := c.addPath(path); err != nil {
			return nil, err
		}
	}
	if c.Train.Len() == 0 {
		return nil, fmt.Errorf("%s has nothing to train on: no graph has a label, or node_labels within its train_mask", strings.Join(paths, ", "))
	}
	c.Shape.EdgeTypes = max(c.Shape.EdgeTypes, 1)
	return c, c.Shape.Check()
}

func (c *Corpus) addPath(path string) error {
	if info, err := os.Stat(path); err != nil {
		return fmt.Errorf("read data set: %w", err)
	} else if !info.IsDir() {
		return c.addFile(path, Train)
	}
	for _, split := range []Split{Train, Valid} {
		files, err := Files(path, split)
		if err == nil && split == Train && len(files) == 0 {
			err = fmt.Errorf("%s has no train.arrow; give a folder that has one, or a graph file", path)
		}
		for i := 0; i < len(files) && err == nil; i++ {
			err = c.addFile(files[i], split)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Corpus) addFile(path string, split Split) error {
	for b, err := range readBlocks(path) {
		if err != nil {
			return err
		}
		bytes, graphs := 0, b.graphs
		for row, g := range graphs {
			if err := c.Shape.include(g.Shape()); err != nil {
				return b.errorAt(row, err)
			}
			c.add(g, entry{int32(len(c.blocks)), int32(row), int32(g.Nodes)}, split)
			bytes += graphBytes + 4*(len(g.Features)+len(g.EdgeFeatures)+3*len(g.Types)+2*len(g.labels))
		}
		c.largest, b.graphs = max(c.largest, bytes), nil
		c.blocks = append(c.blocks, b)
		c.cache(len(c.blocks)-1, func() ([]*Graph, error) { return graphs, nil })
	}
	return nil
}

// graphBytes is about the size of a Graph, without its lists.
const graphBytes = 256

func (c *Corpus) add(g *Graph, at entry, split Split) {
	if nodes, classes := g.Labels(Train); split == Train && len(classes) > 0 {
		c.Train.graphs = append(c.Train.graphs, at)
		bytesOf := arrow.GetBytes[int32]
		for _, list := range [][]byte{
			arrow.GetBytes(g.Features), arrow.GetBytes(g.EdgeFeatures), bytesOf(g.Sources), bytesOf(g.Targets), bytesOf(g.Types), bytesOf(nodes), bytesOf(classes),
		} {
			c.hash.Write(binary.AppendUvarint(nil, uint64(len(list))))
			c.hash.Write(list)
		}
	}
	if _, classes := g.Labels(Valid); len(classes) > 0 && (split == Valid || g.masks != nil) {
		c.Valid.graphs = append(c.Valid.graphs, at)
	}
}

// Len counts the graphs to train on, and those to validate on.
func (c *Corpus) Len() (train, valid int) { return c.Train.Len(), c.Valid.Len() }

// Hash identifies the training graphs, their order and their training labels, but not their IDs or how they are stored.
func (c *Corpus) Hash() string { return hex.EncodeToString(c.hash.Sum(nil)) }

func (c *Corpus) window() int { return max(2, windowBytes/max(c.largest, 1)) }

// cache makes room for twice the window, since several batches are collated at a time, a little out of order.
func (c *Corpus) cache(number int, load func() ([]*Graph, error)) {
	for len(c.order) >= 2*c.window() {
		delete(c.cached, c.order[0])
		c.order = slices.Delete(c.order, 0, 1)
	}
	c.cached[number], c.order = load, append(c.order, number)
}

// loaderOf returns the function that gives a block's graphs. It may be slow, so it is called outside the lock.
func (c *Corpus) loaderOf(number int) func() ([]*Graph, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if b := c.blocks[number]; c.cached[number] == nil {
		c.cache(number, sync.OnceValues(func() ([]*Graph, error) {
			graphs, checksum, err := b.load()
			if err != nil || checksum != b.checksum {
				return nil, fmt.Errorf("%s has changed since the run began", b.path)
			}
			return graphs, nil
		}))
	}
	return c.cached[number]
}

// Len counts the graphs.
func (d *Dataset) Len() int { return len(d.graphs) }

// Nodes counts those of one graph, without reading it.
func (d *Dataset) Nodes(graph int) int { return int(d.graphs[graph].nodes) }

// Graph returns a graph, which must not be changed. It fails if the file has changed since [Open].
func (d *Dataset) Graph(graph int) (*Graph, error) {
	at := d.graphs[graph]
	graphs, err := d.corpus.loaderOf(int(at.block))()
	if err != nil {
		return nil, err
	}
	return graphs[at.row], nil
}

// Blocks gives the BlockEnds and the Window of a data.Sampler whose epoch reads each record batch once.
func (d *Dataset) Blocks() (ends []int, window int) {
	for i, at := range d.graphs {
		if i+1 == len(d.graphs) || d.graphs[i+1].block != at.block {
			ends = append(ends, i+1)
		}
	}
	return ends, d.corpus.window()
}
