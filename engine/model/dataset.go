package model

import (
	"math/bits"

	"github.com/tanto-repair/tanto/data"
)

// Dataset is numbered examples. The engine shuffles them, cuts them into batches, shards those
// among the ranks, and collates several at a time ahead of the device. So it must be safe for concurrent use.
type Dataset interface {
	// Len counts the examples.
	Len() int
	// Cost is an example's size, such as its nodes. It counts against Options.NodeBudget, and balances the ranks.
	Cost(example int) int
	// NewBatch returns an empty batch, which is collated again and again.
	NewBatch() Batch
}

// Batch is examples in the form of a program's inputs.
type Batch interface {
	// Collate replaces the content with a shard's examples. Only the shard and the data may decide
	// the result, or a run would not resume exactly.
	Collate(Shard) (Summary, error)
}

// Summary describes a collated batch, without its padding.
type Summary struct {
	// Examples may be fewer than the shard's, if some gave nothing to learn.
	Examples int
	// Rows counts their nodes or tokens, for reports.
	Rows int
	// FirstID names the first example, for messages.
	FirstID string
}

// Shard is the examples of a step that one rank runs at once. It may be empty.
type Shard struct {
	// Examples are numbers in the dataset, and Positions their places in the step's whole batch.
	Examples, Positions []int
	// Key depends on the run's seed and the step. Derive dropout's keys and other draws from it by [Key].
	Key uint64
	// Capacity is 0 on a CPU. A GPU replays a step whose shapes it has seen, so there the batch
	// should be padded: to at least so many examples, and its other sizes by [Bucket].
	Capacity int
}

// Key mixes a number into a key. Draws that are keyed so do not depend on a batch's order, or on the number of ranks.
func Key(key uint64, number int) uint64 {
	x := key + uint64(number) + 0x9e3779b97f4a7c15 // SplitMix64's step
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Bucket rounds a size up to one of a few: to a multiple of 128, and for a large one by at most an eighth.
func Bucket(size int) int {
	unit := 1 << max(7, bits.Len(uint(size))-4)
	return (size + unit - 1) / unit * unit
}

// Sampled is a Dataset whose epoch is not simply one shuffled pass over all of its examples.
type Sampled interface {
	// ConfigureSampler changes the sampler that the run's options give. Epochs count from 1; validation takes epoch 0.
	ConfigureSampler(*data.Sampler)
}

// Bucketed is a Dataset with sizes that [Bucket] does not suit.
type Bucketed interface {
	// FitBuckets is shown some typical shards, before any is padded.
	FitBuckets(typical [][]int) error
}
