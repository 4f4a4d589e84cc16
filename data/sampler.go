package data

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
)

// Sampler shuffles numbered examples and cuts them into batches. Every model's epochs come from it.
// The fields after Seed may be left out.
type Sampler struct {
	// Len counts the examples, and Cost gives the size of one, such as its nodes.
	Len  int
	Cost func(example int) int
	// A batch closes at BatchSize examples, or before their costs pass Budget. An example
	// that is over the budget by itself gets a batch of its own.
	BatchSize, Budget int
	Seed              uint64

	// Largest leaves out the examples that cost more.
	Largest int
	// Unnumbered counts, for reports, examples that were too large to be among Len.
	Unnumbered int

	// BlockEnds cuts the examples into blocks that are read together. With more than Window blocks,
	// a shuffle mixes only so many at a time, and so only those need be in memory.
	BlockEnds []int
	Window    int

	// Class has the batches take the classes in turn, which repeats the examples of rare ones.
	Class func(example int) int

	// Draw lists the examples of an epoch, in any order and with any repeats, in place of each one once.
	Draw func(random *rand.Rand, epoch int) []int32
	// Follows says that an example comes with the one numbered before it, and stays on that one's rank.
	// It needs Draw, which lists only the first of each such group.
	Follows func(example int) bool
	// Prefix gives examples that come before those of epoch 1, as in pre-training.
	Prefix func(random *rand.Rand) iter.Seq[int]
}

// batchMemory is how many examples share one allocation, so that most batches need none.
const batchMemory = 4096

// Epoch yields the batches of one pass. It depends on the seed and the epoch's
// number alone, so a resumed run gets the same batches.
func (s Sampler) Epoch(epoch int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		var batch []int
		total := 0
		for example := range s.order(epoch) {
			cost := s.Cost(example)
			if len(batch) > 0 && (len(batch) == s.BatchSize || total+cost > s.Budget) {
				if !yield(slices.Clip(batch)) {
					return
				}
				batch, total = batch[len(batch):], 0
			}
			if len(batch) == cap(batch) {
				batch = slices.Grow(batch, batchMemory)
			}
			batch = append(batch, example)
			total += cost
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

// LeftOut counts the examples that are too large for any epoch.
func (s Sampler) LeftOut() int {
	count := s.Unnumbered
	for example := 0; s.Largest > 0 && example < s.Len; example++ {
		if s.tooLarge(int32(example)) {
			count++
		}
	}
	return count
}

func (s Sampler) tooLarge(example int32) bool {
	return s.Largest > 0 && s.Cost(int(example)) > s.Largest
}

// order yields an epoch's examples. Stored runs resume from a step's number, so the draws must never change.
func (s Sampler) order(epoch int) iter.Seq[int] {
	return func(yield func(int) bool) {
		random := rand.New(rand.NewPCG(s.Seed, uint64(epoch)))
		needsPrefix := epoch == 1 && s.Prefix != nil
		for run := range s.runs(random, epoch) {
			random.Shuffle(len(run), func(i, j int) { run[i], run[j] = run[j], run[i] })
			if needsPrefix {
				for example := range s.Prefix(random) {
					if !yield(example) {
						return
					}
				}
				needsPrefix = false
			}
			run = slices.DeleteFunc(run, s.tooLarge)
			if s.Class != nil {
				s.balance(run)
			}
			for _, first := range run {
				if !s.yieldGroup(int(first), yield) {
					return
				}
			}
		}
	}
}

func (s Sampler) yieldGroup(first int, yield func(int) bool) (more bool) {
	more = yield(first)
	for next := first + 1; more && s.Follows != nil && next < s.Len && s.Follows(next); next++ {
		more = yield(next)
	}
	return more
}

// runs yields an epoch's examples in parts, which the caller shuffles one by one. With many blocks it is a shuffle
// buffer: before each run, one more block is taken at random, and its examples are spread over the next Window runs.
func (s Sampler) runs(random *rand.Rand, epoch int) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		if s.Draw != nil {
			yield(s.Draw(random, epoch))
			return
		}
		if len(s.BlockEnds) <= s.Window {
			all := make([]int32, s.Len)
			for i := range all {
				all[i] = int32(i)
			}
			yield(all)
			return
		}
		bounds := append([]int{0}, s.BlockEnds...)
		runs, blocks := make([][]int32, s.Window), random.Perm(len(s.BlockEnds))
		for turn := range len(blocks) + len(runs) - 1 {
			if turn < len(blocks) {
				for example := bounds[blocks[turn]]; example < bounds[blocks[turn]+1]; example++ {
					run := &runs[random.IntN(len(runs))]
					*run = append(*run, int32(example))
				}
			}
			next := runs[turn%len(runs)]
			runs[turn%len(runs)] = nil
			if !yield(next) {
				return
			}
		}
	}
}

// balance overwrites a run with the examples of each class in turn.
func (s Sampler) balance(run []int32) {
	byClass := map[int][]int32{}
	for _, example := range run {
		class := s.Class(int(example))
		byClass[class] = append(byClass[class], example)
	}
	classes := slices.Sorted(maps.Keys(byClass))
	for i := range run {
		examples := byClass[classes[i%len(classes)]]
		run[i] = examples[i/len(classes)%len(examples)]
	}
}
