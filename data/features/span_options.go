package features

import (
	"slices"

	"github.com/tanto-repair/tanto/data/internal/infer"
)

// This file gives features to the values that span_copying.go has chosen to offer.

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
	if o.isMeant {
		to.add(confusedWithOld.is(0))
	}
	if o.isOpposite {
		to.add(confusedWithOld.is(1))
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
