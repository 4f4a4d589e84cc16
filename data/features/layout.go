package features

// Layout is what the encoder reads: a slot for each row, and how the rows are related.
type Layout struct {
	Rows Slots
	rows []row // in the tree's order
}

type row struct {
	node, end, parent, declaration int32 // in the tree
	place, entry                   int32 // -1 unless the node has a value
	line, nodeType                 int32
	words                          uint64
}

// Edge is a type of edge along which rows pass messages.
type Edge int

const (
	FromParent Edge = iota
	FromChild
	FromPrevious // leaf
	FromNext
	EdgeTypes
)

// EachEdge visits the edges into a row.
func (l *Layout) EachEdge(into int, visit func(edge Edge, from int)) {
	r := &l.rows[into]
	for from := range l.rows {
		switch other := &l.rows[from]; {
		case other.node == r.parent:
			visit(FromParent, from)
		case other.parent == r.node:
			visit(FromChild, from)
		case r.place < 0 || other.place < 0:
		case other.place == r.place-1:
			visit(FromPrevious, from)
		case other.place == r.place+1:
			visit(FromNext, from)
		}
	}
}

// The kinds of pair that attention tells apart. Each has a twin, one higher, for a key after its query.
const (
	itself = 2 * iota
	declares
	sameValue
	nextLeaf
	secondLeaf
	parentAndChild
	ancestry
	siblings
	sharedWord
	sameTypeNearby
	sameLine
	elsewhere
	// PairKinds counts them.
	PairKinds
)

// AppendKinds appends the kind of every pair of a query row and a key row.
func (l *Layout) AppendKinds(kinds []byte) []byte {
	first, count := len(kinds), len(l.rows)
	kinds = append(kinds, make([]byte, count*count)...)
	matrix := kinds[first:]
	for later := range l.rows {
		for earlier := range later {
			kind := relate(&l.rows[earlier], &l.rows[later])
			matrix[later*count+earlier], matrix[earlier*count+later] = kind, kind+1
		}
	}
	return kinds
}

// relate gives the first kind that holds for two rows in order.
func relate(a, b *row) byte {
	leaves := a.place >= 0 && b.place >= 0
	switch {
	case b.declaration == a.node || a.declaration == b.node:
		return declares
	case leaves && a.entry == b.entry:
		return sameValue
	case leaves && b.place == a.place+1:
		return nextLeaf
	case leaves && b.place == a.place+2:
		return secondLeaf
	case b.parent == a.node:
		return parentAndChild
	case b.node < a.end:
		return ancestry
	case a.parent == b.parent:
		return siblings
	case a.words&b.words != 0:
		return sharedWord
	case a.line == b.line:
		return sameLine
	case a.nodeType == b.nodeType && b.line-a.line <= 2:
		return sameTypeNearby
	}
	return elsewhere
}
