package katana

import (
	"container/heap"
	"iter"
	"math"
)

type hypothesis struct {
	choices choices
	logP    float32
	// rivals, if set, are the other values that the same earlier choices could take.
	rivals *rivals
}

// rivals hands out thousands of values best first, without sorting those that nobody reads.
type rivals struct {
	parent hypothesis
	classScores
}

func (r *rivals) next() (best hypothesis, found bool) {
	taken := float32(math.Inf(-1))
	class, top := -1, taken
	for i, score := range r.scores {
		if score > top {
			class, top = i, score
		}
	}
	if class < 0 {
		return best, false
	}
	best = hypothesis{r.parent.choices, r.parent.logP + (top - r.logSum), r}
	best.choices[valueStage], r.scores[class] = int32(class), taken
	return best, true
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
		for q.Len() > 0 {
			h := heap.Pop(q).(hypothesis)
			if !yield(hypothesis{choices: h.choices, logP: h.logP}) {
				return
			} else if h.rivals == nil {
				continue
			}
			if rival, found := h.rivals.next(); found {
				heap.Push(q, rival)
			}
		}
	}
}
