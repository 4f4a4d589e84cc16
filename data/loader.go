package data

import (
	"math/rand/v2"
	"slices"
)

// Batching says how samples are dealt into batches.
type Batching struct {
	// Size is the most samples in a batch.
	Size int
	// Nodes closes a batch early, so that its memory is bounded. A graph that is
	// over the budget by itself gets a batch of its own.
	Nodes int
	Seed  uint64
	// Balance takes the kinds of edit in turn, which repeats samples of the rare kinds.
	Balance bool
}

// Epoch returns the batches of one shuffled pass, as indices of samples. Unless
// balanced, each sample is in it once. It depends on the seed and the epoch's
// number alone, so a resumed run gets the same batches.
func (b Batching) Epoch(samples []*Sample, epoch int) [][]int {
	order := rand.New(rand.NewPCG(b.Seed, uint64(epoch))).Perm(len(samples))
	if b.Balance {
		order = balanced(samples, order)
	}
	var batches [][]int
	start, nodes := 0, 0
	for i, index := range order {
		size := len(samples[index].types)
		if i > start && (i-start == b.Size || nodes+size > b.Nodes) {
			batches = append(batches, order[start:i])
			start, nodes = i, 0
		}
		nodes += size
	}
	if start < len(order) {
		batches = append(batches, order[start:])
	}
	return batches
}

func balanced(samples []*Sample, order []int) []int {
	byOp := make([][]int, len(opNames))
	for _, index := range order {
		op := samples[index].Graph.Edit.Op
		byOp[op] = append(byOp[op], index)
	}
	byOp = slices.DeleteFunc(byOp, func(indices []int) bool { return len(indices) == 0 })
	for i := range order {
		indices := byOp[i%len(byOp)]
		order[i] = indices[i/len(byOp)%len(indices)]
	}
	return order
}
