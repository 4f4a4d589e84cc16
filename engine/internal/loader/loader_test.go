package loader

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRanksGetAboutEquallyManyNodes(t *testing.T) {
	random, sizes := rand.New(rand.NewPCG(1, 1)), make([]int, 64)
	for i := range sizes {
		if i%8 != 7 {
			sizes[i] = 10 + int(300*random.ExpFloat64())
		}
	}
	var taken, loads []int
	for rank := range 4 {
		positions, load := make([]int, len(sizes)), 0
		for i := range positions {
			positions[i] = i
		}
		positions = shard(positions, sizes, rank, 4)
		for i, position := range positions {
			load += sizes[position]
			if sizes[position] == 0 && (i == 0 || positions[i-1] != position-1) {
				t.Errorf("sample %d has left the one before it", position)
			}
		}
		taken, loads = append(taken, positions...), append(loads, load)
	}
	slices.Sort(taken)
	if len(taken) != len(sizes) || len(slices.Compact(taken)) != len(sizes) || 100*slices.Max(loads) > 102*slices.Min(loads) {
		t.Errorf("the ranks get %v nodes, of samples %v", loads, taken)
	}
}
