package features

import (
	"slices"
	"strings"
)

const (
	// MaxSpans bounds [Settings.Spans].
	MaxSpans = 3
	// A fix ends within so many choices, and writes at most so many tokens in a span.
	mostChoices, mostWritten = 28, 48
)

// spanStage is what the next choice decides. After the verdict, each span has a start, an end, and its tokens. A token that is spelt has pieces.
type spanStage uint8

const (
	judging spanStage = iota
	choosingStart
	choosingEnd
	writing
	choosingFirstSegment
	choosingLastSegment
	spellingPieces
	finished
)

type actionKind uint8

const (
	startSpan actionKind = iota
	endSpan
	insertAt // ends the span where it starts
	finishFix
	finishSpan // and start another
	respellToken
	copyValue
	copyPhrase
	writeMark
	writeWord
	startValue
	finishValue
	actionKinds
)

// action is what an option does.
type action struct {
	kind actionKind
	// start and end are the positions that it points at or copies.
	start, end int32
	value      int32
	// node is the expression or declaration that it copies, or -1.
	node int32
	// asCode marks a phrase that is the text at start, read as code.
	asCode bool
}

// written is a token that a fix writes.
type written struct {
	value int32
	mark  mark
	form  form
	// source is the position that it is copied or respelt from, and node is as in action. Either may be -1.
	source, node int32
}

// span replaces the tokens from start up to end.
type span struct {
	start, end int
	written    []written
}

// spanEdit is a [PartialEdit] of spans.
type spanEdit struct {
	*spanContext
	stage   spanStage
	input   []ID
	choices int
	// origin and mined say what the decoder is told of the fix after the verdict.
	origin origin
	mined  minedBy

	earlier []span
	span
	// cursor is the first token of the span that is neither written again nor replaced yet.
	cursor int
	// nesting is the brackets that the fix leaves open, beyond those that the replaced tokens did.
	nesting int

	speller speller
	spelt   written // the token that the speller is at, without its value
}

func (c *spanContext) newEdit(origin origin, mined minedBy) *spanEdit {
	input := append([]ID{nextSpanStage.is(int(judging)), hasTypes.when(c.hasTypes())}, c.clues...)
	return &spanEdit{spanContext: c, origin: origin, mined: mined, input: input}
}

func (f *spanFile) hasTypes() bool { return strings.HasPrefix(f.tree.Language.String(), "t") }

func (e *spanEdit) Input() []ID { return e.input }

func (e *spanEdit) Candidates() *Candidates {
	out := &Candidates{}
	e.listCandidates(out)
	return out
}

// listCandidates overwrites out.
func (e *spanEdit) listCandidates(out *Candidates) {
	out.reset()
	switch e.stage {
	case judging:
		for _, verdict := range [...]int{Sound, Broken, Slipped} {
			out.Options.end(spanVerdict.is(verdict))
		}
	case choosingStart:
		e.listSpanStarts(out)
	case choosingEnd:
		e.listSpanEnds(out)
	case writing:
		e.listTokens(out)
	case choosingFirstSegment:
		e.listStarts(out, &e.speller)
	case choosingLastSegment:
		e.listEnds(out, &e.speller)
	case spellingPieces:
		e.describeSpelt(&out.Options)
		e.listPieces(out, &e.speller, e.nearbyWords())
	}
}

// offer ends an option's bag.
func (c *Candidates) offer(a action) {
	c.Options.end(actionTaken.is(int(a.kind)))
	c.actions = append(c.actions, a)
}

// startsOfNext returns the positions at which the next span may start, both included.
func (e *spanEdit) startsOfNext() (first, last int) {
	if len(e.earlier) == 0 {
		return e.first, e.last
	}
	return e.earlier[len(e.earlier)-1].end + 1, e.reach
}

func (e *spanEdit) listSpanStarts(out *Candidates) {
	first, last := e.startsOfNext()
	nesting := 0
	for position := first; position <= last; position++ {
		to := &out.Options
		to.add(e.pointTo(position), markBefore.is(int(e.markAt(position-1))), ownMark.is(int(e.markAt(position))), coversLines.when(e.startsLine(position)))
		if position == e.last {
			to.add(linesBelow.is(0))
		}
		if len(e.earlier) > 0 {
			// A closing bracket or a second copy of the first change goes where these say.
			previous := &e.earlier[len(e.earlier)-1]
			nesting += e.markAt(position - 1).nesting()
			to.add(tokensSkipped.about(position-first), spanNesting.is(nesting+2), linesBelow.about(e.lineAt(position)-e.line),
				changesAnything.when(e.idAt(position) == e.idAt(previous.start)), e.typeFeature(endingNodeType, e.largestEndingAt(position-1)))
		}
		out.offer(action{kind: startSpan, start: int32(position)})
	}
}

func (e *spanEdit) lineAt(position int) int {
	return int(e.tokens[min(position, len(e.tokens)-1)].line)
}

// mostLaterEnds bounds the ends that are offered beyond the line on which a span starts.
const mostLaterEnds = 12

// endsOfSpan lists every position up to the end of the start's line. Beyond it, it lists
// the next few, those that leave the brackets balanced, and the ends of the nodes that start there.
func (e *spanEdit) endsOfSpan() (ends []int) {
	if e.start == len(e.tokens) || e.start == e.last && len(e.earlier) == 0 {
		return nil
	}
	lineEnd := min(e.firstOn(max(e.lineAt(e.start), e.line)+1), e.start+mostLineTokens)
	nesting, later := 0, 0
	for end := e.start + 1; end <= max(lineEnd, e.reach) && later < mostLaterEnds; end++ {
		if nesting += e.markAt(end - 1).nesting(); end <= lineEnd {
			ends = append(ends, end)
		} else if end <= lineEnd+2 || nesting == 0 && (e.startsLine(end) || implied[e.markAt(end)]) {
			ends, later = append(ends, end), later+1
		}
	}
	own := &e.tokens[e.start]
	for n := int(own.owner); n > 0 && e.tree.Nodes[n].Start == int(own.start); n = e.parent(n) {
		_, end := e.spanOf(n)
		if e.markAt(end) == comma {
			ends = append(ends, end+1)
		}
		ends = append(ends, max(end, e.start+1))
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

func (e *spanEdit) listSpanEnds(out *Candidates) {
	to := &out.Options
	to.add(e.pointTo(e.start))
	out.offer(action{kind: insertAt, end: int32(e.start)})
	for _, end := range e.endsOfSpan() {
		nesting, closesOwn := nestingOf(e.tokens[e.start:end])
		if !closesOwn {
			nesting = min(nesting, -1)
		}
		wholeLines := 0
		if e.startsLine(end) {
			wholeLines = 2
		}
		if e.startsLine(e.start) {
			wholeLines++
		}
		to.add(e.pointTo(end-1), spanLength.about(end-e.start), spanNesting.is(nesting+2), coversLines.is(wholeLines), linesBelow.about(e.lineAt(end-1)-e.lineAt(e.start)),
			ownMark.is(int(e.markAt(end-1))), markAfter.is(int(e.markAt(end))), e.typeFeature(coveredNodeType, e.nodeCovering(e.start, end)))
		out.offer(action{kind: endSpan, end: int32(end)})
	}
}

// idBefore is the value of the token so many places before the next one to be written, from 1.
func (e *spanEdit) idBefore(places int) int32 {
	if count := len(e.written); places <= count {
		return e.written[count-places].value
	}
	return e.idAt(e.start - places + len(e.written))
}

func (e *spanEdit) markBehind(places int) mark {
	if id := e.idBefore(places); id >= 0 {
		return e.values[id].mark
	}
	return semicolon
}

// changesSpan reports whether the tokens written so far differ from those that they replace.
func (e *spanEdit) changesSpan() bool {
	return !slices.EqualFunc(e.written, e.sequence[e.start:e.end], func(w written, id int32) bool { return w.value == id })
}

// mostRespelt is how many of a span's values are offered to be respelt.
const mostRespelt = 3

// listTokens lists the ways to finish a span and to go on with it. Marks and common words are pieces.
func (e *spanEdit) listTokens(out *Candidates) {
	to := &out.Options
	if e.changesSpan() {
		left, right := e.bestJoin()
		finish := func(kind actionKind) {
			to.add(pairOfMatches(matchAround, left, right), netNesting.is(e.nesting+3), markBefore.is(int(e.markBehind(1))), markAfter.is(int(e.markAt(e.end))))
			out.offer(action{kind: kind})
		}
		finish(finishFix)
		if len(e.earlier)+1 < e.settings.Spans && e.end < e.reach {
			finish(finishSpan)
		}
	}
	if len(e.written) >= mostWritten {
		return
	}
	out.FirstPiece, out.EndPiece = int(casings), e.pieces
	for position, offered := e.cursor, 0; position < e.end && offered < mostRespelt && !e.settings.NoSpelling; position++ {
		if e.tokens[position].mark == noMark {
			to.add(e.pointTo(position), optionRank.is(offered))
			out.offer(action{kind: respellToken, start: int32(position)})
			offered++
		}
	}
	e.listValues(out)
	if !e.settings.NoCopy {
		e.listPhrases(out)
		e.listAsCode(out)
	}
}

func (e *spanEdit) Ends(from *Candidates, class int) bool {
	option := class - e.pieces
	return e.stage == judging && option == Sound || e.stage == writing && option >= 0 && from.actions[option].kind == finishFix || e.choices+1 >= mostChoices
}

func (e *spanEdit) Choose(from *Candidates, class int) PartialEdit { return e.choose(from, class) }

func (e *spanEdit) choose(from *Candidates, class int) *spanEdit {
	next, option := *e, class-e.pieces
	next.choices++
	next.input = make([]ID, 0, 3*usualBagSize)
	if option >= 0 {
		next.input = append(next.input, from.Options.At(option)...)
	}
	switch e.stage {
	case judging:
		next.judge(option)
	case choosingStart:
		next.span, next.stage = span{start: int(from.actions[option].start)}, choosingEnd
	case choosingEnd:
		next.end, next.cursor, next.stage = int(from.actions[option].end), e.start, writing
		removed, _ := nestingOf(e.tokens[e.start:next.end])
		next.nesting -= removed
	case writing:
		if option >= 0 {
			next.act(from.actions[option])
		} else {
			next.writePiece(class)
		}
	case choosingFirstSegment:
		next.speller.start, next.stage = option, choosingLastSegment
	case choosingLastSegment:
		next.speller.end, next.speller.cursor, next.stage = e.speller.start+option, e.speller.start, spellingPieces
	case spellingPieces:
		if option == 0 {
			next.writeValue(e.intern(e.speller.value()), e.spelt)
			next.input = append(append(next.input, actionTaken.is(int(finishValue))), e.describeValue(e.values[next.idBefore(1)])...)
			next.stage = writing
		} else {
			next.input = e.choosePiece(&next.speller, from, class, next.input)
		}
	}
	next.describeState()
	return &next
}

func (e *spanEdit) judge(verdict int) {
	e.stage, e.input = choosingStart, append(e.input[:0], e.clues...)
	switch verdict {
	case Sound:
		e.stage = finished
	case Slipped:
		e.origin = mutantFix
	}
}

func (e *spanEdit) act(a action) {
	switch a.kind {
	case finishFix:
		e.stage = finished
	case finishSpan:
		e.earlier, e.stage = append(slices.Clip(e.earlier), e.span), choosingStart
	case respellToken:
		own := &e.tokens[a.start]
		e.speller, e.spelt = speller{old: split(e.values[own.value].text)}, written{form: own.form, source: a.start, node: -1}
		e.cursor, e.stage = int(a.start), choosingFirstSegment
	case copyValue:
		v := e.values[a.value]
		e.writeValue(v, written{form: v.form(), source: -1, node: a.node})
	case copyPhrase:
		if a.asCode {
			for _, own := range e.asCode(int(a.start)) {
				e.writeValue(e.values[own.value], written{form: own.form, source: -1, node: -1})
			}
			e.cursor = int(a.start) + 1
			return
		}
		for position := a.start; position < a.end; position++ {
			own := &e.tokens[position]
			e.writeValue(e.values[own.value], written{form: own.form, source: position, node: a.node})
		}
	}
}

// form guesses that of a value which is no text.
func (v *value) form() form {
	switch {
	case v.mark != noMark:
	case isString(v.text):
		return stringForm
	case v.category == number:
		return numberForm
	case strings.HasPrefix(v.text, "/"):
		return regexForm
	}
	return nameForm
}

// writePiece takes a byte or a word, which is then a whole token, or a mark, or the form of a value to spell.
func (e *spanEdit) writePiece(class int) {
	firstMark := e.vocabulary.spellingPieces()
	var text string
	switch firstWord := int(casings) + byteRows; {
	case class >= firstMark+len(marks):
		e.speller, e.spelt, e.stage = speller{}, written{form: form(class - firstMark - len(marks)), source: -1, node: -1}, spellingPieces
		if e.spelt.form == stringForm {
			e.speller = speller{old: []string{`"`, `"`}, start: 1, end: 1, cursor: 1}
		}
		e.input = append(e.input, actionTaken.is(int(startValue)))
		return
	case class >= firstMark:
		text = marks[class-firstMark]
		e.input = append(e.input, actionTaken.is(int(writeMark)), ownMark.is(class-firstMark))
	case class >= firstWord:
		text = e.vocabulary.words[class-firstWord]
	default:
		text = string([]byte{byte(class - int(casings))})
	}
	if class < firstMark {
		e.input = append(e.input, actionTaken.is(int(writeWord)), e.vocabulary.wordID(Word, text))
	}
	v := e.intern(text)
	e.writeValue(v, written{form: v.form(), source: -1, node: -1})
}

// writeValue appends a token, and moves the cursor past the old token that it repeats or replaces.
func (e *spanEdit) writeValue(v *value, w written) {
	if w.value = v.id; w.form == nameForm {
		w.mark = v.mark
	}
	e.written = append(slices.Clip(e.written), w)
	e.nesting += w.mark.nesting()
	if i := slices.Index(e.sequence[e.cursor:e.end], v.id); i == 0 || i > 0 && w.mark == noMark {
		e.cursor += i + 1
	} else if e.cursor < e.end && (w.mark == noMark) == (e.markAt(e.cursor) == noMark) && !implied[w.mark] {
		e.cursor++
	}
}

// describeState completes the decoder's input.
func (e *spanEdit) describeState() {
	if e.stage == finished {
		return
	}
	origin := int(e.mined)
	if e.origin == mutantFix {
		origin = changeOrigin.size - 1
	}
	e.input = append(e.input, nextSpanStage.is(int(e.stage)), changeOrigin.is(origin), spansMade.is(len(e.earlier)), netNesting.is(e.nesting+3))
	switch e.stage {
	case writing:
		e.input = append(e.input, tokensWritten.about(len(e.written)), tokensLeft.about(e.end-e.cursor), e.pointTo(e.cursor),
			markBefore.is(int(e.markBehind(1))), markAfter.is(int(e.markAt(e.end))), innerBracket.is(int(e.innerBracket())))
		if e.cursor < e.end {
			e.input = append(e.input, removedMark.is(int(e.markAt(e.cursor))))
		}
		if likeliest, left, right := e.likeliestNext(); left > 0 {
			e.input = append(e.input, likelyMark.is(int(likeliest)), likelyMatch.is(4*left+min(right, 3)))
		}
	case spellingPieces:
		e.input = append(append(e.input, tokenForm.is(int(e.spelt.form))), e.speller.progress()...)
		fallthrough
	case choosingFirstSegment, choosingLastSegment:
		e.input = append(e.input, e.pointTo(e.cursor))
	}
}

// innerBracket is the last one that the fix has opened and not closed.
func (e *spanEdit) innerBracket() mark {
	closed := 0
	for _, s := range slices.Backward(append(slices.Clip(e.earlier), e.span)) {
		for _, w := range slices.Backward(s.written) {
			if closed -= w.mark.nesting(); closed < 0 {
				return w.mark
			}
		}
	}
	return noMark
}

func (e *spanEdit) Result() (Result, bool) {
	// Only a source with a syntax error can need more brackets of one side.
	if e.stage != finished || e.choices == 1 || e.nesting != 0 && len(e.tree.SyntaxErrors()) == 0 {
		return Result{}, false
	}
	spans := append(slices.Clip(e.earlier), e.span)
	for _, s := range spans {
		if slices.ContainsFunc(s.written, func(w written) bool { return e.values[w.value].text == "" }) {
			return Result{}, false
		}
	}
	return Result{Patch: e.render(spans)}, true
}
