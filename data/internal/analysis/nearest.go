package analysis

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
)

const (
	neighbours = 3
	// One change in heldOutOneIn is held out, and at most mostQueries of those are looked up.
	heldOutOneIn, mostQueries = 20, 5000
)

// holdOut takes whole owners, or where there are few, whole commits, or else single changes.
func holdOut(changes []Change) (train, held []*Change) {
	var groups map[string][]*Change
	for _, key := range []func(int) string{func(i int) string { return changes[i].Owner }, func(i int) string { return changes[i].Commit }, strconv.Itoa} {
		groups = map[string][]*Change{}
		for i := range changes {
			groups[key(i)] = append(groups[key(i)], &changes[i])
		}
		if len(groups) >= heldOutOneIn {
			break
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(groups), func(a, b string) int {
		return cmp.Or(cmp.Compare(crc32.ChecksumIEEE([]byte(a)), crc32.ChecksumIEEE([]byte(b))), cmp.Compare(a, b))
	}) {
		if group := groups[name]; len(held)*heldOutOneIn < len(changes) && 2*(len(held)+len(group)) <= len(changes) {
			held = append(held, group...)
		} else {
			train = append(train, group...)
		}
	}
	return train, held
}

// index finds the buggy lines that share the most runs of tokens with another.
type index struct {
	holders map[string][]int32
	sizes   [][orders]int32 // each line's distinct runs
	shared  [][orders]int32
}

func newIndex(changes []*Change) *index {
	x := &index{map[string][]int32{}, make([][orders]int32, len(changes)), make([][orders]int32, len(changes))}
	for i, change := range changes {
		for order, runs := range ngramsOf(change.old) {
			for _, run := range slices.Compact(runs) {
				x.holders[run] = append(x.holders[run], int32(i))
				x.sizes[i][order]++
			}
		}
	}
	return x
}

type match struct {
	line       int
	similarity float64
}

// meanJaccard averages over the orders that either line is long enough to have.
func meanJaccard(shared, ours, theirs *[orders]int32) float64 {
	sum, counted := 0.0, 0
	for ; counted < orders && ours[counted]+theirs[counted] > 0; counted++ {
		sum += float64(shared[counted]) / float64(ours[counted]+theirs[counted]-shared[counted])
	}
	return sum / float64(max(counted, 1))
}

func ngramJaccard(a, b ngrams) float64 {
	var both, ours, theirs [orders]int32
	for order := range a {
		first, second := distinct(a[order]), distinct(b[order])
		both[order], ours[order], theirs[order] = int32(shared(first, second)), int32(len(first)), int32(len(second))
	}
	return meanJaccard(&both, &ours, &theirs)
}

// nearest is exact. Of equally near lines it takes the earlier.
func (x *index) nearest(line ngrams) (best []match) {
	var sizes [orders]int32
	clear(x.shared)
	for order, runs := range line {
		for _, run := range distinct(runs) {
			sizes[order]++
			for _, holder := range x.holders[run] {
				x.shared[holder][order]++
			}
		}
	}
	for i := range x.shared {
		next := match{i, meanJaccard(&x.shared[i], &sizes, &x.sizes[i])}
		if len(best) < neighbours || next.similarity > best[neighbours-1].similarity {
			best = append(best, next)
			slices.SortStableFunc(best, func(a, b match) int { return cmp.Compare(b.similarity, a.similarity) })
			best = best[:min(len(best), neighbours)]
		}
	}
	return best
}
