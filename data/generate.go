package data

import (
	"math/rand/v2"
	"strconv"
)

// The sizes of Katana's vocabulary, so that a model of generated graphs costs what a real one does.
const (
	generatedTypes  = 492
	generatedValues = 5000
)

// Generate makes random graphs of exactly `nodes` nodes, at least 4, for
// benchmarks and tests. 85% are tree nodes, each the child of one of the five
// before it, and the rest are value nodes. Every second tree node counts as a
// leaf, linked to the next leaf and to a random value node. One graph in
// sixteen has each of the rarer edits, and the others replace a value.
func Generate(count, nodes int, seed uint64) []Graph {
	random := rand.New(rand.NewPCG(seed, uint64(nodes)))
	types, values := numbered("type", generatedTypes), numbered("value", generatedValues)
	valueNodes := max(1, (15*nodes+50)/100)
	treeNodes := nodes - valueNodes
	graphs := make([]Graph, count)
	for i := range graphs {
		g := &graphs[i]
		g.ID = "generated-" + strconv.Itoa(i)
		link := func(kind uint8, source, target int) {
			g.Edges = append(g.Edges, Edge{int32(source), int32(target), kind}, Edge{int32(target), int32(source), kind + 1})
		}
		for node := range treeNodes {
			g.Types = append(g.Types, types[random.IntN(len(types))])
			if node > 0 {
				link(ChildEdge, node-1-random.IntN(min(node, 5)), node)
			}
			if node%2 == 1 {
				link(valueEdge, node, treeNodes+random.IntN(valueNodes))
				if node+2 < treeNodes {
					link(nextEdge, node, node+2)
				}
			}
		}
		first := random.IntN(len(values))
		for v := range valueNodes {
			g.Types = append(g.Types, "value")
			g.Values = append(g.Values, "value"+strconv.Itoa(first+v))
		}
		g.Edit = Edit{Op: RepVal, Node: random.IntN(treeNodes), Sibling: -1, Value: "value" + strconv.Itoa(first+random.IntN(2*valueNodes))}
		switch i % 16 {
		case 1:
			g.Edit.Op, g.Edit.Node, g.Edit.Sibling, g.Edit.Type = AddNode, 0, 1, types[random.IntN(8)]
		case 2:
			g.Edit.Op, g.Edit.Value = DelNode, ""
		case 3:
			g.Edit.Op, g.Edit.Value, g.Edit.Type = RepType, "", types[random.IntN(8)]
		}
	}
	if count > 0 {
		graphs[0].FixedValues = values
	}
	return graphs
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}
