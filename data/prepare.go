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

	"github.com/tanto-repair/tanto/data/internal/parallel"
)

// DefaultMaxNodes is the largest graph that [Prepare] keeps unless told otherwise.
const DefaultMaxNodes = 5000

// PrepareOptions says what [Prepare] reads and writes. Give either Pairs, or
// Train with or without Valid and Test.
type PrepareOptions struct {
	// Pairs are pairs files, or folders as [ReadPairs] takes them, to be split 80/10/10.
	Pairs []string
	// Train, Valid and Test are pairs files that are already split.
	Train, Valid, Test []string
	// Folder receives the data set.
	Folder string
	// Overwrite allows replacing a data set that is in Folder.
	Overwrite bool
	Context   Context  // Dual if empty
	Grouping  Grouping // ByRepository if empty
	Seed      uint64   // chooses the split
	Threads   int      // all cores if 0; the result does not depend on it
	MaxNodes  int      // DefaultMaxNodes if 0
	// NoGraphs writes the changes without their graphs. It trusts a pair that
	// has an Op and a Line, and does not parse it.
	NoGraphs bool
	// Progress, if set, is told how many of the pairs are done.
	Progress func(done, total int)
}

// PrepareReport accounts for every pair: each is in one split or has one
// reason for being skipped. It counts graphs, or with NoGraphs, changes.
type PrepareReport struct {
	Context Context `json:"context,omitempty"`
	// Grouping is the one that made the split, if Prepare held anything out.
	Grouping Grouping `json:"split,omitempty"`
	Pairs    int      `json:"pairs"`
	Train    int      `json:"train"`
	Valid    int      `json:"valid"`
	Test     int      `json:"test"`
	// Overlap counts the skipped pairs that repeat one of another split.
	Overlap int `json:"overlap"`
	// Changes counts the rows of each split's changes table.
	Changes map[string]int `json:"changes"`
	// Ops counts what all splits keep by the name of its op.
	Ops map[string]int `json:"ops"`
	// Skipped counts the other pairs by reason; docs/data.md lists the reasons.
	Skipped map[string]int `json:"skipped"`
	// Files names what was written in the folder.
	Files []string `json:"files"`
}

// Prepare turns pairs files into a folder for [ReadDataset] and [ReadChanges].
// If it fails, is killed or ctx ends, the folder is left as it was.
func Prepare(ctx context.Context, options PrepareOptions) (*PrepareReport, error) {
	options.Context = cmp.Or(options.Context, Dual)
	options.Grouping = cmp.Or(options.Grouping, ByRepository)
	if err := checkThreads(options.Threads); err != nil {
		return nil, err
	}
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
	_, contextErr := ParseContext(string(o.Context))
	_, groupingErr := ParseGrouping(string(o.Grouping))
	return cmp.Or(contextErr, groupingErr)
}

var errAllHeldOut = errors.New("only held-out pairs are usable")

func writeDataset(ctx context.Context, options *PrepareOptions, plan *splitPlan) (*PrepareReport, error) {
	out := newStaging(options)
	defer out.discard()
	report := newPrepareReport(options, plan)
	counts := [...]*int{trainSplit: &report.Train, validSplit: &report.Valid, testSplit: &report.Test}
	seen := repeats{}
	build := func(_ context.Context, e *example) (*example, error) {
		e.skipped = e.build(options)
		return e, nil
	}
	// A long queue lets the other threads go on past one slow pair.
	for e, err := range parallel.Map(ctx, options.Threads, 16*options.Threads, plan.pairs(), build) {
		if err != nil {
			return nil, err
		}
		if report.Pairs++; options.Progress != nil {
			options.Progress(report.Pairs, plan.total+plan.loneFiles)
		}
		if e.isChange {
			if repeated := seen.add(e); repeated != "" {
				report.Skipped[repeated]++
				continue
			}
			report.Changes[splitNames[e.split]]++
			if err := out.writeChange(e.split, e.pair, e.slice); err != nil {
				return nil, err
			}
		}
		if e.skipped != "" {
			report.Skipped[e.skipped]++
			continue
		}
		*counts[e.split]++
		report.Ops[e.pair.Op]++
		if e.graph != nil {
			if err := out.writeGraph(e.split, e.graph); err != nil {
				return nil, err
			}
		}
	}
	report.Overlap = report.Skipped[skipOverlap]
	if report.Changes["train"] == 0 || report.Train == 0 && report.Valid+report.Test > 0 && len(options.Pairs) > 0 {
		return nil, report.emptyError()
	}
	files, err := out.publish()
	if err != nil {
		return nil, err
	}
	report.Files = files
	return report, nil
}

func newPrepareReport(options *PrepareOptions, plan *splitPlan) *PrepareReport {
	report := &PrepareReport{Pairs: plan.loneFiles, Changes: map[string]int{}, Ops: map[string]int{}, Skipped: map[string]int{}}
	if !options.NoGraphs {
		report.Context = options.Context
	}
	if len(plan.heldOut) > 0 {
		report.Grouping = plan.grouping
	}
	if plan.loneFiles > 0 {
		report.Skipped[skipLone] = plan.loneFiles
	}
	return report
}

func (r *PrepareReport) emptyError() error {
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(r.Skipped)) {
		reasons = append(reasons, fmt.Sprintf("%d %s", r.Skipped[reason], reason))
	}
	err := fmt.Errorf("the data set would be empty: no training pair is a usable change of one node or a few lines (skipped: %s)", strings.Join(reasons, ", "))
	if len(r.Changes) > 0 {
		return fmt.Errorf("%w; %w", err, errAllHeldOut)
	}
	return err
}
