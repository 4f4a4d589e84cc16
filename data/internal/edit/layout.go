package edit

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The text between nodes holds only keywords, punctuation, space and comments,
// so these scans need not know about strings or regular expressions.

const byteOrderMark = '\uFEFF'

func (t Tree) at(offset int, prefix string) bool {
	return offset+len(prefix) <= len(t.Source) && string(t.Source[offset:offset+len(prefix)]) == prefix
}

// pastComment returns the end of the comment at offset, or offset.
func (t Tree) pastComment(offset int) int {
	rest := t.Source[offset:]
	switch {
	case t.at(offset, "/*"):
		if end := bytes.Index(rest[2:], []byte("*/")); end >= 0 {
			return offset + end + 4
		}
		return len(t.Source)
	case t.at(offset, "//"), t.at(offset, "#!"):
		if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
			return offset + end
		}
		return len(t.Source)
	}
	return offset
}

// nextToken skips white space and comments.
func (t Tree) nextToken(offset int) int {
	for offset < len(t.Source) {
		if r, size := utf8.DecodeRune(t.Source[offset:]); isSpace(r) {
			offset += size
		} else if end := t.pastComment(offset); end > offset {
			offset = end
		} else {
			break
		}
	}
	return offset
}

// pastToken returns the end of the keyword or punctuation character at offset.
func (t Tree) pastToken(offset int) int {
	end := len(t.Source) - len(bytes.TrimLeftFunc(t.Source[offset:], isWordRune))
	return min(max(end, offset+1), len(t.Source))
}

// isSpace includes the no-break spaces that pasted code brings.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark }

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || r == '\\' || r >= utf8.RuneSelf && !isSpace(r) || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

// firstRune and lastRune give a space for empty text.
func firstRune(text []byte) rune {
	if r, size := utf8.DecodeRune(text); size > 0 {
		return r
	}
	return ' '
}

func lastRune(text []byte) rune {
	if r, size := utf8.DecodeLastRune(text); size > 0 {
		return r
	}
	return ' '
}

// pastSpaces and beforeSpaces skip spaces and tabs.
func (t Tree) pastSpaces(offset int) int {
	return len(t.Source) - len(bytes.TrimLeft(t.Source[offset:], " \t"))
}

func (t Tree) beforeSpaces(offset int) int { return len(bytes.TrimRight(t.Source[:offset], " \t")) }

func (t Tree) isBlank(start, stop int) bool {
	return start <= stop && len(bytes.TrimSpace(t.Source[start:stop])) == 0
}

// startsLine reports whether only indentation precedes offset on its line.
func (t Tree) startsLine(offset int) bool {
	before := t.Source[:t.beforeSpaces(offset)]
	return len(before) == 0 || before[len(before)-1] == '\n' || string(before) == string(byteOrderMark)
}

// endsLine reports whether only spaces follow offset on its line.
func (t Tree) endsLine(offset int) bool {
	offset = t.pastSpaces(offset)
	return offset == len(t.Source) || t.at(offset, "\n") || t.at(offset, "\r\n")
}

// pastTrailingComment skips to the end of the line if it holds no more code.
func (t Tree) pastTrailingComment(offset int) int {
	end := t.pastSpaces(offset)
	for t.pastComment(end) > end {
		end = t.pastSpaces(t.pastComment(end))
	}
	if t.endsLine(end) {
		return end
	}
	return offset
}

// lineEnd is the line end in use at offset.
func (t Tree) lineEnd(offset int) string {
	at := bytes.IndexByte(t.Source[offset:], '\n') + offset
	if at < offset {
		at = bytes.LastIndexByte(t.Source, '\n')
	}
	if at > 0 && t.Source[at-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// newLine starts a line with the indentation of the line that holds offset.
func (t Tree) newLine(offset int) string {
	start := bytes.LastIndexByte(t.Source[:offset], '\n') + 1
	return t.lineEnd(offset) + string(t.Source[start:t.pastSpaces(start)])
}

// indentStep is the file's first indentation, as a measure of one level.
func (t Tree) indentStep() string {
	for line := range bytes.Lines(t.Source) {
		code := bytes.TrimLeft(line, " \t")
		if len(code) < len(line) && len(bytes.TrimSpace(code)) > 0 && code[0] != '*' {
			return string(line[:len(line)-len(code)])
		}
	}
	return "  "
}

// stop is the end of node n, less a semicolon that starts a later line: code
// without semicolons puts one there to guard the next statement.
func (t Tree) stop(n int) int {
	node := &t.Nodes[n]
	if last := node.Stop - 1; last > node.Start && node.Value == "" && t.Source[last] == ';' && t.startsLine(last) && !t.endsLine(node.Stop) {
		end := t.pastToken(node.Start)
		if children := t.Children(n); len(children) > 0 {
			end = t.stop(children[len(children)-1])
		}
		for next := t.nextToken(end); next < last; next = t.nextToken(end) {
			end = t.pastToken(next)
		}
		return end
	}
	return node.Stop
}

// splice replaces a span by text, with a space where two tokens would fuse.
func (t Tree) splice(start, end int, text string) Patch {
	before, after := lastRune(t.Source[:start]), firstRune(t.Source[end:])
	if text == "" {
		if fuses(before, after) {
			text = " "
		}
		return Patch{start, end, text}
	}
	endsInRegex := len(text) > 2 && text[len(text)-1] == '/'
	if fuses(lastRune([]byte(text)), after) || endsInRegex && isWordRune(after) {
		text += " "
	}
	if fuses(before, firstRune([]byte(text))) {
		text = " " + text
	}
	return Patch{start, end, text}
}

func fuses(a, b rune) bool {
	return isWordRune(a) && isWordRune(b) || a == b && strings.ContainsRune("+-/", a)
}

// join makes one patch of two that do not overlap, in source order.
func (t Tree) join(first, second Patch) Patch {
	return Patch{first.Start, second.End, first.Text + string(t.Source[first.End:second.Start]) + second.Text}
}
