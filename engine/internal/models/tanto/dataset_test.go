package tanto

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/loader"
	"github.com/tanto-repair/tanto/engine/model"
)

func TestEpochsTakeWhatTheOptionsSay(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	filters := []string{"paper", "hunks"}
	file, err := os.Create(filepath.Join(t.TempDir(), "pairs.jsonl"))
	must(err)
	defer file.Close()
	for i := range 48 {
		must(json.NewEncoder(file).Encode(data.Pair{Buggy: "f(0)", Fixed: fmt.Sprintf("f(%d)", i+1), Filter: filters[i%2]}))
	}
	corpus, err := features.Open([]string{file.Name()})
	must(err)
	defer corpus.Close()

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
		must(err)
		batches, err := loader.New(train, loader.Config{BatchSize: c.Batch})
		must(err)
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
