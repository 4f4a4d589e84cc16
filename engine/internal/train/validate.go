package train

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/internal/model"
)

// Validation is how a model does on held-out samples, without dropout and with the norms' running statistics.
type Validation struct {
	Loss float64 `json:"valid_loss"`
	// Choices and Samples are the shares that are right, given the true choices before each.
	Choices float64 `json:"valid_piece_accuracy"`
	Samples float64 `json:"valid_line_accuracy"`
	// Top5 comes from a search, for a model that rewrites lines. Only rank 0 has it.
	Top5 *float64 `json:"valid_top5,omitempty"`
}

// The positions in a tally.
const (
	lossSum = iota
	allSamples
	wrongSamples
	allChoices
	wrongChoices
	tallied
)

type tally [tallied]float64

// Validate returns nil if no samples are held out. Each rank takes its share of each batch.
func (t *Trainer) Validate() (*Validation, error) {
	var (
		sums  tally
		share model.Share
	)
	batch, d := t.valid.NewBatch(), dealer{course: t.valid, parts: t.options.parts(), rank: t.ranks.Rank, ranks: t.ranks.Count}
	for samples := range t.valid.Epoch(0) {
		for part := range d.parts {
			if d.share(&share, samples, 0, part); len(share.Samples) == 0 {
				continue
			} else if err := t.score(batch, share, &sums); err != nil {
				return nil, fmt.Errorf("validate: %w", withRemedy(err, t.batchFlags()))
			}
		}
	}
	if err := t.ranks.Sum(sums[:]); err != nil || sums[allSamples] == 0 {
		return nil, err
	}
	v := &Validation{Loss: sums[lossSum] / sums[allSamples], Choices: 1 - sums[wrongChoices]/sums[allChoices], Samples: 1 - sums[wrongSamples]/sums[allSamples]}
	if appraiser, can := t.valid.(model.Appraiser); can && t.ranks.Rank == 0 && finite(v.Loss) {
		top5, err := appraiser.Top5(t.device, t.weights)
		v.Top5 = &top5
		return v, err
	}
	return v, nil
}

func (t *Trainer) score(batch model.Batch, share model.Share, sums *tally) error {
	if err := t.valid.Pack(batch, share); err != nil {
		return err
	}
	t.scored.Feed(batch)
	if err := t.scored.run.Run(); err != nil {
		return err
	}
	wrong := map[int]bool{}
	for _, choice := range t.scored.Choices {
		if err := t.scored.run.Judge(choice, func(sample int, right bool) {
			if sums[allChoices]++; !right {
				sums[wrongChoices]++
				wrong[sample] = true
			}
		}); err != nil {
			return err
		}
	}
	loss, err := t.sumOfLosses(batch.Graphs())
	sums[lossSum] += loss
	sums[allSamples] += float64(batch.Graphs())
	sums[wrongSamples] += float64(len(wrong))
	return err
}
