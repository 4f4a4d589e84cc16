package baseline

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/search"
)

const defaultBeam = 25

type decoder struct {
	model *Model
	// encode fills a search's memory and opens its first hypothesis. step scores the open ones.
	encode, step func(*lineSearch) error
}

func (*decoder) Supports() search.Options { return search.Options{} }

func (d *decoder) Start(source *data.Source, number int) (search.Query, error) {
	if _, _, err := source.Tree.LineSpan(number); err != nil {
		return nil, err
	}
	code, err := data.ReadCode(source.Tree.Language, string(source.Tree.Source))
	if err != nil {
		return nil, err
	}
	line := linefeatures.NewLine(code, number, d.model.config.window())
	if err := linefeatures.CheckLength(number, len(d.model.design.pieces(line.Buggy)), d.model.config.MaxLine); err != nil {
		return nil, err
	}
	return func(o search.Options) (iter.Seq[search.Prediction], error) {
		width := o.Width(defaultBeam)
		found, err := d.search(line, width, max(width, o.Top))
		return func(yield func(search.Prediction) bool) {
			for _, r := range found {
				patch, err := code.Rewrite(number, text(line.Buggy, r.tokens))
				if err == nil && !yield(search.Prediction{Patch: patch, Probability: r.probability}) {
					return
				}
			}
		}, err
	}, nil
}

// lineSearch is the state of one line's search, and a job for the device.
type lineSearch struct {
	*decoder
	view   View
	width  int
	memory search.Encoded
	open   []hypothesis
	steps  int // taken so far
}

func (s *lineSearch) Rows() int { return s.view.rows() + len(s.open) }

type hypothesis = search.Hypothesis[state]

// state is a partly written line.
type state struct {
	written []int32
	last    int32 // the class that the next step reads
	carried search.Encoded
	softmax search.Softmax // of the next class
}

// rewrite is a new version of the line.
type rewrite struct {
	tokens      []string
	probability float64
}

// search returns lines that differ from the buggy one, likeliest first.
func (d *decoder) search(line Line, width, wanted int) ([]rewrite, error) {
	s := &lineSearch{decoder: d, view: d.model.read(line), width: width}
	if err := d.encode(s); err != nil {
		return nil, err
	}
	for _, class := range s.view.Before {
		if err := d.step(s); err != nil {
			return nil, err
		}
		s.open[0].State.last = class
	}
	// A result is some classes, and its key leads to the lines that those may stand for.
	buggy, meanings := Tokens(line.Buggy), map[string][][]string{}
	results, err := search.Beam[state, string]{
		Width: width, Wanted: wanted, Step: s.continuations, Extend: s.extend,
		Finish: func(e state) (string, bool) {
			key := fmt.Sprint(e.written)
			meanings[key] = slices.DeleteFunc(s.view.Decode(e.written), func(tokens []string) bool { return slices.Equal(tokens, buggy) })
			return key, len(meanings[key]) > 0
		},
	}.Search(s.open)
	var found []rewrite
	for _, result := range results {
		for _, tokens := range meanings[result.Value] {
			found = append(found, rewrite{tokens, result.Probability / float64(len(meanings[result.Value]))})
		}
	}
	slices.SortStableFunc(found, func(a, b rewrite) int { return cmp.Compare(b.probability, a.probability) })
	return found[:min(len(found), wanted)], err
}

func (s *lineSearch) extend(e state, class int) state {
	if e.last = int32(class); e.last != s.view.After[0] {
		e.written = append(slices.Clip(e.written), e.last)
	}
	return e
}

func (s *lineSearch) continuations(open []hypothesis, floor float64) (all []search.Continuation, err error) {
	s.open = open
	if err := s.step(s); err != nil {
		return nil, err
	}
	for from, h := range open {
		softmax, end := h.State.softmax, s.view.After[0]
		if err := softmax.Check(); err != nil {
			return nil, err
		}
		if copier, copies := s.model.network.(Copier); copies {
			softmax = copier.Merge(s.view, softmax)
		}
		classes := []int32{end}
		if len(h.State.written) < s.model.config.MaxLine {
			classes = append(classes, softmax.Best(s.width, floor-h.LogP, s.view.CanWrite)...)
		}
		for _, class := range classes {
			all = append(all, search.Continuation{From: int32(from), Class: class, Ends: class == end, LogP: h.LogP + softmax.LogP(int(class))})
		}
	}
	return all, nil
}
