package features

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
)

// nodeContext is one line with its surroundings, featurised.
type nodeContext struct {
	// Graph is what the encoder reads.
	Graph
	file  *nodeFile
	line  int
	moves []data.Edit
	nodes []int // that of each row, in ascending order
	// The line's leaves are at the positions from `first` up to `last`.
	first, last int
	nearby      []wordCandidate // filled on first use
}

const (
	// MaxRows bounds [Settings.Rows].
	MaxRows = 1024
	// Only so many nodes of a long line can be edited.
	mostLineNodes = 160
	// Even a long line keeps some rows for its surroundings.
	fewestContextRows = 24
	// A declaration is shown with the leaves that follow it.
	declarationLeaves = 3
	ancestorsShown    = 3
	// A row or a candidate has about so many features.
	usualBagSize = 16
)

// context chooses the rows: every node of the line, and leaves alone from around it.
// A line out of range or without code is an error.
func (f *nodeFile) context(line int) (*nodeContext, error) {
	moves, err := f.source.CandidateEdits(line)
	if err != nil {
		return nil, err
	}
	onLine, _ := f.tree.NodesOn(line)
	onLine = onLine[:min(len(onLine), mostLineNodes)]
	start, stop, _ := f.tree.LineSpan(line)
	c := &nodeContext{file: f, line: line, moves: moves[:0], nodes: append(make([]int, 0, f.settings.Rows), onLine...)}
	c.first, _ = slices.BinarySearchFunc(f.leaves, start, func(n int32, at int) int { return f.tree.Nodes[n].Stop - 1 - at })
	c.last, _ = slices.BinarySearchFunc(f.leaves, stop, func(n int32, at int) int { return f.tree.Nodes[n].Start - at })
	c.last = min(c.last, c.first+mostLineNodes)

	for _, move := range moves {
		if later := max(move.Node, move.Sibling); len(onLine) < mostLineNodes || later <= onLine[len(onLine)-1] {
			c.moves = append(c.moves, move)
			c.show(move.Node)
			c.show(later)
		}
	}
	c.showSurroundings(onLine[0], max(f.settings.Rows, len(c.nodes)+fewestContextRows))

	c.Rows.grow(len(c.nodes))
	rows := make([]row, len(c.nodes))
	for i, n := range c.nodes {
		rows[i] = c.describeRow(n)
	}
	c.connect(rows)
	return c, nil
}

// rowOf returns a node's row, if it has one.
func (c *nodeContext) rowOf(n int) (row int, shown bool) { return slices.BinarySearch(c.nodes, n) }

// pointTo takes a node that has a row.
func (c *nodeContext) pointTo(n int) ID {
	row, _ := c.rowOf(n)
	return Row.at(row)
}

func (c *nodeContext) show(n int) {
	if row, shown := c.rowOf(n); !shown {
		c.nodes = slices.Insert(c.nodes, row, n)
	}
}

func (c *nodeContext) showSurroundings(lineStart, rows int) {
	f := c.file
	showLeaf := func(position int) {
		if f.idAt(position) >= 0 && len(c.nodes) < rows {
			c.show(int(f.leaves[position]))
		}
	}
	for n, shown := f.parent(lineStart), 0; n > 0 && shown < ancestorsShown; n, shown = f.parent(n), shown+1 {
		c.show(n)
	}
	showLeaf(f.functionName(lineStart))
	// Declarations get at most a third of what is left.
	most := len(c.nodes) + (rows-len(c.nodes))/3
	for position := c.first; position < c.last && len(c.nodes) < most; position++ {
		if declaration := f.declarations[position]; declaration >= 0 {
			for i := range declarationLeaves {
				showLeaf(int(f.before[declaration]) + i)
			}
		}
	}
	for away := 0; away < rows && len(c.nodes) < rows; away++ {
		showLeaf(c.first - 1 - away)
		showLeaf(c.last + away)
	}
}

// describeRow adds a node's features to the rows, and returns what relates it to the others.
func (c *nodeContext) describeRow(n int) row {
	f, v, to := c.file, c.file.vocabulary, &c.Rows
	node, position, line := &f.tree.Nodes[n], f.positionOf(n), f.lineOf(n)
	r := row{node: int32(n), end: int32(node.End), parent: int32(node.Parent), declaration: -1, position: int32(position), line: int32(line), nodeType: int32(f.typeNumber(n))}
	to.add(v.typeFeature(ownType, int(r.nodeType)), v.typeFeature(parentType, f.typeNumber(node.Parent)),
		v.typeFeature(grandparentType, f.typeNumber(f.parent(node.Parent))), v.typeFeature(statementType, f.typeNumber(f.statementOf(n))),
		fileSize.about(len(f.leaves)/32))
	onLine := line == c.line || position >= c.first && position < c.last
	switch {
	case f.settings.NoLineMark:
	case onLine:
		to.add(linesAbove.is(0))
	case line < c.line:
		to.add(linesAbove.about(c.line - line))
	default:
		to.add(linesBelow.about(line - c.line))
	}
	if position < 0 {
		to.add(subtreeSize.about(node.End - n))
		if onLine {
			f.describeSubtree(to, n)
		}
	} else {
		own := f.valueAt(position)
		r.value, r.wordBits, r.declaration = own.id, own.wordBits, f.declarations[position]
		to.add(f.describeValue(own)...)
		to.add(valueUses.about(f.countUses(own)-1), bindingState.is(int(f.bindingAt(position))))
		if onLine && !f.settings.NoLineMark {
			to.add(leafFromStart.about(position-c.first), leafFromEnd.about(c.last-1-position))
		}
		if onLine {
			f.describeLeaf(to, position)
		}
	}
	to.end()
	return r
}

func (c *nodeContext) nearbyWords() []wordCandidate {
	if c.nearby != nil {
		return c.nearby
	}
	leaves := make([]wordCandidate, 0, len(c.nodes))
	for row, n := range c.nodes {
		if position := c.file.positionOf(n); position >= 0 {
			leaves = append(leaves, wordCandidate{away: max(0, c.first-position, position+1-c.last), row: row})
		}
	}
	c.nearby = nearestWords(leaves, func(row int) *value { return c.file.valueAt(c.file.positionOf(c.nodes[row])) })
	return c.nearby
}
