package features

import (
	"sort"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/infer"
	"github.com/tanto-repair/tanto/slicer"
)

// spanFile is a [File] whose fixes replace spans of tokens. A position is a token's number.
type spanFile struct {
	valueIndex
	tree   *slicer.Tree
	tokens []token
	types  *infer.File
	// isSliced says that contexts have the line's slice and def-use edges.
	isSliced bool
	// slotUses counts, for each value, its uses in each slot.
	slotUses [][slots]int32

	// These are filled on first use.
	nodeTypes     []uint16 // by node: its type's number, plus 1
	lookalikes    map[int32]*value
	standardNames map[int32][]string // those that are spelt like a value
	unquoted      map[int][]token    // by position: see asCode
	layout        *layout
}

// slot is a class of places in which the same values fit.
type slot uint8

const (
	variableSlot slot = iota
	propertySlot
	literalSlot
	slots
)

const (
	// A larger file would make a fix wait for its slice.
	mostSlicedTokens = 20_000
	// A slice would take a fifth of training's time. One source in so many has it, and the model learns to do with and without.
	slicedInTraining = 4
)

func (t *valueTable) newSpanFile(source *data.Source) *spanFile {
	tree := source.Tree
	f := &spanFile{
		valueIndex: valueIndex{valueTable: t}, tree: tree, tokens: t.tokenise(tree, 0, len(tree.Source)), types: infer.New(tree, source.Exports),
		nodeTypes: make([]uint16, len(tree.Nodes)), lookalikes: map[int32]*value{}, standardNames: map[int32][]string{}, unquoted: map[int][]token{},
	}
	f.isSliced = !t.settings.NoSlice && len(f.tokens) <= mostSlicedTokens
	f.sequence, f.slotUses = make([]int32, len(f.tokens)), make([][slots]int32, len(t.values))
	for position := range f.tokens {
		own := &f.tokens[position]
		if f.sequence[position] = own.value; own.mark == noMark && own.form != textForm {
			f.slotUses[own.value][f.slotAt(position)]++
		}
	}
	f.indexValues()
	return f
}

func (f *spanFile) slotAt(position int) slot {
	switch own := &f.tokens[position]; {
	case own.form != nameForm:
		return literalSlot
	case strings.HasSuffix(f.tree.Nodes[own.owner].Kind, "property_identifier") && !f.tree.NamesVariable(int(own.owner)):
		return propertySlot
	}
	return variableSlot
}

func (f *spanFile) usesIn(v *value, s slot) int {
	if int(v.id) >= len(f.slotUses) {
		return 0
	}
	return int(f.slotUses[v.id][s])
}

// markAt is noMark outside the file.
func (f *spanFile) markAt(position int) mark {
	if position < 0 || position >= len(f.tokens) {
		return noMark
	}
	return f.tokens[position].mark
}

// firstOn is the position of the first token that starts on a line or after it.
func (f *spanFile) firstOn(line int) int {
	return sort.Search(len(f.tokens), func(i int) bool { return int(f.tokens[i].line) >= line })
}

// positionAt is that of the first token with any bytes that starts at an offset or after it.
func (f *spanFile) positionAt(offset int) int {
	return sort.Search(len(f.tokens), func(i int) bool { return int(f.tokens[i].start) >= offset && int(f.tokens[i].stop) > offset })
}

// spanOf returns the positions of a node's tokens, with a statement's semicolon even if that is left out.
func (f *spanFile) spanOf(n int) (start, end int) {
	node := &f.tree.Nodes[n]
	start, end = f.positionAt(node.Start), f.positionAt(node.Stop)
	if end > start && f.tokens[end-1].isOmitted() && !f.contains(n, int(f.tokens[end-1].owner)) {
		end--
	}
	return start, end
}

func (f *spanFile) contains(outer, n int) bool { return outer <= n && n < f.tree.Nodes[outer].End }

func (f *spanFile) startsLine(position int) bool {
	return position == 0 || position == len(f.tokens) || f.tokens[position-1].line < f.tokens[position].line
}

func (f *spanFile) CanJudge(line int) bool {
	for position := f.firstOn(line); position < len(f.tokens) && int(f.tokens[position].line) == line; position++ {
		if !implied[f.tokens[position].mark] {
			return true
		}
	}
	return false
}

// largestStartingAt returns the largest node that starts with a token, or -1.
func (f *spanFile) largestStartingAt(position int) int {
	own, largest := &f.tokens[position], -1
	for n := int(own.owner); n > 0 && f.tree.Nodes[n].Start == int(own.start); n = f.tree.Nodes[n].Parent {
		largest = n
	}
	return largest
}

// largestEndingAt returns the largest node that ends with a token and is no statement, or -1.
func (f *spanFile) largestEndingAt(position int) int {
	own, largest := &f.tokens[position], -1
	for n := int(own.owner); n > 0 && f.tree.Nodes[n].Stop == int(own.stop) && !isStatement(f.tree.Nodes[n].Kind); n = f.tree.Nodes[n].Parent {
		largest = n
	}
	return largest
}

// operandEndingAt returns the expression that a dot after a token would apply to.
func (f *spanFile) operandEndingAt(position int) int {
	n := int(f.tokens[position].owner)
	if node := &f.tree.Nodes[n]; node.Field == "property" || node.Kind == "arguments" {
		return node.Parent
	}
	return n
}

// nodeCovering returns the largest node whose tokens are exactly a span, or -1.
func (f *spanFile) nodeCovering(start, end int) int {
	covering := -1
	for n := int(f.tokens[start].owner); n > 0 && f.tree.Nodes[n].Start == int(f.tokens[start].start); n = f.tree.Nodes[n].Parent {
		if _, nodeEnd := f.spanOf(n); nodeEnd == end {
			covering = n
		} else if nodeEnd > end {
			break
		}
	}
	return covering
}

func isStatement(kind string) bool {
	return strings.HasSuffix(kind, "_statement") || strings.HasSuffix(kind, "_declaration")
}

// enclosing returns the innermost node of some kinds that contains node n, or else the root.
func (f *spanFile) enclosing(n int, is func(kind string) bool) int {
	for n > 0 && !is(f.tree.Nodes[n].Kind) {
		n = f.tree.Nodes[n].Parent
	}
	return n
}

func (f *spanFile) parent(n int) int {
	if n < 0 {
		return -1
	}
	return f.tree.Nodes[n].Parent
}

// typeFeature takes -1 for no node.
func (f *spanFile) typeFeature(part tokenTypePart, n int) ID {
	number := 0
	if n >= 0 {
		if f.nodeTypes[n] == 0 {
			f.nodeTypes[n] = uint16(f.vocabulary.typeNumber(&f.tree.Nodes[n]) + 1)
		}
		number = int(f.nodeTypes[n]) - 1
	}
	return ID(spanFeatures + int(part)*(len(f.vocabulary.types)+1) + number)
}

// typeOf takes -1 for no node.
func (f *spanFile) typeOf(n int) infer.Type {
	if n < 0 || f.settings.NoClues {
		return infer.Unknown
	}
	return f.types.Type(n)
}

// headOf returns the position of the token that stands for a node, as in a dependency parse: an
// operation's operator, a member's property, the head of a call's callee, and otherwise the first token.
func (f *spanFile) headOf(n int) int {
	nodes := f.tree.Nodes
	for isCall(nodes[n].Kind) && nodes[n].End > n+1 {
		n++
	}
	if kind := nodes[n].Kind; kind == "member_expression" || kind == "binary_expression" || kind == "assignment_expression" {
		for child := n + 1; child < nodes[n].End; child = nodes[child].End {
			if field := nodes[child].Field; field == "property" || field == "operator" {
				return f.positionAt(nodes[child].Start)
			}
		}
	}
	return f.positionAt(nodes[n].Start)
}

func isCall(kind string) bool { return kind == "call_expression" || kind == "new_expression" }

// nestingOf sums the nesting of a span's tokens, and reports whether they close only brackets that they opened.
func nestingOf(tokens []token) (net int, closesOwn bool) {
	closesOwn = true
	for i := range tokens {
		net += tokens[i].mark.nesting()
		closesOwn = closesOwn && net >= 0
	}
	return net, closesOwn
}

func isBalanced(tokens []token) bool {
	net, closesOwn := nestingOf(tokens)
	return net == 0 && closesOwn
}
