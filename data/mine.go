package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/tanto-repair/tanto/data/internal/git"
	"github.com/tanto-repair/tanto/data/internal/parallel"
	"github.com/tanto-repair/tanto/data/internal/sift"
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
	// Overwrite allows replacing Output, and an unfinished run with other options.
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

// history is a source that has been opened.
type history struct {
	source
	repository *git.Repository
	clone      string
	commits    []minedCommit // those that the filter wants
	counts     *MineReport   // of the others
	failure    error         // why git refuses the repository
}

type minedCommit struct {
	id      string
	keyword bool
	wide    bool // the wider filters apply
}

func (h *history) removeClone() {
	if h.clone != "" {
		_ = os.RemoveAll(h.clone) // only to save room: the journal's folder goes in the end
	}
}

func (m *miner) open(ctx context.Context, s source) (*history, error) {
	h := &history{source: s, counts: newMineReport()}
	err := m.readHistory(ctx, h)
	if git.Refused(err) {
		h.failure, err = err, nil
		h.counts.Skipped[skipRepository]++
	}
	return h, err
}

func (m *miner) readHistory(ctx context.Context, h *history) (err error) {
	if !h.isURL {
		h.repository, err = git.Open(ctx, h.Location)
	} else if h.clone, err = os.MkdirTemp(m.clones, ""); err == nil {
		h.repository, err = git.Clone(ctx, h.Location, h.clone)
	}
	if err != nil {
		return err
	}
	if h.Revision, err = h.repository.Resolve(ctx, h.Revision); err != nil {
		return err
	}
	if shallow, err := h.repository.Shallow(ctx); err != nil {
		return err
	} else if shallow {
		h.counts.Skipped[skipShallow]++
	}
	err = h.repository.History(ctx, h.Revision, func(commit git.Commit) {
		switch {
		case commit.Date.Before(m.Filter.Since):
			h.counts.Skipped[skipTooOld]++
			return
		case commit.Parents > 1:
			h.counts.Skipped[skipMerge]++
		case commit.Parents == 1:
			h.commits = append(h.commits, minedCommit{id: commit.ID, keyword: sift.HasKeyword(commit.Message)})
			return
		}
		h.counts.Commits++
	})
	m.Filter.choose(h)
	if git.Refused(err) {
		h.counts.Skipped[skipMissing]++
		return nil
	}
	return err
}

// choose marks the commits that the wider filters apply to, and drops those that no filter wants.
func (f *MineFilter) choose(h *history) {
	all, chosen := len(h.commits), h.commits[:0]
	wide := min(cmp.Or(f.WideCommits, all), all)
	for i, commit := range h.commits {
		if commit.wide = i*wide%all < wide; commit.keyword || commit.wide && f.AnyMessage {
			chosen = append(chosen, commit)
		} else {
			h.counts.Skipped[skipNoKeyword]++
			h.counts.Commits++
		}
	}
	h.commits = chosen
}

// batchCommits is enough to spread the cost of starting git. Repeats are
// dropped within a batch, so changing it changes what wide filters give.
const batchCommits = 256

// batches cuts the histories up. Each gives at least one batch, which carries its counts.
func (m *miner) batches(ctx context.Context, sources []source, from resumePoint) iter.Seq2[*batch, error] {
	remaining := func(yield func(source, error) bool) {
		for i, s := range sources {
			if i == 0 && from.head != "" {
				s.Revision = from.head // the branch may have moved since
			}
			if !yield(s, nil) {
				return
			}
		}
	}
	return func(yield func(*batch, error) bool) {
		first := from.batches
		for h, err := range parallel.Map(ctx, m.Threads, m.Threads, remaining, m.open) {
			if err == nil && first > 0 && h.failure != nil {
				err = fmt.Errorf("%s is half mined, but cannot be read now: %w; mend that, or start afresh with --overwrite", h.shown(), h.failure)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for index, last := first, false; !last; index++ {
				start, stop := min(index*batchCommits, len(h.commits)), min((index+1)*batchCommits, len(h.commits))
				last = stop == len(h.commits)
				if !yield(&batch{history: h, commits: h.commits[start:stop], first: index == 0, last: last, commitsLeft: len(h.commits) - stop}, nil) {
					return
				}
			}
			first = 0
		}
	}
}
