package main

import (
	"cmp"
	"slices"
)

// overlap says which bugs each model fixes among its first five patches.
type overlap struct {
	Models []modelFixes
	// Sets group the fixed bugs by exactly which models fix them. The largest group comes first.
	Sets []modelSet
	// Any counts the bugs that at least one model fixes.
	Any float64
}

// modelFixes counts the bugs that a model fixes, and those that it alone does.
type modelFixes struct{ All, Alone float64 }

type modelSet struct {
	// Has tells for each model whether it is in the set.
	Has  []bool
	Bugs float64
}

// overlapOf reads what `tanto eval --json` prints for several models.
func overlapOf(comparison object) overlap {
	result := overlap{Models: make([]modelFixes, len(comparison["models"].([]any)))}
	for _, entry := range comparison["overlap"].([]any) {
		members := entry.(object)["models"].([]any)
		set := modelSet{Has: make([]bool, len(result.Models)), Bugs: entry.(object)["top5"].(float64)}
		if len(members) == 0 || set.Bugs == 0 {
			continue
		}
		for _, member := range members {
			model := int(member.(float64))
			set.Has[model] = true
			result.Models[model].All += set.Bugs
			if len(members) == 1 {
				result.Models[model].Alone = set.Bugs
			}
		}
		result.Any += set.Bugs
		result.Sets = append(result.Sets, set)
	}
	slices.SortStableFunc(result.Sets, func(a, b modelSet) int { return cmp.Compare(b.Bugs, a.Bugs) })
	return result
}
