package data

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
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

// Grouping says which pairs must share a split. A pair that does not name its
// repository is grouped by its commit, and without that, alone.
type Grouping string

// The groupings, from the coarsest. Random shuffles single pairs, as the paper does.
const (
	ByRepository Grouping = "repository"
	ByCommit     Grouping = "commit"
	Random       Grouping = "random"
)

// ByTime tests on the newest pairs, and validates on those before them. Every pair needs a Date.
const ByTime Grouping = "time"

var groupings = []Grouping{ByRepository, ByCommit, Random}

// ParseGrouping reads the name of a grouping.
func ParseGrouping(name string) (Grouping, error) {
	if !slices.Contains(groupings, Grouping(name)) && Grouping(name) != ByTime {
		return "", fmt.Errorf("unknown split %q; use repository, commit, time or random", name)
	}
	return Grouping(name), nil
}

// splitPlan says which split each pair of the input goes to.
type splitPlan struct {
	files     [len(splitNames)][]string
	seed      uint64
	grouping  Grouping
	heldOut   map[uint64]split // the groups that leave the split of their file
	total     int
	loneFiles int
}

// planSplits reads the input once, which also finds a broken line before any
// long work starts.
func planSplits(ctx context.Context, options *PrepareOptions) (*splitPlan, error) {
	plan := &splitPlan{seed: options.Seed}
	plan.files = [...][]string{slices.Concat(options.Pairs, options.Train), options.Valid, options.Test}
	if err := plan.checkInputs(options.inputs()); err != nil {
		return nil, err
	}
	// If a grouping gives too few groups to fill the splits, the next finer one is used.
	var candidates []Grouping
	byTime := len(options.Pairs) > 0 && options.Grouping == ByTime
	if len(options.Pairs) > 0 && !byTime {
		candidates = groupings[slices.Index(groupings, options.Grouping):]
	}
	sizes, training := map[Grouping]map[uint64]int{ByRepository: {}, ByCommit: {}, Random: {}, ByTime: {}}, 0
	named := map[Grouping]bool{}
	for next, err := range plan.pairs() {
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		if plan.total++; next.split == trainSplit {
			training++
		}
		if byTime {
			group, err := next.pair.timeGroup()
			if err != nil {
				return nil, err
			}
			sizes[ByTime][group]++
		}
		named[next.pair.coarsest(ByRepository)], named[next.pair.coarsest(ByCommit)] = true, true
		for i, grouping := range candidates {
			if sizes[grouping][plan.groupOf(next.pair, grouping)]++; len(sizes[grouping]) >= len(splitNames) {
				candidates = candidates[:i+1]
				break
			}
		}
	}
	if training == 0 {
		return nil, fmt.Errorf("%s is empty: it holds no pairs", strings.Join(plan.files[trainSplit], " with "))
	}
	if byTime {
		plan.grouping, plan.heldOut = ByTime, holdOutNewest(sizes[ByTime], plan.total)
	} else if len(candidates) > 0 {
		chosen := candidates[len(candidates)-1]
		plan.heldOut = holdOut(sizes[chosen], plan.total)
		// A grouping whose field no pair has gives the same groups as the next one.
		for plan.grouping = chosen; plan.grouping != Random && !named[plan.grouping]; {
			plan.grouping = groupings[slices.Index(groupings, plan.grouping)+1]
		}
	}
	return plan, nil
}

func (o *PrepareOptions) inputs() []string { return slices.Concat(o.Pairs, o.Train, o.Valid, o.Test) }

func (p *splitPlan) checkInputs(paths []string) error {
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case err != nil:
			return fmt.Errorf("read pairs: %w", err)
		case len(codRepSets(path)) > 0:
		case info.IsDir():
			_, lone, err := listFolderPairs(path)
			if err != nil {
				return err
			}
			p.loneFiles += lone
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a plain file; pairs are read twice, so save them first", path)
		}
	}
	return nil
}

// pairs gives training files first, so that a repeat is dropped from the held-out side.
func (p *splitPlan) pairs() iter.Seq2[*example, error] {
	return func(yield func(*example, error) bool) {
		for fileSplit, paths := range p.files {
			for _, path := range paths {
				for pair, err := range ReadPairs(path) {
					next := &example{pair: pair, split: split(fileSplit)}
					if len(p.heldOut) > 0 {
						next.split = p.heldOut[p.groupOf(pair, p.grouping)]
					}
					if !yield(next, err) || err != nil {
						return
					}
				}
			}
		}
	}
}

// coarsest is the first grouping, from the given one on, whose field the pair has.
func (p *Pair) coarsest(from Grouping) Grouping {
	switch {
	case from == ByRepository && p.Repo != "":
		return ByRepository
	case from != Random && p.Commit != "":
		return ByCommit
	}
	return Random
}

// groupOf returns a number that is equal for pairs that must share a split. Apart from
// times it is a hash that depends on the seed, so sorting the numbers shuffles the groups.
func (p *splitPlan) groupOf(pair Pair, grouping Grouping) uint64 {
	if grouping == ByTime {
		group, _ := pair.timeGroup() // planSplits has checked every date
		return group
	}
	switch pair.coarsest(grouping) {
	case ByRepository:
		return shortHash(fmt.Appendf(nil, "%d repo %s", p.seed, strings.ToLower(pair.Repo)))
	case ByCommit:
		return shortHash(fmt.Appendf(nil, "%d commit %s", p.seed, pair.Commit))
	}
	return shortHash(fmt.Appendf(nil, "%d pair %s\x00%s", p.seed, pair.Buggy, pair.Fixed))
}

// shortHash is small enough to keep several for each of millions of pairs.
func shortHash(text []byte) uint64 {
	sum := sha256.Sum256(text)
	return binary.BigEndian.Uint64(sum[:])
}

// bringsNearerToATenth says whether a split with `taken` of all pairs should take `size` more.
func bringsNearerToATenth(taken, size, total int) bool { return 10*(2*taken+size) < 2*total }

// holdOut assigns whole groups to the two held-out splits, each as near to a
// tenth of the pairs as the order allows. Training keeps the largest group.
func holdOut(sizes map[uint64]int, total int) map[uint64]split {
	heldOut := map[uint64]split{}
	if len(sizes) < len(splitNames) {
		return heldOut
	}
	bySize := func(a, b uint64) int { return sizes[a] - sizes[b] }
	groups := slices.Sorted(maps.Keys(sizes))
	largest := slices.MaxFunc(groups, bySize)
	var taken [len(splitNames)]int
	emptier := func() split {
		if taken[testSplit] < taken[validSplit] {
			return testSplit
		}
		return validSplit
	}
	take := func(group uint64) {
		heldOut[group] = emptier()
		taken[emptier()] += sizes[group]
	}
	isTaken := func(group uint64) bool { return group == largest || heldOut[group] != trainSplit }
	// Groups of up to a quarter of a split go first, so that a held-out split has several projects.
	for _, limit := range []int{total / 40, total} {
		for _, group := range groups {
			if size := sizes[group]; size <= limit && !isTaken(group) && bringsNearerToATenth(taken[emptier()], size, total) {
				take(group)
			}
		}
	}
	for taken[emptier()] == 0 {
		take(slices.MinFunc(slices.DeleteFunc(slices.Clone(groups), isTaken), bySize))
	}
	return heldOut
}
