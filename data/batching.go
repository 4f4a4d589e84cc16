package data

import "iter"

// Batching says how graphs are cut into batches.
type Batching struct {
	// Size is the most graphs in a batch.
	Size int
	// Nodes closes a batch early, so that its memory is bounded. A graph that is
	// over the budget by itself gets a batch of its own.
	Nodes int
	// Largest, unless 0, is the most nodes that a graph may have. Others are left out.
	Largest int
	Seed    uint64
	// Balance takes the kinds of edit in turn, which repeats graphs of the rare kinds.
	Balance bool
}

// Takes says whether a graph of so many nodes is in any batch.
func (b Batching) Takes(nodes int) bool { return b.Largest == 0 || nodes <= b.Largest }

// Epoch yields the batches of one shuffled pass, as numbers of graphs. Unless balanced, each graph is in it once.
func (b Batching) Epoch(dataset *GraphDataset, epoch int) iter.Seq[[]int] {
	return b.Sampler(dataset).Epoch(epoch)
}

// Sampler returns the sampler of those batches.
func (b Batching) Sampler(dataset *GraphDataset) Sampler {
	s := Sampler{Len: dataset.Len(), Cost: dataset.Nodes, BatchSize: b.Size, Budget: b.Nodes, Seed: b.Seed, Largest: b.Largest, Window: dataset.window()}
	for _, block := range dataset.blocks {
		s.BlockEnds = append(s.BlockEnds, block.first+block.count)
	}
	if b.Balance {
		s.Class = func(graph int) int { return int(dataset.stored.Sizes[graph].op()) }
	}
	return s
}
