// Package corpus chooses the examples that the built-in models train and validate on.
package corpus

import (
	"math/rand/v2"
)

// MostValidated bounds the time that validation takes.
const MostValidated = 2000

// MostSearched is how many of those a validation also searches, which costs far more than scoring one.
const MostSearched = 200

// ValidationOrder shuffles the numbers of so many held-out samples. The order never
// changes, so that the losses of all runs on one data set can be compared.
func ValidationOrder(samples int) []int { return rand.New(rand.NewPCG(1, 1)).Perm(samples) }
