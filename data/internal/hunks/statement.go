package hunks

import (
	"bytes"
	"iter"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/tanto-repair/tanto/data/internal/lex"
)

// The limits of a small change. The new side may have two more lines, so that five can be wrapped in a block.
const (
	maxOldLines  = 5
	maxNewLines  = 7
	maxSpans     = 3
	maxNewTokens = 32
)

// isSmall reports whether a trimmed change lies within a few lines, and can be made by writing a few tokens in a few places.
func (c tokenChange) isSmall() bool {
	switch {
	case c.empty() || countLines(c.old.spanText()) > maxOldLines || countLines(c.new.spanText()) > maxNewLines:
		return false
	case len(c.new.list) <= maxNewTokens:
		return true
	}
	// The longest runs of unchanged tokens part the spans. The shorter ones must be written again.
	spans := lcs.DiffLines(c.old.texts(), c.new.texts())
	var unchanged []int
	for i := 1; i < len(spans); i++ {
		unchanged = append(unchanged, spans[i].ReplStart-spans[i-1].ReplEnd)
	}
	slices.Sort(unchanged)
	written := len(c.new.list)
	for _, run := range unchanged[max(0, len(unchanged)-(maxSpans-1)):] {
		written -= run
	}
	return written <= maxNewTokens
}

// texts lists the tokens, with every string in the same quotes.
func (t tokens) texts() []string {
	texts := make([]string, len(t.list))
	for i := range texts {
		if text := t.text(i); isString(text) {
			texts[i] = `"` + string(unquote(text)) + `"`
		} else {
			texts[i] = string(text)
		}
	}
	return texts
}

func isString(token []byte) bool { return len(token) >= 2 && (token[0] == '"' || token[0] == '\'') }

// gapBefore is the source between token i and the one before it: layout, comments, commas and semicolons.
func (t tokens) gapBefore(i int) []byte {
	start, stop := 0, len(t.source)
	if i > 0 {
		start = t.list[i-1].Stop
	}
	if i < len(t.list) {
		stop = t.list[i].Start
	}
	return t.source[start:stop]
}

// startsLine is also true at both ends of the list.
func (t tokens) startsLine(i int) bool {
	return i == 0 || i == len(t.list) || bytes.IndexByte(t.gapBefore(i), '\n') >= 0
}

// lineOf gives the last token's line for an index past the end.
func (t tokens) lineOf(i int) int {
	if len(t.list) == 0 {
		return 1
	}
	return bytes.Count(t.source[:t.list[min(i, len(t.list)-1)].Start], []byte("\n")) + 1
}

// window is a change together with the tokens around it.
type window struct {
	tokenChange
	lines   hunk
	changed tokenChange // trimmed
	prefix  int         // the number of tokens before the change
}

func windowOf(buggy, fixed []byte) window {
	w := window{lines: changedLines(buggy, fixed)}
	w.tokenChange = tokenChange{}.rescan(buggy, fixed, w.lines.old, contextTokens)
	w.changed, w.prefix = w.trimmedAt()
	return w
}

// line is the first line of the buggy source whose tokens differ. Where whole lines are
// inserted, it is the line of the first token after them.
func (w window) line() int {
	at, whole := w.wholeLines()
	switch old, new := w.changed.old, w.changed.new; {
	case len(old.list) > 0 && len(new.list) > 0 && old.list[0].Kind == lex.TemplateText: // one token of several lines
		same, _ := CommonEnds(old.text(0), new.text(0))
		return min(w.old.lineOf(at)+bytes.Count(old.text(0)[:same], []byte("\n")), countLines(old.source))
	case at == 0 || !w.old.startsLine(at):
	case len(new.list) == 0:
	case !whole && !w.new.startsLine(at): // the line before gains tokens at its end
		at--
	case whole && hasSeparator(w.old.gapBefore(at)) && !hasSeparator(w.new.gapBefore(at)): // the insertion comes before a semicolon
		at--
	}
	return w.old.lineOf(at)
}

// hasSeparator reports whether the token before a gap is directly followed by a comma or semicolon.
func hasSeparator(gap []byte) bool { return len(gap) > 0 && (gap[0] == ';' || gap[0] == ',') }

// wholeLines finds where the change starts, and whether it only inserts or only removes whole lines.
// Trimming puts such a change too late if the lines after it start with the same tokens, so it is moved back.
func (w window) wholeLines() (start int, whole bool) {
	side, count := w.new, len(w.changed.new.list)
	if count == 0 {
		side, count = w.old, len(w.changed.old.list)
	} else if len(w.changed.old.list) > 0 {
		return w.prefix, false
	}
	for at := w.prefix; ; at-- {
		if side.startsLine(at) && side.startsLine(at+count) && closing(side.list[at:at+count], 0) == count {
			return at, true
		}
		if at == 0 || !sameToken(side.text(at-1), side.text(at+count-1)) {
			return w.prefix, false
		}
	}
}

// closing finds the first bracket from an index on that closes one opened before that index, or else the end of the list.
func closing(list []lex.Token, from int) int {
	for depth := 0; from < len(list); from++ {
		if list[from].Kind == lex.Opener {
			depth++
		} else if list[from].Kind == lex.Closer {
			if depth--; depth < 0 {
				break
			}
		}
	}
	return from
}

var declarationKeywords = []string{"import", "const", "let", "var", "function", "class", "type", "interface"}

// needsOtherHunks recognises a hunk that makes sense only with the rest of its commit. Such a hunk removes a
// declaration or an imported name, declares one that the buggy source never uses, or swaps a variable for one that it lacks.
func (w window) needsOtherHunks() bool {
	old, new := w.changed.old, w.changed.new
	if len(old.list) == 1 && len(new.list) == 1 {
		isVariable := new.list[0].Kind == lex.Word && old.list[0].Kind == lex.Word && (w.prefix == 0 || string(w.new.text(w.prefix-1)) != ".")
		return isVariable && isName(string(new.text(0))) && !hasWord(old.source, new.text(0))
	} else if len(old.list) > 0 && len(new.list) > 0 {
		return false
	}
	side, count := w.new, len(new.list)
	if count == 0 {
		side, count = w.old, len(old.list)
	}
	at, whole := w.wholeLines()
	if !side.inImport(at) && !(whole && slices.Contains(declarationKeywords, string(side.text(at)))) {
		return false
	}
	for i := at; i < at+count && len(new.list) > 0; i++ {
		if text := side.text(i); side.list[i].Kind == lex.Word && isName(string(text)) {
			return !hasWord(old.source, text)
		}
	}
	return len(new.list) == 0
}

// inImport reports whether token i is among the names of an import statement.
func (t tokens) inImport(i int) bool {
	for i--; i >= 0; i-- {
		if text := string(t.text(i)); text == "import" {
			return true
		} else if t.list[i].Kind != lex.Word && text != "{" {
			break
		}
	}
	return false
}

// hasWord reports whether a name occurs anywhere in a source, other than within a longer one.
func hasWord(source, name []byte) bool {
	for range wordEnds(source, name) {
		return true
	}
	return false
}

// wordEnds yields the offset after each occurrence of a name.
func wordEnds(source, name []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for stop := 0; ; {
			i := bytes.Index(source[stop:], name)
			if i < 0 {
				return
			}
			start := stop + i
			stop = start + len(name)
			if (start == 0 || !lex.IsWordByte(source[start-1])) && (stop == len(source) || !lex.IsWordByte(source[stop])) && !yield(stop) {
				return
			}
		}
	}
}

var keywords = setOf(`as async await break case catch class const continue default delete do else export extends false finally for from function
	if import in instanceof interface let new null of return super switch this throw true try type typeof undefined var void while yield
	any boolean never number object string unknown`)

// isName tells a word that names something from a keyword or a number.
func isName(word string) bool { return !keywords[word] && (word[0] < '0' || word[0] > '9') }
