package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/slicer"
)

// Search says how to look for patches. Zero fields take their defaults.
type Search struct {
	// Top is the most patches to return: 5 by default.
	Top int
	// Beam is the number of unfinished edits kept after each choice: 14 for a tanto model with spans,
	// 25 for a model that rewrites lines, and else 20; or Top if that is more.
	Beam int
	// PerSpan, if positive, spreads an edit model's beam: at most so many of its lines share a pair of pointers.
	PerSpan int
	// Anywhere lets a katana edit fall anywhere in the line's context, as in the
	// paper. By default it must be on the line.
	Anywhere bool
	// Baseline leaves out a tanto model's network, and guesses by spelling and by its table
	// of common replacements. Such patches have no score.
	Baseline bool
	// Raw keeps every patch that parses, harmful ones too, in the model's own order. It is for comparing models.
	Raw bool
}

func (s Search) withDefaults() Search {
	s.Top = cmp.Or(max(s.Top, 0), 5)
	return s
}

// Patch is a proposed fix, and the chance that it is right.
type Patch struct {
	data.Patch
	Score float64 `json:"score"`
}

// ErrInput matches, by [errors.Is], the errors of [Model.Fix] that lie with its source or line.
var ErrInput = errors.New("the source or the line cannot be used")

type inputError struct{ error }

func (e inputError) Unwrap() []error { return []error{e.error, ErrInput} }

// Fix returns the best patches for a line, counted from 1, best first. Each one
// parses, differs from the others, and passes [data.Source.Review].
func (m *Model) Fix(language slicer.Language, text []byte, line int, search Search) ([]Patch, error) {
	return m.FixContext(context.Background(), language, text, line, search)
}

// FixContext is Fix, but gives up between patches once the context has ended.
func (m *Model) FixContext(ctx context.Context, language slicer.Language, text []byte, line int, search Search) ([]Patch, error) {
	answer, err := m.Suggest(ctx, language, text, line, search)
	return answer.Patches, err
}

// FixSource is Fix for a source that is already parsed.
func (m *Model) FixSource(source *data.Source, line int, search Search) ([]Patch, error) {
	answer, err := m.SuggestSource(context.Background(), source, line, search)
	return answer.Patches, err
}

// Suggestions are the patches for a line, and what else its author should know.
type Suggestions struct {
	Patches []Patch
	// Warning names a syntax error on or near the line, or is empty.
	Warning string
	// Broken is the probability that the line is broken at all, or 0 from a model that cannot tell.
	// The patches' scores allow for it, apart from those of a tanto model without spans.
	Broken float64
}

// Suggest is FixContext, and also warns of a syntax error.
func (m *Model) Suggest(ctx context.Context, language slicer.Language, text []byte, line int, search Search) (Suggestions, error) {
	if err := ctx.Err(); err != nil {
		return Suggestions{}, err
	}
	source, err := data.ParseSource(language, text)
	if err != nil {
		return Suggestions{}, inputError{err}
	}
	return m.SuggestSource(ctx, source, line, search)
}

// fixing counts the fixes under way. Only a lone one checks its patches on all cores.
var fixing atomic.Int64

// SuggestSource is Suggest for a source that is already parsed.
func (m *Model) SuggestSource(ctx context.Context, source *data.Source, line int, search Search) (Suggestions, error) {
	if err := m.CanSearch(search); err != nil {
		return Suggestions{}, err
	}
	if err := ctx.Err(); err != nil {
		return Suggestions{}, err
	}
	fixing.Add(1)
	defer fixing.Add(-1)
	r, ask, err := m.read(source, line, search.withDefaults())
	if err != nil {
		return Suggestions{}, inputError{err}
	}
	if fixing.Load() == 1 {
		r.ahead = r.search.Top
	}
	best, err := r.best(ctx, ask)
	if err != nil {
		return Suggestions{}, err
	}
	answer := Suggestions{Patches: []Patch{}}
	for _, p := range best {
		if p.MatchesUnknown == nil {
			answer.Patches = append(answer.Patches, Patch{p.Patch, p.Probability})
		}
	}
	if r.syntaxError != nil {
		answer.Warning = r.syntaxError.Error()
	}
	if r.judge != nil && !search.Baseline {
		answer.Broken, err = r.judge()
		if len(answer.Patches) > 0 { // the checks may have found a defect that the model has not
			answer.Broken = max(answer.Broken, answer.Patches[0].Score)
		}
	}
	return answer, err
}

// read fails where the source or the line cannot be used.
func (m *Model) read(source *data.Source, line int, search Search) (ranking, query, error) {
	if err := source.Tree.CheckLanguage(); err != nil && !search.Raw {
		return ranking{}, nil, err
	}
	r := ranking{source: source, line: line, search: search}
	if !search.Raw {
		r.syntaxError = source.Tree.SyntaxErrorNear(line)
	}
	ask, judge, err := m.start(source, line)
	if err == nil && r.syntaxError == nil {
		r.judge = judge
	}
	if err != nil && r.syntaxError != nil && r.syntaxError.Repair != nil {
		// The model finds nothing to edit on a line such as a stray bracket, but the parser does.
		return r, func(searchOptions) (iter.Seq[prediction], error) { return slices.Values([]prediction{}), nil }, nil
	}
	return r, ask, err
}

// start featurises a line. judge gives the probability that it is broken, and is nil for a model that cannot tell.
func (m *Model) start(source *data.Source, line int) (ask query, judge func() (float64, error), err error) {
	if scanner, can := m.decoder.(search.Scanner); can {
		suspect, err := scanner.Judge(source, line)
		return suspect.Query, suspect.Broken, err
	}
	ask, err = m.decoder.Start(source, line)
	return ask, nil, err
}
