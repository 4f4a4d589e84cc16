package train

import (
	"cmp"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/model"
)

// dealer finds one rank's share of one part of a batch. Every rank deals alike, so they need not talk.
type dealer struct {
	course             model.Course
	parts, rank, ranks int
	sizes, places      []int
}

// share reuses the memory of an earlier share. The parts do not depend on the number of ranks.
func (d *dealer) share(into *model.Share, batch []int, step, part int) {
	d.sizes, d.places = d.course.Sizes(d.sizes[:0], batch), into.Places[:0]
	for place := range batch {
		d.places = append(d.places, place)
	}
	d.places = deal(deal(d.places, d.sizes, part, d.parts), d.sizes, d.rank, d.ranks)
	*into = model.Share{Samples: into.Samples[:0], Places: d.places, Whole: len(batch), Step: step}
	for _, place := range into.Places {
		into.Samples = append(into.Samples, batch[place])
	}
}

// deal keeps the places that go to one of several hands. The largest go first, each to the
// hand that has least. One of size 0 goes with the one before it.
func deal(places, sizes []int, hand, hands int) []int {
	if hands == 1 {
		return places
	}
	handOf, loads := make([]int, len(sizes)), make([]int, hands)
	for _, place := range slices.SortedStableFunc(slices.Values(places), func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) }) {
		if sizes[place] == 0 {
			handOf[place] = handOf[max(place-1, 0)]
			continue
		}
		handOf[place] = slices.Index(loads, slices.Min(loads))
		loads[handOf[place]] += sizes[place]
	}
	return slices.DeleteFunc(places, func(place int) bool { return handOf[place] != hand })
}
