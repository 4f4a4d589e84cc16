package data

import (
	"context"
	"iter"
	"runtime"

	"github.com/tanto-repair/tanto/data/internal/lines"
	"github.com/tanto-repair/tanto/data/internal/parallel"
	"github.com/tanto-repair/tanto/slicer"
)

// Code is a source as lines of tokens, without comments.
type Code struct{ code *lines.Code }

// ReadCode cuts a source into tokens.
func ReadCode(language slicer.Language, text string) (Code, error) {
	code, err := lines.Read(language, text)
	return Code{code}, err
}

// Lines is the number of the last line with code.
func (c Code) Lines() int { return c.code.Lines() }

// Words lists a line's tokens. One that stands apart from the one before it starts with a space.
func (c Code) Words(line int) []string { return c.code.Words(line) }

// Rewrite returns the smallest patch after which a line's joined words are the text.
// It fails where the text is not one line of UTF-8, or a comment would be lost.
func (c Code) Rewrite(line int, text string) (Patch, error) {
	patch, err := c.code.Rewrite(line, text)
	return Patch(patch), err
}

// LineChange is a pair, seen as the rewriting of one line.
type LineChange struct {
	// Pair has that Line, or 0 if the change is not within one line of code.
	Pair
	Code Code // of the buggy source
	// New holds the words of the fixed line, and none if it is deleted.
	New []string
}

// LineChange finds the line that the pair rewrites.
func (p Pair) LineChange() LineChange {
	change := LineChange{Pair: p}
	language, languageErr := p.SourceLanguage()
	buggy, buggyErr := lines.Read(language, p.Buggy)
	fixed, fixedErr := lines.Read(language, p.Fixed)
	if change.Line, change.Code = 0, (Code{buggy}); languageErr == nil && buggyErr == nil && fixedErr == nil {
		change.Line, change.New = lines.Change(buggy, fixed, p.Line)
	}
	return change
}

// LineChanges gives each pair's LineChange in order, using all cores.
func LineChanges(pairs iter.Seq2[Pair, error]) iter.Seq2[LineChange, error] {
	threads := runtime.GOMAXPROCS(0)
	return parallel.Map(context.Background(), threads, 16*threads, pairs, func(_ context.Context, p Pair) (LineChange, error) { return p.LineChange(), nil })
}
