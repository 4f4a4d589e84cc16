package slicer

import (
	"fmt"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
	"github.com/tanto-repair/tanto/slicer/internal/markup"
)

// Span is the bytes of a source from Start up to Stop.
type Span struct{ Start, Stop int }

// IsMarkup reports whether the language is Vue, Svelte or HTML, whose code is in <script> blocks.
func (l Language) IsMarkup() bool { return dialect.Dialect(l).IsMarkup() }

// Scripts finds a source's code without parsing it: the content of each <script> block
// in JavaScript or TypeScript for Vue, Svelte and HTML, and else the whole source.
func (l Language) Scripts(source []byte) []Span {
	if !l.IsMarkup() {
		return []Span{{0, len(source)}}
	}
	var spans []Span
	for _, script := range markup.Scan(dialect.Dialect(l), source).Scripts {
		spans = append(spans, Span{script.Start, script.Stop})
	}
	return spans
}

// ScriptLanguage is the language of the tree's nodes: for Vue, Svelte and HTML that
// of the <script> blocks, and else the tree's Language.
func (t *Tree) ScriptLanguage() Language { return Language(t.syntax.Dialect) }

// Markup is the source without the content of its <script> blocks. It is nil except for Vue, Svelte and HTML.
func (t *Tree) Markup() []byte {
	if t.syntax.Page == nil {
		return nil
	}
	text, at := []byte{}, 0
	for _, script := range t.syntax.Page.Scripts {
		text, at = append(text, t.Source[at:script.Start]...), script.Stop
	}
	return append(text, t.Source[at:]...)
}

// noCode says why a line has no token.
func (t *Tree) noCode(line int) error {
	start, stop := t.syntax.LineSpan(line)
	inScript := t.syntax.Page == nil
	for i := 0; !inScript && i < len(t.syntax.Page.Scripts); i++ {
		script := t.syntax.Page.Scripts[i]
		inScript = script.Start <= start && stop <= script.Stop
	}
	if !inScript {
		return fmt.Errorf("line %d is not in a <script> block of JavaScript or TypeScript, and only those are read in %s files", line, t.Language)
	}
	return fmt.Errorf("line %d has no code: it is blank or holds only a comment", line)
}

// UsedInMarkup reports whether leaf n names a top-level variable that a template or an
// event handler attribute uses. It is false except for Vue, Svelte and HTML.
func (t *Tree) UsedInMarkup(n int) bool {
	if t.syntax.Page == nil {
		return false
	}
	variable := t.variables()[n]
	return variable != nil && variable.Scope == 0 && t.syntax.Page.Names()[variable.Name] != markup.Unused
}
