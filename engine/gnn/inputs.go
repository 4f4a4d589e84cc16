package gnn

import (
	"fmt"
	"slices"

	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// Inputs is a batch of graphs, joined into one, as a program's inputs. Only the parts that a network asks for are
// collated. On a GPU, rows of padding follow the real ones; they have no links to those, and no part in the loss.
type Inputs struct {
	// Members links each graph to its nodes. Gather over it pools by sum, and MaxPool takes its Segments.
	Members ml.Sparse

	b       *nn.Builder
	shape   graphs.Shape
	dropout nn.Dropout

	nodes, graphs *rowSet
	rowSets       []*rowSet
	meanWeights   *ml.Tensor
	features      *ml.Tensor
	nonzero       ml.Sparse
	nonzeroValues *ml.Tensor
	edges         []*Edges
}

// rowSet is one kind of row, such as nodes, with the inputs that dropout and batch norm need for it.
type rowSet struct {
	name string
	dim  *ml.Dim
	// keys is nil unless dropout is applied to these rows.
	keys, live *ml.Tensor
}

// The names of row sets. Each set of edges has one of its own.
const nodeRows, graphRows, nonzeroRows = "nodes", "graphs", "features"

func newInputs(b *nn.Builder, shape graphs.Shape, dropout float64) *Inputs {
	g := &Inputs{b: b, shape: shape, dropout: nn.Dropout{Rate: dropout}}
	g.nodes, g.graphs = g.addRows(nodeRows, ml.Variable()), g.addRows(graphRows, ml.Variable())
	g.Members = g.sparse("members", g.graphs.dim, g.nodes.dim)
	g.meanWeights = g.input("members.weights", g.Members.Links(), 1)
	return g
}

func (g *Inputs) addRows(name string, dim *ml.Dim) *rowSet {
	rows := &rowSet{name: name, dim: dim, live: g.b.Input(ml.Fixed(1), 1)}
	g.rowSets = append(g.rowSets, rows)
	return rows
}

func (g *Inputs) labelled(nodeLabels bool) *rowSet {
	if nodeLabels {
		return g.nodes
	}
	return g.graphs
}

func (g *Inputs) input(name string, rows *ml.Dim, width int) *ml.Tensor {
	t := g.b.Input(rows, width)
	g.b.Name(name, t)
	return t
}

func (g *Inputs) sparse(name string, rows, sources *ml.Dim) ml.Sparse {
	s := g.b.Sparse(rows, sources)
	g.b.Name(name, s)
	return s
}

// Features has a row for each node.
func (g *Inputs) Features() *ml.Tensor {
	if g.features == nil {
		g.features = g.input("features", g.nodes.dim, g.shape.Features)
	}
	return g.features
}

// SparseFeatures links each node to its features that are not zero, and gives their values. Then
// GatherWeighted(w, links, values) is Features() times w, and far faster where most features are zero.
func (g *Inputs) SparseFeatures() (links ml.Sparse, values *ml.Tensor) {
	if g.nonzeroValues == nil {
		g.nonzero = g.sparse("features", g.nodes.dim, ml.Fixed(g.shape.Features))
		g.nonzeroValues = g.input("features.values", g.addRows(nonzeroRows, g.nonzero.Links()).dim, 1)
	}
	return g.nonzero, g.nonzeroValues
}

// Edges is a set of the batch's edges, sorted by target. A tensor with a row for each edge has them in that order.
type Edges struct {
	// Adjacency has a link for each edge, so Gather sums each node's neighbours, and GatherWeighted takes a weight for each edge.
	Adjacency ml.Sparse
	// Sources and Targets link each edge to one of its ends, so Gather gives a row for each edge.
	// Gather over Targets.Transposed() sums such rows into the nodes that the edges enter.
	Sources, Targets ml.Sparse
	// ByTarget groups the edges that enter each node, for SegmentSoftmax and MaxPool.
	ByTarget ml.Segments
	// Types links each edge to its row in a table of Config.EdgeTypes rows, such as an embedding. An added loop has no type.
	Types ml.Sparse
	// Features has a row for each edge, which is zero for an added loop. It is nil if the data has no edge features.
	Features *ml.Tensor
	// Norm is GCN's weight for each edge: 1 / sqrt(d(source) d(target)), where d counts this set's edges that enter a node.
	// It is 0 where no edge enters the source.
	Norm *ml.Tensor

	edgeFilter
}

// edgeFilter describes a set of edges.
type edgeFilter struct {
	name  string
	types []int // sorted; empty for all
	loops bool
}

// Edges returns the edges of some types or, given none, of all.
func (g *Inputs) Edges(types ...int) *Edges { return g.edgeSet("edges", types, false) }

// EdgesWithLoops is Edges with exactly one edge from each node to itself, in place of any that the data has.
func (g *Inputs) EdgesWithLoops(types ...int) *Edges { return g.edgeSet("looped_edges", types, true) }

func (g *Inputs) edgeSet(name string, types []int, loops bool) *Edges {
	types = slices.Compact(slices.Sorted(slices.Values(types)))
	for _, t := range types {
		name += fmt.Sprint("_", t)
	}
	if at := slices.IndexFunc(g.edges, func(e *Edges) bool { return e.name == name }); at >= 0 {
		return g.edges[at]
	}
	nodes := g.nodes.dim
	e := &Edges{Adjacency: g.sparse(name+".adjacency", nodes, nodes), edgeFilter: edgeFilter{name, types, loops}}
	edges := g.addRows(name, e.Adjacency.Links()).dim
	e.Sources, e.Targets = g.sparse(name+".source", edges, nodes), g.sparse(name+".target", edges, nodes)
	e.ByTarget = e.Targets.Transposed().Segments()
	e.Types, e.Norm = g.sparse(name+".type", edges, ml.Fixed(g.shape.EdgeTypes)), g.input(name+".norm", edges, 1)
	if g.shape.EdgeFeatures > 0 {
		e.Features = g.input(name+".features", edges, g.shape.EdgeFeatures)
	}
	g.edges = append(g.edges, e)
	return e
}

// MeanPool averages the rows of each graph's nodes.
func (g *Inputs) MeanPool(x *ml.Tensor) *ml.Tensor {
	return g.b.GatherWeighted(x, g.Members, g.meanWeights)
}

func (g *Inputs) rowsOf(x *ml.Tensor) *rowSet {
	at := slices.IndexFunc(g.rowSets, func(rows *rowSet) bool { return rows.dim == x.Rows() })
	if at < 0 {
		panic("gnn: the tensor's rows are not the batch's nodes, graphs, edges or sparse features")
	}
	return g.rowSets[at]
}

// Dropout applies the run's --dropout in training, and otherwise returns x. The rows of x are the nodes, the graphs,
// a set of edges, or the sparse features. A graph's mask depends neither on the rest of its batch nor on its rank.
func (g *Inputs) Dropout(x *ml.Tensor) *ml.Tensor {
	rows := g.rowsOf(x)
	if g.dropout.Rate > 0 && rows.keys == nil {
		rows.keys = g.b.Input(rows.dim, 1)
	}
	g.dropout.Keys = rows.keys
	return g.dropout.Apply(g.b, x)
}

// NormRows tells an nn.BatchNorm which of x's rows are padding. Those rows are of a kind that Dropout takes.
func (g *Inputs) NormRows(x *ml.Tensor) nn.NormRows { return nn.NormRows{Live: g.rowsOf(x).live} }

// needs lists the parts of a batch that some programs read.
type needs struct {
	dense, sparse bool
	edges         map[string]edgeFilter
	// keyed names the row sets that have dropout.
	keyed map[string]bool
}

func needsOf(programs ...*Inputs) needs {
	n := needs{edges: map[string]edgeFilter{}, keyed: map[string]bool{}}
	for _, g := range programs {
		n.dense, n.sparse = n.dense || g.features != nil, n.sparse || g.nonzeroValues != nil
		for _, e := range g.edges {
			n.edges[e.name] = e.edgeFilter
		}
		for _, rows := range g.rowSets {
			if rows.keys != nil {
				n.keyed[rows.name] = true
			}
		}
	}
	return n
}

func (g *Inputs) feed(p *packed, keys map[string][]uint32) {
	g.Members.Feed(&p.members)
	ml.Feed(g.meanWeights, p.meanWeights)
	if g.features != nil {
		ml.Feed(g.features, p.features)
	}
	if g.nonzeroValues != nil {
		g.nonzero.Feed(&p.nonzero)
		ml.Feed(g.nonzeroValues, p.nonzeroValues)
	}
	for _, e := range g.edges {
		values := p.edges[e.name]
		e.Adjacency.Feed(&values.adjacency)
		e.Sources.Feed(&values.sources)
		e.Targets.Feed(&values.targets)
		e.Types.Feed(&values.types)
		ml.Feed(e.Norm, values.norm)
		if e.Features != nil {
			ml.Feed(e.Features, values.features)
		}
	}
	for _, rows := range g.rowSets {
		starts := p.rows[rows.name].starts
		ml.Feed(rows.live, starts[len(starts)-1:])
		if rows.keys != nil {
			ml.Feed(rows.keys, keys[rows.name])
		}
	}
}
