package data

import (
	"iter"
	"math/rand/v2"
	"slices"
)

// Batching says how graphs are dealt into batches.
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

// Takes says whether a graph of so many nodes is dealt.
func (b Batching) Takes(nodes int) bool { return b.Largest == 0 || nodes <= b.Largest }

// Epoch yields the batches of one shuffled pass, as numbers of graphs. Unless balanced, each graph
// is in it once. It depends on the seed and the epoch's number alone, so a resumed run gets the same batches.
func (b Batching) Epoch(shelf *Shelf, epoch int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		var open []int // the graphs of a batch that is not yet full
		for mixed := range shelf.shuffled(rand.New(rand.NewPCG(b.Seed, uint64(epoch)))) {
			if mixed = slices.DeleteFunc(mixed, func(graph int) bool { return !b.Takes(shelf.Nodes(graph)) }); b.Balance {
				balance(shelf, mixed)
			}
			order, start, nodes := append(slices.Clip(open), mixed...), 0, 0
			for i, graph := range order {
				if i > start && (i-start == b.Size || nodes+shelf.Nodes(graph) > b.Nodes) {
					if !yield(order[start:i]) {
						return
					}
					start, nodes = i, 0
				}
				nodes += shelf.Nodes(graph)
			}
			open = order[start:]
		}
		if len(open) > 0 {
			yield(open)
		}
	}
}

// shuffled yields every graph, in runs. Blocks come in at random, one for each run, and each
// spreads its graphs over the next window of runs. So only that many blocks are needed at a time.
func (s *Shelf) shuffled(random *rand.Rand) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if len(s.blocks) <= s.window() {
			yield(random.Perm(s.Len()))
			return
		}
		runs, blocks := make([][]int, s.window()), random.Perm(len(s.blocks))
		for turn := range len(blocks) + len(runs) - 1 {
			if turn < len(blocks) {
				block := s.blocks[blocks[turn]]
				for row := range block.count {
					run := &runs[random.IntN(len(runs))]
					*run = append(*run, block.first+row)
				}
			}
			due := runs[turn%len(runs)]
			random.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
			if runs[turn%len(runs)] = nil; !yield(due) {
				return
			}
		}
	}
}

func balance(shelf *Shelf, order []int) {
	byOp := make([][]int, len(opNames))
	for _, graph := range order {
		byOp[shelf.op(graph)] = append(byOp[shelf.op(graph)], graph)
	}
	byOp = slices.DeleteFunc(byOp, func(graphs []int) bool { return len(graphs) == 0 })
	for i := range order {
		graphs := byOp[i%len(byOp)]
		order[i] = graphs[i/len(byOp)%len(graphs)]
	}
}
