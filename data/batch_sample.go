package data

import (
	"cmp"
	"slices"
)

// Sample is a graph in a vocabulary's numbers, ready to be packed.
type Sample struct {
	Graph *Graph
	types []int32
	// The distinct messages, by edge type: those of type t are from starts[t] up to starts[t+1].
	senders Links
	starts  [EdgeTypes + 1]int32
	// inboxes lists the messages that reach each node.
	inboxes Links
}

// NewSample numbers a graph's types and finds its messages.
func NewSample(g *Graph, vocabulary *Vocabulary) *Sample {
	s := &Sample{Graph: g, types: make([]int32, len(g.Types))}
	for node, name := range g.Types {
		s.types[node] = vocabulary.NodeTypes.Number(name)
	}
	edges := slices.SortedFunc(slices.Values(g.Edges), func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Source, b.Source))
	})
	var receivers Links // each message to the nodes that it reaches
	s.senders.Reset()
	receivers.Reset()
	for t := range uint8(EdgeTypes) {
		var fromOneSender []Edge
		for len(edges) > 0 && edges[0].Type == t {
			degree := 1
			for degree < len(edges) && edges[degree].Type == t && edges[degree].Target == edges[0].Target {
				degree++
			}
			if degree == 1 {
				fromOneSender = append(fromOneSender, edges[0])
			} else {
				for _, edge := range edges[:degree] {
					s.senders.Sources = append(s.senders.Sources, edge.Source)
				}
				s.senders.AddRow()
				receivers.AddRow(edges[0].Target)
			}
			edges = edges[degree:]
		}
		slices.SortStableFunc(fromOneSender, func(a, b Edge) int { return cmp.Compare(a.Source, b.Source) })
		for i, edge := range fromOneSender {
			receivers.Sources = append(receivers.Sources, edge.Target)
			if i+1 == len(fromOneSender) || fromOneSender[i+1].Source != edge.Source {
				s.senders.AddRow(edge.Source)
				receivers.AddRow()
			}
		}
		s.starts[t+1] = int32(s.senders.Len())
	}
	receivers.Finish(len(g.Types))
	s.inboxes = Links{Offsets: receivers.BackOffsets, Sources: receivers.Rows}
	return s
}
