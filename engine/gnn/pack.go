package gnn

import (
	"slices"

	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
)

// packed holds the values of an Inputs. Packing again reuses its memory.
type packed struct {
	rows          map[string]*packedRows
	members       ml.CSR
	meanWeights   []float32
	features      []float32
	nonzero       ml.CSR
	nonzeroValues []float32
	edges         map[string]*packedEdges

	// nodes counts the padding too, and liveNodes does not.
	nodes, liveNodes int
	// pads asks for few distinct sizes, so that a GPU can replay its steps.
	pads bool
}

// packedRows is the layout of a rowSet.
type packedRows struct {
	// starts has the first row of each graph, and then the first of the padding.
	starts []int32
	count  int
}

// entry returns a map's value, which it first adds if it is missing.
func entry[V any](m *map[string]*V, key string) *V {
	if *m == nil {
		*m = map[string]*V{}
	}
	if (*m)[key] == nil {
		(*m)[key] = new(V)
	}
	return (*m)[key]
}

// padTo appends zeros up to a length.
func padTo[T any](values []T, length int) []T {
	return append(values, make([]T, length-len(values))...)
}

func (p *packed) padded(size int) int {
	if p.pads {
		return model.Bucket(size)
	}
	return size
}

// pack joins some graphs. Unless capacity is 0, it pads them to at least so many.
func (p *packed) pack(list []*graphs.Graph, shape graphs.Shape, wanted needs, capacity int) {
	p.pads = capacity > 0
	p.packMembers(list, max(len(list), capacity))
	if wanted.dense {
		p.features = p.features[:0]
		for _, g := range list {
			p.features = append(p.features, g.Features...)
		}
		p.features = padTo(p.features, p.nodes*shape.Features)
	}
	if wanted.sparse {
		p.packNonzero(list, shape.Features)
	}
	for name, filter := range wanted.edges {
		edges := entry(&p.edges, name)
		edges.pack(p, list, shape, filter)
		p.setLinkRows(name, &edges.adjacency)
	}
}

func (p *packed) packMembers(list []*graphs.Graph, graphCount int) {
	nodeSet, graphSet := entry(&p.rows, nodeRows), entry(&p.rows, graphRows)
	p.members.Reset()
	p.meanWeights, graphSet.starts = p.meanWeights[:0], append(graphSet.starts[:0], 0)
	for i, g := range list {
		for range g.Nodes {
			p.members.Sources = append(p.members.Sources, int32(len(p.members.Sources)))
			p.meanWeights = append(p.meanWeights, 1/float32(g.Nodes))
		}
		p.members.AddRow()
		graphSet.starts = append(graphSet.starts, int32(i+1))
	}
	p.liveNodes, p.nodes = len(p.members.Sources), len(p.members.Sources)
	if p.pads {
		// Padding links are spread over the padding nodes, so there must be enough of those to avoid hubs.
		p.nodes = model.Bucket(p.liveNodes + p.liveNodes/32 + 16)
	}
	p.members.Pad(graphCount)
	p.members.Finish(p.nodes)
	nodeSet.starts, nodeSet.count, graphSet.count = p.members.Offsets[:len(list)+1], p.nodes, graphCount
}

// addPaddingNodes ends a matrix that has a row for each node. It pads the links too, with those that source gives.
func (p *packed) addPaddingNodes(m *ml.CSR, source func(node, link int) int) {
	total := p.padded(len(m.Sources))
	for node := p.liveNodes; node < p.nodes; node++ {
		for range (total - len(m.Sources)) / (p.nodes - node) {
			m.Sources = append(m.Sources, int32(source(node, len(m.Sources))))
		}
		m.AddRow()
	}
}

// setLinkRows makes a row set of the links of such a matrix.
func (p *packed) setLinkRows(name string, m *ml.CSR) {
	links := entry(&p.rows, name)
	links.starts, links.count = links.starts[:0], len(m.Sources)
	for _, node := range p.rows[nodeRows].starts {
		links.starts = append(links.starts, m.Offsets[node])
	}
}

func (p *packed) packNonzero(list []*graphs.Graph, width int) {
	p.nonzero.Reset()
	p.nonzeroValues = p.nonzeroValues[:0]
	for _, g := range list {
		for features := range slices.Chunk(g.Features, width) {
			for column, value := range features {
				if value != 0 {
					p.nonzero.Sources, p.nonzeroValues = append(p.nonzero.Sources, int32(column)), append(p.nonzeroValues, value)
				}
			}
			p.nonzero.AddRow()
		}
	}
	p.addPaddingNodes(&p.nonzero, func(_, link int) int { return link % width })
	p.nonzero.Finish(width)
	p.nonzeroValues = padTo(p.nonzeroValues, len(p.nonzero.Sources))
	p.setLinkRows(nonzeroRows, &p.nonzero)
}

// packedLabels says which rows of the logits have a label, and how their losses add up for each graph.
type packedLabels struct {
	rows, owners ml.CSR
	classes      []int32
	shares       []float32
}

func (l *packedLabels) pack(p *packed, list []*graphs.Graph, split graphs.Split, nodeLabels bool) {
	logits := p.rows[graphRows]
	if nodeLabels {
		logits = p.rows[nodeRows]
	}
	l.rows.Reset()
	l.owners.Reset()
	l.classes, l.shares = l.classes[:0], l.shares[:0]
	for i, g := range list {
		nodes, classes := g.Labels(split)
		for _, node := range nodes {
			l.owners.Sources = append(l.owners.Sources, int32(l.rows.Len()))
			l.rows.AddRow(logits.starts[i] + node)
			l.shares = append(l.shares, 1/float32(len(nodes)))
		}
		l.owners.AddRow()
		l.classes = append(l.classes, classes...)
	}
	for total := p.padded(len(l.classes)); len(l.classes) < total; {
		l.classes = append(l.classes, -1)
	}
	l.rows.Pad(len(l.classes))
	l.rows.Finish(logits.count)
	l.owners.Pad(p.rows[graphRows].count)
	l.owners.Finish(len(l.classes))
}
