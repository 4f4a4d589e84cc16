package katana

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/search"
)

const (
	defaultBeam = 20
	// maxNodes holds a search to about a gigabyte.
	maxNodes = 200_000
	// Many edits give no patch, since they do not parse or repeat another. So a search lists far more than it is asked for.
	leastListed, listedPerPatch = 1000, 20
)

type decoder struct {
	model *Model
	score [stages]func(*graphSearch) error
}

// NewDecoder compiles a program for each stage. Searches that are at the same stage share a batch.
func (m *Model) NewDecoder(r *search.Runtime) search.Decoder {
	d := &decoder{model: m}
	for at := range stages {
		d.score[at] = m.compileStage(r, at)
	}
	return d
}

func (d *decoder) Supports() search.Options { return search.Options{Anywhere: true} }

func (d *decoder) Start(source *data.Source, line int) (search.Query, error) {
	site, err := source.Site(line, d.model.Context)
	if err != nil {
		return nil, err
	} else if len(site.Graph.Types) > maxNodes {
		return nil, fmt.Errorf("the context of line %d has %d nodes, and the limit is %d", line, len(site.Graph.Types), maxNodes)
	}
	return func(o search.Options) (iter.Seq[search.Prediction], error) {
		s := d.newSearch(site.Graph, func(edit data.Edit) bool {
			return site.Allows(edit.Node, edit.Op) && (o.Anywhere || site.OnLine(edit))
		})
		results, err := s.run(o.Width(defaultBeam), leastListed+listedPerPatch*o.Top)
		return func(yield func(search.Prediction) bool) {
			for _, result := range results {
				inGraph := s.edit(result.Value)
				edit, err := site.InSource(inGraph)
				p := search.Prediction{Edit: edit, Probability: result.Probability}
				if result.Value[valueStage] == data.Unknown {
					p.MatchesUnknown = func(fixed []byte) bool { return d.matchesUnknown(site, inGraph, fixed) }
				}
				if err == nil && !yield(p) {
					return
				}
			}
		}, err
	}, nil
}

// matchesUnknown says whether an edit is the true one but for a value that is in neither the graph nor the vocabulary.
func (d *decoder) matchesUnknown(site *data.Site, edit data.Edit, fixed []byte) bool {
	truth, inGraph, err := site.Label(fixed)
	edit.Value = truth.Value
	known := slices.Contains(site.Graph.Values, truth.Value) || d.model.Vocabulary.Values.Number(truth.Value) != data.Unknown
	return err == nil && inGraph && edit == truth && !known
}
