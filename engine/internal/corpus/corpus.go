// Package corpus chooses the examples that the built-in models validate on.
package corpus

import (
	"math/rand/v2"
	"slices"
)

// MostValidated bounds the time that validation takes.
const MostValidated = 2000

// Shuffled returns a copy in an order that never changes, so that the losses of all runs on one data set can be compared.
func Shuffled[T any](samples []T) []T {
	samples = slices.Clone(samples)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
	return samples
}
