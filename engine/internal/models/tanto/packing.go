package tanto

import (
	"slices"

	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/pad"
	"github.com/tanto-repair/tanto/engine/ml"
)

// packedBags has a sparse matrix for each table, which sums each bag's rows of that table.
type packedBags [features.Tables]ml.CSR

func (p *packedBags) reset() {
	for table := range p {
		p[table].Reset()
	}
}

func (p *packedBags) len() int { return p[features.Feature].Len() }

// add appends a bag whose graph starts at a row of the batch.
func (p *packedBags) add(bag []features.ID, firstRow int32) {
	for _, id := range bag {
		index, matrix := id.Index(), &p[id.Table()]
		if id.Table() == features.Row {
			index += firstRow
		}
		matrix.Sources = append(matrix.Sources, index)
	}
	for table := range p {
		p[table].AddRow()
	}
}

// finish transposes the embeddings' matrices only for training, since that takes as long as the vocabulary is.
func (p *packedBags) finish(v features.Featuriser, bags, rows int, training bool) {
	featureRows, wordRows := v.Sizes()
	for table, sources := range [features.Tables]int{featureRows, wordRows, wordRows, rows} {
		p[table].Pad(bags)
		if training || features.Table(table) == features.Row {
			p[table].Finish(sources)
		} else if len(p[table].Sources) > 0 && int(slices.Max(p[table].Sources)) >= sources {
			panic("tanto: a feature lies outside its table")
		}
	}
}

// The types of edge along which rows pass messages. The previous and the next are leaves.
const (
	fromParent = iota
	fromChild
	fromPrevious
	fromNext
	edgeTypes
)

// packedGraphs is what the encoder reads.
type packedGraphs struct {
	bags                 packedBags
	edges                [edgeTypes]ml.CSR
	offsets, kindOffsets []int32
	kinds                []byte
}

func (p *packedGraphs) reset() {
	p.bags.reset()
	p.edges[fromParent].Reset()
	p.edges[fromPrevious].Reset()
	p.offsets, p.kindOffsets, p.kinds = append(p.offsets[:0], 0), p.kindOffsets[:0], p.kinds[:0]
}

// add returns the graph's first row.
func (p *packedGraphs) add(graph *features.Graph) int32 {
	first := int32(p.bags.len())
	link := func(edges *ml.CSR, from int) {
		if from >= 0 {
			edges.Sources = append(edges.Sources, first+int32(from))
		}
		edges.AddRow()
	}
	for row := range graph.Rows.Len() {
		p.bags.add(graph.Rows.At(row), first)
		parent, previous := graph.Neighbours(row)
		link(&p.edges[fromParent], parent)
		link(&p.edges[fromPrevious], previous)
	}
	p.offsets, p.kindOffsets = append(p.offsets, int32(p.bags.len())), append(p.kindOffsets, int32(len(p.kinds)))
	p.kinds = graph.AppendKinds(p.kinds)
	return first
}

func (p *packedGraphs) finish(v features.Featuriser, graphs, rows int, training bool) {
	p.bags.finish(v, rows, rows, training)
	// Each of the other two types is the reverse of the one before it, and shares its memory.
	for _, edge := range [...]int{fromParent, fromPrevious} {
		m := &p.edges[edge]
		m.Pad(rows)
		m.Finish(rows)
		p.edges[edge+1] = ml.CSR{Offsets: m.BackOffsets, Sources: m.Rows, BackOffsets: m.Offsets, Rows: m.Sources}
	}
	p.offsets, p.kindOffsets = pad.To(p.offsets, graphs+1, p.offsets[len(p.offsets)-1]), pad.To(p.kindOffsets, graphs, 0)
	p.kinds = pad.To(p.kinds, (len(p.kinds)+3)&^3, 0)
}

// packedChoices is what the decoder reads: partial edits, each a run of steps, and the choices that are scored at some steps.
type packedChoices struct {
	steps, options packedBags
	edits, byGraph []int32 // where their steps start
	// For each choice: its step, its options, and its true class or -1.
	scored, owners ml.CSR
	targets        []int32
}

func (p *packedChoices) reset() {
	p.steps.reset()
	p.options.reset()
	p.scored.Reset()
	p.owners.Reset()
	p.edits, p.byGraph, p.targets = append(p.edits[:0], 0), append(p.byGraph[:0], 0), p.targets[:0]
}

// addChoice adds one at the last step, with the options from `first` up to `last`.
func (p *packedChoices) addChoice(options *features.Bags, first, last int, firstRow, target int32) {
	for i := first; i < last; i++ {
		p.owners.Sources = append(p.owners.Sources, int32(p.options.len()))
		p.options.add(options.At(i), firstRow)
	}
	p.owners.AddRow()
	p.scored.AddRow(int32(p.steps.len() - 1))
	p.targets = append(p.targets, target)
}

func (p *packedChoices) endEdit()  { p.edits = append(p.edits, int32(p.steps.len())) }
func (p *packedChoices) endGraph() { p.byGraph = append(p.byGraph, int32(p.steps.len())) }

// shape is every size of a batch that a kernel's launch depends on.
type shape struct{ graphs, rows, edits, steps, choices, options int }

func (p *packedChoices) shape(rows int) shape {
	return shape{len(p.byGraph) - 1, rows, len(p.edits) - 1, p.steps.len(), len(p.targets), p.options.len()}
}

func (p *packedChoices) finish(v features.Featuriser, s shape, training bool) {
	live := int32(p.steps.len())
	p.edits, p.byGraph, p.targets = pad.To(p.edits, s.edits+1, live), pad.To(p.byGraph, s.graphs+1, live), pad.To(p.targets, s.choices, -1)
	p.steps.finish(v, s.steps, s.rows, training)
	p.options.finish(v, s.options, s.rows, training)
	p.scored.Pad(s.choices)
	p.scored.Finish(s.steps)
	p.owners.Pad(s.choices)
	p.owners.Finish(s.options)
}
