package features

import (
	"cmp"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
)

// Guess is an edit, with a weight that is no probability.
type Guess struct {
	data.Edit
	Weight float64
}

// A replacement that so many projects made weighs as much as a value that is spelt alike.
const convincingProjects = 100

// Guesses is the baseline that needs no network. For each token of the line it offers the
// commonest replacements, and the file's values that are in scope and nearest in spelling. The best come first.
func (s *Scene) Guesses() (guesses []Guess) {
	f := s.file
	for _, move := range s.moves {
		if move.Op != data.RepVal {
			continue
		}
		at := s.siteOf(move)
		for _, c := range s.candidates(at) {
			weight := math.Log1p(float64(c.projects)) / math.Log1p(convincingProjects)
			if c.others > 0 && c.sort == at.old.sort && (c.sort == text || c.sort == name) && c.reach != outOfScope {
				prefix, suffix := shared([]byte(at.old.spelling.text), []byte(c.spelling.text))
				likeness := float64(prefix+suffix) / float64(max(len(at.old.spelling.text), len(c.spelling.text), 1))
				// A value that the file has once is likelier a slip.
				if at.old.spelling.resembles(c.spelling) && len(f.entries[f.byValue[at.old.value]].uses) == 1 {
					likeness += 0.5
				}
				weight = max(weight, likeness)
			}
			if move.Value = c.value; weight > 0 {
				guesses = append(guesses, Guess{move, weight})
			}
		}
	}
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Compare(b.Weight, a.Weight) })
	return guesses
}
