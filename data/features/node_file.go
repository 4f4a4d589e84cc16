package features

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// nodeFile is a [File] whose fixes are one edit of one node.
type nodeFile struct {
	valueIndex
	source *data.Source
	tree   *slicer.Tree

	// A leaf is a node that has a value, and its position is its number among the leaves. These are by position.
	leaves, declarations []int32
	// before has, for each node and for the end, the number of leaves before it.
	before []int32

	// These are filled on first use.
	types      []uint16 // by node: its type's number, plus 1
	kindCounts map[string]int
}

func newNodeFile(source *data.Source, vocabulary *Vocabulary, settings Settings) *nodeFile {
	return newValueTable(vocabulary, settings, len(source.Tree.Nodes)/6).newFile(source)
}

func (t *valueTable) newFile(source *data.Source) *nodeFile {
	nodes := len(source.Tree.Nodes)
	f := &nodeFile{valueIndex: valueIndex{valueTable: t}, source: source, tree: source.Tree, before: make([]int32, nodes+1), types: make([]uint16, nodes), kindCounts: map[string]int{}}
	f.leaves, f.sequence, f.declarations = make([]int32, 0, nodes*2/3), make([]int32, 0, nodes*2/3), make([]int32, 0, nodes*2/3)
	for n := range nodes {
		if token := source.Value(n); token != "" {
			f.leaves, f.sequence = append(f.leaves, int32(n)), append(f.sequence, t.intern(token).id)
			f.declarations = append(f.declarations, int32(f.tree.Declaration(n)))
		}
		f.before[n+1] = int32(len(f.leaves))
	}
	f.indexValues()
	return f
}

// withValue returns the file in which one leaf has another token. It shares f's tree, so the new token must parse as the old one does.
func (f *nodeFile) withValue(n int, token string) *nodeFile {
	changed := *f
	changed.sequence = slices.Clone(f.sequence)
	changed.sequence[f.positionOf(n)] = f.intern(token).id
	if kind := f.tree.Nodes[n].Kind; kind != "property_identifier" && strings.Contains(kind, "identifier") {
		changed.declarations = slices.Clone(f.declarations)
		for leaf, declaration := range f.tree.Rebindings(n, token) {
			changed.declarations[f.positionOf(leaf)] = int32(declaration)
		}
	}
	changed.indexValues()
	return &changed
}

func (f *nodeFile) CanJudge(line int) bool {
	_, starts := slices.BinarySearchFunc(f.leaves, line, func(n int32, line int) int { return f.lineOf(int(n)) - line })
	return starts
}

// positionOf is a node's position among the leaves, or -1.
func (f *nodeFile) positionOf(n int) int {
	if f.before[n+1] == f.before[n] {
		return -1
	}
	return int(f.before[n])
}

// oldValue is the value that a move replaces, or the empty one.
func (f *nodeFile) oldValue(move data.Edit) *value {
	if position := f.positionOf(move.Node); move.Op != data.AddNode && position >= 0 {
		return f.valueAt(position)
	}
	return f.intern("")
}

// accepts is the source's Accepts, but judges what is a change by f's values, which withValue may have altered.
func (f *nodeFile) accepts(e data.Edit) bool {
	if e.Op != data.RepVal {
		return f.source.Accepts(e)
	}
	return e.Value != f.oldValue(e).text && (e.Value == f.source.Value(e.Node) || f.source.Accepts(e))
}

func (f *nodeFile) lineOf(n int) int { return f.tree.Line(f.tree.Nodes[n].Start) }

func (f *nodeFile) typeNumber(n int) int {
	if n < 0 {
		return 0
	}
	if f.types[n] == 0 {
		f.types[n] = uint16(f.vocabulary.typeNumber(&f.tree.Nodes[n]) + 1)
	}
	return int(f.types[n]) - 1
}

func (f *nodeFile) parent(n int) int {
	if n < 0 {
		return -1
	}
	return f.tree.Nodes[n].Parent
}

// countKind tells the file's habits, such as whether it uses const at all.
func (f *nodeFile) countKind(kind string) int {
	count, known := f.kindCounts[kind]
	if !known {
		for n := range f.tree.Nodes {
			if f.tree.Nodes[n].Kind == kind {
				count++
			}
		}
		f.kindCounts[kind] = count
	}
	return count
}
