package data

// Sample is a graph in a vocabulary's numbers, ready to be packed.
type Sample struct {
	Graph *Graph
	types []int32
	// The distinct messages, by edge type: those of type t are from starts[t] up to starts[t+1].
	senders CSR
	starts  [EdgeTypes + 1]int32
	// inboxes lists the messages that reach each node.
	inboxes CSR
}

// NewSample numbers a graph's types and finds its messages.
func NewSample(g *Graph, vocabulary *Vocabulary) *Sample {
	s := &Sample{Graph: g, types: make([]int32, len(g.Types))}
	for node, name := range g.Types {
		s.types[node] = vocabulary.NodeTypes.Number(name)
	}
	nodes, counts := len(g.Types), make([]int32, EdgeTypes*len(g.Types)+1)
	source := func(e Edge) int { return int(e.Source) }
	scratch, edges := make([]Edge, len(g.Edges)), make([]Edge, len(g.Edges))
	countingSort(scratch, g.Edges, counts[:nodes+1], source)
	countingSort(edges, scratch, counts, func(e Edge) int { return int(e.Type)*nodes + int(e.Target) })

	// Each has at most a row and a source for each edge.
	newCSR := func() CSR { return CSR{Offsets: make([]int32, 1, len(edges)+1), Sources: make([]int32, 0, len(edges))} }
	receivers := newCSR() // each message to the nodes that it reaches
	s.senders = newCSR()
	for t := range uint8(EdgeTypes) {
		// The edges that are alone in reaching their target overwrite those that have been read.
		fromOneSender := edges[:0]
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
		countingSort(scratch, fromOneSender, counts[:nodes+1], source)
		fromOneSender = scratch[:len(fromOneSender)]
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
	s.inboxes = CSR{Offsets: receivers.BackOffsets, Sources: receivers.Rows}
	return s
}

// countingSort copies edges in order of their keys, and keeps the order of equal ones. It overwrites counts, which must
// have one more element than there are keys.
func countingSort(sorted, edges []Edge, counts []int32, key func(Edge) int) {
	clear(counts)
	for _, edge := range edges {
		counts[key(edge)+1]++
	}
	for k := 1; k < len(counts); k++ {
		counts[k] += counts[k-1]
	}
	for _, edge := range edges {
		next := &counts[key(edge)]
		sorted[*next] = edge
		*next++
	}
}
