package tanto

import (
	"iter"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/slicer"
)

const (
	usualBeam = 20
	// Some edits will not be offered, so a search lists twice as many as it is scored for, and a few more.
	leastTop, spareEdits = 5, 5
)

type decoder struct {
	model *Model
	// encode fills a search's encoded rows, and step the scores of its open hypotheses.
	encode, step func(*lineSearch) error
}

func (d *decoder) Supports() search.Options { return search.Options{Baseline: true} }

func (d *decoder) read(source *data.Source) (*features.File, error) {
	if source.Tree.Language == slicer.Java {
		return nil, features.ErrJava
	}
	return features.NewFile(source, d.model.Vocabulary, d.model.Config.Settings()), nil
}

func (d *decoder) Start(source *data.Source, line int) (search.Query, error) {
	file, err := d.read(source)
	if err != nil {
		return nil, err
	}
	context, err := file.Context(line)
	return func(o search.Options) (iter.Seq[search.Prediction], error) {
		if o.Baseline {
			return guesses(context), nil
		}
		s := &lineSearch{decoder: d, context: context}
		if err := d.encode(s); err != nil {
			return nil, err
		}
		return s.predict(o)
	}, err
}

func guesses(context *features.Context) iter.Seq[search.Prediction] {
	return func(yield func(search.Prediction) bool) {
		for edit := range context.Baseline() {
			if !yield(search.Prediction{Edit: edit}) {
				return
			}
		}
	}
}

func (s *lineSearch) predict(o search.Options) (iter.Seq[search.Prediction], error) {
	wanted := 2*max(o.Top, leastTop) + spareEdits
	found, err := s.run(o.Width(usualBeam), wanted)
	if !o.Raw { // beyond the wanted ones the list has gaps, which a wider search fills
		found = found[:min(len(found), wanted)]
	}
	return func(yield func(search.Prediction) bool) {
		for _, result := range found {
			if !yield(search.Prediction{Edit: result.Value, Probability: result.Probability}) {
				return
			}
		}
	}, err
}

func (d *decoder) Scan(source *data.Source) iter.Seq2[search.Suspect, error] {
	return func(yield func(search.Suspect, error) bool) {
		file, err := d.read(source)
		if err != nil {
			yield(search.Suspect{}, err)
			return
		}
		for line := 1; line <= source.Tree.Line(max(len(source.Tree.Source)-1, 0)); line++ {
			if !file.CanJudge(line) {
				continue
			}
			context, err := file.Context(line)
			if err != nil {
				continue // it has nothing to edit
			}
			s := &lineSearch{decoder: d, context: context}
			suspect := search.Suspect{Line: line, Query: s.predict}
			if err = d.encode(s); err == nil {
				suspect.LogOdds, err = s.suspicion()
			}
			if !yield(suspect, err) {
				return
			}
		}
	}
}
