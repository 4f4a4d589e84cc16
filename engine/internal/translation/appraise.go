package translation

import (
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

// searched is how many samples an appraisal searches, which costs far more than scoring one.
const searched = 200

// Top5 is the share of the first samples whose fix is among a search's five best.
func (c *Course) Top5(device program.Device, weights *program.Buffer) (float64, error) {
	searcher, samples, hits := c.model.NewSearcher(device, weights), c.samples[:min(len(c.samples), searched)], 0
	defer searcher.Close()
	for _, s := range samples {
		view := c.view(s)
		if view == nil {
			continue
		}
		found, err := searcher.Search(view, Beam{Width: 5, Wanted: 5})
		if err != nil {
			return 0, err
		}
		if slices.ContainsFunc(found[:min(len(found), 5)], func(r Rewrite) bool { return r.Text == c.model.Pieces.Text(s.fixed) }) {
			hits++
		}
	}
	return float64(hits) / float64(max(len(samples), 1)), nil
}
