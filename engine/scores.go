package engine

import (
	"math"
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
	Breakdown[Scores]
	// Unusable counts the pairs that gave no graph, such as those whose line is out of range. They are misses.
	Unusable int `json:"unusable"`
	// Confidence shows how far the best patch's score can be trusted, on the pairs of NoLineRemoved.
	Confidence []Confidence `json:"confidence"`
	// Calibration shows the same on all the pairs.
	Calibration Calibration `json:"calibration"`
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

// Calibration compares the best patch's score with how often that patch is right.
type Calibration struct {
	// Samples counts the pairs that got a patch with a score.
	Samples int `json:"samples"`
	// Error is the expected calibration error: the gap between precision and mean score, averaged over the bins by their samples.
	Error float64 `json:"error"`
	// Bins divide the scores from 0 to 1 into ten equal ranges.
	Bins []CalibrationBin `json:"bins"`
}

// CalibrationBin describes the best patches whose score is from From up to the next bin's.
type CalibrationBin struct {
	From      float64 `json:"from"`
	Samples   int     `json:"samples"`
	Precision float64 `json:"precision"`
	MeanScore float64 `json:"mean_score"`
}

const usualRank, deepestRank = 5, 25

// outcome holds the rank of a sample's first hit by each rule, or 0 for none.
type outcome struct {
	traits
	strict, lenient, unknown, location int
	score                              float64 // of the best patch
	deep, unusable                     bool
	newTokens                          int
	checked, parsed                    int
}

func evaluationOf(outcomes []outcome) *Evaluation {
	noLineRemoved := where(outcomes, outcome.isOneNodeWithLinesKept)
	e := &Evaluation{
		Scores:        summarise(outcomes),
		OneNode:       summarise(where(outcomes, outcome.isOneNode)),
		ByEdit:        byGroup(outcomes, func(t traits) string { return t.op.String() }, summarise),
		NoLineRemoved: summarise(noLineRemoved),
		Breakdown:     breakDown(outcomes, summarise),
		Confidence:    confidenceOf(noLineRemoved),
		Calibration:   calibrationOf(outcomes),
		NewTokens:     newTokensOf(outcomes),
		Parsing:       parsingOf(outcomes),
	}
	for _, o := range outcomes {
		e.Ranks = append(e.Ranks, o.strict)
		if o.unusable {
			e.Unusable++
		}
	}
	return e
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
	outcomes = where(outcomes, func(o outcome) bool { return o.bringsTokens })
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
	low, high := bootstrap(outcomes, func(o outcome) hits { return hitsOf(o.strict, o.deep) })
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

const calibrationBins = 10

func calibrationOf(outcomes []outcome) Calibration {
	c := Calibration{Bins: make([]CalibrationBin, calibrationBins)}
	var right, scores [calibrationBins]float64
	for _, o := range outcomes {
		if o.score <= 0 {
			continue
		}
		bin := min(int(o.score*calibrationBins), calibrationBins-1)
		c.Samples++
		c.Bins[bin].Samples++
		scores[bin] += o.score
		if o.strict == 1 {
			right[bin]++
		}
	}
	for i := range c.Bins {
		bin := &c.Bins[i]
		bin.From = float64(i) / calibrationBins
		bin.Precision, bin.MeanScore = ratio(right[i], float64(bin.Samples)), ratio(scores[i], float64(bin.Samples))
		c.Error += ratio(math.Abs(right[i]-scores[i]), float64(c.Samples))
	}
	return c
}
