package tanto

import (
	"maps"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/loader"
	"github.com/tanto-repair/tanto/engine/model"
)

func TestEpochsTakeWhatTheOptionsSay(t *testing.T) {
	material := slices.Repeat([]features.Material{{Learnable: true}, {Learnable: true, Origin: features.AnyChange}}, 24)
	for _, c := range []struct {
		model.Options
		epoch int
		want  map[features.Origin]int
	}{
		{model.Options{Broad: 1, Pretrain: 2}, 1, map[features.Origin]int{features.RealFix: 24, features.AnyChange: 24, features.Mutant: 16}},
		{model.Options{Broad: 1, Pretrain: 2}, 2, map[features.Origin]int{features.RealFix: 24}},
		{model.Options{Wide: 1, Mutants: 0.25}, 2, map[features.Origin]int{features.RealFix: 24, features.AnyChange: 24, features.Mutant: 16}},
	} {
		c.Batch = 8
		got := map[features.Origin]int{}
		batches, err := loader.New(new(Model).newDataset(material, c.Options, false), loader.Config{BatchSize: c.Batch})
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range slices.Concat(slices.Collect(batches.Epoch(c.epoch))...) {
			if sample%examplesPerMaterial > 0 {
				got[features.Mutant]++
			} else {
				got[material[sample/examplesPerMaterial].Origin]++
			}
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("epoch %d of %+v has %v, want %v", c.epoch, c.Options, got, c.want)
		}
	}
}
