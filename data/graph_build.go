package data

import "github.com/tanto-repair/tanto/data/internal/edit"

// valueType is the type of every value node.
const valueType = "value"

// buildGraph makes the graph of some nodes of a tree, which are in preorder
// and include their parents. It also returns each tree node's number in the
// graph, or -1.
func buildGraph(tree edit.Tree, nodes []int) (*Graph, []int32) {
	numbers := make([]int32, len(tree.Nodes))
	for n := range numbers {
		numbers[n] = -1
	}
	for i, n := range nodes {
		numbers[n] = int32(i)
	}
	g := &Graph{Values: distinctValues(tree, nodes), Edges: make([]Edge, 0, 5*len(nodes)), Edit: Edit{Sibling: -1}}
	g.Types = make([]string, len(nodes)+len(g.Values))
	valueNodes := make(map[string]int32, len(g.Values))
	for i, value := range g.Values {
		valueNodes[value] = int32(len(nodes) + i)
		g.Types[len(nodes)+i] = valueType
	}
	link := func(source, target int32, forward, backward uint8) {
		if source >= 0 && target >= 0 && source != target {
			g.Edges = append(g.Edges, Edge{source, target, forward}, Edge{target, source, backward})
		}
	}
	lastLeaf := int32(-1)
	for i, n := range nodes {
		node := int32(i)
		g.Types[i] = tree.Type(n)
		if parent := tree.Nodes[n].Parent; parent >= 0 {
			link(numbers[parent], node, ChildEdge, parentEdge)
		}
		if !tree.IsLeaf(n) {
			continue
		}
		link(lastLeaf, node, nextEdge, previousEdge)
		lastLeaf = node
		if value := tree.Value(n); value != "" {
			link(node, valueNodes[value], valueEdge, useEdge)
		}
		if declaration := tree.Declaration(n); declaration >= 0 {
			link(node, numbers[declaration], valueEdge, useEdge)
		}
	}
	return g, numbers
}

// distinctValues lists the values of the nodes, in order of first appearance.
func distinctValues(tree edit.Tree, nodes []int) []string {
	var values []string
	seen := map[string]bool{"": true}
	for _, n := range nodes {
		if value := tree.Value(n); !seen[value] {
			seen[value] = true
			values = append(values, value)
		}
	}
	return values
}
