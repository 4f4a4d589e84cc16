package slicer

import (
	"fmt"
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/recovery"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// SyntaxError is a place that the parser rejects, with its repair if the parser knows one.
type SyntaxError struct {
	Line    int
	Message string
	Repair  *Repair
}

// Repair puts a text in place of a span of the source.
type Repair struct {
	Span
	Text string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("syntax error on line %d: %s", e.Line, e.Message)
}

// nearLines is how far from its cause a parser mostly notices an error.
const nearLines = 4

// SyntaxErrorNear returns the first syntax error or early error that is noticed or repaired within four lines of a line, or nil.
func (t *Tree) SyntaxErrorNear(line int) *SyntaxError {
	if _, _, err := t.LineSpan(line); err != nil {
		return nil
	}
	near := recovery.Span{Stop: len(t.Source)}
	near.Start, _ = t.syntax.LineSpan(max(line-nearLines, 1))
	if line+nearLines < t.syntax.LineCount() {
		_, near.Stop = t.syntax.LineSpan(line + nearLines)
	}
	return t.syntaxErrorIn(near)
}

func (t *Tree) syntaxErrorIn(span recovery.Span) *SyntaxError {
	found, ok := t.syntax.Diagnose(span)
	if !ok {
		return nil
	}
	problem := &SyntaxError{Line: t.Line(found.Offset), Message: found.Message}
	for _, edit := range found.Edits {
		repaired, err := t.Reparse(slices.Concat(t.Source[:edit.Start], []byte(edit.Text), t.Source[edit.Stop:]))
		// A comma makes any two expressions parse, which is seldom what was meant.
		if err == nil && !repaired.inSequence(edit.Start) {
			problem.Repair = &Repair{Span(edit.Span), edit.Text}
			break
		}
	}
	return problem
}

// inSequence reports whether the token at an offset is a comma operator.
func (t *Tree) inSequence(offset int) bool {
	tokens := t.syntax.TokensIn(offset, offset+1)
	return len(tokens) > 0 && t.Nodes[tokens[0].Owner].Kind == syntax.Sequence
}

// CheckLanguage returns an error for a source that is not code in its language, such as prose or Python:
// one with more lines that do not parse than lines that are typical of JavaScript. Broken code passes.
func (t *Tree) CheckLanguage() error {
	if t.Language == Java || t.Language.IsMarkup() {
		return nil
	}
	broken := map[int]bool{}
	for _, offset := range t.SyntaxErrors() {
		broken[t.Line(offset)] = true
	}
	if len(broken) == 0 || len(broken) <= recovery.TypicalLines(t.Source) {
		return nil
	}
	err := t.Check()
	if err == nil {
		return nil
	}
	if len(broken) == 1 { // a short source can lack any typical line
		if problem := t.syntaxErrorIn(recovery.Span{Stop: len(t.Source)}); problem != nil && problem.Repair != nil {
			return nil
		}
	}
	return fmt.Errorf("this does not look like JavaScript or TypeScript: %w", err)
}
