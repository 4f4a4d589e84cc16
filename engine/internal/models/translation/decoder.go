package translation

import (
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/internal/search"
)

const defaultBeam = 25

type decoder struct {
	model *Model
	// encode fills a search's encoded rows, and step the scores of its open hypotheses.
	encode, step func(*lineSearch) error
}

func (d *decoder) Supports() (o search.Options) {
	if d.model.Config.Edits {
		o.PerSpan = 1
	}
	return o
}

func (d *decoder) Start(source *data.Source, line int) (search.Query, error) {
	if _, _, err := source.Tree.LineSpan(line); err != nil {
		return nil, err
	}
	code, err := data.ReadCode(source.Tree.Language, string(source.Tree.Source))
	if err != nil {
		return nil, err
	}
	v, err := linefeatures.NewView(d.model.Pieces, d.model.Config.settings(), code, source.Tree, line)
	return func(o search.Options) (iter.Seq[search.Prediction], error) {
		width := o.Width(defaultBeam)
		found, err := d.search(v, width, max(width, o.Top), o.PerSpan)
		return func(yield func(search.Prediction) bool) {
			for _, result := range found {
				patch, err := code.Rewrite(line, result.Value)
				if err == nil && !yield(search.Prediction{Patch: patch, Probability: result.Probability}) {
					return
				}
			}
		}, err
	}, err
}

func (d *dataset) Top5(r *search.Runtime) (float64, error) {
	decoder, examples, hits := d.model.newDecoder(r), min(d.Len(), corpus.MostSearched), 0
	for number := range examples {
		e, err := d.read(number)
		if err != nil {
			return 0, err
		} else if e.View == nil {
			continue
		}
		found, err := decoder.search(e.View, 5, 5, 0)
		if err != nil {
			return 0, err
		}
		fixed := d.model.Pieces.Text(e.Fixed)
		if slices.ContainsFunc(found, func(r *search.Result[string]) bool { return r.Value == fixed }) {
			hits++
		}
	}
	return float64(hits) / float64(max(examples, 1)), nil
}
