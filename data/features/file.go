package features

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// Settings say how much a model sees.
type Settings struct {
	// Rows is the usual number of nodes in a [Context].
	Rows int
	// These take features out, to measure what each is worth.
	NoLineMark, NoSubwords, NoCopy, NoSpelling bool
}

// File indexes a source's values for all of its lines. One goroutine may use it, and its contexts, at a time.
type File struct {
	*valueTable
	source *data.Source
	tree   *slicer.Tree

	// A leaf is a node that has a value, and its position is its number among the leaves. These are by position.
	leaves, leafValues, declarations []int32
	// before has, for each node and for the end, the number of leaves before it.
	before   []int32
	uses     occurrences // the positions of each value
	distinct []*value    // in order of first use

	// These are filled on first use.
	types        []uint16 // by node: its type's number, plus 1
	kindCounts   map[string]int
	wordsIndexed *wordIndex
	respellings  map[string][]string // a beam asks for the same words again and again

	// ownChanges are, in training, those of the fix itself. The vocabulary has counted them, and must not give them away.
	ownChanges [2]change
}

// NewFile indexes a source.
func NewFile(source *data.Source, vocabulary *Vocabulary, settings Settings) *File {
	return newValueTable(vocabulary, settings, len(source.Tree.Nodes)/6).newFile(source)
}

func (t *valueTable) newFile(source *data.Source) *File {
	nodes := len(source.Tree.Nodes)
	f := &File{valueTable: t, source: source, tree: source.Tree, before: make([]int32, nodes+1), types: make([]uint16, nodes), kindCounts: map[string]int{}}
	f.leaves, f.leafValues, f.declarations = make([]int32, 0, nodes*2/3), make([]int32, 0, nodes*2/3), make([]int32, 0, nodes*2/3)
	for n := range nodes {
		if token := source.Value(n); token != "" {
			f.leaves, f.leafValues = append(f.leaves, int32(n)), append(f.leafValues, t.intern(token).id)
			f.declarations = append(f.declarations, int32(f.tree.Declaration(n)))
		}
		f.before[n+1] = int32(len(f.leaves))
	}
	f.indexValues()
	return f
}

// withValue returns the file in which one leaf has another token. It shares f's tree, so the new token must parse as the old one does.
func (f *File) withValue(n int, token string) *File {
	changed := *f
	changed.leafValues = slices.Clone(f.leafValues)
	changed.leafValues[f.positionOf(n)] = f.intern(token).id
	if kind := f.tree.Nodes[n].Kind; kind != "property_identifier" && strings.Contains(kind, "identifier") {
		changed.declarations = slices.Clone(f.declarations)
		for leaf, declaration := range f.tree.Rebindings(n, token) {
			changed.declarations[f.positionOf(leaf)] = int32(declaration)
		}
	}
	changed.indexValues()
	return &changed
}

func (f *File) indexValues() {
	f.uses, f.distinct = findOccurrences(f.leafValues, len(f.values)), make([]*value, 0, len(f.values))
	f.wordsIndexed, f.respellings = nil, map[string][]string{}
	for position, id := range f.leafValues {
		if f.uses.of(id)[0] == int32(position) {
			f.distinct = append(f.distinct, f.values[id])
		}
	}
}

// CanJudge reports whether a name, literal or operator starts on the line. Training shows no other line as a sound one.
func (f *File) CanJudge(line int) bool {
	_, starts := slices.BinarySearchFunc(f.leaves, line, func(n int32, line int) int { return f.lineOf(int(n)) - line })
	return starts
}

// usesScanned bounds the work that one very common value can cause.
const usesScanned = 200

func (f *File) someUses(id int32) []int32 {
	uses := f.uses.of(id)
	return uses[:min(len(uses), usesScanned)]
}

func (f *File) countUses(v *value) int { return len(f.uses.of(v.id)) }

// has reports whether some leaf has a token as its value.
func (f *File) has(token string) bool {
	id, known := f.valueIDs[token]
	return known && len(f.uses.of(id)) > 0
}

// positionOf is a node's position among the leaves, or -1.
func (f *File) positionOf(n int) int {
	if f.before[n+1] == f.before[n] {
		return -1
	}
	return int(f.before[n])
}

// idAt is the number of the value at a position, or -1 outside the file.
func (f *File) idAt(position int) int32 {
	if position < 0 || position >= len(f.leafValues) {
		return -1
	}
	return f.leafValues[position]
}

// valueAt is the value at a position, or nil outside the file.
func (f *File) valueAt(position int) *value {
	if id := f.idAt(position); id >= 0 {
		return f.values[id]
	}
	return nil
}

// oldValue is the value that a move replaces, or the empty one.
func (f *File) oldValue(move data.Edit) *value {
	if position := f.positionOf(move.Node); move.Op != data.AddNode && position >= 0 {
		return f.valueAt(position)
	}
	return f.intern("")
}

// accepts is the source's Accepts, but judges what is a change by f's values, which withValue may have altered.
func (f *File) accepts(e data.Edit) bool {
	if e.Op != data.RepVal {
		return f.source.Accepts(e)
	}
	return e.Value != f.oldValue(e).text && (e.Value == f.source.Value(e.Node) || f.source.Accepts(e))
}

func (f *File) lineOf(n int) int { return f.tree.Line(f.tree.Nodes[n].Start) }

func (f *File) typeNumber(n int) int {
	if n < 0 {
		return 0
	}
	if f.types[n] == 0 {
		f.types[n] = uint16(f.vocabulary.typeNumber(&f.tree.Nodes[n]) + 1)
	}
	return int(f.types[n]) - 1
}

func (f *File) parent(n int) int {
	if n < 0 {
		return -1
	}
	return f.tree.Nodes[n].Parent
}

// countKind tells the file's habits, such as whether it uses const at all.
func (f *File) countKind(kind string) int {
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

// replacementsOf lists what other projects have replaced a text by, commonest first.
func (f *File) replacementsOf(old string) (found []replacement) {
	for _, r := range f.vocabulary.replacementsOf[old] {
		if r.change == f.ownChanges[0] || r.change == f.ownChanges[1] {
			r.projects--
		}
		if r.projects >= fewestProjects {
			found = append(found, r)
		}
	}
	return found
}

// mostProjects counts the projects that made the commonest replacement of a text.
func (f *File) mostProjects(old string) (most int) {
	for _, r := range f.replacementsOf(old) {
		most = max(most, r.projects)
	}
	return most
}
