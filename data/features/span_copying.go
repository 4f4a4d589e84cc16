package features

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer"
	"github.com/tanto-repair/tanto/data/internal/slips"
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
	// isMeant and isOpposite say that it is one of the old value's [slips.Meant] and [slips.Opposites].
	isMeant, isOpposite bool
	calledFor, listed   bool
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
	// A keyword is a value too where it names a property or an attribute.
	isValue := func(t token) bool {
		return t.mark == noMark || constantMarks[t.mark] || e.tree.Nodes[t.owner].Kind == "property_identifier"
	}
	if i := slices.IndexFunc(e.tokens[e.cursor:min(e.end, e.cursor+3)], isValue); i >= 0 {
		at.oldAt = e.cursor + i
		at.old, at.slot, at.most = e.valueAt(at.oldAt), e.slotAt(at.oldAt), valuesToReplace
	}
	switch followsDot := e.markBehind(1).isDot(); {
	case followsDot:
		at.slot = propertySlot
		if receiver := e.receiver(); receiver >= 0 && !e.settings.NoClues {
			at.known, at.complete = e.types.Members(receiver)
		} else if len(e.written) >= 2 && !e.settings.NoClues {
			at.known, at.complete = infer.MembersOfGlobal(e.values[e.idBefore(2)].text)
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
	if at.slot == variableSlot && at.most != valuesAfterOperand && !e.settings.NoClues {
		for _, name := range commonGlobals {
			if id := e.intern(name).id; !slices.ContainsFunc(best, func(o offer) bool { return o.id == id }) {
				best = append(best, offer{id: id})
			}
		}
	}
	return best
}

// commonGlobals are offered wherever a variable can stand, since a fix often brings in one that the file has not used yet.
var commonGlobals = strings.Fields("Array Boolean Date Error JSON Math Number Object Promise String parseFloat parseInt")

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
		for _, meant := range slips.Meant(at.old.text) {
			list(e.intern(meant), 7).isMeant = true
		}
		for _, opposite := range slips.Opposites(at.old.text) {
			list(e.intern(opposite), 6).isOpposite = true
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
