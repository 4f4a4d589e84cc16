package katana

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/search"
)

// graphSearch is the state of one graph's search, and a job for the device. All its hypotheses are at one stage.
type graphSearch struct {
	*decoder
	graph    *data.Graph
	sample   *data.Sample
	children [][]int32 // of each node, in order
	// permits says whether an edit's op, node and sibling are worth trying.
	permits func(data.Edit) bool
	// The encoder's results, which the later stages read.
	nodes, state search.Encoded

	at     stage
	active []choices        // the hypotheses that need this stage
	scores []search.Softmax // of each of those
}

func (d *decoder) newSearch(g *data.Graph, permits func(data.Edit) bool) *graphSearch {
	return &graphSearch{decoder: d, graph: g, sample: data.NewSample(g, d.model.Vocabulary), children: childrenOf(g), permits: permits}
}

func (s *graphSearch) Rows() int { return len(s.graph.Types) + len(s.active) }

func (s *graphSearch) run(width, wanted int) ([]*search.Result[choices], error) {
	s.at = locationStage - 1
	return search.Beam[choices, choices]{
		Width: width, Wanted: wanted, Step: s.step,
		Extend: func(c choices, class int) choices { c[s.at] = int32(class); return c },
		Finish: func(c choices) (choices, bool) { return c, true },
	}.Search([]search.Hypothesis[choices]{{State: noChoices}})
}

func (s *graphSearch) step(open []search.Hypothesis[choices], floor float64) (all []search.Continuation, err error) {
	s.at, s.active, s.scores = s.at+1, nil, nil
	var parents []int32
	for i, h := range open {
		if h.State.needs(s.at) {
			s.active, parents = append(s.active, h.State), append(parents, int32(i))
		} else {
			all = append(all, search.Continuation{From: int32(i), Class: skipped, LogP: h.LogP})
		}
	}
	if len(s.active) == 0 {
		return all, nil
	}
	if err := s.score[s.at](s); err != nil {
		return nil, err
	}
	all = slices.Grow(all, len(s.scores)*len(s.scores[0].Scores))
	for i, softmax := range s.scores {
		if err := softmax.Check(); err != nil {
			return nil, err
		}
		c := s.active[i]
		for class := range softmax.Scores {
			c[s.at] = int32(class)
			if logP := open[parents[i]].LogP + softmax.LogP(class); logP >= floor && s.viable(c, s.at) {
				all = append(all, search.Continuation{From: parents[i], Class: int32(class), Ends: c.endsAt(s.at), LogP: logP})
			}
		}
	}
	return all, nil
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
func (s *graphSearch) viable(c choices, at stage) bool {
	switch at {
	case locationStage:
		for c[opStage] = 0; c[opStage] < int32(operations); c[opStage]++ {
			if s.viable(c, opStage) {
				return true
			}
		}
		return false
	case opStage:
		edit := s.edit(c)
		if edit.Op == data.None || edit.Node >= firstValueNode(s.graph) {
			return false
		}
		if s.permits(edit) {
			return true
		}
		return edit.Op == data.AddNode && slices.ContainsFunc(s.children[edit.Node], func(child int32) bool {
			edit.Sibling = int(child)
			return s.permits(edit)
		})
	case typeStage:
		return c[typeStage] != data.Unknown
	case siblingStage:
		return s.permits(s.edit(c))
	}
	return true
}
