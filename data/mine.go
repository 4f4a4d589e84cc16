package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/tanto-repair/tanto/data/internal/parallel"
	"github.com/tanto-repair/tanto/slicer"
)

// DefaultMaxFileBytes is the largest file that [Mine] reads unless told otherwise.
const DefaultMaxFileBytes = 1 << 20

// MineFilter says which changes become pairs. The zero value is the paper's
// filter: the commit's message has "bug", "fix" or "resolve" in it, and the
// file differs by one node.
type MineFilter struct {
	// AnyMessage also takes commits without a keyword.
	AnyMessage bool
	// Hunks also takes each isolated one-line hunk of a file that changes more.
	Hunks bool
	// Lines also takes a line that is rewritten by more than one node.
	Lines bool
	// MaxHunks, if positive, takes no hunks from a commit that has more.
	MaxHunks int
	// WideCommits, if positive, applies the options above to that many
	// commits of a repository, evenly spread, and the paper's filter to the rest.
	WideCommits int
	// Since leaves out the commits that were authored or committed before it.
	Since        time.Time
	MaxFileBytes int               // DefaultMaxFileBytes if 0
	Languages    []slicer.Language // all if empty
}

// MineOptions says what [Mine] reads and writes.
type MineOptions struct {
	// Repositories are folders, URLs, or files that list them.
	Repositories []string
	// Output is the pairs file, gzipped if its name ends in .gz.
	Output string
	// Overwrite allows replacing Output if it is a pairs file, and an unfinished run with other options.
	Overwrite bool
	Filter    MineFilter
	Threads   int // all cores if 0; the result does not depend on it
	// Progress, if set, is given the counts so far, and an estimate of the commits in all.
	Progress func(report *MineReport, commits int)
}

// MineReport says what was mined.
type MineReport struct {
	Commits int `json:"commits"`
	Pairs   int `json:"pairs"`
	// Ops and Filters count the pairs by their Op and Filter.
	Ops     map[string]int `json:"ops"`
	Filters map[string]int `json:"filters"`
	// Skipped counts what was left out by reason; docs/mining.md lists the reasons.
	Skipped      map[string]int    `json:"skipped"`
	Repositories []MinedRepository `json:"repositories"`
}

// MinedRepository is one repository's part of a [MineReport].
type MinedRepository struct {
	Location string `json:"location"`
	Name     string `json:"name"`
	// Head is the commit whose history was mined.
	Head    string `json:"head,omitempty"`
	Commits int    `json:"commits"`
	Pairs   int    `json:"pairs"`
	// Error says why the repository was skipped.
	Error string `json:"error,omitempty"`
}

// Reasons for leaving out a repository, commit or file, besides those of package sift.
const (
	skipRepository = "bad repository"
	skipShallow    = "shallow clone"
	skipMissing    = "missing object"
	skipSubmodule  = "submodule"
	skipLargeFile  = "over the size limit"
	skipMerge      = "merge"
	skipNoKeyword  = "no keyword"
	skipTooOld     = "too old"
)

func newMineReport() *MineReport {
	return &MineReport{Ops: map[string]int{}, Filters: map[string]int{}, Skipped: map[string]int{}}
}

func (r *MineReport) add(part *MineReport) {
	r.Commits += part.Commits
	r.Pairs += part.Pairs
	for _, counts := range [][2]map[string]int{{r.Ops, part.Ops}, {r.Filters, part.Filters}, {r.Skipped, part.Skipped}} {
		for name, count := range counts[1] {
			counts[0][name] += count
		}
	}
}

// Mine turns git histories into a pairs file, which appears only when it is
// whole. A run that is interrupted, even by a kill, goes on where it stopped
// when Mine is called with the same options. Mine needs the git program.
func Mine(ctx context.Context, options MineOptions) (*MineReport, error) {
	if err := checkThreads(options.Threads); err != nil {
		return nil, err
	}
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	options.Filter.MaxFileBytes = cmp.Or(options.Filter.MaxFileBytes, DefaultMaxFileBytes)
	switch {
	case options.Output == "":
		return nil, errors.New("no pairs file was given to write")
	case min(options.Threads, options.Filter.MaxFileBytes, options.Filter.MaxHunks, options.Filter.WideCommits) < 0:
		return nil, errors.New("the number of threads and the limits cannot be negative")
	}
	sources, err := listSources(ctx, options.Repositories, options.Threads)
	if err != nil {
		return nil, err
	}
	journal, err := openJournal(&options, sources)
	if err != nil {
		return nil, err
	}
	defer journal.close()
	m := &miner{MineOptions: &options, clones: journal.clones()}
	batches := m.batches(ctx, sources[journal.Finished:], journal.resumePoint())
	for batch, err := range parallel.Map(ctx, options.Threads, 8*options.Threads, batches, m.mineBatch) {
		if err != nil {
			return nil, errors.Join(err, journal.save())
		}
		if err := journal.record(batch); err != nil {
			return nil, err
		}
		if batch.last {
			batch.history.removeClone()
		}
		if options.Progress != nil {
			opened := journal.Report.Commits + batch.commitsLeft
			options.Progress(journal.Report, opened*len(sources)/len(journal.Report.Repositories))
		}
	}
	report := journal.Report
	if !slices.ContainsFunc(report.Repositories, func(r MinedRepository) bool { return r.Error == "" }) {
		first := report.Repositories[0]
		return nil, errors.Join(fmt.Errorf("no repository could be read: %s: %s", first.Location, first.Error), journal.remove())
	}
	return report, journal.publish()
}

type miner struct {
	*MineOptions
	clones string // the folder for them
}
