package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func gramsIn(line string) ngrams { return ngramsOf(strings.Fields(line)) }

// The values are those of sacreBLEU 2.6.0's sentence_bleu, with tokenize="none".
func TestBLEUIsSacreBLEUs(t *testing.T) {
	for _, c := range []struct {
		line, reference string
		want            float64
	}{
		{"a b c d e", "a b c d e", 1},
		{"if ( a > b ) {", "if ( a >= b ) {", 0.4111336169},
		{"f ( a ) ;", "f ( a , b , c ) ;", 0.2246644821},
		{"f ( a , a , a ) ;", "f ( a ) ;", 0.2851753953},
		{"a b", "a b c", 0.6065306597},
		{"x", "x", 1},
		{"a b c d", "d c b a", 0.2259005009},
		{"a b", "c d", 0},
	} {
		if got := bleu(gramsIn(c.line), gramsIn(c.reference)); !(math.Abs(got-c.want) < 1e-9) {
			t.Errorf("%q against %q has %.10f, want %.10f", c.line, c.reference, got, c.want)
		}
	}
}

func TestEditDistance(t *testing.T) {
	for words, want := range map[[2]string]int{{"kitten", "sitting"}: 3, {"", "abc"}: 3, {"aa", "aaa"}: 1, {"ab", "ba"}: 2, {"sunday", "saturday"}: 3} {
		a, b := strings.Split(words[0], ""), strings.Split(words[1], "")
		if editDistance(a, b) != want || editDistance(b, a) != want {
			t.Errorf("%q are %d apart, want %d", words, editDistance(a, b), want)
		}
	}
}

func TestTheIndexFindsWhatComparingAllWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	changes := make([]Change, 400)
	for i := range changes {
		for range 1 + random.IntN(8) {
			changes[i].old = append(changes[i].old, strconv.Itoa(random.IntN(5)))
		}
		changes[i].Owner = strconv.Itoa(i % 40)
	}
	train, held := holdOut(changes)
	if len(held) != 20 || slices.ContainsFunc(train, func(c *Change) bool { return c.Owner == held[0].Owner }) {
		t.Fatalf("%d are held out, or their owner is in training", len(held))
	}
	bugs := newIndex(train)
	for _, change := range held {
		var all []float64
		for _, other := range train {
			all = append(all, -ngramJaccard(ngramsOf(change.old), ngramsOf(other.old)))
		}
		slices.Sort(all)
		for i, found := range bugs.nearest(ngramsOf(change.old)) {
			if found.similarity != -all[i] {
				t.Errorf("neighbour %d of %q has %g, want %g", i, change.old, found.similarity, -all[i])
			}
		}
	}
}
