package katana

import (
	"iter"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
)

// Prediction is a complete edit.
type Prediction struct {
	data.Edit
	Probability float64
	// Unknown is set when the value is in neither the graph nor the vocabulary.
	// Such a prediction gives no patch.
	Unknown bool
}

// Expresses says whether the value that a graph's edit writes is within the model's reach.
func (m *Model) Expresses(g *data.Graph, edit data.Edit) bool {
	return slices.Contains(g.Values, edit.Value) || m.Vocabulary.Values.Number(edit.Value) != data.Unknown
}

// Permits says whether an edit's op, node and sibling are worth trying.
type Permits func(data.Edit) bool

// search is the state of one graph's search, and a job for the device.
type search struct {
	model    *Model
	graph    *data.Graph
	sample   *data.Sample
	children [][]int32 // of each node, in order
	// The encoder's results, on their way to the later stages.
	nodes, state []float32

	at       stage
	choosing []hypothesis
	scores   []classScores // of each of those
}

func (s *search) Rows() int { return len(s.graph.Types) + len(s.choosing) }

// Search returns edits, likeliest first. After each choice it keeps the `width`
// best unfinished edits. Finished ones are all kept, and sorted only as far as
// they are read, so that the caller can pass over those that give no patch.
func (searcher *Searcher) Search(g *data.Graph, width int, permits Permits) (iter.Seq[Prediction], error) {
	s := &search{model: searcher.model, graph: g, sample: data.NewSample(g, searcher.model.Vocabulary), children: childrenOf(g)}
	open := []hypothesis{{choices: noChoices}}
	var finished queue
	for at := range stages {
		var next queue
		s.at, s.choosing, s.scores = at, nil, nil
		for _, h := range open {
			if h.choices.needs(at) {
				s.choosing = append(s.choosing, h)
			} else {
				next = append(next, h)
			}
		}
		if len(s.choosing) == 0 {
			continue
		}
		if err := searcher.score(s); err != nil {
			return nil, err
		}
		for i, h := range s.choosing {
			if !s.scores[i].finite() {
				return nil, model.ErrNotFinite
			}
			for grown := range s.grow(h, s.scores[i], permits) {
				if grown.choices.endsAt(at) {
					finished = append(finished, grown)
				} else {
					next = append(next, grown)
				}
			}
		}
		open = nil
		for h := range next.best() {
			if open = append(open, h); len(open) == width {
				break
			}
		}
	}
	return func(yield func(Prediction) bool) {
		for h := range finished.best() {
			if !yield(Prediction{s.edit(h.choices), math.Exp(float64(h.logP)), h.choices[valueStage] == data.Unknown}) {
				return
			}
		}
	}, nil
}

// grow gives a hypothesis each viable class of the stage. The best value stands for its rivals.
func (s *search) grow(h hypothesis, classes classScores, permits Permits) iter.Seq[hypothesis] {
	return func(yield func(hypothesis) bool) {
		if s.at == valueStage {
			if best, found := (&rivals{h, classes}).next(); found {
				yield(best)
			}
			return
		}
		for class, score := range classes.scores {
			grown := hypothesis{choices: h.choices, logP: h.logP + (score - classes.logSum)}
			if grown.choices[s.at] = int32(class); s.viable(grown.choices, s.at, permits) && !yield(grown) {
				return
			}
		}
	}
}

func childrenOf(g *data.Graph) [][]int32 {
	children := make([][]int32, len(g.Types))
	for _, edge := range g.Edges {
		if edge.Type == data.ChildEdge {
			children[edge.Source] = append(children[edge.Source], edge.Target)
		}
	}
	for _, list := range children {
		slices.Sort(list)
	}
	return children
}

func (c choices) endsAt(at stage) bool {
	for later := at + 1; later < stages; later++ {
		if c.needs(later) {
			return false
		}
	}
	return true
}

// viable says whether the choices up to a stage can still become a permitted edit.
func (s *search) viable(c choices, at stage, permits Permits) bool {
	switch at {
	case locationStage:
		for c[opStage] = 0; c[opStage] < int32(operations); c[opStage]++ {
			if s.viable(c, opStage, permits) {
				return true
			}
		}
		return false
	case opStage:
		edit := s.edit(c)
		if edit.Op == data.None || edit.Node >= firstValueNode(s.graph) {
			return false
		}
		if permits(edit) {
			return true
		}
		return edit.Op == data.AddNode && slices.ContainsFunc(s.children[edit.Node], func(child int32) bool {
			edit.Sibling = int(child)
			return permits(edit)
		})
	case typeStage:
		return c[typeStage] != data.Unknown
	case siblingStage:
		return permits(s.edit(c))
	}
	return true
}
