package tanto

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/loader"
	"github.com/tanto-repair/tanto/engine/model"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func corpusOf(t *testing.T, pairs []data.Pair) *features.Corpus {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "pairs.jsonl"))
	must(t, err)
	defer file.Close()
	for _, pair := range pairs {
		must(t, json.NewEncoder(file).Encode(pair))
	}
	corpus, err := features.Open([]string{file.Name()})
	must(t, err)
	t.Cleanup(func() { must(t, corpus.Close()) })
	return corpus
}

func TestEpochsTakeWhatTheOptionsSay(t *testing.T) {
	filters := []string{"paper", "hunks"}
	var pairs []data.Pair
	for i := range 48 {
		pairs = append(pairs, data.Pair{Buggy: "f(0)", Fixed: fmt.Sprintf("f(%d)", i+1), Filter: filters[i%2]})
	}
	corpus := corpusOf(t, pairs)

	for _, c := range []struct {
		model.Options
		epoch int
		want  map[string]int
	}{
		{model.Options{Broad: 1, Pretrain: 2}, 1, map[string]int{"paper": 24, "hunks": 24, "mutant": 16}},
		{model.Options{Broad: 1, Pretrain: 2}, 2, map[string]int{"paper": 24}},
		{model.Options{Wide: 1, Mutants: 0.25}, 2, map[string]int{"paper": 24, "hunks": 24, "mutant": 16}},
	} {
		c.Batch = 8
		train, _, err := New(Config{Width: 8}, &features.Vocabulary{}).Datasets(corpus, c.Options)
		must(t, err)
		batches, err := loader.New(train, loader.Config{BatchSize: c.Batch})
		must(t, err)
		perRecord := train.(*dataset).perRecord()
		got := map[string]int{}
		for _, example := range slices.Concat(slices.Collect(batches.Epoch(c.epoch))...) {
			if example%perRecord > 0 {
				got["mutant"]++
			} else {
				got[filters[example/perRecord%2]]++
			}
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("epoch %d of %+v has %v, want %v", c.epoch, c.Options, got, c.want)
		}
	}
}

func TestEachShareAppliesToItsOwnChanges(t *testing.T) {
	fixes := []string{"f(b)\ng(a)\n", "f(a)\n", "f(a)\ng(a)\nf(a)\n", "f(a)\ng('some other words')\n"}
	var pairs []data.Pair
	for _, fixed := range fixes {
		pairs = append(pairs, data.Pair{Buggy: "f(a)\ng(a)\n", Fixed: fixed})
	}
	corpus := corpusOf(t, pairs)

	for left, options := range map[int]model.Options{
		1: {Multiline: 1, Novel: 1}, 2: {Removals: 1, Novel: 1}, 3: {Removals: 1, Multiline: 1},
	} {
		train, _, err := New(Config{Width: 8, Spans: 1}, &features.Vocabulary{}).Datasets(corpus, options)
		must(t, err)
		for record, fixed := range fixes {
			if taken := takesFix(train.(*dataset).Summary(record), options, rand.New(rand.NewPCG(1, 1))); taken != (record != left) {
				t.Errorf("with %+v, taking %q is %t", options, fixed, taken)
			}
		}
	}
}
