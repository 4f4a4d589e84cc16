package features

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/hunks"
)

// A replacement that so many projects made weighs as much as a value that is spelt alike.
const convincingProjects = 100

// baseline proposes edits without a network, the best first. For each token
// of the line it takes the commonest replacements, and the file's values that are in scope and nearest in spelling.
func (c *nodeContext) baseline() iter.Seq[data.Edit] {
	type guess struct {
		edit   data.Edit
		weight float64
	}
	var guesses []guess
	for _, move := range c.moves {
		if move.Op != data.RepVal {
			continue
		}
		at := c.file.siteOf(move)
		for _, found := range c.file.rankValues(at) {
			move.Value = c.file.values[found.id].text
			if weight := c.file.weigh(at.old, found); weight > 0 {
				guesses = append(guesses, guess{move, weight})
			}
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.weight, a.weight) })
	return func(yield func(data.Edit) bool) {
		for _, g := range guesses {
			if !yield(g.edit) {
				return
			}
		}
	}
}

func (f *nodeFile) weigh(old *value, found candidate) float64 {
	v, weight := f.values[found.id], math.Log1p(float64(found.projects))/math.Log1p(convincingProjects)
	if found.others == 0 || v.category != old.category || v.category != text && v.category != name || found.visibility == outOfScope {
		return weight
	}
	prefix, suffix := hunks.CommonEnds(old.spelling.text, v.spelling.text)
	likeness := float64(prefix+suffix) / float64(max(len(old.spelling.text), len(v.spelling.text), 1))
	// A value that the file has once is likelier a typo.
	if old.spelling.resembles(v.spelling) && f.countUses(old) == 1 {
		likeness += 0.5
	}
	return max(weight, likeness)
}
