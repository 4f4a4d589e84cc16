package features

import "slices"

// mostLabelled bounds an example's choices. Those of a longer fix are hard to guess, and cost much.
const mostLabelled = 20

// label returns the example of a change at a line, or nil if the change is none that spans can make.
func (c *comparison) label(line int, origin origin, mined minedBy) *Example {
	differences := c.differences(line, c.settings.Spans)
	if len(differences) == 0 || len(c.tokens) == 0 {
		return nil
	}
	context, err := c.context(line)
	if start := differences[0].start; err != nil || start < context.first || start > context.last || start == context.last && differences[0].end > start {
		context, err = c.context(int(c.tokens[min(start, len(c.tokens)-1)].line))
	}
	if err != nil {
		return nil
	}
	example, _ := context.label(&labeller{differences: differences, fixed: c.fixed}, origin, mined)
	return example
}

// label makes the choices that lead to a fix, as far as they reach, and returns where they end. Without differences, the line is sound.
func (c *spanContext) label(l *labeller, origin origin, mined minedBy) (*Example, *spanEdit) {
	example, candidates, e := &Example{Graph: c.Graph}, &c.listed, c.newEdit(origin, mined)
	if len(l.differences) > 0 {
		example.Options.grow(2 * usualOptions)
	}
	for e.stage != finished && e.choices < mostLabelled {
		e.listCandidates(candidates)
		class := l.choose(e, candidates)
		if class < 0 {
			break
		}
		example.addChoice(e.input, candidates, class)
		e = e.choose(candidates, class)
	}
	return example, e
}

// labeller knows the true fix.
type labeller struct {
	differences []difference
	fixed       []token
}

// choose returns the class that leads towards the fix, or -1 if none does.
func (l *labeller) choose(e *spanEdit, from *Candidates) int {
	class := func(option int) int {
		if option < 0 || option >= from.Options.Len() {
			return -1
		}
		return e.pieces + option
	}
	switch {
	case len(l.differences) == 0:
		return class(Sound)
	case e.stage == judging && e.origin == mutantFix:
		return class(Slipped)
	case e.stage == judging:
		return class(Broken)
	}
	d := l.differences[len(e.earlier)]
	switch e.stage {
	case choosingStart:
		return class(slices.IndexFunc(from.actions, func(a action) bool { return int(a.start) == d.start }))
	case choosingEnd:
		return class(slices.IndexFunc(from.actions, func(a action) bool { return int(a.end) == d.end }))
	}
	rest := l.fixed[d.newStart+len(e.written) : d.newEnd]
	if len(rest) == 0 {
		wanted := finishSpan
		if len(e.earlier)+1 == len(l.differences) {
			wanted = finishFix
		}
		return class(slices.IndexFunc(from.actions, func(a action) bool { return a.kind == wanted }))
	}
	text := e.values[rest[0].value].text
	switch e.stage {
	case writing:
		return e.labelToken(from, rest)
	case spellingPieces:
		return e.labelPiece(&e.speller, from, text)
	}
	prefix, suffix := commonEnds(e.speller.old, split(text))
	if e.stage == choosingFirstSegment {
		return class(prefix)
	}
	return class(len(e.speller.old) - suffix - e.speller.start)
}

// labelToken takes the first way that writes the next token: text read as code, the longest phrase, a mark, a
// value to copy, respelling an old value that is like it, a common word, and spelling it anew.
func (e *spanEdit) labelToken(from *Candidates, rest []token) int {
	next, v := &rest[0], e.values[rest[0].value]
	longest, copied, respelt := -1, -1, -1
	for i, a := range from.actions {
		switch length := int(a.end - a.start); a.kind {
		case copyPhrase:
			if a.asCode {
				if code := e.asCode(int(a.start)); len(code) <= len(rest) && slices.EqualFunc(code, rest[:len(code)], func(a, b token) bool { return a.value == b.value }) {
					return e.pieces + i
				}
			} else if length <= len(rest) && slices.EqualFunc(e.sequence[a.start:a.end], rest[:length], func(id int32, t token) bool { return id == t.value }) &&
				(longest < 0 || length > int(from.actions[longest].end-from.actions[longest].start)) {
				longest = i
			}
		case copyValue:
			if a.value == v.id && next.form == v.form() {
				copied = i
			}
		case respellToken:
			if old := &e.tokens[a.start]; respelt < 0 && old.form == next.form && isRespelling(e.values[old.value], v, next.form) {
				respelt = i
			}
		}
	}
	firstMark := e.vocabulary.spellingPieces()
	number := e.vocabulary.wordNumbers[v.text]
	switch isPlain := next.form <= numberForm; {
	case !from.IsOpen():
		return -1
	case longest >= 0:
		return e.pieces + longest
	case next.mark != noMark:
		return firstMark + int(next.mark)
	case copied >= 0:
		return e.pieces + copied
	case isPlain && len(v.text) == 1:
		return int(casings) + int(v.text[0])
	case respelt >= 0:
		return e.pieces + respelt
	case isPlain && number > 0 && number <= writableWords:
		return int(casings) + byteRows + number - 1
	case e.settings.NoSpelling:
		return -1
	}
	return firstMark + len(marks) + int(next.form)
}

// isRespelling reports whether an old value helps to spell a new one. A number always does.
func isRespelling(old, v *value, form form) bool {
	prefix, suffix := commonEnds(split(unquoted(old.text)), split(unquoted(v.text)))
	return form == numberForm || form >= regexForm || prefix+suffix > 0 || old.wordBits&v.wordBits != 0 || old.spelling.resembles(v.spelling)
}
