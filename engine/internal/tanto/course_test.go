package tanto

import (
	"maps"
	"slices"
	"testing"

	scene "github.com/tanto-repair/tanto/data/features"
)

func TestEpochsTakeWhatTheSyllabusSays(t *testing.T) {
	material := slices.Repeat([]scene.Material{{Learnable: true}, {Learnable: true, Origin: scene.AnyChange}}, 24)
	for _, c := range []struct {
		Syllabus
		epoch int
		want  map[scene.Origin]int
	}{
		{Syllabus{Broad: 1, Pretrain: 2}, 1, map[scene.Origin]int{scene.RealFix: 24, scene.AnyChange: 24, scene.Mutant: 16}},
		{Syllabus{Broad: 1, Pretrain: 2}, 2, map[scene.Origin]int{scene.RealFix: 24}},
		{Syllabus{Wide: 1, Mutants: 0.25}, 2, map[scene.Origin]int{scene.RealFix: 24, scene.AnyChange: 24, scene.Mutant: 16}},
	} {
		c.Batch = 8
		got := map[scene.Origin]int{}
		for _, sample := range slices.Concat(slices.Collect(new(Model).NewCourse(material, c.Syllabus).Epoch(c.epoch))...) {
			if sample%samplesPerMaterial > 0 {
				got[scene.Mutant]++
			} else {
				got[material[sample/samplesPerMaterial].Origin]++
			}
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("epoch %d of %+v has %v, want %v", c.epoch, c.Syllabus, got, c.want)
		}
	}
}
