package katana

import (
	"fmt"
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/search"
)

// GraphColumns makes the architecture a search.GraphReader.
func (architecture) GraphColumns() []string { return data.GraphColumns() }

// graphPredictor searches graphs that come without their source. So it cannot tell
// which line an edit is on, or whether it parses, and allows every edit of a tree node.
type graphPredictor struct{ *decoder }

// NewGraphPredictor makes the model a search.GraphNetwork.
func (m *Model) NewGraphPredictor(r *search.Runtime) search.GraphPredictor {
	return graphPredictor{m.NewDecoder(r).(*decoder)}
}

// best lists distinct edits, likeliest first, until it has o.Top whose value is not UNKNOWN.
func (p graphPredictor) best(g *data.Graph, o search.Options) (edits []search.Prediction, err error) {
	if len(g.Types) > maxNodes {
		return nil, fmt.Errorf("graph %q has %d nodes, and the limit is %d", g.ID, len(g.Types), maxNodes)
	}
	s := p.newSearch(g, func(data.Edit) bool { return true })
	results, err := s.run(o.Width(defaultBeam), listedPerPatch*o.Top)
	known := 0
	for i := 0; i < len(results) && known < o.Top; i++ {
		edit := s.edit(results[i].Value)
		// A value that is in both the graph and the vocabulary gives one edit twice.
		if slices.ContainsFunc(edits, func(earlier search.Prediction) bool { return earlier.Edit == edit }) {
			continue
		}
		edits = append(edits, search.Prediction{Edit: edit, Probability: results[i].Probability})
		if !hasUnknownValue(edits[len(edits)-1]) {
			known++
		}
	}
	return edits, err
}

func hasUnknownValue(p search.Prediction) bool {
	return (p.Op == data.AddNode || p.Op == data.RepVal) && p.Value == ""
}

// eachGraph yields what `answer` makes of each of a file's graphs and its best edits.
func eachGraph[T any](p graphPredictor, path string, withEdits bool, o search.Options, answer func(*data.Graph, []search.Prediction) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for g, err := range data.ReadGraphs(path, withEdits) {
			var edits []search.Prediction
			if err == nil {
				edits, err = p.best(g, o)
			}
			if err != nil {
				yield(*new(T), err)
				return
			} else if !yield(answer(g, edits), nil) {
				return
			}
		}
	}
}

func (p graphPredictor) Predict(path string, o search.Options) iter.Seq2[search.GraphAnswer, error] {
	return eachGraph(p, path, false, o, func(g *data.Graph, edits []search.Prediction) search.GraphAnswer {
		return search.GraphAnswer{ID: g.ID, Edits: append([]search.Prediction{}, slices.DeleteFunc(edits, hasUnknownValue)...)}
	})
}

// Judge takes every graph, since these files have no masks.
func (p graphPredictor) Judge(path, _ string, o search.Options) iter.Seq2[search.Judgement, error] {
	return eachGraph(p, path, true, o, func(g *data.Graph, edits []search.Prediction) (j search.Judgement) {
		rankOf := func(edit data.Edit) int {
			return 1 + slices.IndexFunc(edits, func(p search.Prediction) bool { return p.Edit == edit })
		}
		lenient := g.Edit
		if !slices.Contains(g.Values, lenient.Value) && p.model.Vocabulary.Values.Number(lenient.Value) == data.Unknown {
			lenient.Value = ""
		}
		j.Lenient = rankOf(lenient)
		edits = slices.DeleteFunc(edits, hasUnknownValue)
		j.Strict = rankOf(g.Edit)
		return j
	})
}
