package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Comparison sets the strict scores of several models side by side, on the same pairs.
type Comparison struct {
	PairedScores
	// OneNode and NoLineRemoved cover the same pairs as in an [Evaluation].
	OneNode       PairedScores `json:"one_node"`
	NoLineRemoved PairedScores `json:"no_line_removed"`
	Breakdown[PairedScores]
	// Overlap has an entry for each set of models that alone fixes some pair. The sets of most models come first.
	Overlap []Overlap `json:"overlap"`
}

// PairedScores are the scores of each model on the same samples.
type PairedScores struct {
	Samples int           `json:"samples"`
	Models  []PairedScore `json:"models"`
}

// PairedScore is a model's strict accuracy, and how far that lies above the first model's. Each has a 95% interval.
type PairedScore struct {
	Strict         Accuracy `json:"strict"`
	StrictLow      Accuracy `json:"strict_low"`
	StrictHigh     Accuracy `json:"strict_high"`
	Difference     Accuracy `json:"difference"`
	DifferenceLow  Accuracy `json:"difference_low"`
	DifferenceHigh Accuracy `json:"difference_high"`
}

// Overlap counts the pairs that these models fix and no other does: with the first patch, and within five.
type Overlap struct {
	// Models are numbered from 0. They are none for the pairs that all miss.
	Models []int `json:"models"`
	Top1   int   `json:"top1"`
	Top5   int   `json:"top5"`
}

// rankedSample is a pair, with each model's rank of its strict hit.
type rankedSample struct {
	traits
	ranks []int
}

// Compare takes the Ranks of each model's [Evaluation] on the evaluator's pairs. It runs no model, so they may be stored ones.
func (e *Evaluator) Compare(ctx context.Context, ranks ...[]int) (*Comparison, error) {
	if len(e.Pairs) == 0 {
		return nil, errNoPairs
	}
	samples := make([]rankedSample, len(e.Pairs))
	for model, own := range ranks {
		if len(own) != len(e.Pairs) {
			return nil, fmt.Errorf("model %d has %d ranks for %d pairs", model, len(own), len(e.Pairs))
		}
		for i, rank := range own {
			samples[i].ranks = append(samples[i].ranks, rank)
		}
	}
	if err := e.findTraits(ctx); err != nil {
		return nil, err
	}
	for i := range samples {
		samples[i].traits = e.traits[i]
	}
	summarise := func(samples []rankedSample) PairedScores { return pairedScores(samples, len(ranks), e.isDeep()) }
	return &Comparison{
		PairedScores:  summarise(samples),
		OneNode:       summarise(where(samples, rankedSample.isOneNode)),
		NoLineRemoved: summarise(where(samples, rankedSample.isOneNodeWithLinesKept)),
		Breakdown:     breakDown(samples, summarise),
		Overlap:       overlapOf(samples),
	}, nil
}

func (e *Evaluator) findTraits(ctx context.Context) error {
	if e.traits != nil {
		return nil
	}
	known := make([]traits, len(e.Pairs))
	err := e.eachPair(ctx, func(_ context.Context, _, i int) error {
		sample, _ := label(e.Pairs[i]) // an unusable pair counts too
		known[i] = sample.traits
		return nil
	})
	if err == nil {
		e.traits = known
	}
	return err
}

// pairedScores resamples each pair's difference between two models. That gives a narrower interval than
// their own two would, since models mostly fix and miss the same pairs.
func pairedScores(samples []rankedSample, models int, deep bool) PairedScores {
	estimate := func(value func(rankedSample) hits) (mean, low, high Accuracy) {
		var all tally
		for _, s := range samples {
			all.add(value(s), 1)
		}
		low, high = bootstrap(samples, value)
		return Accuracy{all.share(0), all.share(1), all.share(2), all.share(3)}, low, high
	}
	scores := PairedScores{Samples: len(samples), Models: make([]PairedScore, models)}
	for model := range scores.Models {
		m := &scores.Models[model]
		m.Strict, m.StrictLow, m.StrictHigh = estimate(func(s rankedSample) hits { return hitsOf(s.ranks[model], deep) })
		m.Difference, m.DifferenceLow, m.DifferenceHigh = estimate(func(s rankedSample) hits {
			difference := hitsOf(s.ranks[model], deep)
			for top, hit := range hitsOf(s.ranks[0], deep) {
				difference[top] -= hit
			}
			return difference
		})
	}
	return scores
}

func overlapOf(samples []rankedSample) []Overlap {
	sets := map[string]*Overlap{}
	setOf := func(s rankedSample, top int) *Overlap {
		models := []int{}
		for model, rank := range s.ranks {
			if rank > 0 && rank <= top {
				models = append(models, model)
			}
		}
		key := fmt.Sprint(models)
		sets[key] = cmp.Or(sets[key], &Overlap{Models: models})
		return sets[key]
	}
	for _, s := range samples {
		setOf(s, 1).Top1++
		setOf(s, usualRank).Top5++
	}
	var overlap []Overlap
	for _, set := range sets {
		overlap = append(overlap, *set)
	}
	slices.SortFunc(overlap, func(a, b Overlap) int { return cmp.Or(len(b.Models)-len(a.Models), slices.Compare(a.Models, b.Models)) })
	return overlap
}
