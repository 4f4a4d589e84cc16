package katana

import (
	"container/heap"
	"iter"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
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

type hypothesis struct {
	choices choices
	logP    float32
}

// Search returns edits, likeliest first. After each choice it keeps the `width`
// best unfinished edits. Finished ones are all kept, and sorted only as far as
// they are read, so that the caller can pass over those that give no patch.
// They must be read before the next search.
func (s *Searcher) Search(g *data.Graph, width int, permits Permits) (iter.Seq[Prediction], error) {
	s.graph, s.children = g, childrenOf(g)
	open := []hypothesis{{choices: noChoices}}
	var finished queue
	for at := range stages {
		var choosing []hypothesis
		var next queue
		for _, h := range open {
			if h.choices.needs(at) {
				choosing = append(choosing, h)
			} else {
				next = append(next, h)
			}
		}
		if len(choosing) == 0 {
			continue
		}
		scores, err := s.score(at, choosing)
		if err != nil {
			return nil, err
		}
		for i, h := range choosing {
			for class, logP := range scores[i] {
				grown := hypothesis{h.choices, h.logP + logP}
				grown.choices[at] = int32(class)
				switch {
				case !s.viable(grown.choices, at, permits):
				case grown.choices.endsAt(at):
					finished = append(finished, grown)
				default:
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
func (s *Searcher) viable(c choices, at stage, permits Permits) bool {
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

// queue is a heap of hypotheses, the likeliest on top.
type queue []hypothesis

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].logP > q[j].logP }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(h any)        { *q = append(*q, h.(hypothesis)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// best drains the queue in order.
func (q *queue) best() iter.Seq[hypothesis] {
	return func(yield func(hypothesis) bool) {
		heap.Init(q)
		for q.Len() > 0 && yield(heap.Pop(q).(hypothesis)) {
		}
	}
}
