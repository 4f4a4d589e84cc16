package translation

import (
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// searched is how many samples an appraisal searches, which costs far more than scoring one.
const searched = 200

// Appraise measures the paper's training curves on the course. It gives nil for an empty one.
func (c *Course) Appraise(device program.Device, weights *program.Buffer) (*model.Accuracy, error) {
	if len(c.samples) == 0 {
		return nil, nil
	}
	accuracy, err := c.forcedAccuracy(device, weights)
	if err != nil {
		return nil, err
	}
	searcher, samples, hits := c.model.NewSearcher(device, weights), c.samples[:min(len(c.samples), searched)], 0
	defer searcher.Close()
	for _, s := range samples {
		view := c.view(s)
		if view == nil {
			continue
		}
		found, err := searcher.Search(view, Beam{Width: 5, Wanted: 5})
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(found[:min(len(found), 5)], func(r Rewrite) bool { return r.Text == c.model.Pieces.Text(s.fixed) }) {
			hits++
		}
	}
	accuracy.Top5 = float64(hits) / float64(len(samples))
	return accuracy, nil
}

func (c *Course) forcedAccuracy(device program.Device, weights *program.Buffer) (*model.Accuracy, error) {
	b := nn.NewBuilder(weights, false)
	objective, pieces, placed := c.model.objective(b, 0)
	kept := append(placed, pieces)
	b.Keep(kept...)
	run := b.Compile(device)
	defer run.Close()
	var rightPieces, allPieces, rightLines int
	p, scores, classes := &batch{}, make([][]float32, len(kept)), c.model.Pieces.Len()
	isBest := func(scores []float32, class int32) bool { return scores[class] == slices.Max(scores) }
	for _, samples := range c.Epoch(0) {
		c.Pack(p, samples, 0)
		objective.Feed(p)
		err := run.Run()
		for i := 0; i < len(kept) && err == nil; i++ {
			scores[i], err = run.Read(kept[i], scores[i])
		}
		if err != nil {
			return nil, err
		}
		for s := range p.samples {
			whole := true
			for i := range placed {
				whole = whole && isBest(scores[i][p.places.Offsets[s]:p.places.Offsets[s+1]], p.placed[i][s])
			}
			for step := p.steps.offsets[s]; step < p.steps.offsets[s+1]; step++ {
				right := isBest(scores[len(placed)][int(step)*classes:][:classes], p.targets[step])
				if allPieces, whole = allPieces+1, whole && right; right {
					rightPieces++
				}
			}
			if whole {
				rightLines++
			}
		}
	}
	return &model.Accuracy{Piece: float64(rightPieces) / float64(max(allPieces, 1)), Line: float64(rightLines) / float64(len(c.samples))}, nil
}
