package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync/atomic"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// Search says how to look for patches. Zero fields take their defaults.
type Search struct {
	// Top is the most patches to return: 5 by default.
	Top int
	// Beam is the number of unfinished edits kept after each choice: 20, or 25 for a model
	// that rewrites lines, or Top if that is more.
	Beam int
	// PerSpan, if positive, spreads an edit model's beam: at most so many of its lines share a pair of pointers.
	PerSpan int
	// Anywhere lets a katana edit fall anywhere in the line's context, as in the
	// paper. By default it must be on the line.
	Anywhere bool
	// Baseline leaves out a tanto model's network, and guesses by spelling and by its table
	// of common replacements. Such patches have no score.
	Baseline bool
}

func (s Search) withDefaults() Search {
	s.Top = cmp.Or(max(s.Top, 0), 5)
	return s
}

func (s Search) beam(usual int) int { return cmp.Or(max(s.Beam, 0), max(usual, s.Top)) }

// Patch is a proposed fix, and the model's probability of its edit.
type Patch struct {
	data.Patch
	Score float64 `json:"score"`
}

// ErrInput matches, by [errors.Is], the errors of [Model.Fix] that lie with its source or line.
var ErrInput = errors.New("the source or the line cannot be used")

type inputError struct{ error }

func (e inputError) Unwrap() []error { return []error{e.error, ErrInput} }

// Fix returns the best patches for a line, counted from 1, best first. Each one
// parses, changes the code, and differs from the others.
func (m *Model) Fix(language slicer.Language, text []byte, line int, search Search) ([]Patch, error) {
	return m.FixContext(context.Background(), language, text, line, search)
}

// FixContext is Fix, but gives up between patches once the context has ended.
func (m *Model) FixContext(ctx context.Context, language slicer.Language, text []byte, line int, search Search) ([]Patch, error) {
	source, err := data.ParseSource(language, text)
	if err != nil {
		return nil, inputError{err}
	}
	return m.fix(ctx, source, line, search)
}

// FixSource is Fix for a source that is already parsed.
func (m *Model) FixSource(source *data.Source, line int, search Search) ([]Patch, error) {
	return m.fix(context.Background(), source, line, search)
}

// fixing counts the fixes under way. Only a lone one checks its patches on all cores.
var fixing atomic.Int64

func (m *Model) fix(ctx context.Context, source *data.Source, line int, search Search) ([]Patch, error) {
	if err := m.CanSearch(search); err != nil {
		return nil, err
	}
	fixing.Add(1)
	defer fixing.Add(-1)
	search = search.withDefaults()
	ask, err := m.predictor.read(source, line)
	if err != nil {
		return nil, inputError{err}
	}
	predictions, err := ask(search)
	if err != nil {
		return nil, err
	}
	ahead := search.Top
	if fixing.Load() > 1 {
		ahead = 0
	}
	patches := bestPatches(source, func(yield func(prediction) bool) {
		predictions(func(p prediction) bool { return ctx.Err() == nil && yield(p) })
	}, search.Top, ahead)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return patches, nil
}

func bestPatches(source *data.Source, predictions iter.Seq[prediction], most, ahead int) []Patch {
	patches := []Patch{}
	for p := range propose(source, predictions, ahead, nil) {
		if p.standsFor != nil {
			continue
		}
		if patches = append(patches, Patch{p.patch, p.probability}); len(patches) == most {
			break
		}
	}
	return patches
}
