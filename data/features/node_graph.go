package features

import "slices"

// The kinds of pair.
const (
	declares = 2 * (iota + 1)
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
)

// row is what decides how a node is related to others.
type row struct {
	node, end, parent, declaration int32 // in the tree
	position, value                int32 // the position is -1 unless the node is a leaf
	line, nodeType                 int32
	wordBits                       uint64
}

// connect fills the graph's edges and kinds.
func (c *nodeContext) connect(rows []row) {
	c.parents, c.previousLeaves = slices.Repeat([]int16{-1}, len(rows)), slices.Repeat([]int16{-1}, len(rows))
	c.pairKinds = make([]byte, len(rows)*(len(rows)-1)/2)
	kinds, lastLeaf := c.pairKinds, -1
	for i := range rows {
		r := &rows[i]
		if parent, shown := c.rowOf(int(r.parent)); shown {
			c.parents[i] = int16(parent)
		}
		if r.position >= 0 {
			if lastLeaf >= 0 && rows[lastLeaf].position == r.position-1 {
				c.previousLeaves[i] = int16(lastLeaf)
			}
			lastLeaf = i
		}
		relate(kinds[:i], rows, r)
		kinds = kinds[i:]
	}
}

// relate gives, for each row a before b, the first kind that holds for the two.
func relate(kinds []byte, rows []row, b *row) {
	for i := range kinds {
		a := &rows[i]
		leaves := a.position|b.position >= 0
		switch {
		case b.declaration == a.node || a.declaration == b.node:
			kinds[i] = declares
		case leaves && a.value == b.value:
			kinds[i] = sameValue
		case leaves && b.position == a.position+1:
			kinds[i] = nextLeaf
		case leaves && b.position == a.position+2:
			kinds[i] = secondLeaf
		case b.parent == a.node:
			kinds[i] = parentAndChild
		case b.node < a.end:
			kinds[i] = ancestry
		case a.parent == b.parent:
			kinds[i] = siblings
		case a.wordBits&b.wordBits != 0:
			kinds[i] = sharedWord
		case a.line == b.line:
			kinds[i] = sameLine
		case a.nodeType == b.nodeType && b.line-a.line <= 2:
			kinds[i] = sameTypeNearby
		default:
			kinds[i] = elsewhere
		}
	}
}
