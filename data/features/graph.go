package features

import "slices"

// Graph is some tokens or nodes of a file, as rows in the file's order, and how they are related.
type Graph struct {
	// Rows has each row's features.
	Rows Bags
	// These have a row for each row, or -1.
	parents, previousLeaves []int16
	// pairKinds is the lower triangle of the matrix of kinds, without its diagonal.
	pairKinds []byte
}

// Neighbours returns the rows of a row's parent and, for a leaf, of the leaf before it. One that is not in the graph is -1.
func (g *Graph) Neighbours(row int) (parent, previousLeaf int) {
	return int(g.parents[row]), int(g.previousLeaves[row])
}

// Attention tells apart twelve kinds of pair, which each featuriser defines. They have even numbers, and 1 is added for a key that comes after its query.
const (
	itself = 0
	// PairKinds counts the values that [Graph.AppendKinds] can give.
	PairKinds = 24
)

// AppendKinds appends a square matrix, with the kind of each pair of a query row and a key row.
func (g *Graph) AppendKinds(kinds []byte) []byte {
	first, count, triangle := len(kinds), g.Rows.Len(), g.pairKinds
	kinds = slices.Grow(kinds, count*count)[:first+count*count]
	matrix := kinds[first:]
	for later := range count {
		copy(matrix[later*count:], triangle[:later])
		matrix[later*count+later] = itself
		for earlier, kind := range triangle[:later] {
			matrix[earlier*count+later] = kind + 1
		}
		triangle = triangle[later:]
	}
	return kinds
}
