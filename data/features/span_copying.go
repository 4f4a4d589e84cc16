package features

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tanto-repair/tanto/data/internal/infer"
)

const (
	// The model compares so many values where one replaces another, where an operand can
	// start, and where none can. A cheap score chooses them from the whole file and beyond it.
	valuesToReplace, valuesToInsert, valuesAfterOperand = 32, 24, 4
	// mostKnownNames is how many of the names that fit a place are scored. Later ones must resemble the old value.
	mostKnownNames = 40
)

// copyable is what does not change from one choice to the next about the values and phrases of a context.
type copyable struct {
	values  []copyableValue // by number
	phrases []phrase
	// The words of the line, and of the name of the function around it.
	lineWords, functionWords uint64
}

type copyableValue struct {
	score float32
	// above and below are the positions of its nearest uses off the line, and onLine that of its first use there. Each may be -1.
	above, below, onLine int32
	declaration          int32 // of the variable that it would name, or -1
}

func (c *spanContext) listCopyable() *copyable {
	if c.copyable != nil {
		return c.copyable
	}
	all := &copyable{values: slices.Repeat([]copyableValue{{above: -1, below: -1, onLine: -1, declaration: -1}}, len(c.values))}
	inner := int(c.tokens[(c.first+c.last)/2].owner)
	for _, declaration := range c.tree.Visible(inner) {
		if id, known := c.valueIDs[c.tree.Nodes[declaration].Value]; known {
			all.values[id].declaration = int32(declaration)
		}
	}
	for _, v := range c.distinct {
		own, uses := &all.values[v.id], c.uses.of(v.id)
		first, _ := slices.BinarySearch(uses, int32(c.first))
		after, _ := slices.BinarySearch(uses, int32(c.last))
		nearest := unseen
		if first > 0 {
			own.above, nearest = uses[first-1], c.first-int(uses[first-1])
		}
		if after < len(uses) {
			own.below, nearest = uses[after], min(nearest, 2*(int(uses[after])-c.last))
		}
		if first < after {
			own.onLine, nearest = uses[first], 0
			all.lineWords |= v.wordBits
			// A variable of a function on the line is in scope in only a part of it.
			own.declaration = max(own.declaration, int32(c.tree.Declaration(int(c.tokens[own.onLine].owner))))
		}
		own.score = 4/(1+float32(nearest)/80) + 0.15*float32(bits.Len(uint(len(uses))))
		if own.declaration >= 0 && len(c.tree.Uses(int(own.declaration))) == 0 {
			own.score += 2
		}
	}
	if function := c.enclosing(int(c.tokens[c.first].owner), isFunction); function > 0 {
		start := c.positionAt(c.tree.Nodes[function].Start)
		for position := max(start-2, 0); position < min(start+3, len(c.tokens)) && c.markAt(position) != openParenthesis; position++ {
			if c.markAt(position) == noMark {
				all.functionWords |= c.valueAt(position).wordBits
			}
		}
	}
	all.phrases, c.copyable = c.findPhrases(), all
	return all
}

// offer is a value that the next token might be.
type offer struct {
	id    int32
	score float32
	// left and right are how many tokens agree around its best use.
	left, right int8
	// pairs and longerPairs count its uses after the same token, and after the same two.
	pairs, longerPairs int16
	projects           int16 // that made this replacement
	known              int16 // its place, from 1, among the names that fit
	calledFor, listed  bool
}

// agreementBehind counts the tokens before the next one to be written that equal those up to a position.
func (e *spanEdit) agreementBehind(position int) (length int) {
	for length < longestMatch && position >= length && e.idBefore(length+1) == e.sequence[position-length] {
		length++
	}
	return length
}

// eachContinuation visits the other places that follow the same token as the next one to be written, with how far they agree.
func (e *spanEdit) eachContinuation(visit func(position, left int)) {
	for _, use := range e.usesNear(e.idBefore(1), e.start) {
		if next := int(use) + 1; next < len(e.tokens) && (next < e.start || next > e.end) {
			visit(next, e.agreementBehind(int(use)))
		}
	}
}

// resumesAt is the position of the old token that would follow the next one to be written.
func (e *spanEdit) resumesAt() int { return min(e.cursor+1, e.end) }

// likeliestNext returns the mark, or noMark, that follows at the place which agrees best, and how far it agrees.
func (e *spanEdit) likeliestNext() (likeliest mark, bestLeft, bestRight int) {
	best := 0
	e.eachContinuation(func(position, left int) {
		right := e.agreement(e.resumesAt(), position+1, 1)
		// Of equal places, the last one above the line wins, or else the first below it.
		if score := 2*left + right; score > best || score == best && position < e.start {
			best, likeliest, bestLeft, bestRight = score, e.tokens[position].mark, left, right
		}
	})
	return likeliest, bestLeft, bestRight
}

// bestJoin says how far the file agrees anywhere with the tokens on both sides of the span's end.
func (e *spanEdit) bestJoin() (bestLeft, bestRight int) {
	e.eachContinuation(func(position, left int) {
		if right := e.agreement(e.end, position, 1); right > 0 && left+right > bestLeft+bestRight {
			bestLeft, bestRight = left, right
		}
	})
	return bestLeft, bestRight
}

// place is where a value is to be written.
type place struct {
	// old is the value that it would replace, or the empty one, and oldAt its position or -1.
	old   *value
	oldAt int
	slot  slot
	most  int
	// known has the names that fit there.
	known    []string
	complete bool
}

func (e *spanEdit) followsOperand() bool {
	behind := e.markBehind(1)
	return behind == noMark || operandEnds[behind] || e.markBehind(2).isDot()
}

func (e *spanEdit) nextPlace() place {
	at := place{old: e.intern(""), oldAt: -1, most: valuesToInsert}
	if i := slices.IndexFunc(e.tokens[e.cursor:min(e.end, e.cursor+3)], func(t token) bool { return t.mark == noMark || constantMarks[t.mark] }); i >= 0 {
		at.oldAt = e.cursor + i
		at.old, at.slot, at.most = e.valueAt(at.oldAt), e.slotAt(at.oldAt), valuesToReplace
	}
	switch followsDot := e.markBehind(1).isDot(); {
	case followsDot:
		at.slot = propertySlot
		if receiver := e.receiver(); receiver >= 0 && !e.settings.NoClues {
			at.known, at.complete = e.types.Members(receiver)
		}
	case e.followsOperand() && (at.oldAt < 0 || len(e.written) > 0):
		at.most = valuesAfterOperand
	case at.oldAt >= 0 && e.markAt(at.oldAt-1).isDot():
		at.slot = variableSlot
	}
	if at.known == nil && at.oldAt >= 0 && len(e.written) == 0 && !e.settings.NoClues {
		at.known, at.complete = e.types.Names(int(e.tokens[at.oldAt].owner))
	}
	return at
}

// receiver returns the node that stands before the dot that was last written or kept, or -1.
func (e *spanEdit) receiver() int {
	if count := len(e.written); count >= 2 {
		if w := e.written[count-2]; w.mark != thisMark {
			return int(w.node)
		} else if uses := e.usesNear(w.value, e.start); len(uses) > 0 {
			nearest, _ := slices.BinarySearch(uses, int32(e.start))
			return int(e.tokens[uses[max(nearest-1, 0)]].owner)
		}
	} else if position := e.start - 2 + count; position >= 0 {
		return e.operandEndingAt(position)
	}
	return -1
}

// rankValues returns the best values for a place.
func (e *spanEdit) rankValues(at *place) []offer {
	offers, listed := e.offers[:0], e.listedOffers[:0]
	list := func(v *value, score float32) *offer {
		for len(offers) < len(e.values) {
			offers = append(offers, offer{id: int32(len(offers))})
		}
		o := &offers[v.id]
		if !o.listed && v.mark == noMark && v.text != "" {
			o.listed, listed = true, append(listed, v.id)
		}
		o.score += score
		return o
	}
	if !e.settings.NoCopy {
		for _, v := range e.distinct {
			if v.mark == noMark && e.slotUses[v.id] != [slots]int32{} {
				list(v, e.scoreValue(at, v))
			}
		}
		e.matchSurroundings(offers)
	}
	e.listOutsideValues(at, list)
	e.offers, e.listedOffers = offers, listed

	// No score is negative, so the inverse of its bits puts the highest first.
	order := make([]uint64, 0, len(listed))
	for i, id := range listed {
		o := &offers[id]
		score := o.score + 1.2*float32(max(o.left-1, 0)) + 0.8*float32(max(o.right-1, 0)) + 0.4*float32(min(o.left, 1)+min(o.right, 1))
		if score >= leastScore || len(listed) <= 4*at.most {
			order = append(order, uint64(^math.Float32bits(score))<<32|uint64(i))
		}
	}
	slices.Sort(order)
	best := make([]offer, min(len(order), at.most))
	for i := range best {
		best[i] = offers[listed[uint32(order[i])]]
	}
	return best
}

// leastScore spares a large file the sorting of values that have nothing for them.
const leastScore = 3.5

// scoreValue is the cheap score of a value from the file.
func (e *spanEdit) scoreValue(at *place, v *value) float32 {
	own := &e.copyable.values[v.id]
	score := own.score
	switch {
	case at.slot == variableSlot && own.declaration >= 0:
		score += 3.5
	case at.slot == variableSlot && at.oldAt < 0 && e.usesIn(v, literalSlot) > 0:
		score += 1
	case at.slot == literalSlot && v.category == at.old.category:
		score += 3
	case at.slot == propertySlot && e.usesIn(v, propertySlot) > 0:
		score += 3
	case at.slot != literalSlot && v.category == name, own.declaration >= 0:
		score += 1.5
	}
	if at.oldAt < 0 {
		return score
	}
	return score + resemblance(at.old, v)
}

// resemblance is a part of the cheap score.
func resemblance(old, v *value) (score float32) {
	if old.spelling.resembles(v.spelling) {
		score += 5
	}
	if both := v.wordBits & old.wordBits; both != 0 {
		score += 1 + 4*float32(bits.OnesCount64(both))/float32(bits.OnesCount64(v.wordBits|old.wordBits))
	}
	return score
}

// matchSurroundings notes which values the file has between the same tokens.
func (e *spanEdit) matchSurroundings(offers []offer) {
	if len(offers) == 0 {
		return
	}
	note := func(position, left int) *offer {
		o, right := &offers[e.sequence[position]], e.agreement(e.resumesAt(), position+1, 1)
		if left+right > int(o.left+o.right) {
			o.left, o.right = int8(left), int8(right)
		}
		return o
	}
	e.eachContinuation(func(position, left int) {
		if o := note(position, left); left > 1 {
			o.longerPairs++
		} else {
			o.pairs++
		}
	})
	for _, use := range e.usesNear(e.idAt(e.resumesAt()), e.start) {
		if position := int(use) - 1; position >= 0 && (position < e.start-1 || position >= e.end) {
			note(position, 0)
		}
	}
}

// listOutsideValues lists those that the file need not have: the old value's usual replacements, and the names that fit the place.
func (e *spanEdit) listOutsideValues(at *place, list func(*value, float32) *offer) {
	if at.oldAt >= 0 {
		for _, r := range e.replacementsOf(unquoted(at.old.text)) {
			if isString(at.old.text) {
				r.new = quoted(r.new)
			}
			list(e.intern(r.new), 4+float32(bits.Len(uint(r.projects)))).projects = int16(r.projects)
		}
		if twin := at.old.twin(); twin != "" {
			list(e.intern(twin), 8)
		}
	}
	if e.settings.NoClues {
		return
	}
	for i, known := range at.known {
		if i >= mostKnownNames && (at.oldAt < 0 || !at.old.isNear(known)) {
			continue
		}
		v := e.intern(known)
		score := 3 + 2/(1+float32(i)/8)
		if e.countUses(v) == 0 {
			score += 2 + resemblance(at.old, v)
		}
		list(v, score).known = int16(min(i+1, math.MaxInt16))
	}
	if at.old.category == name {
		for _, similar := range e.similarStandard(at.old) {
			list(e.intern(similar), 10)
		}
	}
	for _, missing := range e.missingNames() {
		list(e.intern(missing), 10).calledFor = true
	}
}

// isNear is a quick test of whether a text might be a respelling of a value, or share a word with it.
func (v *value) isNear(text string) bool {
	text = unquoted(text)
	return v.wordBits&wordBits(text) != 0 || len(text) <= len(v.spelling.text)+2 && v.spelling.resembles(spellingOf(text))
}

func (f *spanFile) similarStandard(v *value) []string {
	similar, known := f.standardNames[v.id]
	if !known {
		similar = infer.SimilarStandard(v.text)
		f.standardNames[v.id] = similar
	}
	return similar
}

// missingNames lists what the nodes around the span call for.
func (e *spanEdit) missingNames() (names []string) {
	n := int(e.tokens[min(e.start, len(e.tokens)-1)].owner)
	for range 3 {
		if n > 0 {
			names, n = append(names, e.types.Missing(n)...), e.parent(n)
		}
	}
	return names
}

// Where a value or a phrase stands, as seen from the span.
const (
	offTheLine = iota
	beforeSpan
	inSpan
	atCursor
	rightAfterSpan
	afterSpan
	places
)

func (e *spanEdit) describePlace(start int, isWritten bool) ID {
	place := afterSpan
	switch {
	case start < e.first || start >= max(e.last, e.end):
		place = offTheLine
	case start < e.start:
		place = beforeSpan
	case start == e.cursor && start < e.end:
		place = atCursor
	case start < e.end:
		place = inSpan
	case start == e.end:
		place = rightAfterSpan
	}
	if isWritten {
		place += places
	}
	return placeInEdit.is(place)
}

// describeFit adds a node's type, and how it agrees with that of the old value and with the one that its place calls for.
func (e *spanEdit) describeFit(to *Bags, n int) {
	own := e.typeOf(n)
	if own == infer.Unknown {
		return
	}
	agreement := func(other infer.Type) int {
		switch other {
		case infer.Unknown:
			return 0
		case own:
			return 2
		}
		return 1
	}
	old, expected := infer.Unknown, infer.Unknown
	if e.cursor < e.end {
		replaced := int(e.tokens[e.cursor].owner)
		old, expected = e.types.Type(replaced), e.types.Expected(replaced)
	}
	to.add(valueType.is(int(own)), typeAgreement.is(3*agreement(old)+agreement(expected)))
}

// listValues offers values to copy.
func (e *spanEdit) listValues(out *Candidates) {
	all, at, to := e.listCopyable(), e.nextPlace(), &out.Options
	oldSegments := split(unquoted(at.old.text))
	left, right := e.valueBehind(), e.valueAhead()
	for rank, o := range e.rankValues(&at) {
		v, own := e.values[o.id], copyableValue{above: -1, below: -1, onLine: -1, declaration: -1}
		if int(o.id) < len(all.values) {
			own = all.values[o.id]
		}
		to.add(e.describeValue(v)...)
		to.add(optionRank.about(rank), likeNeighbour.is(3*likeness(v, left)+likeness(v, right)), likeLine.is(overlap(v.wordBits, all.lineWords)),
			likeFunction.is(overlap(v.wordBits, all.functionWords)), valueUses.about(e.countUses(v)))
		if at.oldAt >= 0 {
			e.describeChange(to, at.old, oldSegments, v)
			to.add(replacedByProjects.about(int(o.projects)))
		}
		e.describeKnown(to, &at, &o)
		if e.countUses(v) > 0 {
			to.add(pairOfMatches(matchAround, int(o.left), int(o.right)), leftPairUses.about(int(o.pairs)), longerPairUses.about(int(o.longerPairs)), sameSlotUses.about(e.usesIn(v, at.slot)))
			e.describeCopied(to, v, own, at.slot)
		}
		node := own.declaration
		if nearest := max(own.onLine, own.above); nearest >= 0 && (node < 0 || at.slot == propertySlot) {
			node = int32(e.operandEndingAt(int(nearest)))
		}
		e.describeFit(to, int(node))
		out.offer(action{kind: copyValue, value: v.id, node: node})
	}
}

// describeKnown adds what is known of a value from outside the file.
func (e *spanEdit) describeKnown(to *Bags, at *place, o *offer) {
	if e.settings.NoClues {
		return
	}
	known := 0
	if at.complete {
		known = 4
	} else if len(at.known) > 0 {
		known = 2
	}
	if o.known > 0 {
		known++
		to.add(listedAt.about(int(o.known) - 1))
	}
	to.add(knownToFit.is(known))
	if e.values[o.id].isStandard() {
		to.add(isStandard.when(true))
	}
	if o.calledFor {
		to.add(isCalledFor.when(true))
	}
}

func (v *value) isStandard() bool {
	if !v.standardKnown {
		v.standardKnown, v.standard = true, infer.IsStandard(unquoted(v.text))
	}
	return v.standard
}

// describeCopied adds where the file has a value, and what variable it would name.
func (e *spanEdit) describeCopied(to *Bags, v *value, own copyableValue, wanted slot) {
	at := int(own.onLine)
	if i := slices.Index(e.sequence[e.cursor:e.end], v.id); i >= 0 {
		at = e.cursor + i
	}
	to.add(e.describePlace(at, slices.ContainsFunc(e.written, func(w written) bool { return w.value == v.id })))
	if own.above >= 0 {
		to.add(usedAbove.about(e.line - e.lineAt(int(own.above))))
	}
	if own.below >= 0 {
		to.add(usedBelow.about(e.lineAt(int(own.below)) - e.line))
	}
	for _, position := range [...]int{at, int(own.above), int(own.below)} {
		if row, isShown := e.rowOf(position); isShown {
			to.add(Row.at(row))
			break
		}
	}
	if own.declaration < 0 || wanted == propertySlot {
		if use := max(own.above, own.below); use >= 0 {
			n := int(e.tokens[use].owner)
			to.add(e.typeFeature(ownerType, n), e.typeFeature(ownerGrandparentType, e.parent(e.parent(n))), scopeState.when(e.tree.Declaration(n) >= 0))
		}
		return
	}
	declaration, site := int(own.declaration), int(e.tokens[min(e.start, len(e.tokens)-1)].owner)
	state, declarator := inScope, e.parent(declaration)
	switch {
	case e.tree.Nodes[declaration].Start > int(e.tokens[min(e.start, len(e.tokens)-1)].start):
		state = declaredLater
	case e.tree.Nodes[declarator].Kind == "variable_declarator" && e.contains(declarator, site):
		state = beingDeclared
	case countUses(e.tree, declaration) == 0:
		state = inScopeUnused
	}
	to.add(scopeState.is(int(state)), scopeDepth.is(functionsBetween(e.tree, declaration, site)), e.typeFeature(ownerType, declaration), e.typeFeature(ownerParentType, declarator))
}

// valueBehind is the nearest value that is no mark before the next token, or nil.
func (e *spanEdit) valueBehind() *value {
	for places := 1; places <= 3; places++ {
		if id := e.idBefore(places); id >= 0 && e.values[id].mark == noMark {
			return e.values[id]
		}
	}
	return nil
}

// valueAhead is the same after it.
func (e *spanEdit) valueAhead() *value {
	for position := e.resumesAt(); position < e.resumesAt()+3; position++ {
		if v := e.valueAt(position); v != nil && v.mark == noMark {
			return v
		}
	}
	return nil
}

// describeSpelt opens the bag of the speller's option to finish.
func (e *spanEdit) describeSpelt(to *Bags) {
	if !e.settings.NoClues {
		to.add(isStandard.when(infer.IsStandard(unquoted(e.speller.value()))))
	}
}
