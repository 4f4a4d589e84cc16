package data

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

type split uint8

const (
	trainSplit split = iota
	validSplit
	testSplit
)

var splitNames = [...]string{trainSplit: "train", validSplit: "valid", testSplit: "test"}

// splitPlan says which split each pair of the input goes to.
type splitPlan struct {
	files   [len(splitNames)][]string
	seed    uint64
	heldOut map[shortHash]split // the groups that leave the split of their file
	total   int
}

// planSplits reads the input once, which also finds a broken line before any
// long work starts.
func planSplits(ctx context.Context, options *PrepareOptions) (*splitPlan, error) {
	plan := &splitPlan{seed: options.Seed}
	plan.files = [...][]string{slices.Concat(options.Pairs, options.Train), options.Valid, options.Test}
	for _, path := range options.inputs() {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("read pairs: %w", err)
		case info.IsDir():
			return nil, fmt.Errorf("%s is a folder; name the pairs files in it", path)
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is not a plain file; pairs are read twice, so save them first", path)
		}
	}
	sizes, training := map[shortHash]int{}, 0
	err := plan.each(ctx, func(pair Pair, split split) {
		plan.total++
		if split == trainSplit {
			training++
		}
		if len(options.Pairs) > 0 {
			sizes[plan.groupOf(pair)]++
		}
	})
	if err != nil {
		return nil, err
	}
	if training == 0 {
		return nil, fmt.Errorf("%s is empty: it holds no pairs", strings.Join(plan.files[trainSplit], " with "))
	}
	plan.heldOut = holdOut(sizes, plan.total)
	return plan, nil
}

func (o *PrepareOptions) inputs() []string { return slices.Concat(o.Pairs, o.Train, o.Valid, o.Test) }

// each visits training files first, so that a repeat is dropped from the held-out side.
func (p *splitPlan) each(ctx context.Context, visit func(Pair, split)) error {
	for fileSplit, paths := range p.files {
		for _, path := range paths {
			for pair, err := range ReadPairs(path) {
				if err := cmp.Or(err, context.Cause(ctx)); err != nil {
					return err
				}
				if len(p.heldOut) > 0 {
					visit(pair, p.heldOut[p.groupOf(pair)])
				} else {
					visit(pair, split(fileSplit))
				}
			}
		}
	}
	return context.Cause(ctx)
}

// groupOf names the pairs that must share a split. The seed makes the order of
// the names a shuffle.
func (p *splitPlan) groupOf(pair Pair) shortHash {
	switch {
	case pair.Repo != "":
		return shortHashOf(fmt.Appendf(nil, "%d repo %s", p.seed, pair.Repo))
	case pair.Commit != "":
		return shortHashOf(fmt.Appendf(nil, "%d commit %s", p.seed, pair.Commit))
	}
	return shortHashOf(fmt.Appendf(nil, "%d pair %s\x00%s", p.seed, pair.Buggy, pair.Fixed))
}

// holdOut deals whole groups to the two held-out splits, each as near to a
// tenth of the pairs as the order allows. Training keeps at least one group.
func holdOut(sizes map[shortHash]int, total int) map[shortHash]split {
	groups := slices.SortedFunc(maps.Keys(sizes), func(a, b shortHash) int { return bytes.Compare(a[:], b[:]) })
	heldOut := map[shortHash]split{}
	if len(groups) < len(splitNames) {
		return heldOut
	}
	for _, split := range []split{validSplit, testSplit} {
		taken := 0
		for _, group := range groups {
			if size := sizes[group]; 10*(2*taken+size) < 2*total {
				heldOut[group] = split
				taken += size
			}
		}
		if taken == 0 {
			heldOut[slices.MinFunc(groups, func(a, b shortHash) int { return sizes[a] - sizes[b] })] = split
		}
		groups = slices.DeleteFunc(groups, func(group shortHash) bool { return heldOut[group] == split })
		if len(groups) < 2 {
			break
		}
	}
	return heldOut
}
