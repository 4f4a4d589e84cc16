package engine

import (
	"math/rand/v2"
	"slices"

	"github.com/tanto-repair/tanto/data"
)

// Accuracy is the share of samples with a hit among the first 1, 3 and 5 answers.
type Accuracy struct {
	Top1 float64 `json:"top1"`
	Top3 float64 `json:"top3"`
	Top5 float64 `json:"top5"`
	// Top25 is 0 unless the search went that deep.
	Top25 float64 `json:"top25,omitempty"`
}

// Scores are the accuracies over a set of samples. docs/evaluation.md defines them.
type Scores struct {
	Samples int      `json:"samples"`
	Strict  Accuracy `json:"strict"`
	// StrictLow and StrictHigh bound a 95% interval.
	StrictLow  Accuracy `json:"strict_low"`
	StrictHigh Accuracy `json:"strict_high"`
	Lenient    Accuracy `json:"lenient"`
	// UnknownShare is the share of the lenient hits that are UNKNOWN, and so no patch.
	UnknownShare Accuracy `json:"lenient_unknown_share"`
	// Location is how often a patch edits the node that the true fix edits.
	Location Accuracy `json:"location"`
}

// Evaluation scores every pair, also those that the model cannot express.
type Evaluation struct {
	Scores
	// OneNode covers the pairs that differ by one node, and ByEdit each kind of edit, with "NONE" for the rest.
	OneNode Scores            `json:"one_node"`
	ByEdit  map[string]Scores `json:"by_edit"`
	// NoLineRemoved covers the one-node pairs whose fix removes no whole line, which are harder.
	NoLineRemoved Scores `json:"no_line_removed"`
	// Unusable counts the pairs that gave no graph, such as those whose line is out of range. They are misses.
	Unusable int `json:"unusable"`
	// Confidence shows how far the best patch's score can be trusted, on the pairs of NoLineRemoved.
	Confidence []Confidence `json:"confidence"`
	// NewTokens covers the one-line fixes that bring a token which the buggy line lacks.
	NewTokens NewTokens `json:"new_tokens"`
	// Parsing is the share that parses of the model's best new versions of a source, before the rest are dropped.
	Parsing float64 `json:"parsing"`
	// Ranks has each pair's rank of its strict hit, or 0.
	Ranks []int `json:"-"`
}

// NewTokens says how often a patch's line has all the tokens that the fix brings, wherever it puts them.
type NewTokens struct {
	Samples   int      `json:"samples"`
	Predicted Accuracy `json:"predicted"`
}

// Confidence describes the best patches whose score is at least a threshold.
type Confidence struct {
	Threshold float64 `json:"threshold"`
	// Coverage is their share of the samples, and Precision the share of them that is right.
	Coverage  float64 `json:"coverage"`
	Precision float64 `json:"precision"`
	// MeanScore is close to Precision where the model is calibrated.
	MeanScore float64 `json:"mean_score"`
}

const usualRank, deepestRank = 5, 25

// outcome holds the rank of a sample's first hit by each rule, or 0 for none.
type outcome struct {
	op                                 data.Op
	strict, lenient, unknown, location int
	score                              float64 // of the best patch
	commit                             string
	deep, bringsTokens                 bool
	newTokens                          int
	checked, parsed                    int
}

// rankCounts counts the first hits at each rank, from 1.
type rankCounts [deepestRank + 1]float64

func (hits *rankCounts) add(rank int) {
	if rank > 0 && rank <= deepestRank {
		hits[rank]++
	}
}

// accuracy leaves out Top25 unless the searches went that deep.
func (hits rankCounts) accuracy(samples int, deep bool) Accuracy {
	for top := 1; top <= deepestRank; top++ {
		hits[top] += hits[top-1]
	}
	if !deep {
		hits[deepestRank] = 0
	}
	count := float64(samples)
	return Accuracy{ratio(hits[1], count), ratio(hits[3], count), ratio(hits[5], count), ratio(hits[deepestRank], count)}
}

func accuracyOf(outcomes []outcome, rank func(outcome) int) Accuracy {
	var hits rankCounts
	deep := false
	for _, o := range outcomes {
		deep = deep || o.deep
		hits.add(rank(o))
	}
	return hits.accuracy(len(outcomes), deep)
}

func newTokensOf(outcomes []outcome) NewTokens {
	outcomes = slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return !o.bringsTokens })
	return NewTokens{len(outcomes), accuracyOf(outcomes, func(o outcome) int { return o.newTokens })}
}

func parsingOf(outcomes []outcome) float64 {
	var checked, parsed int
	for _, o := range outcomes {
		checked, parsed = checked+o.checked, parsed+o.parsed
	}
	return ratio(float64(parsed), float64(checked))
}

func summarise(outcomes []outcome) Scores {
	accuracy := func(rank func(outcome) int) Accuracy { return accuracyOf(outcomes, rank) }
	low, high := strictInterval(outcomes)
	lenient, unknown := accuracy(func(o outcome) int { return o.lenient }), accuracy(func(o outcome) int { return o.unknown })
	return Scores{
		Samples:      len(outcomes),
		Strict:       accuracy(func(o outcome) int { return o.strict }),
		StrictLow:    low,
		StrictHigh:   high,
		Lenient:      lenient,
		UnknownShare: Accuracy{ratio(unknown.Top1, lenient.Top1), ratio(unknown.Top3, lenient.Top3), ratio(unknown.Top5, lenient.Top5), ratio(unknown.Top25, lenient.Top25)},
		Location:     accuracy(func(o outcome) int { return o.location }),
	}
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

const resamples = 1000

// strictInterval is a bootstrap over commits, since the samples of one commit are alike.
func strictInterval(outcomes []outcome) (low, high Accuracy) {
	var commits [][]outcome
	places := map[string]int{}
	for _, o := range outcomes {
		if _, known := places[o.commit]; !known || o.commit == "" {
			places[o.commit], commits = len(commits), append(commits, nil)
		}
		commits[places[o.commit]] = append(commits[places[o.commit]], o)
	}
	var (
		tops  [4][]float64
		drawn []outcome
	)
	random := rand.New(rand.NewPCG(1, 1))
	for range resamples {
		drawn = drawn[:0]
		for range commits {
			drawn = append(drawn, commits[random.IntN(len(commits))]...)
		}
		a := accuracyOf(drawn, func(o outcome) int { return o.strict })
		for i, share := range []float64{a.Top1, a.Top3, a.Top5, a.Top25} {
			tops[i] = append(tops[i], share)
		}
	}
	for _, shares := range tops {
		slices.Sort(shares)
	}
	at := func(rank int) Accuracy { return Accuracy{tops[0][rank], tops[1][rank], tops[2][rank], tops[3][rank]} }
	return at(resamples / 40), at(resamples - 1 - resamples/40)
}

func confidenceOf(outcomes []outcome) (table []Confidence) {
	for _, threshold := range []float64{0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9} {
		var covered, right, scores float64
		for _, o := range outcomes {
			if o.score > 0 && o.score >= threshold {
				covered, scores = covered+1, scores+o.score
				if o.strict == 1 {
					right++
				}
			}
		}
		table = append(table, Confidence{threshold, ratio(covered, float64(len(outcomes))), ratio(right, covered), ratio(scores, covered)})
	}
	return table
}
