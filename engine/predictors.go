package engine

import (
	"errors"
	"fmt"
	"iter"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/scene"
	"github.com/tanto-repair/tanto/engine/internal/tanto"
)

type katanaPredictor struct {
	*katana.Searcher
	network *katana.Model
	context data.Context
}

// maxNodes holds a search to about a gigabyte.
const maxNodes = 200_000

func (k katanaPredictor) read(source *data.Source, line int) (query, error) {
	site, err := source.Site(line, k.context)
	if err != nil {
		return nil, err
	} else if len(site.Graph.Types) > maxNodes {
		return nil, fmt.Errorf("the context of line %d has %d nodes, and the limit is %d", line, len(site.Graph.Types), maxNodes)
	}
	return func(search Search) (iter.Seq[prediction], error) {
		if search.Baseline {
			return nil, errors.New("the baseline needs a tanto model's vocabulary")
		}
		found, err := k.Search(site.Graph, search.Beam, func(edit data.Edit) bool {
			return site.Allows(edit.Node, edit.Op) && (search.Anywhere || site.OnLine(edit))
		})
		return func(yield func(prediction) bool) {
			for p := range found {
				edit, err := site.InSource(p.Edit)
				next := prediction{Edit: edit, probability: p.Probability}
				if p.Unknown {
					next.standsFor = func(fixed []byte) bool { return k.unknownHits(site, p.Edit, fixed) }
				}
				if err == nil && !yield(next) {
					return
				}
			}
		}, err
	}, nil
}

// unknownHits reports whether an edit is the true one but for a value that is out of the model's reach.
func (k katanaPredictor) unknownHits(site *data.Site, edit data.Edit, fixed []byte) bool {
	truth, inGraph, err := site.Label(fixed)
	edit.Value = truth.Value
	return err == nil && inGraph && edit == truth && !k.network.Expresses(site.Graph, truth)
}

type tantoPredictor struct {
	*tanto.Searcher
	network *tanto.Model
}

func (t tantoPredictor) file(source *data.Source) *scene.File {
	return scene.NewFile(source, t.network.Vocabulary, t.network.Config.Settings())
}

func (t tantoPredictor) read(source *data.Source, line int) (query, error) {
	view, err := t.file(source).Scene(line)
	return func(search Search) (iter.Seq[prediction], error) {
		if search.Anywhere {
			return nil, errors.New("the tanto model edits the given line alone; --anywhere is for katana")
		}
		if search.Baseline {
			return func(yield func(prediction) bool) {
				for _, guess := range view.Guesses() {
					if !yield(prediction{Edit: guess.Edit}) {
						return
					}
				}
			}, nil
		}
		if err := t.Look(view); err != nil {
			return nil, err
		}
		return t.predict(scene.RealFix, search)
	}, err
}

// spareEdits makes up for those that will not parse.
const spareEdits = 5

// predict searches the scene that was last looked at.
func (t tantoPredictor) predict(origin scene.Origin, search Search) (iter.Seq[prediction], error) {
	found, err := t.Search(origin, search.Beam, 2*search.Top+spareEdits)
	return func(yield func(prediction) bool) {
		for _, p := range found {
			if !yield(prediction{Edit: p.Edit, probability: p.Probability}) {
				return
			}
		}
	}, err
}
