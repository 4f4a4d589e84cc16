package tanto

import (
	"iter"
	"math"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/slicer"
)

// A model with spans makes more choices for each fix, so its search is narrower.
const (
	nodeBeam, spanBeam = 20, 14
	// Some edits will not be offered, so a search lists more than it is scored for.
	leastTop, spareNodeEdits, spareSpanEdits = 5, 5, 3
)

type decoder struct {
	model *Model
	// encode fills a search's encoded rows, and step the scores of its open hypotheses.
	encode, step func(*lineSearch) error
}

func (d *decoder) Supports() search.Options { return search.Options{Baseline: true} }

func (d *decoder) read(source *data.Source) (features.File, error) {
	if source.Tree.Language == slicer.Java {
		return nil, features.ErrJava
	}
	return d.model.NewFile(source), nil
}

func (d *decoder) Start(source *data.Source, line int) (search.Query, error) {
	suspect, err := d.Judge(source, line)
	return suspect.Query, err
}

func (d *decoder) Judge(source *data.Source, line int) (search.Suspect, error) {
	file, err := d.read(source)
	if err != nil {
		return search.Suspect{}, err
	}
	suspect, err := d.suspect(file, line, suspected)
	predict := suspect.Query
	suspect.Query = func(o search.Options) (iter.Seq[search.Prediction], error) {
		if !o.Baseline {
			return predict(o)
		}
		edits, err := d.model.Baseline(source, line)
		return func(yield func(search.Prediction) bool) {
			edits(func(edit data.Edit) bool { return yield(search.Prediction{Edit: edit}) })
		}, err
	}
	return suspect, err
}

func (d *decoder) Scan(source *data.Source) (iter.Seq[search.Suspect], error) {
	file, err := d.read(source)
	shift := ordinary
	if d.model.Config.Spans > 0 {
		shift = ordinaryWithSpans
	}
	return func(yield func(search.Suspect) bool) {
		for line := 1; line <= source.Tree.Line(max(len(source.Tree.Source)-1, 0)); line++ {
			if !file.CanJudge(line) {
				continue
			}
			// An error means that the line has nothing to edit.
			if suspect, err := d.suspect(file, line, shift); err == nil && !yield(suspect) {
				return
			}
		}
	}, err
}

func (d *decoder) suspect(file features.File, line int, shift priors) (search.Suspect, error) {
	context, err := file.Context(line)
	s := &lineSearch{decoder: d, context: context}
	return search.Suspect{
		Line: line,
		Broken: func() (float64, error) {
			verdicts, err := s.judge(shift)
			if err != nil {
				return 0, err
			}
			return -math.Expm1(verdicts[features.Sound]), nil
		},
		Query: func(o search.Options) (iter.Seq[search.Prediction], error) { return s.predict(shift, o) },
	}, err
}

func (s *lineSearch) predict(shift priors, o search.Options) (iter.Seq[search.Prediction], error) {
	width, wanted := spanBeam, max(o.Top, leastTop)+spareSpanEdits
	hasSpans := s.model.Config.Spans > 0
	if !hasSpans {
		width, wanted = nodeBeam, 2*max(o.Top, leastTop)+spareNodeEdits
		if shift == suspected { // as released, its scores take the line to be broken
			shift[features.Sound] = math.Inf(-1)
		}
	}
	verdicts, err := s.judge(shift)
	if err != nil {
		return nil, err
	}
	found, err := s.run(verdicts, o.Width(width), wanted)
	// Beyond the wanted ones the list has gaps, which a wider search fills. With spans that takes too long to be worth it.
	if !o.Raw && !hasSpans {
		found = found[:min(len(found), wanted)]
	}
	return func(yield func(search.Prediction) bool) {
		for _, result := range found {
			if !yield(search.Prediction{Edit: result.Value.Edit, Patch: result.Value.Patch, Probability: result.Probability}) {
				return
			}
		}
	}, err
}
