package data

import (
	"cmp"
	"slices"
)

// Sample is a graph in a vocabulary's numbers, ready to be packed.
type Sample struct {
	Graph *Graph
	types []int32
	// edges are by type, then target; those of type t end at edgeEnds[t].
	edges    []Edge
	edgeEnds [EdgeTypes]int
}

// NewSample numbers a graph's types and orders its edges.
func NewSample(g *Graph, vocabulary *Vocabulary) *Sample {
	s := &Sample{Graph: g, types: make([]int32, len(g.Types)), edges: slices.Clone(g.Edges)}
	for node, name := range g.Types {
		s.types[node] = vocabulary.NodeTypes.Number(name)
	}
	slices.SortFunc(s.edges, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Source, b.Source))
	})
	for _, edge := range s.edges {
		s.edgeEnds[edge.Type]++
	}
	for t := 1; t < EdgeTypes; t++ {
		s.edgeEnds[t] += s.edgeEnds[t-1]
	}
	return s
}

func (s *Sample) edgesOfType(t int) []Edge {
	if t == 0 {
		return s.edges[:s.edgeEnds[0]]
	}
	return s.edges[s.edgeEnds[t-1]:s.edgeEnds[t]]
}

// Batch is several graphs packed into one, with no padding.
//
// An inbox is a node with one edge type by which something reaches it. Most
// nodes lack most types, so a model transforms inboxes, not nodes times types.
type Batch struct {
	// Members links each graph to its nodes, which start at Members.Offsets[graph].
	Members Links
	// Types links each node to its type.
	Types Links
	// Senders links each inbox to the nodes that reach it, and Degrees counts them.
	Senders Links
	Degrees []float32
	// Receivers links each inbox to its node.
	Receivers Links
	// Inboxes are ordered by edge type: those of type t end at InboxEnds[t].
	InboxEnds [EdgeTypes]int
}

// Pack replaces the batch's content, and reuses its memory.
func (b *Batch) Pack(samples []*Sample, vocabulary *Vocabulary) {
	b.Members.Reset()
	b.Types.Reset()
	nodes := 0
	for _, s := range samples {
		for _, number := range s.types {
			b.Types.AddRow(number)
			b.Members.Sources = append(b.Members.Sources, int32(nodes))
			nodes++
		}
		b.Members.AddRow()
	}
	b.Members.Finish(nodes)
	b.Types.Finish(vocabulary.NodeTypes.Len())

	b.Senders.Reset()
	b.Receivers.Reset()
	b.Degrees = b.Degrees[:0]
	for t := range EdgeTypes {
		for i, s := range samples {
			b.addInboxes(s.edgesOfType(t), b.Members.Offsets[i])
		}
		b.InboxEnds[t] = len(b.Degrees)
	}
	b.Senders.Finish(nodes)
	b.Receivers.Finish(nodes)
}

func (b *Batch) addInboxes(edges []Edge, firstNode int32) {
	degree := 0
	for i, edge := range edges {
		b.Senders.Sources = append(b.Senders.Sources, firstNode+edge.Source)
		degree++
		if i+1 == len(edges) || edges[i+1].Target != edge.Target {
			b.Senders.AddRow()
			b.Receivers.AddRow(firstNode + edge.Target)
			b.Degrees = append(b.Degrees, float32(degree))
			degree = 0
		}
	}
}
