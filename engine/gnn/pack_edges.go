package gnn

import (
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine/ml"
)

// packedEdges holds the values of an Edges.
type packedEdges struct {
	adjacency, sources, targets, types ml.CSR
	features, norm                     []float32

	// ends links each edge of one graph to its target, unless the filter leaves it out. Its transpose sorts them by target.
	ends ml.CSR
}

func (f edgeFilter) keeps(g *graphs.Graph, edge int) bool {
	_, listed := slices.BinarySearch(f.types, int(g.Types[edge]))
	return (listed || len(f.types) == 0) && !(f.loops && g.Sources[edge] == g.Targets[edge])
}

func (e *packedEdges) pack(p *packed, list []*graphs.Graph, shape graphs.Shape, filter edgeFilter) {
	e.adjacency.Reset()
	e.types.Reset()
	e.features = e.features[:0]
	for _, g := range list {
		e.add(g, shape.EdgeFeatures, filter)
	}
	p.addPaddingNodes(&e.adjacency, func(node, _ int) int { return node })
	e.adjacency.Finish(p.nodes)
	e.types.Pad(len(e.adjacency.Sources))
	e.types.Finish(shape.EdgeTypes)
	e.features = padTo(e.features, len(e.adjacency.Sources)*shape.EdgeFeatures)

	e.sources.Reset()
	e.targets.Reset()
	e.norm = e.norm[:0]
	offsets := e.adjacency.Offsets
	degree := func(node int32) float64 { return float64(offsets[node+1] - offsets[node]) }
	for target := range int32(p.nodes) {
		for _, source := range e.adjacency.Sources[offsets[target]:offsets[target+1]] {
			e.sources.AddRow(source)
			e.targets.AddRow(target)
			norm := 0.0
			if degree(source) > 0 {
				norm = 1 / math.Sqrt(degree(source)*degree(target))
			}
			e.norm = append(e.norm, float32(norm))
		}
	}
	e.sources.Finish(p.nodes)
	e.targets.Finish(p.nodes)
}

// add appends a graph's nodes to the adjacency matrix.
func (e *packedEdges) add(g *graphs.Graph, width int, filter edgeFilter) {
	e.ends.Reset()
	for edge, target := range g.Targets {
		if filter.keeps(g, edge) {
			e.ends.Sources = append(e.ends.Sources, target)
		}
		e.ends.AddRow()
	}
	e.ends.Finish(g.Nodes)
	first := int32(e.adjacency.Len())
	for node := range int32(g.Nodes) {
		for _, edge := range e.ends.Rows[e.ends.BackOffsets[node]:e.ends.BackOffsets[node+1]] {
			e.adjacency.Sources = append(e.adjacency.Sources, first+g.Sources[edge])
			e.types.AddRow(g.Types[edge])
			e.features = append(e.features, g.EdgeFeatures[int(edge)*width:][:width]...)
		}
		if filter.loops {
			e.adjacency.Sources = append(e.adjacency.Sources, first+node)
			e.types.AddRow()
			e.features = padTo(e.features, len(e.features)+width)
		}
		e.adjacency.AddRow()
	}
}
