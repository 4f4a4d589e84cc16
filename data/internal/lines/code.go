// Package lines reads a source as lines of tokens, for the models that rewrite a line and for the analyses.
package lines

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/data/internal/edit"
	"github.com/tanto-repair/tanto/data/internal/hunks"
	"github.com/tanto-repair/tanto/data/internal/lex"
	"github.com/tanto-repair/tanto/slicer"
)

// Code is a source's tokens, without its comments. A token that spans lines is cut at their ends.
type Code struct {
	text   string
	tokens []token
	lines  int
}

type token struct{ start, stop, line int32 }

// Read takes Java's tokens from its grammar. Those of the other languages come from
// the lexer, since a parse would cost more than a training step.
func Read(language slicer.Language, text string) (*Code, error) {
	c := &Code{text: text, tokens: make([]token, 0, len(text)/5), lines: 1}
	counted := 0
	add := func(start, stop int) {
		for part := range strings.Lines(text[start:stop]) {
			if trimmed := strings.Trim(part, " \t\r\n"); trimmed != "" {
				at := start + strings.Index(part, trimmed)
				c.lines, counted = c.lines+strings.Count(text[counted:at], "\n"), at
				c.tokens = append(c.tokens, token{int32(at), int32(at + len(trimmed)), int32(c.lines)})
			}
			start += len(part)
		}
	}
	if language != slicer.Java {
		lex.EachToken(lex.ScriptsOnly(language, []byte(text)), add)
		return c, nil
	}
	tree, err := language.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	for _, node := range tree.Nodes[1:] {
		add(node.Start, node.Stop)
	}
	return c, nil
}

// Lines is the number of the last line with code.
func (c *Code) Lines() int { return c.lines }

// before counts the tokens of the lines before one.
func (c *Code) before(line int) int {
	count, _ := slices.BinarySearchFunc(c.tokens, line, func(t token, line int) int { return int(t.line) - line })
	return count
}

func (c *Code) on(line int) []token { return c.tokens[c.before(line):c.before(line+1)] }

func (c *Code) spell(t token) string { return c.text[t.start:t.stop] }

// Words lists a line's tokens. A token that follows white space starts with one space.
func (c *Code) Words(line int) []string { return c.words(c.on(line)) }

func (c *Code) words(tokens []token) []string {
	words := make([]string, len(tokens))
	for i, t := range tokens {
		switch {
		case i == 0 || tokens[i-1].stop == t.start:
			words[i] = c.spell(t)
		case c.text[t.start-1] == ' ':
			words[i] = c.text[t.start-1 : t.stop]
		default:
			words[i] = " " + c.spell(t)
		}
	}
	return words
}

// Change returns the line that alone differs in another version, and its words there, of
// which there may be none. If line is 0 it is found. The result is 0 if there is no such line.
func Change(buggy, fixed *Code, line int) (int, []string) {
	ours, theirs := buggy.tokens, fixed.tokens
	same := func(a, b token) bool { return buggy.spell(a) == fixed.spell(b) }
	shared := 0
	for shared < min(len(ours), len(theirs)) && same(ours[shared], theirs[shared]) {
		shared++
	}
	if len(ours) == 0 || shared == max(len(ours), len(theirs)) {
		return 0, nil
	}
	candidates := []int{line}
	if line == 0 {
		candidates = []int{int(ours[min(shared, len(ours)-1)].line), int(ours[max(shared-1, 0)].line)}
		// What a line gains at its end differs first from the start of the next.
		if shared > 0 && shared < len(theirs) && theirs[shared].line == theirs[shared-1].line {
			slices.Reverse(candidates)
		}
	}
	for _, line := range candidates {
		first, last := buggy.before(line), buggy.before(line+1)
		end := len(theirs) - (len(ours) - last)
		if first < last && first <= min(shared, end) && slices.EqualFunc(ours[last:], theirs[end:], same) &&
			(first == end || theirs[first].line == theirs[end-1].line) {
			return line, fixed.words(theirs[first:end])
		}
	}
	return 0, nil
}

// Rewrite returns the smallest patch after which a line's joined words are the text. It keeps
// the layout around that, and fails where it would remove a comment.
func (c *Code) Rewrite(line int, text string) (edit.Patch, error) {
	tokens := c.on(line)
	if len(tokens) == 0 || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\n\x00") {
		return edit.Patch{}, fmt.Errorf("line %d cannot become %q", line, text)
	}
	words := c.words(tokens)
	old := strings.Join(words, "")
	var offsets []int // in the source, of each byte of old and of its end
	for i, t := range tokens {
		if words[i][0] == ' ' {
			offsets = append(offsets, int(tokens[i-1].stop))
		}
		for at := t.start; at < t.stop; at++ {
			offsets = append(offsets, int(at))
		}
	}
	offsets = append(offsets, int(tokens[len(tokens)-1].stop))
	prefix, suffix := hunks.CommonEnds(old, text)
	for prefix > 0 && prefix < len(old) && !utf8.RuneStart(old[prefix]) {
		prefix--
	}
	for suffix > 0 && !utf8.RuneStart(old[len(old)-suffix]) {
		suffix--
	}
	patch := edit.Patch{Start: offsets[prefix], End: offsets[len(old)-suffix], Text: text[prefix : len(text)-suffix]}
	for i := 1; i < len(tokens); i++ {
		start, stop := int(tokens[i-1].stop), int(tokens[i].start)
		if start >= patch.Start && stop <= patch.End && strings.TrimSpace(c.text[start:stop]) != "" {
			return edit.Patch{}, fmt.Errorf("a comment of line %d would be lost", line)
		}
	}
	if text == "" {
		patch = c.withBlankLine(patch)
	}
	return patch, nil
}

// withBlankLine widens a deletion to its whole line, if it leaves nothing there.
func (c *Code) withBlankLine(patch edit.Patch) edit.Patch {
	start := strings.LastIndexByte(c.text[:patch.Start], '\n') + 1
	rest, _, ends := strings.Cut(c.text[patch.End:], "\n")
	if ends && strings.TrimSpace(c.text[start:patch.Start]+rest) == "" {
		return edit.Patch{Start: start, End: patch.End + len(rest) + 1}
	}
	return patch
}
