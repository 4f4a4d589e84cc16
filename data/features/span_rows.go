package features

import (
	"errors"
	"slices"

	"github.com/tanto-repair/tanto/data/internal/infer"
	"github.com/tanto-repair/tanto/slicer"
)

var errNothingToEdit = errors.New("the line has nothing to edit")

// describeRows fills the graph.
func (c *spanContext) describeRows() {
	c.Rows.grow(3 * len(c.shown) / 2)
	depth := 0
	for _, s := range c.shown {
		c.describeToken(s)
		if c.isOnLine(s.position) {
			depth += min(c.tokens[s.position].mark.nesting(), 0)
			c.describeLineToken(s.position, depth)
			depth += max(c.tokens[s.position].mark.nesting(), 0)
		}
		c.Rows.end()
	}
	slices.Sort(c.clues)
	c.clues = slices.Compact(c.clues)
	c.connect()
}

// describeToken adds the features that every row has.
func (c *spanContext) describeToken(s shownToken) {
	to, own := &c.Rows, &c.tokens[s.position]
	n := int(own.owner)
	to.add(c.typeFeature(ownerType, n), c.typeFeature(ownerParentType, c.parent(n)), c.typeFeature(ownerGrandparentType, c.parent(c.parent(n))),
		markBefore.is(int(c.markAt(s.position-1))), markAfter.is(int(c.markAt(s.position+1))))
	switch line := int(own.line); {
	case c.settings.NoLineMark:
	case line <= c.line:
		to.add(linesAbove.about(c.line-line), shownFor.is(int(s.reason)))
	default:
		to.add(linesBelow.about(line-c.line), shownFor.is(int(s.reason)))
	}
	if c.slice != nil && !c.isOnLine(s.position) {
		to.add(inSlice.when(c.isInSlice(s.position)))
	}
	if own.mark != noMark {
		to.add(ownMark.is(int(own.mark)))
		return
	}
	v := c.values[own.value]
	to.add(c.describeValue(v)...)
	to.add(tokenForm.is(int(own.form)), valueUses.about(c.countUses(v)-1))
	if own.form == nameForm {
		to.add(bindingState.is(int(c.bindingAt(s.position))), valueType.is(int(c.typeOf(c.operandEndingAt(s.position)))))
	}
}

// describeLineToken adds what makes a token of the line stand out.
func (c *spanContext) describeLineToken(position, depth int) {
	to, own := &c.Rows, &c.tokens[position]
	starting, ending := c.largestStartingAt(position), c.largestEndingAt(position)
	to.add(c.typeFeature(enclosingStatementType, c.enclosing(int(own.owner), isStatement)), c.typeFeature(startingNodeType, starting), c.typeFeature(endingNodeType, ending),
		fileSize.about(len(c.tokens)/64), bracketDepth.is(depth+1))
	if !c.settings.NoLineMark {
		to.add(leafFromStart.about(position-c.first), leafFromEnd.about(c.last-1-position))
	}
	c.describeAgainstFile(to, position)
	if c.similar.partners != nil {
		to.add(alignment.is(c.similar.alignmentOf(position-c.first)), lineSimilarity.is(c.similar.similarity))
	}
	if !c.settings.NoClues && !own.isOmitted() {
		c.describeClues(position, starting, ending)
	}
	v := c.values[own.value]
	to.add(oftenReplaced.about(c.mostProjects(unquoted(v.text))))
	if own.mark != noMark || own.form == numberForm {
		return
	}
	if c.slice != nil {
		to.add(definitionsOf.is(len(c.definitions[position-c.first])))
	}
	if !c.settings.NoClues {
		to.add(isStandard.when(infer.IsStandard(unquoted(v.text))))
	}
	c.describeSpelling(to, v, c.lookalikeOf(v))
}

// describeClues adds the types and clues of the nodes that start or end with a token.
func (c *spanContext) describeClues(position, starting, ending int) {
	to, own := &c.Rows, &c.tokens[position]
	var memory [8]infer.Clue
	add := func(f family, n int) {
		for _, clue := range c.types.Clues(memory[:0], n) {
			to.add(f.is(int(clue)))
			c.clues = append(c.clues, lineClue.is(int(clue)))
		}
	}
	expression := -1
	for n := int(own.owner); starting >= 0 && n >= starting; n = c.parent(n) {
		if add(startingClue, n); !isStatement(c.tree.Nodes[n].Kind) {
			expression = n
		}
	}
	for n := int(own.owner); ending >= 0 && n >= ending; n = c.parent(n) {
		if c.tree.Nodes[n].Start != int(own.start) {
			add(endingClue, n)
		}
	}
	if expression >= 0 {
		to.add(startingType.is(int(c.types.Type(expression))), expectedType.is(int(c.types.Expected(expression))))
	}
	if ending >= 0 {
		to.add(endingType.is(int(c.types.Type(c.operandEndingAt(position)))))
	}
}

// bindingAt says what a name is to its variable.
func (f *spanFile) bindingAt(position int) binding {
	n := int(f.tokens[position].owner)
	declaration := f.tree.Declaration(n)
	if declaration < 0 {
		if slices.ContainsFunc(f.usesNear(f.sequence[position], position), func(use int32) bool { return f.tree.Declaration(int(f.tokens[use].owner)) >= 0 }) {
			return declaredElsewhere
		}
		return unbound
	}
	switch uses := countUses(f.tree, n); {
	case declaration > n:
		return useBeforeDeclaration
	case declaration == n && uses == 0:
		return unusedDeclaration
	case declaration == n:
		return usedDeclaration
	case uses == 1:
		return onlyUse
	}
	return oneOfSeveralUses
}

// countUses counts those of the variable that a leaf names, with one for a page's markup.
func countUses(tree *slicer.Tree, n int) int {
	if tree.UsedInMarkup(n) {
		return len(tree.Uses(n)) + 1
	}
	return len(tree.Uses(n))
}

// The kinds of pair.
const (
	defines = 2 * (iota + 1)
	sameToken
	nextRow
	secondRow
	headAndDependent
	alignedOrPaired // the same place in the similar line, or matching brackets
	sameHead
	wordInCommon
	onOneLine
	sameNodeType
	unrelated
)

// tokenRow is what decides how a row is related to others.
type tokenRow struct {
	position, head, partner int // the last two are rows, or -1
	value, line, variable   int32
	nodeType                ID
	wordBits                uint64
}

// connect fills the graph's edges and kinds. A row's parent is the head of the nearest node around it that has another.
func (c *spanContext) connect() {
	rows := make([]tokenRow, len(c.shown))
	c.parents, c.previousLeaves = make([]int16, len(rows)), make([]int16, len(rows))
	var open []int
	for i, s := range c.shown {
		own, r := &c.tokens[s.position], &rows[i]
		*r = tokenRow{position: s.position, head: c.headRowOf(s.position), partner: -1, value: own.value, line: own.line, variable: -1, nodeType: c.typeFeature(ownerType, int(own.owner))}
		if own.mark == noMark {
			r.wordBits = c.values[own.value].wordBits
			r.variable = int32(c.tree.Declaration(int(own.owner)))
		}
		if c.parents[i], c.previousLeaves[i] = int16(r.head), -1; i > 0 && s.position-rows[i-1].position <= 4 {
			c.previousLeaves[i] = int16(i - 1)
		}
		if !c.isOnLine(s.position) {
			continue
		}
		if nesting := own.mark.nesting(); nesting > 0 {
			open = append(open, i)
		} else if nesting < 0 && len(open) > 0 {
			r.partner, open = open[len(open)-1], open[:len(open)-1]
		} else if c.similar.partners != nil {
			if partner, isShown := c.rowOf(c.similar.counterpartOf(s.position - c.first)); isShown {
				r.partner = partner
			}
		}
	}
	c.pairKinds = make([]byte, 0, len(rows)*(len(rows)-1)/2)
	for later := range rows {
		for earlier := range later {
			c.pairKinds = append(c.pairKinds, c.kindOfPair(rows, earlier, later))
		}
	}
}

// counterpartOf returns the position that stands in the place of the other line's token i, or -1.
func (s *similarLine) counterpartOf(i int) int {
	switch {
	case s.partners[i] >= 0:
		return s.partners[i]
	case i == 0:
		return s.first
	case s.partners[i-1] >= 0 && s.partners[i-1]+1 < s.last:
		return s.partners[i-1] + 1
	}
	return -1
}

func (c *spanContext) headRowOf(position int) int {
	for n, tries := int(c.tokens[position].owner), 0; n > 0 && tries < 6; n, tries = c.parent(n), tries+1 {
		if node := &c.tree.Nodes[n]; node.End == n+1 && node.Value != "" || node.Kind == "arguments" {
			continue
		}
		if head := c.headOf(n); head != position {
			if row, isShown := c.rowOf(head); isShown {
				return row
			}
		}
	}
	return -1
}

func (c *spanContext) kindOfPair(rows []tokenRow, earlier, later int) byte {
	a, b := &rows[earlier], &rows[later]
	switch {
	case a.value == b.value && a.variable >= 0 && a.variable == b.variable && (c.isDefinedBy(a, b) || c.isDefinedBy(b, a)):
		return defines
	case a.partner == later || b.partner == earlier:
		return alignedOrPaired
	case a.value == b.value:
		return sameToken
	case later == earlier+1 && b.position-a.position <= 4:
		return nextRow
	case a.head == later || b.head == earlier:
		return headAndDependent
	case later == earlier+2 && b.position-a.position <= 6:
		return secondRow
	case a.head == b.head && a.head >= 0:
		return sameHead
	case a.wordBits&b.wordBits != 0:
		return wordInCommon
	case a.line == b.line:
		return onOneLine
	case a.nodeType == b.nodeType && b.line-a.line <= 2:
		return sameNodeType
	}
	return unrelated
}

// isDefinedBy takes two rows that name one variable. Off the line, only its declaration counts.
func (c *spanContext) isDefinedBy(use, definition *tokenRow) bool {
	leaf := c.tokens[definition.position].owner
	return leaf == use.variable || c.isOnLine(use.position) && slices.Contains(c.definitions[use.position-c.first], int(leaf))
}
