package engine

import (
	"cmp"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/tanto-repair/tanto/slicer"
)

// changeSize counts the tokens of a fix.
type changeSize struct {
	removed, inserted int
	// small is set if it replaces one token, or adds or removes one argument, `new` or `return`.
	small bool
}

// group is the change's key in Breakdown.BySize.
func (c changeSize) group() string {
	switch tokens := c.removed + c.inserted; {
	case tokens <= 2:
		return "0-2"
	case tokens <= 5:
		return "3-5"
	case tokens <= 10:
		return "6-10"
	case tokens <= 20:
		return "11-20"
	}
	return "21+"
}

// tokenList is a source's tokens, with a leaf in its canonical spelling.
// It leaves out commas and semicolons, which are often optional.
type tokenList struct {
	tree   *slicer.Tree
	tokens []slicer.Token
	texts  []string
}

func listTokens(tree *slicer.Tree) tokenList {
	list, source := tokenList{tree: tree}, string(tree.Source)
	for _, token := range tree.Tokens() {
		if text := cmp.Or(tree.Nodes[token.Owner].Value, source[token.Start:token.Stop]); text != "," && text != ";" {
			list.tokens, list.texts = append(list.tokens, token), append(list.texts, text)
		}
	}
	return list
}

func measureChange(buggy, fixed *slicer.Tree) (c changeSize) {
	before, after := listTokens(buggy), listTokens(fixed)
	hunks := lcs.DiffLines(before.texts, after.texts)
	for _, hunk := range hunks {
		c.removed += hunk.End - hunk.Start
		c.inserted += hunk.ReplEnd - hunk.ReplStart
	}
	switch {
	case c.removed == 1 && c.inserted == 1:
		// The rest must be equal, or else a token was removed in one place and inserted in another.
		next := commonPrefix(before.texts, after.texts) + 1
		c.small = slices.Equal(before.texts[next:], after.texts[next:])
	case c.removed == 0 && c.inserted > 0:
		c.small = after.hasOneSmallPartMore(before)
	case c.inserted == 0 && c.removed > 0:
		c.small = before.hasOneSmallPartMore(after)
	}
	return c
}

func commonPrefix(a, b []string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// hasOneSmallPartMore says whether the list is the shorter one with an argument, `new` or `return` put in.
func (l tokenList) hasOneSmallPartMore(shorter tokenList) bool {
	extra, prefix := len(l.texts)-len(shorter.texts), commonPrefix(l.texts, shorter.texts)
	if !slices.Equal(l.texts[prefix+extra:], shorter.texts[prefix:]) {
		return false
	}
	// Where tokens repeat, as in f(a, a.b), the extra ones may also start earlier.
	for first := prefix; ; first-- {
		if extra == 1 && (l.texts[first] == "new" || l.texts[first] == "return") || l.isArgument(first, first+extra-1) {
			return true
		}
		if first == 0 || l.texts[first-1] != l.texts[first-1+extra] {
			return false
		}
	}
}

// isArgument says whether the tokens from first to last make up one argument of a call.
func (l tokenList) isArgument(first, last int) bool {
	nodes, start, stop := l.tree.Nodes, int(l.tokens[first].Start), int(l.tokens[last].Stop)
	for n := int(l.tokens[first].Owner); n > 0 && nodes[n].Start == start; n = nodes[n].Parent {
		if nodes[n].Stop == stop && nodes[nodes[n].Parent].Kind == "arguments" {
			return true
		}
	}
	return false
}
