package depend

import (
	"math"
	"slices"
	"sort"
)

// candidates holds things, in order of time, that are each to be taken once at most.
type candidates[T any] struct{ left []candidate[T] }

type candidate[T any] struct {
	item             T
	time, rejections int
}

// A candidate rejected this often is taken, which keeps the work linear at the price of a larger slice.
const maxRejections = 64

func newCandidates[T any](items []T, time func(T) int) *candidates[T] {
	c := &candidates[T]{make([]candidate[T], len(items))}
	for i, item := range items {
		c.left[i] = candidate[T]{item: item, time: time(item)}
	}
	slices.SortFunc(c.left, func(a, b candidate[T]) int { return a.time - b.time })
	return c
}

// take removes and returns the accepted candidates between two times, both included.
func (c *candidates[T]) take(since, until int, accept func(T) bool) (taken []T) {
	if c == nil {
		return nil
	}
	from := sort.Search(len(c.left), func(i int) bool { return c.left[i].time >= since })
	rejected, to := from, from
	for ; to < len(c.left) && c.left[to].time <= until; to++ {
		next := c.left[to]
		if next.rejections++; next.rejections > maxRejections || accept(next.item) {
			taken = append(taken, next.item)
		} else {
			c.left[rejected] = next
			rejected++
		}
	}
	if rejected < len(c.left)-to { // close the gap from its shorter side
		copy(c.left[to-rejected:], c.left[:rejected])
		c.left = c.left[to-rejected:]
	} else {
		c.left = append(c.left[:rejected], c.left[to:]...)
	}
	return taken
}

func (c *candidates[T]) takeAll() []T { return c.take(0, math.MaxInt, func(T) bool { return true }) }
