package repair

import (
	"math"
	"sync"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/localize"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
)

type place struct {
	path string
	line int
}

// feedback revises each line's chance by what its rejected candidates did to the failing tests,
// as in mutation-based fault localisation (Moon et al., ICST 2014). It is safe for concurrent use.
type feedback struct {
	mutex sync.Mutex
	// effects counts each line's candidates by their effect.
	effects map[place]map[testrun.Effect]int
}

func (f *feedback) add(at place, effect testrun.Effect) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.effects == nil {
		f.effects = map[place]map[testrun.Effect]int{}
	}
	if f.effects[at] == nil {
		f.effects[at] = map[testrun.Effect]int{}
	}
	f.effects[at][effect]++
}

// revised is the chance of a line, given the effects of its candidates.
func (f *feedback) revised(line localize.Suspect) float64 {
	const fixed, changed, perUnchanged, least = 15, 1.5, 0.9, 0.2
	f.mutex.Lock()
	defer f.mutex.Unlock()
	effects := f.effects[place{line.Path, line.Line}]
	factor := max(least, math.Pow(perUnchanged, float64(effects[testrun.KeepsFailure])))
	if effects[testrun.FixesFailure] > 0 {
		factor = fixed
	} else if effects[testrun.ChangesFailure] > 0 {
		factor = changed
	}
	// The factor multiplies the odds, so a line that was likely anyway gains less.
	return line.Score * factor / (line.Score*factor + 1 - line.Score)
}
