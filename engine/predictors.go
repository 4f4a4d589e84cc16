package engine

import (
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/tanto-repair/tanto/data"
	scene "github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/katana"
	"github.com/tanto-repair/tanto/engine/internal/tanto"
	"github.com/tanto-repair/tanto/engine/internal/translation"
	"github.com/tanto-repair/tanto/slicer"
)

// The usual beams of the models that edit a tree, and of those that rewrite a line.
const editBeam, lineBeam = 20, 25

// CanSearch refuses the settings of a search that only other models have.
func (m *Model) CanSearch(s Search) error {
	switch model := m.name; {
	case s.Baseline && model != tanto.Name:
		return errors.New("the baseline needs a tanto model's vocabulary")
	case s.Anywhere && model != katana.Name:
		return fmt.Errorf("the %s model edits the given line alone; --anywhere is for katana", model)
	case s.PerSpan > 0 && model != translation.Edits && model != translation.EditsContext:
		return fmt.Errorf("the %s model has no pointers; --per-span is for edits and edits-context", model)
	}
	return nil
}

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
		found, err := k.Search(site.Graph, search.beam(editBeam), func(edit data.Edit) bool {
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
	if source.Tree.Language == slicer.Java {
		return nil, scene.ErrJava
	}
	view, err := t.file(source).Scene(line)
	return func(search Search) (iter.Seq[prediction], error) {
		if search.Baseline {
			return func(yield func(prediction) bool) {
				for _, guess := range view.Guesses() {
					if !yield(prediction{Edit: guess.Edit}) {
						return
					}
				}
			}, nil
		}
		look, err := t.Look(view)
		if err != nil {
			return nil, err
		}
		return predict(look, search)
	}, err
}

// spareEdits makes up for those that will not be offered.
const spareEdits = 5

func predict(look *tanto.Look, search Search) (iter.Seq[prediction], error) {
	wanted := 2*max(search.Top, leastCompared) + spareEdits
	found, err := look.Search(search.beam(editBeam), wanted)
	if !search.Raw { // beyond the wanted ones the list has gaps, which a wider search fills
		found = found[:min(len(found), wanted)]
	}
	return func(yield func(prediction) bool) {
		for _, p := range found {
			if !yield(prediction{Edit: p.Edit, probability: p.Probability}) {
				return
			}
		}
	}, err
}

type linePredictor struct {
	*translation.Searcher
	network *translation.Model
	// The searcher's cache of keys serves one line at a time.
	turn *sync.Mutex
}

func (l linePredictor) read(source *data.Source, line int) (query, error) {
	if _, _, err := source.Tree.LineSpan(line); err != nil {
		return nil, err
	}
	code, err := data.ReadCode(source.Tree.Language, string(source.Tree.Source))
	if err != nil {
		return nil, err
	}
	view, err := l.network.View(code, source.Tree, line)
	return func(search Search) (iter.Seq[prediction], error) {
		l.turn.Lock()
		defer l.turn.Unlock()
		width := search.beam(lineBeam)
		found, err := l.Search(view, translation.Beam{Width: width, Wanted: max(width, search.Top), PerSpan: search.PerSpan})
		return func(yield func(prediction) bool) {
			for _, rewrite := range found {
				patch, err := code.Rewrite(line, rewrite.Text)
				if err == nil && !yield(prediction{patch: patch, probability: rewrite.Probability}) {
					return
				}
			}
		}, err
	}, err
}
