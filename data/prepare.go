package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// DefaultMaxNodes is the largest graph that [Prepare] keeps unless told otherwise.
const DefaultMaxNodes = 5000

// PrepareOptions says what [Prepare] reads and writes. Give either Pairs, or
// Train with or without Valid and Test.
type PrepareOptions struct {
	// Pairs are pairs files to be split 80/10/10.
	Pairs []string
	// Train, Valid and Test are pairs files that are already split.
	Train, Valid, Test []string
	// Folder receives the data set.
	Folder string
	// Overwrite allows replacing a data set that is in Folder.
	Overwrite bool
	Context   Context // Dual if empty
	Seed      uint64  // chooses the split
	Threads   int     // all cores if 0; the result does not depend on it
	MaxNodes  int     // DefaultMaxNodes if 0
	// Progress, if set, is told how many of the pairs are done.
	Progress func(done, total int)
}

// PrepareReport accounts for every pair: each is in one split or has one
// reason for being skipped.
type PrepareReport struct {
	Context Context `json:"context"`
	Pairs   int     `json:"pairs"`
	Train   int     `json:"train"`
	Valid   int     `json:"valid"`
	Test    int     `json:"test"`
	// Ops counts the graphs of all splits by the name of their op.
	Ops map[string]int `json:"ops"`
	// Skipped counts the other pairs by reason; docs/data.md lists the reasons.
	Skipped map[string]int `json:"skipped"`
	// Files names what was written in the folder.
	Files []string `json:"files"`
}

// Prepare turns pairs files into a folder of graph files for [ReadDataset].
// If it fails or ctx ends, the folder is left as it was.
func Prepare(ctx context.Context, options PrepareOptions) (*PrepareReport, error) {
	options.Context = cmp.Or(options.Context, Dual)
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	options.MaxNodes = cmp.Or(options.MaxNodes, DefaultMaxNodes)
	if err := options.check(); err != nil {
		return nil, err
	}
	if err := checkDestination(&options); err != nil {
		return nil, err
	}
	plan, err := planSplits(ctx, &options)
	if err != nil {
		return nil, err
	}
	report, err := writeDataset(ctx, &options, plan)
	if errors.Is(err, errAllHeldOut) && len(options.Pairs) > 0 {
		// So few pairs were usable that none fell to training: hold nothing out.
		clear(plan.heldOut)
		return writeDataset(ctx, &options, plan)
	}
	return report, err
}

func (o *PrepareOptions) check() error {
	switch {
	case len(o.Pairs) > 0 && len(o.Train)+len(o.Valid)+len(o.Test) > 0:
		return errors.New("give pairs files to split, or files that are already split, but not both")
	case len(o.Pairs)+len(o.Train) == 0:
		return errors.New("no training pairs were given")
	case o.Folder == "":
		return errors.New("no folder was given for the data set")
	case o.Threads < 0 || o.MaxNodes < 0:
		return errors.New("the number of threads and the node limit cannot be negative")
	}
	_, err := ParseContext(string(o.Context))
	return err
}

var errAllHeldOut = errors.New("only held-out pairs are usable")

func writeDataset(ctx context.Context, options *PrepareOptions, plan *splitPlan) (*PrepareReport, error) {
	out, err := newStaging(options)
	if err != nil {
		return nil, err
	}
	defer out.discard()
	report := &PrepareReport{Context: options.Context, Ops: map[string]int{}, Skipped: map[string]int{}}
	counts := [...]*int{trainSplit: &report.Train, validSplit: &report.Valid, testSplit: &report.Test}
	firstSeenIn := map[shortHash]split{}

	err = eachExample(ctx, options, plan, func(e *example) error {
		if report.Pairs++; options.Progress != nil {
			options.Progress(report.Pairs, plan.total)
		}
		if e.isFix {
			switch first, seen := firstSeenIn[e.key]; {
			case !seen:
				firstSeenIn[e.key] = e.split
				// A fix that has no graph still counts against the model's score.
				if err := out.writePair(e.split, e.pair); err != nil {
					return err
				}
			case first == e.split:
				e.skipped = skipRepeated
			default:
				e.skipped = skipOverlap
			}
		}
		if e.skipped != "" {
			report.Skipped[e.skipped]++
			return nil
		}
		*counts[e.split]++
		report.Ops[e.graph.Edit.Op.String()]++
		return out.writeGraph(e.split, e.graph)
	})
	if err != nil {
		return nil, err
	}
	if report.Train == 0 {
		return nil, report.emptyError()
	}
	if report.Files, err = out.publish(); err != nil {
		return nil, err
	}
	return report, nil
}

func (r *PrepareReport) emptyError() error {
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(r.Skipped)) {
		reasons = append(reasons, fmt.Sprintf("%d %s", r.Skipped[reason], reason))
	}
	err := fmt.Errorf("the data set would be empty: no training pair is a usable one-node fix (skipped: %s)", strings.Join(reasons, ", "))
	if r.Valid+r.Test > 0 {
		return fmt.Errorf("%w; %w", err, errAllHeldOut)
	}
	return err
}

// eachExample works on several pairs at once, but visits them in file order.
func eachExample(ctx context.Context, options *PrepareOptions, plan *splitPlan, visit func(*example) error) error {
	// A long queue lets the other threads go on past one slow pair.
	queue := make(chan chan *example, 16*options.Threads)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(queue)
		var workers errgroup.Group
		workers.SetLimit(options.Threads)
		defer workers.Wait()
		return plan.each(ctx, func(pair Pair, split split) {
			result := make(chan *example, 1)
			select {
			case <-ctx.Done():
			case queue <- result:
				workers.Go(func() error {
					result <- newExample(pair, split, options)
					return nil
				})
			}
		})
	})
	group.Go(func() error {
		for result := range queue {
			if err := visit(<-result); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}
