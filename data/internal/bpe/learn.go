package bpe

import (
	"cmp"
	"container/heap"
	"iter"
	"slices"
)

// Learn merges the commonest pair in some lines until there are so many pieces, or no pair repeats.
func Learn(lines iter.Seq[[]string], size int) *Vocabulary {
	uses := map[string]int{}
	for words := range lines {
		for chunk := range chunks(words) {
			uses[chunk]++
		}
	}
	type entry struct {
		pieces []int32
		uses   int
	}
	counts, holders, changed := map[pair]int{}, map[pair][]*entry{}, map[pair]bool{}
	count := func(e *entry, sign int, newest int32) {
		for i := 1; i < len(e.pieces); i++ {
			p := pair{e.pieces[i-1], e.pieces[i]}
			counts[p], changed[p] = counts[p]+sign*e.uses, true
			if sign > 0 && max(p[0], p[1]) >= newest {
				holders[p] = append(holders[p], e)
			}
		}
	}
	for chunk, n := range uses {
		count(&entry{appendBytes(nil, chunk), n}, 1, 0)
	}
	v, queue := newVocabulary(), &ranking{}
	for v.Len() < size {
		for p := range changed {
			if counts[p] > 1 {
				heap.Push(queue, ranked{p, counts[p]})
			}
		}
		clear(changed)
		if queue.Len() == 0 {
			break
		}
		best := heap.Pop(queue).(ranked)
		if best.count != counts[best.pair] {
			continue // it was pushed again with its new count
		}
		piece := v.add(best.pair)
		for _, e := range holders[best.pair] {
			count(e, -1, piece)
			e.pieces = merge(e.pieces, best.pair, piece)
			count(e, 1, piece)
		}
		delete(holders, best.pair)
	}
	return v
}

type ranked struct {
	pair  pair
	count int
}

// ranking is a heap with the commonest pair on top.
type ranking []ranked

func (r ranking) Len() int      { return len(r) }
func (r ranking) Swap(i, j int) { r[i], r[j] = r[j], r[i] }
func (r ranking) Less(i, j int) bool {
	return cmp.Or(r[j].count-r[i].count, slices.Compare(r[i].pair[:], r[j].pair[:])) < 0
}
func (r *ranking) Push(x any) { *r = append(*r, x.(ranked)) }
func (r *ranking) Pop() any {
	last := (*r)[len(*r)-1]
	*r = (*r)[:len(*r)-1]
	return last
}
