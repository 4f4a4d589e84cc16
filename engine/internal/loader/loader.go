// Package loader turns any model's dataset into one rank's batches: it shuffles, keeps to the
// node budget, shards, chooses padded sizes, and collates ahead of the device.
//
// Every rank draws the same batches and works out the same shards, so the ranks need not talk.
// Each collates only its own.
package loader

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/model"
)

// Config says which batches a loader gives.
type Config struct {
	// BatchSize and NodeBudget bound a whole step. A NodeBudget of 0 follows the batch size.
	BatchSize, NodeBudget int
	Seed                  uint64
	// Parts is the number of shards that a rank runs one after another in a step.
	Parts       int
	Rank, Ranks int
	// Pad asks for few shapes.
	Pad bool
}

// Loader is one rank's view of a dataset.
type Loader struct {
	data.Sampler
	config   Config
	dataset  model.Dataset
	capacity int
}

// Batch is a collated shard, and its place in the run.
type Batch struct {
	model.Batch
	model.Summary
	Step, Epoch int // from 1
	EndsEpoch   bool
	// StepExamples counts those of the whole step, over all ranks and parts.
	StepExamples int

	shard    model.Shard
	collated chan error
}

const (
	// The default budget leaves room for a batch of large graphs, so that few batches close early.
	leastBudget, budgetPerExample = 20_000, 400
	// Kernels index rows in 32 bits, and a batch has several links per node.
	mostBudget = 1 << 24
	// typicalBatches is the number of batches whose sizes decide the padding.
	typicalBatches = 8
)

// New returns the loader of a dataset.
func New(dataset model.Dataset, config Config) (*Loader, error) {
	budget := cmp.Or(config.NodeBudget, min(max(leastBudget, budgetPerExample*config.BatchSize), mostBudget))
	l := &Loader{config: config, dataset: dataset}
	l.Sampler = data.Sampler{Len: dataset.Len(), Cost: dataset.Cost, BatchSize: config.BatchSize, Budget: budget, Seed: config.Seed}
	if sampled, is := dataset.(model.Sampled); is {
		sampled.ConfigureSampler(&l.Sampler)
	}
	if !config.Pad {
		return l, nil
	}
	var typical [][]int
	shards := config.Parts * config.Ranks
	for batch := range l.Epoch(1) {
		l.capacity = max(l.capacity, paddedSize(len(batch), shards))
		typical = append(typical, batch[:(len(batch)+shards-1)/shards])
		if len(typical) == typicalBatches {
			break
		}
	}
	if bucketed, is := dataset.(model.Bucketed); is {
		return l, bucketed.FitBuckets(typical)
	}
	return l, nil
}

// paddedSize returns the capacity of one shard: an even split plus a quarter, so that
// most steps have the same shape and replay one CUDA graph.
func paddedSize(batch, shards int) int {
	even := (batch + shards - 1) / shards
	return min(batch, even+even/4+1)
}

// CountSteps returns the steps in so many epochs, or the limit if that is positive and lower.
// Epochs differ in length where the budget closes batches.
func (l *Loader) CountSteps(epochs, limit int) int {
	steps := 0
	for epoch := 1; epoch <= epochs; epoch++ {
		for range l.Epoch(epoch) {
			steps++
			if steps == limit {
				return steps
			}
		}
	}
	return steps
}

func (l *Loader) newBatch() *Batch {
	return &Batch{Batch: l.dataset.NewBatch(), collated: make(chan error, 1)}
}

func (b *Batch) collate() (err error) {
	b.Summary, err = b.Collate(b.shard)
	return err
}

// Validation yields this rank's shards of epoch 0, apart from empty ones. It reuses one batch for all.
func (l *Loader) Validation() iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		batch, sharder := l.newBatch(), sharder{Loader: l}
		for examples := range l.Epoch(0) {
			for part := range l.config.Parts {
				sharder.fill(&batch.shard, examples, 0, part)
				if len(batch.shard.Examples) > 0 && !yield(batch, batch.collate()) {
					return
				}
			}
		}
	}
}

// sharder finds this rank's shards, and keeps its memory between steps.
type sharder struct {
	*Loader
	costs []int
}

// fill overwrites a shard with one part of a step's batch. The parts do not depend on the number of ranks.
func (s *sharder) fill(into *model.Shard, batch []int, step, part int) {
	s.costs = s.costs[:0]
	positions, groupStart := into.Positions[:0], 0
	for position, example := range batch {
		if s.Follows == nil || !s.Follows(example) {
			groupStart = position
		}
		s.costs = append(s.costs, 0)
		s.costs[groupStart] += s.Cost(example)
		positions = append(positions, position)
	}
	positions = shard(positions, s.costs, part, s.config.Parts)
	positions = shard(positions, s.costs, s.config.Rank, s.config.Ranks)
	*into = model.Shard{Examples: into.Examples[:0], Positions: positions, Key: model.Key(model.Key(s.Seed, 0), step), Capacity: s.capacity}
	for _, position := range positions {
		into.Examples = append(into.Examples, batch[position])
	}
}

// shard keeps the positions that go to one of several shards. The costliest go first, each to
// the shard with the least load so far. One that costs 0 goes with the position before it.
func shard(positions, costs []int, index, shards int) []int {
	if shards == 1 {
		return positions
	}
	shardOf, loads := make([]int, len(costs)), make([]int, shards)
	costliestFirst := func(a, b int) int { return cmp.Compare(costs[b], costs[a]) }
	for _, position := range slices.SortedStableFunc(slices.Values(positions), costliestFirst) {
		if costs[position] == 0 {
			shardOf[position] = shardOf[max(position-1, 0)]
			continue
		}
		shardOf[position] = slices.Index(loads, slices.Min(loads))
		loads[shardOf[position]] += costs[position]
	}
	return slices.DeleteFunc(positions, func(position int) bool { return shardOf[position] != index })
}
