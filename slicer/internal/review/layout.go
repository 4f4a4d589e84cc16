package review

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// brokenType asks the grammar, since esbuild skips over types and accepts much there that TypeScript does not.
func (c change) brokenType() error {
	if c.new.HasTypes() && len(c.new.Errors) > len(c.old.Errors) {
		return errors.New("the patch adds a syntax error")
	}
	return nil
}

// statementAt reports whether the first token from an offset on starts a statement or a class member, and returns its first byte.
func (f *File) statementAt(offset int) (first byte, starts bool) {
	tokens := f.TokensIn(offset, len(f.Source))
	if len(tokens) == 0 {
		return 0, false
	}
	start := int(tokens[0].Start)
	for n := int(tokens[0].Owner); n > 0 && f.Nodes[n].Start == start; n = f.Parent(n) {
		starts = starts || f.IsStatement(n) || f.Kind(f.Parent(n)) == syntax.ClassBody
	}
	return f.Source[start], starts
}

// joinedStatements finds a statement, at either end of the patch, that now continues the one before it for lack of a semicolon.
func (c change) joinedStatements() error {
	start, stop := syntax.Difference(c.old.Source, c.new.Source)
	for _, at := range [][2]int{{start, start}, {stop, stop + len(c.new.Source) - len(c.old.Source)}} {
		_, started := c.old.statementAt(at[0])
		first, starts := c.new.statementAt(at[1])
		if started && !starts && strings.IndexByte("([`+-*/<", first) >= 0 && c.new.startsLine(at[1]) {
			return errors.New("the patch joins two statements that have no semicolon between them")
		}
	}
	return nil
}

// startsLine reports whether a line ends between the first token from an offset on, and the token before it.
func (f *File) startsLine(offset int) bool {
	next := len(f.Tokens) - len(f.TokensIn(offset, len(f.Source)))
	return next > 0 && f.Line(int(f.Tokens[next-1].Stop)-1) < f.Line(int(f.Tokens[next].Start))
}

// onlyWhiteSpace also covers the white space that the tree keeps, in text, strings and templates.
func (c change) onlyWhiteSpace() error {
	start, stop := syntax.Difference(c.old.Source, c.new.Source)
	before, after := c.old.Source[start:stop], c.new.Source[start:stop+len(c.new.Source)-len(c.old.Source)]
	if bytes.Equal(slices.Concat(bytes.Fields(before)...), slices.Concat(bytes.Fields(after)...)) {
		return errors.New("the patch changes only white space")
	}
	return nil
}
