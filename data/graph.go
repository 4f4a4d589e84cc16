package data

// The edge types. Each odd type is the reverse of the one before it.
const (
	ChildEdge    = iota // parent to child
	parentEdge          // child to parent
	nextEdge            // leaf to the next leaf
	previousEdge        // leaf to the leaf before it
	valueEdge           // leaf to its value node, and use to declaration
	useEdge             // value node to leaf, and declaration to use

	// EdgeTypes is the number of edge types.
	EdgeTypes
)

// Edge carries messages from one node of a graph to another.
type Edge struct {
	Source, Target int32
	Type           uint8
}

// Graph is the context of one buggy line, as a model sees it.
type Graph struct {
	ID string
	// Types holds each node's only feature: its kind joined with its field in
	// the parent. Tree nodes come first, in preorder.
	Types []string
	// Values holds the distinct tokens of the tree nodes. They belong to the
	// last len(Values) nodes, the value nodes.
	Values []string
	// Edges lists all six types, so each link appears in both directions.
	Edges []Edge
	// Edit is the true fix, where it is known.
	Edit Edit
	// FixedValues holds the distinct tokens of the fixed source's slice, for
	// the vocabulary. Only training graphs of the dual contexts have them.
	FixedValues []string
}
