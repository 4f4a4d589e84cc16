package train

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/loader"
	"github.com/tanto-repair/tanto/engine/internal/search"
)

// Validation is how a model does on held-out samples, without dropout and with the norms' running statistics.
type Validation struct {
	Loss float64 `json:"valid_loss"`
	// Choices and Samples are the accuracies of single choices and of whole samples, with teacher forcing.
	Choices float64 `json:"valid_piece_accuracy"`
	Samples float64 `json:"valid_line_accuracy"`
	// Top5 comes from a search, for a model that rewrites lines. Only rank 0 has it.
	Top5 *float64 `json:"valid_top5,omitempty"`
}

// Indices of the sums that validation adds up over the ranks.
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
	var sums tally
	for batch, err := range t.valid.Validation() {
		if err == nil {
			err = t.score(batch, &sums)
		}
		if err != nil {
			return nil, fmt.Errorf("validate: %w", withRemedy(err, t.batchFlags()))
		}
	}
	if err := t.ranks.Sum(sums[:]); err != nil || sums[allSamples] == 0 {
		return nil, err
	}
	v := &Validation{Loss: sums[lossSum] / sums[allSamples], Choices: 1 - sums[wrongChoices]/max(sums[allChoices], 1), Samples: 1 - sums[wrongSamples]/sums[allSamples]}
	if evaluator, can := t.datasets[1].(search.Evaluator); can && t.ranks.Rank == 0 && finite(v.Loss) {
		runtime := search.OnDevice(t.device, t.scoredWeights())
		defer runtime.Close()
		top5, err := evaluator.Top5(runtime)
		v.Top5 = &top5
		return v, err
	}
	return v, nil
}

func (t *Trainer) score(batch *loader.Batch, sums *tally) error {
	if err := t.feed(t.scored, batch); err != nil {
		return err
	}
	if err := t.scored.run.Run(); err != nil {
		return err
	}
	wrong := map[int]bool{}
	for _, choice := range t.scored.Choices {
		if err := t.scored.run.CheckArgmax(bridge.Choice(choice), func(sample int, right bool) {
			sums[allChoices]++
			if !right {
				sums[wrongChoices]++
				wrong[sample] = true
			}
		}); err != nil {
			return err
		}
	}
	loss, err := t.sumOfLosses(batch.Examples)
	sums[lossSum] += loss
	sums[allSamples] += float64(batch.Examples)
	sums[wrongSamples] += float64(len(wrong))
	return err
}
