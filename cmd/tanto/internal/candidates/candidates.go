// Package candidates ranks the patches that a repair tries on a line: the model's and the templates', in one list.
package candidates

import (
	"context"
	"errors"
	"sync"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/templates"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// Hints are what is known of the failure. They are the same for all files.
type Hints struct {
	ingredients templates.Hints
	// keepsNeutral is set if a compiler or a linter failed, which a patch can satisfy without changing what the program does.
	keepsNeutral bool
}

// ReadHints takes the literals and names of the failing command's output, and the rarest words of the failing tests, as ingredients of patches.
func ReadHints(output string, tests ...templates.Test) Hints {
	return Hints{templates.ReadHints(output, tests...), diagnostic.MatchString(output)}
}

// Candidate is a patch to try.
type Candidate struct {
	data.Patch
	// Score is the probability that this is the fix, given that its line is the faulty one.
	Score float64
	// Origin is "model" or a family of templates, such as "operator": whichever gave most of the score.
	Origin string
	// LastResort marks a patch that deletes a statement, or keeps an operation but takes its effect away, as x * 1 does.
	// Such a patch often passes tests without being right, so any other that passes is better.
	LastResort bool
}

// File proposes the patches of one source. It is safe for concurrent use.
type File struct {
	model  *engine.Model
	source *data.Source
	hints  Hints

	mutex     sync.Mutex
	templates *templates.File
	// checked has, for each program that has passed Check, the first patch that gave it.
	checked map[data.Digest]data.Patch
}

// New prepares a source. With a nil model, only the templates propose.
func New(model *engine.Model, source *data.Source, hints Hints) *File {
	return &File{
		model: model, source: source, hints: hints,
		templates: templates.New(source.Tree, hints.ingredients), checked: map[data.Digest]data.Patch{source.Fingerprint(): {}},
	}
}

// modelDepth is the number of patches that the model gives for a line.
const modelDepth = 30

// Line lists the candidates for a line, best first. A line without code has none. They are yet to pass [File.Check].
func (f *File) Line(ctx context.Context, line int) ([]Candidate, error) {
	if _, _, err := f.source.Tree.LineSpan(line); err != nil {
		return nil, err
	}
	f.mutex.Lock()
	edits, err := f.templates.Line(line)
	f.mutex.Unlock()
	if err != nil {
		return nil, nil
	}
	var predicted engine.Suggestions
	if f.model != nil {
		// ErrInput means that the model finds nothing to edit here.
		predicted, err = f.model.SuggestSource(ctx, f.source, line, engine.Search{Top: modelDepth})
		if err != nil && !errors.Is(err, engine.ErrInput) {
			return nil, err
		}
	}
	return rank(f.source.Tree, predicted.Patches, edits), ctx.Err()
}

// LineChances gives the model's confidence that each line is broken. It needs a model.
func (f *File) LineChances(ctx context.Context) (map[int]float64, error) {
	return f.model.LineChances(ctx, f.source)
}
