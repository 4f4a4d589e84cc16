package features

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tanto-repair/tanto/data"
)

const (
	// mostValues is how many values the model compares. A cheap score chooses them from the whole file.
	mostValues = 56
	// The neighbours of two leaves are compared for up to three leaves on each side.
	matchLengths = 4
	// unseen is the distance of a value that has no use on that side.
	unseen = 1 << 20
)

// candidate is a value that a move might write, with how its uses compare with the move's site.
type candidate struct {
	id          int32 // of the value
	rank        int32 // from 1, in the order of listing, which breaks ties; 0 if it is not listed
	score       float32
	projects    int32 // that made this replacement
	declaration int32 // of the variable that it would name, or -1
	visibility  visibility

	left, right                     int8  // how many leaves match on each side of its best use
	leftPairs, rightPairs, sameType int32 // uses with the site's left neighbour, right neighbour and type
	above, below                    int32 // the positions of its nearest uses, or -1
	others                          int32 // uses apart from the site
}

// site is where a move writes a value: between the leaves at two positions.
type site struct {
	move        data.Edit
	old         *value
	left, right int
	kind, field string
}

func (f *nodeFile) siteOf(move data.Edit) *site {
	at, node := &site{move: move, old: f.oldValue(move)}, &f.tree.Nodes[move.Node]
	switch {
	case move.Op == data.RepVal:
		at.left, at.kind, at.field = f.positionOf(move.Node)-1, node.Kind, node.Field
		at.right = at.left + 2
		return at
	case move.Sibling >= 0:
		at.right = int(f.before[f.tree.Nodes[move.Sibling].End])
	default:
		at.right = int(f.before[move.Node])
	}
	at.left, at.field = at.right-1, move.Type[1:]
	return at
}

// matching counts the equal values that follow from two positions, in a direction.
func (f *nodeFile) matching(from, other, step int) (length int8) {
	for ; length < matchLengths-1 && f.idAt(from) >= 0 && f.idAt(from) == f.idAt(other); length++ {
		from, other = from+step, other+step
	}
	return length
}

// compareUses fills in, for the candidates of all the file's values, how they are used and what they would name.
func (f *nodeFile) compareUses(at *site, all []candidate) {
	leftID, rightID := f.idAt(at.left), f.idAt(at.right)
	for position, id := range f.sequence {
		c := &all[id]
		if f.declarations[position] == f.leaves[position] && c.visibility == noVariable {
			visibility, declaration := f.visibilityOf(f.values[id], max(at.move.Node, at.move.Sibling))
			c.visibility, c.declaration = visibility, int32(declaration)
		}
		if position <= at.left {
			c.above = int32(position)
		} else if position < at.right {
			continue
		} else if c.below < 0 {
			c.below = int32(position)
		}
		c.others++
		if node := &f.tree.Nodes[f.leaves[position]]; node.Field == at.field && (at.kind == "" || node.Kind == at.kind) {
			c.sameType++
		}
		if f.idAt(position-1) != leftID && f.idAt(position+1) != rightID {
			continue
		}
		left, right := f.matching(at.left, position-1, -1), f.matching(at.right, position+1, 1)
		if left+right > c.left+c.right {
			c.left, c.right = left, right
		}
		c.leftPairs += int32(min(left, 1))
		c.rightPairs += int32(min(right, 1))
	}
}

// rankValues returns the best of the file's values, the constants, and the usual replacements of the old value.
func (f *nodeFile) rankValues(at *site) []candidate {
	all, listed := slices.Grow(f.candidates[:0], len(f.values)+mostValues), make([]int32, 0, len(f.values))
	list := func(v *value, score float32) *candidate {
		for len(all) < len(f.values) {
			all = append(all, candidate{id: int32(len(all)), declaration: -1, above: -1, below: -1})
		}
		c := &all[v.id]
		if c.rank == 0 {
			listed = append(listed, v.id)
			c.rank = int32(len(listed))
		}
		c.score += score
		return c
	}
	if !f.settings.NoCopy {
		for _, v := range f.distinct {
			list(v, 0)
		}
		f.compareUses(at, all)
		for _, v := range f.distinct {
			all[v.id].score = at.score(v, &all[v.id])
		}
		// A name can be wanted as a string, and a string as a name.
		for _, v := range f.distinct {
			if v != at.old && !at.old.spelling.resembles(v.spelling) {
				continue
			}
			if twin := v.twin(); twin != "" && (v == at.old || categoryOf(twin) == at.old.category) {
				list(f.intern(twin), 6)
			}
		}
	}
	for _, v := range f.values[:len(constants)] {
		list(v, at.scoreConstant(v))
	}
	for _, r := range f.replacementsOf(unquoted(at.old.text)) {
		if isString(at.old.text) {
			r.new = quoted(r.new)
		}
		list(f.intern(r.new), 2+float32(bits.Len(uint(r.projects)))).projects = int32(r.projects)
	}
	f.candidates = all

	// No score is negative, so the inverse of its bits puts the highest first.
	order := make([]uint64, len(listed))
	for i, id := range listed {
		order[i] = uint64(^math.Float32bits(all[id].score))<<32 | uint64(i)
	}
	slices.Sort(order)
	best, move := make([]candidate, 0, mostValues), at.move
	for i := 0; i < len(order) && len(best) < mostValues; i++ {
		c := &all[listed[uint32(order[i])]]
		move.Value = f.values[c.id].text
		if f.accepts(move) {
			best = append(best, *c)
		}
	}
	return best
}

// twin is a name or a number in quotes, or a string of one without them, or else empty.
func (v *value) twin() string {
	if v.category == name || v.category == number {
		if v.quoted == "" {
			v.quoted = quoted(v.text)
		}
		return v.quoted
	}
	if inner := unquoted(v.text); isString(v.text) && (categoryOf(inner) == name || categoryOf(inner) == number) {
		return inner
	}
	return ""
}

// score is the cheap score of a value from the file.
func (at *site) score(v *value, c *candidate) (score float32) {
	if v.category == at.old.category || at.old.category == noValue && v.category == name {
		score += 2
	}
	if at.old.spelling.resembles(v.spelling) {
		score += 5
	}
	if both := v.wordBits & at.old.wordBits; both != 0 {
		score += 1 + 4*float32(bits.OnesCount64(both))/float32(bits.OnesCount64(v.wordBits|at.old.wordBits))
	}
	nearest := unseen
	if c.above >= 0 {
		nearest = at.left - int(c.above)
	}
	if c.below >= 0 {
		nearest = min(nearest, 2*(int(c.below)-at.right))
	}
	if c.visibility >= inScope && at.kind != "property_identifier" && at.old.category != text {
		score += 1.5
	}
	return score + 4/(1+float32(nearest)/40) + float32(c.left+c.right) + 1.5*float32(min(c.sameType, 1))
}

func (at *site) scoreConstant(v *value) float32 {
	if at.old.isConstant() || at.old.category == noValue {
		return 6
	} else if v.id < literalConstants && at.kind != "property_identifier" {
		return 4
	}
	return 0
}

// listValues gives the candidates for a move's value: spelling it, and then each value to copy.
func (c *nodeContext) listValues(out *Candidates, move data.Edit) {
	f, at, to := c.file, c.file.siteOf(move), &out.Options
	if !f.settings.NoSpelling {
		to.end(optionKind.is(spellOption))
		out.texts = append(out.texts, "")
	}
	var lineWords uint64
	for position := c.first; position < c.last; position++ {
		if position <= at.left || position >= at.right {
			lineWords |= f.valueAt(position).wordBits
		}
	}
	function, oldSegments := f.valueAt(f.functionName(move.Node)), split(unquoted(at.old.text))
	left, right := f.operandFrom(at.left, -1), f.operandFrom(at.right, 1)
	best := f.rankValues(at)
	for rank := range best {
		found, v := &best[rank], f.values[best[rank].id]
		to.add(f.describeValue(v)...)
		f.describeChange(to, at.old, oldSegments, v)
		to.add(optionKind.is(copyOption), optionRank.about(rank), replacedByProjects.about(int(found.projects)), hasTwin.when(f.has(v.twin())),
			likeNeighbour.is(3*likeness(v, left)+likeness(v, right)), likeFunction.is(likeness(v, function)),
			likeLine.is(overlap(v.wordBits, lineWords)), valueUses.about(int(found.others)))
		if found.others > 0 {
			c.describeUses(to, found, move.Node)
		}
		to.end()
		out.texts = append(out.texts, v.text)
	}
}

// operandFrom is the value at a position or, if that is an operator, the next one in a direction.
func (f *nodeFile) operandFrom(position, step int) *value {
	if v := f.valueAt(position); v != nil && v.category == symbol {
		position += step
	}
	return f.valueAt(position)
}

// describeUses adds where and how the file uses a candidate.
func (c *nodeContext) describeUses(to *Bags, found *candidate, at int) {
	f := c.file
	to.add(contextMatch.is(matchLengths*int(found.left)+int(found.right)), leftPairUses.about(int(found.leftPairs)), rightPairUses.about(int(found.rightPairs)),
		sameTypeUses.about(int(found.sameType)), scopeState.is(int(found.visibility)))
	if declaration := int(found.declaration); declaration >= 0 {
		to.add(scopeDepth.is(functionsBetween(f.tree, declaration, at)), isImported.when(f.isImport(declaration)))
	}
	described := false
	for side, position := range [...]int32{found.above, found.below} {
		if position < 0 {
			continue
		}
		n := int(f.leaves[position])
		lines := f.lineOf(n) - c.line
		to.add([...]family{usedAbove, usedBelow}[side].about(max(lines, -lines)))
		if row, shown := c.rowOf(n); shown {
			to.add(Row.at(row))
		}
		if !described {
			to.add(f.vocabulary.typeFeature(ownType, f.typeNumber(n)), f.vocabulary.typeFeature(grandparentType, f.typeNumber(f.parent(f.parent(n)))))
			described = true
		}
	}
}
