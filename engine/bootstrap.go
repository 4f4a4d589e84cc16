package engine

import (
	"math/rand/v2"
	"slices"
)

// hits has a count for each field of an Accuracy: top 1, 3, 5 and 25.
type hits [4]int

// hitsOf has a 1 for each top that a rank is within. Rank 0 is a miss, and only a deep search has a top 25.
func hitsOf(rank int, deep bool) (h hits) {
	for i, top := range [...]int{1, 3, usualRank, deepestRank} {
		if rank > 0 && rank <= top && (deep || top < deepestRank) {
			h[i] = 1
		}
	}
	return h
}

// tally adds up the hits of some samples.
type tally struct {
	hits
	samples int
}

func (t *tally) add(h hits, samples int) {
	for i := range h {
		t.hits[i] += h[i]
	}
	t.samples += samples
}

func (t tally) share(top int) float64 { return ratio(float64(t.hits[top]), float64(t.samples)) }

const resamples = 1000

// bootstrap gives a 95% interval for the mean of the samples' values. It resamples whole commits, since
// the samples of one commit are alike. A sample without a commit stands alone.
func bootstrap[S described](samples []S, value func(S) hits) (low, high Accuracy) {
	var commits []tally
	places := map[string]int{}
	for _, s := range samples {
		commit := s.describe().commit
		if _, known := places[commit]; !known || commit == "" {
			places[commit], commits = len(commits), append(commits, tally{})
		}
		commits[places[commit]].add(value(s), 1)
	}
	var shares [len(hits{})][]float64
	random := rand.New(rand.NewPCG(1, 1))
	for range resamples {
		var drawn tally
		for range commits {
			commit := commits[random.IntN(len(commits))]
			drawn.add(commit.hits, commit.samples)
		}
		for top := range shares {
			shares[top] = append(shares[top], drawn.share(top))
		}
	}
	for top := range shares {
		slices.Sort(shares[top])
	}
	at := func(i int) Accuracy { return Accuracy{shares[0][i], shares[1][i], shares[2][i], shares[3][i]} }
	return at(resamples / 40), at(resamples - 1 - resamples/40)
}
