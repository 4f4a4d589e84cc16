package features

import (
	"maps"
	"slices"

	"github.com/tanto-repair/tanto/data"
)

// Scene is one line with its surroundings.
type Scene struct {
	Layout
	file  *File
	line  int
	moves []data.Edit
	rowOf map[int]int
	// The line's leaves are at places from `first` up to `last`.
	first, last int
	nearby      []wordOffer
}

const (
	// MaxRows bounds Settings.Rows.
	MaxRows = 1024
	// Only so many nodes of a long line can be edited.
	mostLineNodes = 160
	// Even a long line keeps some rows for its surroundings.
	fewestContextRows = 24
	// A declaration is shown with the leaves that follow it.
	declarationLeaves = 3
	ancestorsShown    = 3
)

// Scene chooses the rows: every node of the line, and leaves alone from around it.
// A line out of range or without code is an error.
func (f *File) Scene(line int) (*Scene, error) {
	moves, err := f.Moves(line)
	if err != nil {
		return nil, err
	}
	onLine, _ := f.Tree.NodesOn(line)
	onLine = onLine[:min(len(onLine), mostLineNodes)]
	start, stop, _ := f.Tree.LineSpan(line)
	s := &Scene{file: f, line: line, rowOf: make(map[int]int, 2*f.settings.Rows)}
	s.first, _ = slices.BinarySearchFunc(f.leaves, start, func(l leaf, at int) int { return f.Tree.Nodes[l.node].Stop - 1 - at })
	s.last, _ = slices.BinarySearchFunc(f.leaves, stop, func(l leaf, at int) int { return f.Tree.Nodes[l.node].Start - at })
	s.last = min(s.last, s.first+mostLineNodes)

	for _, n := range onLine {
		s.rowOf[n] = 0
	}
	for _, move := range moves {
		if len(onLine) < mostLineNodes || max(move.Node, move.Sibling) <= onLine[len(onLine)-1] {
			s.moves, s.rowOf[move.Node], s.rowOf[max(move.Node, move.Sibling)] = append(s.moves, move), 0, 0
		}
	}
	s.addContext(onLine[0], max(f.settings.Rows, len(s.rowOf)+fewestContextRows))

	nodes := slices.Sorted(maps.Keys(s.rowOf))
	for row, n := range nodes {
		s.rowOf[n] = row
	}
	for _, n := range nodes {
		s.addRow(n)
	}
	return s, nil
}

func (s *Scene) addContext(lineStart, rows int) {
	f := s.file
	show := func(place int) {
		if f.entryAt(place) >= 0 && len(s.rowOf) < rows {
			s.rowOf[int(f.leaves[place].node)] = 0
		}
	}
	for n, shown := f.parent(lineStart), 0; n > 0 && shown < ancestorsShown; n, shown = f.parent(n), shown+1 {
		s.rowOf[n] = 0
	}
	show(f.ownerOf(lineStart))
	// Declarations get at most a third of what is left.
	for place, most := s.first, len(s.rowOf)+(rows-len(s.rowOf))/3; place < s.last && len(s.rowOf) < most; place++ {
		if declaration := f.Tree.Declaration(int(f.leaves[place].node)); declaration >= 0 {
			for i := range declarationLeaves {
				show(int(f.before[declaration]) + i)
			}
		}
	}
	for away := 0; away < rows && len(s.rowOf) < rows; away++ {
		show(s.first - 1 - away)
		show(s.last + away)
	}
}

func (s *Scene) addRow(n int) {
	f, v, slots := s.file, s.file.vocabulary, &s.Rows
	node, place, line := &f.Tree.Nodes[n], f.placeOf(n), f.lineOf(n)
	r := row{node: int32(n), end: int32(node.End), parent: int32(node.Parent), declaration: -1, place: int32(place), entry: -1, line: int32(line)}
	r.nodeType = int32(f.typeNumber(n))
	slots.add(v.typeFeature(ownType, int(r.nodeType)), v.typeFeature(parentType, f.typeNumber(node.Parent)),
		v.typeFeature(grandparentType, f.typeNumber(f.parent(node.Parent))), v.typeFeature(statementType, f.typeNumber(f.statementOf(n))))
	slots.add(fileSize.about(len(f.leaves) / 32))
	onLine := line == s.line || place >= s.first && place < s.last
	switch {
	case f.settings.NoLineMark:
	case onLine:
		slots.add(linesAbove.is(0))
	case line < s.line:
		slots.add(linesAbove.about(s.line - line))
	default:
		slots.add(linesBelow.about(line - s.line))
	}
	if place < 0 {
		if slots.add(subtreeSize.about(node.End - n)); onLine {
			f.describeStructure(slots, n)
		}
	} else {
		e := &f.entries[f.leaves[place].entry]
		r.entry, r.words, r.declaration = f.leaves[place].entry, e.words, int32(f.Tree.Declaration(n))
		f.describeValue(slots, e)
		slots.add(valueUses.about(len(e.uses)-1), bindingState.is(int(f.bindingOf(n, e))))
		if onLine && !f.settings.NoLineMark {
			slots.add(leafFromStart.about(place-s.first), leafFromEnd.about(s.last-1-place))
		}
		if onLine {
			f.describeSuspicion(slots, place, e)
		}
	}
	slots.end()
	s.rows = append(s.rows, r)
}

// describeValue adds what a value is, wherever it stands.
func (f *File) describeValue(to *Slots, e *entry) {
	inner := unquoted(e.value)
	to.add(valueSort.is(int(e.sort)), valueLength.about(len(inner)), valueCasing.is(int(casingOf(inner))))
	if number, is := constantNumbers[e.value]; is {
		to.add(constantValue.is(number))
	} else if !f.settings.NoSubwords {
		f.vocabulary.addWords(to, Word, split(inner[:min(len(inner), longestIndexed)]))
	}
}
