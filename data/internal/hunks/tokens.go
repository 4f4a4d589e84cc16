package hunks

import (
	"bytes"
	"slices"
	"sort"

	"github.com/tanto-repair/tanto/data/internal/lex"
)

// tokens is a run of a source's tokens.
type tokens struct {
	source []byte
	list   []lex.Token
}

func (t tokens) text(i int) []byte { return t.source[t.list[i].Start:t.list[i].Stop] }

// spanText is the source from the first token to the last.
func (t tokens) spanText() []byte {
	if len(t.list) == 0 {
		return nil
	}
	return t.source[t.list[0].Start:t.list[len(t.list)-1].Stop]
}

// scanMore adds a token, and drops the parentheses of (a) => b, which are optional.
func (t *tokens) scanMore(s *lex.Scanner) {
	next := s.Next()
	if next.Start == next.Stop {
		return
	}
	t.list = append(t.list, next)
	if n := len(t.list); n >= 4 && s.Source[next.Start] == '=' && string(t.text(n-1)) == "=>" && string(t.text(n-4)) == "(" && string(t.text(n-2)) == ")" {
		t.list = append(t.list[:n-4], t.list[n-3], next)
	}
}

// within keeps the tokens that overlap a span of bytes, or hold an empty one.
func (t tokens) within(start, stop int) tokens {
	first := sort.Search(len(t.list), func(i int) bool { return t.list[i].Stop > start })
	last := sort.Search(len(t.list), func(i int) bool { return t.list[i].Start >= stop })
	return tokens{t.source, t.list[first:max(first, last)]}
}

func (t tokens) count(kind lex.Kind) (n int) {
	for _, token := range t.list {
		if token.Kind == kind {
			n++
		}
	}
	return n
}

// tokenChange is some tokens, and those that take their place.
type tokenChange struct{ old, new tokens }

// rescan finds the tokens of the lines that differ, of those between, and at
// least margin more on either side. It overwrites c's lists, to save allocating.
func (c tokenChange) rescan(buggy, fixed []byte, lines span, margin int) tokenChange {
	// A margin is doubled, since scanMore may drop half of it.
	ours, ahead := lex.Scanner{Source: buggy}, lex.Scanner{Source: buggy}
	for passed, mark := 1, ours; ahead.Next().Stop < lines.start; passed++ {
		if margin == 0 {
			ours = ahead
		} else if passed%(2*margin) == 0 {
			ours, mark = mark, ahead
		}
	}
	theirs := ours
	theirs.Source = fixed
	change := tokenChange{tokens{buggy, c.old.list[:0]}, tokens{fixed, c.new.list[:0]}}
	// Scan until both scanners are at the same place in the common suffix.
	for ours.Offset < lines.stop || len(buggy)-ours.Offset != len(fixed)-theirs.Offset {
		if len(buggy)-ours.Offset >= len(fixed)-theirs.Offset {
			change.old.scanMore(&ours)
		} else {
			change.new.scanMore(&theirs)
		}
	}
	for range 2 * margin {
		change.old.scanMore(&ours)
		change.new.scanMore(&theirs)
	}
	return change
}

// trimmed leaves out the tokens that both sides start or end with.
func (c tokenChange) trimmed() tokenChange {
	c, _ = c.trimmedAt()
	return c
}

// trimmedAt also counts the tokens that it drops from the start.
func (c tokenChange) trimmedAt() (_ tokenChange, prefix int) {
	for ; len(c.old.list) > 0 && len(c.new.list) > 0 && sameToken(c.old.text(0), c.new.text(0)); prefix++ {
		c.old.list, c.new.list = c.old.list[1:], c.new.list[1:]
	}
	for i, j := len(c.old.list)-1, len(c.new.list)-1; min(i, j) >= 0 && sameToken(c.old.text(i), c.new.text(j)); i, j = i-1, j-1 {
		c.old.list, c.new.list = c.old.list[:i], c.new.list[:j]
	}
	return c, prefix
}

func sameToken(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	requoted := a[0] == '"' && b[0] == '\'' || a[0] == '\'' && b[0] == '"'
	return requoted && min(len(a), len(b)) >= 2 && bytes.Equal(unquote(a), unquote(b))
}

func unquote(quoted []byte) []byte {
	inner := bytes.ReplaceAll(quoted[1:len(quoted)-1], []byte(`\'`), []byte(`'`))
	return bytes.ReplaceAll(inner, []byte(`\"`), []byte(`"`))
}

func (c tokenChange) empty() bool { return len(c.old.list)+len(c.new.list) == 0 }

// balanced reports whether the change leaves as many brackets open as there were.
func (c tokenChange) balanced() bool {
	return c.old.count(lex.Opener)-c.old.count(lex.Closer) == c.new.count(lex.Opener)-c.new.count(lex.Closer)
}

// A value has at most three tokens, as -1e-3 and `a` do. An inserted one may also bring an =.
const (
	maxValueTokens  = 3
	maxInsertTokens = 4
)

// mayBeOneNode is false only where a trimmed change is too much for one edit.
func (c tokenChange) mayBeOneNode() bool {
	removed, added := len(c.old.list), len(c.new.list)
	switch {
	case added == 0, added == 1 && c.new.list[0].Kind == lex.TemplateText: // removing ${a} joins two texts
		return true
	case removed == 0 && added <= maxInsertTokens && c.new.isValue():
		return true
	case max(removed, added) <= maxValueTokens && c.old.isValue() && c.new.isValue():
		return true
	}
	return c.new.mayBeMarkupText() && (removed == 0 || c.old.mayBeMarkupText() || bytes.ContainsAny(c.old.spanText(), "<{"))
}

// isValue reports whether the tokens have at most one name or literal, besides the words that introduce one.
func (t tokens) isValue() bool {
	values := 0
	for i, token := range t.list {
		number := token.Kind == lex.Word && i > 0 && t.text(i)[0] <= '9' && t.text(i)[0] >= '0' && t.text(0)[0] <= '9'
		if token.Kind <= lex.TemplateText && !number && !slices.Contains([]string{"as", "extends"}, string(t.text(i))) {
			values++
		}
	}
	return values <= 1
}

// mayBeMarkupText reports whether the tokens could be inside one run of JSX text.
func (t tokens) mayBeMarkupText() bool {
	const delimiters = "<>{}"
	start, stop := t.list[0].Start, t.list[len(t.list)-1].Stop
	if bytes.ContainsAny(t.source[start:stop], delimiters) {
		return false
	}
	before, after := bytes.LastIndexAny(t.source[:start], delimiters), bytes.IndexAny(t.source[stop:], delimiters)
	if after += stop; before < 1 || after < stop {
		return false
	}
	switch string([]byte{t.source[before], t.source[after]}) {
	case "><", ">{", "}<":
		return t.source[before-1] != '=' && bytes.Contains(t.source[after:], []byte("</"))
	case "}{":
		return !bytes.ContainsAny(t.source[before:after], "=(") && bytes.Contains(t.source[after:], []byte("</"))
	}
	return false
}
