package search

import (
	"cmp"
	"container/heap"
	"errors"
	"math"
	"slices"
	"sort"
)

// Hypothesis is some choices, and their log-probability.
type Hypothesis[State any] struct {
	State State
	LogP  float64
}

// Continuation is one more choice for an open hypothesis.
type Continuation struct {
	From, Class int32 // the hypothesis's index, and the choice
	// Ends says that the choice finishes the hypothesis.
	Ends bool
	// LogP is that of all its choices, this one included.
	LogP float64
}

// Result is the value of finished hypotheses, with the sum of their probabilities.
type Result[Value any] struct {
	Value       Value
	Probability float64
	group       int
}

// Beam is a beam search. After each choice it keeps the Width best unfinished
// hypotheses, of those that could still be among the Wanted best results.
type Beam[State any, Value comparable] struct {
	Width, Wanted int
	// Step runs the network, and lists the continuations. It may leave out those under the
	// floor, and may store in the states what Extend will need.
	Step func(open []Hypothesis[State], floor float64) ([]Continuation, error)
	// Extend makes a choice.
	Extend func(state State, class int) State
	// Finish gives a finished state's value, or false to drop it.
	Finish func(State) (Value, bool)

	// PerGroup, if positive, bounds the open hypotheses, and the results, that have one Group.
	PerGroup int
	Group    func(State) int
	// CountAllEnds takes finished hypotheses even from under the floor. It suits a model with many routes to each value.
	CountAllEnds bool
}

// Search returns the results, likeliest first. Past the Wanted ones the list may have gaps.
func (b Beam[State, Value]) Search(open []Hypothesis[State]) ([]*Result[Value], error) {
	var results []*Result[Value] // likeliest first
	byValue, floor := map[Value]*Result[Value]{}, math.Inf(-1)
	for len(open) > 0 {
		all, err := b.Step(open, floor)
		if err != nil {
			return nil, err
		}
		for ends := newRanking(all, true); ends.Len() > 0; {
			c := ends.take()
			if c.LogP < floor && !b.CountAllEnds {
				break
			}
			state := b.Extend(open[c.From].State, int(c.Class))
			value, valid := b.Finish(state)
			if !valid {
				continue
			}
			result, known := byValue[value]
			if known {
				at := slices.Index(results, result)
				results = slices.Delete(results, at, at+1)
			} else {
				result = &Result[Value]{Value: value, group: b.groupOf(state)}
				byValue[value] = result
			}
			result.Probability += math.Exp(c.LogP)
			at := sort.Search(len(results), func(i int) bool { return results[i].Probability < result.Probability })
			results = slices.Insert(results, at, result)
			if offered := b.limitGroups(results); !known && len(offered) >= b.Wanted {
				floor = math.Log(offered[b.Wanted-1].Probability)
			}
		}
		open = b.bestOpen(open, newRanking(all, false), floor)
	}
	return b.limitGroups(results), nil
}

func (b Beam[State, Value]) groupOf(state State) int {
	if b.PerGroup <= 0 {
		return 0
	}
	return b.Group(state)
}

func (b Beam[State, Value]) bestOpen(parents []Hypothesis[State], unfinished *ranking, floor float64) (open []Hypothesis[State]) {
	inGroup := map[int]int{}
	for len(open) < b.Width && unfinished.Len() > 0 {
		c := unfinished.take()
		if c.LogP < floor {
			break
		}
		state := b.Extend(parents[c.From].State, int(c.Class))
		inGroup[b.groupOf(state)]++
		if b.PerGroup <= 0 || inGroup[b.groupOf(state)] <= b.PerGroup {
			open = append(open, Hypothesis[State]{state, c.LogP})
		}
	}
	return open
}

func (b Beam[State, Value]) limitGroups(results []*Result[Value]) []*Result[Value] {
	if b.PerGroup <= 0 {
		return results
	}
	inGroup := map[int]int{}
	return slices.DeleteFunc(slices.Clone(results), func(r *Result[Value]) bool {
		inGroup[r.group]++
		return inGroup[r.group] > b.PerGroup
	})
}

// ranking is a heap of indices into a step's continuations. There may be 100,000 of them, and few are taken.
type ranking struct {
	sort.IntSlice
	all []Continuation
}

func newRanking(all []Continuation, ends bool) *ranking {
	r := &ranking{all: all}
	for i, c := range all {
		if c.Ends == ends {
			r.IntSlice = append(r.IntSlice, i)
		}
	}
	heap.Init(r)
	return r
}

// Less puts the likelier first, and among equals the one that was listed first.
func (r *ranking) Less(i, j int) bool {
	i, j = r.IntSlice[i], r.IntSlice[j]
	return r.all[i].LogP > r.all[j].LogP || r.all[i].LogP == r.all[j].LogP && i < j
}

func (r *ranking) Push(index any) { r.IntSlice = append(r.IntSlice, index.(int)) }

func (r *ranking) Pop() any {
	last := r.IntSlice[r.Len()-1]
	r.IntSlice = r.IntSlice[:r.Len()-1]
	return last
}

func (r *ranking) take() Continuation { return r.all[heap.Pop(r).(int)] }

// Softmax is the scores of one choice.
type Softmax struct {
	Scores []float32
	// LogSum is the logarithm of its denominator.
	LogSum float64
}

// NewSoftmax adds up the denominator, for scores whose program did not.
func NewSoftmax(scores []float32) Softmax {
	if len(scores) == 0 {
		return Softmax{}
	}
	top, sum := float64(slices.Max(scores)), 0.0
	for _, score := range scores {
		sum += math.Exp(float64(score) - top)
	}
	return Softmax{scores, top + math.Log(sum)}
}

// LogP is the log-probability of a class.
func (s Softmax) LogP(class int) float64 { return float64(s.Scores[class]) - s.LogSum }

// Best lists at most so many of the allowed classes whose log-probability is over the floor, likeliest first.
func (s Softmax) Best(most int, floor float64, allowed func(class int32) bool) (best []int32) {
	least := float32(floor + s.LogSum)
	for class, score := range s.Scores {
		if score <= least || !allowed(int32(class)) {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, score, func(other int32, score float32) int { return cmp.Compare(score, s.Scores[other]) })
		best = slices.Insert(best, at, int32(class))
		if len(best) >= most {
			best, least = best[:most], s.Scores[best[most-1]]
		}
	}
	return best
}

// Check refuses scores that no search can use.
func (s Softmax) Check() error {
	if math.IsNaN(s.LogSum) || math.IsInf(s.LogSum, 0) {
		return errors.New("the model's scores are not finite: its weights are damaged")
	}
	return nil
}
