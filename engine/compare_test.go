package engine

import (
	"math"
	"reflect"
	"strconv"
	"testing"
)

// Two models that differ on few pairs have a paired interval far narrower than their own.
func TestThePairedIntervalComesFromThePairsThatDiffer(t *testing.T) {
	for _, perCommit := range []int{1, 10} {
		const count, gained, lost = 10_000, 0.03, 0.01
		samples := make([]rankedSample, count)
		for i := range samples {
			commit := i / perCommit
			ranks := []int{commit % 2, commit % 2}
			switch commit % 100 {
			case 0, 2, 4:
				ranks[1] = 1
			case 1:
				ranks[1] = 4
			}
			samples[i] = rankedSample{traits{commit: strconv.Itoa(commit)}, ranks}
		}
		scores := pairedScores(samples, 2, false)
		first, second := scores.Models[0], scores.Models[1]
		if first.Strict != (Accuracy{0.5, 0.5, 0.5, 0}) || first.DifferenceHigh != (Accuracy{}) || second.Difference != (Accuracy{0.02, 0.02, 0.03, 0}) {
			t.Errorf("the scores are %+v", scores)
		}
		want := 1.96 * math.Sqrt((gained+lost-0.02*0.02)*float64(perCommit)/count)
		if math.Abs(second.DifferenceHigh.Top1-0.02-want) > want/5 || math.Abs(0.02-second.DifferenceLow.Top1-want) > want/5 {
			t.Errorf("%d a commit: got %+v, want 0.02 ± %g", perCommit, second, want)
		}
		overlap := []Overlap{{[]int{0, 1}, 4900, 5000}, {[]int{0}, 100, 0}, {[]int{1}, 300, 300}, {[]int{}, 4700, 4700}}
		if got := overlapOf(samples); !reflect.DeepEqual(got, overlap) {
			t.Errorf("the overlap is %v, want %v", got, overlap)
		}
	}
}
