package analysis

import (
	"math"
	"slices"
	"strings"
)

const orders = 4

// ngrams holds a line's runs of 1 to 4 tokens, each order sorted, with repeats.
type ngrams [orders][]string

func ngramsOf(tokens []string) (g ngrams) {
	for order := range g {
		for i := order; i < len(tokens); i++ {
			g[order] = append(g[order], strings.Join(tokens[i-order:i+1], "\n"))
		}
		slices.Sort(g[order])
	}
	return g
}

func distinct(sorted []string) []string { return slices.Compact(slices.Clone(sorted)) }

// shared counts what two sorted lists have in common, with repeats.
func shared(a, b []string) (count int) {
	for len(a) > 0 && len(b) > 0 {
		order := strings.Compare(a[0], b[0])
		if order == 0 {
			count++
		}
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return count
}

// jaccard compares two lines' sets of tokens.
func jaccard(a, b ngrams) float64 {
	ours, theirs := distinct(a[0]), distinct(b[0])
	both := shared(ours, theirs)
	return ratio(both, len(ours)+len(theirs)-both)
}

// bleu is sacreBLEU's score of one sentence: the orders that a short line has,
// and half a match, then a quarter, for each that has none.
func bleu(line, reference ngrams) float64 {
	if shared(line[0], reference[0]) == 0 {
		return 0
	}
	logSum, counted, smoothed := 0.0, 0, 1.0
	for ; counted < orders && len(line[counted]) > 0; counted++ {
		matches := float64(shared(line[counted], reference[counted]))
		if matches == 0 {
			smoothed /= 2
			matches = smoothed
		}
		logSum += math.Log(matches / float64(len(line[counted])))
	}
	brevity := min(0, 1-ratio(len(reference[0]), len(line[0])))
	return math.Exp(brevity + logSum/float64(counted))
}

// trimShared cuts off the tokens that two lines share at their start and end.
func trimShared(a, b []string) ([]string, []string) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// editDistance is Levenshtein's, in tokens.
func editDistance(a, b []string) int {
	a, b = trimShared(a, b)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
