package features

import (
	"bytes"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/hunks"
)

// This file turns spans of tokens into bytes, in the file's own style.

// layout is a file's habits.
type layout struct {
	omitsSemicolons bool
	quote           byte
	lineEnd         string
}

func (f *spanFile) habits() *layout {
	if f.layout != nil {
		return f.layout
	}
	var omitted, single int
	for i := range f.tokens {
		switch own := &f.tokens[i]; {
		case own.mark == semicolon && own.isOmitted():
			omitted++
		case own.mark == semicolon && f.startsLine(i+1):
			omitted--
		case own.form == stringForm && f.tree.Source[own.start] == '\'':
			single++
		case own.form == stringForm && f.markAt(i-1) != attributeEquals:
			single--
		}
	}
	f.layout = &layout{omitsSemicolons: omitted > 0, quote: '\'', lineEnd: "\n"}
	if single < 0 {
		f.layout.quote = '"'
	}
	if bytes.Contains(f.tree.Source, []byte("\r\n")) {
		f.layout.lineEnd = "\r\n"
	}
	return f.layout
}

// render returns the one patch that covers all the spans.
func (f *spanFile) render(spans []span) data.Patch {
	patch, source := f.renderSpan(spans[0]), f.tree.Source
	for _, s := range spans[1:] {
		next := f.renderSpan(s)
		patch.Text += string(source[patch.End:max(patch.End, next.Start)]) + next.Text
		patch.End = max(patch.End, next.End)
	}
	// Spaces that stay as they are need not be in the patch, nor in the way of finding equal patches.
	old := string(source[patch.Start:patch.End])
	prefix, suffix := hunks.CommonEnds(old, patch.Text)
	prefix = min(prefix, len(old)-len(strings.TrimLeft(old, " ")))
	suffix = min(suffix, len(old)-len(strings.TrimRight(old, " ")))
	return data.Patch{Start: patch.Start + prefix, End: patch.End - suffix, Text: patch.Text[prefix : len(patch.Text)-suffix]}
}

// neighbour is what decides the space beside a token.
type neighbour struct {
	mark mark
	form form
	// endsOperand holds for what an operator can follow, and isPrefix for an operator that applies to what follows it.
	endsOperand, isPrefix bool
}

func (n neighbour) then(mark mark, form form) neighbour {
	next := neighbour{mark: mark, form: form, endsOperand: mark == noMark || operandEnds[mark] || n.mark.isDot() && classOf(marks[mark][0]) == lowerLetter}
	next.isPrefix = (prefixOrPostfix[mark] || signs[mark]) && !n.endsOperand
	next.endsOperand = next.endsOperand || prefixOrPostfix[mark] && n.endsOperand
	return next
}

var (
	noSpaceAfter  = newMarkSet("( [ {@ ${ . ?. ... <@ </ =@ ` ?@")
	noSpaceBefore = newMarkSet(") ] }@ ${ . ?. , ; : >@ </ =@ `@ ?@")
	joinsOperand  = newMarkSet("( [ ` <@ ! ++ --")
	endsMarkup    = newMarkSet(">@ /> }@")
)

func spaceBetween(a, b neighbour) string {
	if a.isPrefix || noSpaceAfter[a.mark] || noSpaceBefore[b.mark] || a.form == textForm || b.form == textForm ||
		a.endsOperand && joinsOperand[b.mark] || endsMarkup[a.mark] && b.mark == tightOpenBrace || a.mark == openBrace && b.mark == closeBrace {
		return ""
	}
	return " "
}

// neighbourAt describes one of the file's tokens, or its start.
func (f *spanFile) neighbourAt(position int) neighbour {
	n := neighbour{mark: semicolon}
	for at := max(0, position-2); at <= position; at++ {
		n = n.then(f.tokens[at].mark, f.tokens[at].form)
	}
	return n
}

// gapBefore returns the bytes between a token and the one before it. The position may be the file's end.
func (f *spanFile) gapBefore(position int) (start, stop int) {
	stop = len(f.tree.Source)
	if position < len(f.tokens) {
		stop = int(f.tokens[position].start)
	}
	if position > 0 {
		return int(f.tokens[position-1].stop), stop
	}
	return stop, stop
}

func (f *spanFile) isInline(start, stop int) bool {
	return len(bytes.Trim(f.tree.Source[start:stop], " ")) == 0
}

// indentAt is that of the line on which a token starts.
func (f *spanFile) indentAt(position int) string {
	line := f.tree.Source[bytes.LastIndexByte(f.tree.Source[:f.tokens[position].start], '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (f *spanFile) renderSpan(s span) data.Patch {
	if len(s.written) == 0 {
		return f.renderRemoval(s)
	}
	text, first, last := f.spell(s)
	if final := s.written[len(s.written)-1].mark; s.start == s.end && f.startsLine(s.start) && s.start < len(f.tokens) &&
		(final == semicolon || final == comma || final == closeBrace && len(s.written) > 2 && !s.written[0].mark.isDot() && !f.neighbourAt(s.start-1).continues()) {
		return f.renderNewLine(s, text)
	}
	leftStart, leftStop := f.gapBefore(s.start)
	rightStart, rightStop := f.gapBefore(s.end)
	before, after := spaceBetween(f.neighbourAt(s.start-1), first), ""
	if s.end < len(f.tokens) {
		after = spaceBetween(last, last.then(f.tokens[s.end].mark, f.tokens[s.end].form))
	}
	leftIsInline, rightIsInline := s.start > 0 && f.isInline(leftStart, leftStop), s.end < len(f.tokens) && f.isInline(rightStart, rightStop)
	switch {
	case s.start < s.end:
	case leftIsInline && rightIsInline:
		return data.Patch{Start: leftStart, End: rightStop, Text: before + text + after}
	case s.start == len(f.tokens) || s.start > 0 && (last.endsOperand || last.mark == semicolon) && !closers[f.markAt(s.start)] && f.neighbourAt(s.start-1).endsOperand || s.start > 0 && noSpaceBefore[first.mark] || s.start > 0 && closers[f.markAt(s.start)]:
		return data.Patch{Start: leftStart, End: leftStart, Text: f.restoreSeparator(s.start-1) + before + text}
	default:
		return data.Patch{Start: rightStop, End: rightStop, Text: text + after}
	}
	// The spaces around a replacement stay as the author has them, unless the new tokens need others.
	patch := data.Patch{Start: leftStop, End: rightStart, Text: text + f.commentsIn(s)}
	oldLast := f.neighbourAt(s.end - 1)
	if leftIsInline && before != spaceBetween(f.neighbourAt(s.start-1), f.neighbourAt(s.start)) || leftIsInline && leftStart == leftStop && isWord(text) {
		patch.Start, patch.Text = leftStart, before+patch.Text
	}
	if rightIsInline && (after != spaceBetween(oldLast, f.neighbourAt(s.end)) || rightStart == rightStop && isWord(text[len(text)-1:])) {
		patch.End, patch.Text = rightStop, patch.Text+after
	}
	return patch
}

// continues reports whether an operand must follow, as it must an operator.
func (n neighbour) continues() bool {
	return !n.endsOperand && n.mark != semicolon && n.mark != openBrace && n.mark != comma && marks[n.mark] != ":"
}

// restoreSeparator returns the comma or semicolon that the source leaves out at a position, for when more is to follow on its line.
func (f *spanFile) restoreSeparator(position int) string {
	if position < 0 || !f.tokens[position].isOmitted() {
		return ""
	}
	return f.tokens[position].mark.text()
}

// commentsIn returns the comments between a span's tokens, which a replacement must not lose.
func (f *spanFile) commentsIn(s span) (comments string) {
	for position := s.start + 1; position < s.end; position++ {
		start, stop := f.gapBefore(position)
		gap := string(f.tree.Source[start:stop])
		if isCopied := copiesGap(s.written, position); strings.Contains(gap, "/") && !isCopied {
			comments += strings.TrimLeft(gap, ",;")
		}
	}
	return comments
}

func copiesGap(tokens []written, position int) bool {
	for i := 1; i < len(tokens); i++ {
		if int(tokens[i].source) == position && int(tokens[i-1].source) == position-1 {
			return true
		}
	}
	return false
}

// renderNewLine inserts a statement or an element on a line of its own.
func (f *spanFile) renderNewLine(s span, text string) data.Patch {
	start, stop := f.gapBefore(s.start)
	indent := f.indentAt(s.start)
	if s.start > 0 && closers[f.markAt(s.start)] || marks[f.markAt(s.start)] == "case" || marks[f.markAt(s.start)] == "default" {
		indent = f.indentAt(max(s.start-1, 0))
	}
	lineStart := bytes.LastIndexByte(f.tree.Source[:stop], '\n') + 1
	if lineStart < start || !f.isBlank(lineStart, stop) { // a comment or a tag is in the way
		return data.Patch{Start: stop, End: stop, Text: text + f.habits().lineEnd + indent}
	}
	if f.markAt(s.start-1) != comma || !f.tokens[s.start-1].isOmitted() {
		return data.Patch{Start: lineStart, End: lineStart, Text: indent + text + f.habits().lineEnd}
	}
	return data.Patch{Start: start, End: lineStart, Text: "," + string(f.tree.Source[start:lineStart]) + indent + strings.TrimSuffix(text, ",") + f.habits().lineEnd}
}

func (f *spanFile) isBlank(start, stop int) bool {
	return len(bytes.TrimSpace(f.tree.Source[start:stop])) == 0
}

// continuesLine reports whether a token would be read as part of the line above it, unless a semicolon ends that.
func (f *spanFile) continuesLine(position int) bool {
	return position < len(f.tokens) && !f.tokens[position].isOmitted() && strings.IndexByte("([`+-/", f.tree.Source[f.tokens[position].start]) >= 0
}

// renderRemoval takes a statement's semicolon with it, and keeps the statements around it apart.
func (f *spanFile) renderRemoval(s span) data.Patch {
	if f.startsLine(s.start) && f.markAt(s.start-1) == semicolon && f.markAt(s.end) == semicolon {
		s.end++
	}
	patch := f.removeBytes(s)
	if f.markAt(s.start-1) == semicolon && f.tokens[s.start-1].isOmitted() && f.continuesLine(s.end) {
		next := int(f.tokens[s.end].start)
		if gap := string(f.tree.Source[patch.End:next]); !strings.HasSuffix(gap, ";") {
			patch.End, patch.Text = next, patch.Text+gap+";"
		}
	}
	return patch
}

func (f *spanFile) removeBytes(s span) data.Patch {
	source := f.tree.Source
	leftStart, start := f.gapBefore(s.start)
	stop, rightStop := f.gapBefore(s.end)
	lineStart, lineStop := bytes.LastIndexByte(source[:start], '\n')+1, len(source)
	if i := bytes.IndexByte(source[stop:], '\n'); i >= 0 {
		lineStop = stop + i + 1
	}
	leftIsInline, rightIsInline := s.start > 0 && f.isInline(leftStart, start), s.end < len(f.tokens) && f.isInline(stop, rightStop)
	switch {
	case lineStart >= leftStart && lineStop <= rightStop && f.isBlank(lineStart, start) && f.isBlank(stop, lineStop) || s.start == 0 && start == 0 && f.isBlank(stop, lineStop):
		return data.Patch{Start: lineStart, End: lineStop}
	case leftIsInline && rightIsInline:
		previous := f.neighbourAt(s.start - 1)
		return data.Patch{Start: leftStart, End: rightStop, Text: spaceBetween(previous, previous.then(f.tokens[s.end].mark, f.tokens[s.end].form))}
	case leftIsInline:
		return data.Patch{Start: leftStart, End: stop}
	case rightIsInline:
		return data.Patch{Start: start, End: rightStop}
	}
	return data.Patch{Start: start, End: stop}
}

// spell returns the text of a span's new tokens, and describes the first and the last.
func (f *spanFile) spell(s span) (text string, first, last neighbour) {
	var out strings.Builder
	last = f.neighbourAt(s.start - 1)
	for i, w := range s.written {
		own := last.then(w.mark, w.form)
		switch {
		case i == 0:
			first = own
		case w.source > 0 && s.written[i-1].source == w.source-1 && w.value == f.sequence[w.source] && s.written[i-1].value == f.sequence[w.source-1]:
			start, stop := f.gapBefore(int(w.source))
			out.Write(f.tree.Source[start:stop])
		default:
			out.WriteString(spaceBetween(last, own))
		}
		endsLine := i+1 == len(s.written) && f.startsLine(s.end) && !f.continuesLine(s.end) || i+1 < len(s.written) && s.written[i+1].mark == closeBrace
		wasOmitted := s.start < s.end && f.tokens[s.end-1].isOmitted() && f.markAt(s.end-1) == w.mark
		if i == 0 || !endsLine || !wasOmitted && (w.mark != semicolon || !f.habits().omitsSemicolons) {
			out.WriteString(f.textOf(w, last.mark == attributeEquals))
		}
		last = own
	}
	return out.String(), first, last
}

// textOf gives a string the quotes of its source, or else the file's usual ones.
func (f *spanFile) textOf(w written, isAttribute bool) string {
	text := f.values[w.value].text
	switch {
	case w.mark != noMark:
		return w.mark.text()
	case w.form == textForm:
		return strings.ReplaceAll(text, "\n", f.habits().lineEnd)
	case w.form != stringForm || !isString(text):
		return text
	}
	inner, quote := unquoted(text), f.habits().quote
	if w.source >= 0 {
		quote = f.tree.Source[f.tokens[w.source].start]
	} else if isAttribute {
		quote = '"'
	}
	if strings.Count(inner, string(quote)) > strings.Count(inner, `\`+string(quote)) {
		quote ^= '"' ^ '\''
	}
	return string(quote) + inner + string(quote)
}
