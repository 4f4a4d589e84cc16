// Package mine turns git histories into a pairs file.
//
// It cuts each history into batches of commits, extracts their pairs in parallel, and
// appends them in order to a journal, from which an interrupted run resumes.
// Package data documents the fields of the types that it mirrors.
package mine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tanto-repair/tanto/data/internal/parallel"
	"github.com/tanto-repair/tanto/slicer"
)

// Miner is data.MineOptions with its defaults filled in.
type Miner struct {
	Repositories []string
	Output       string
	Overwrite    bool
	Filter       Filter
	Threads      int
	Progress     func(report *Report, commits int)

	clones string // the folder that URLs are cloned into
}

// Filter is data.MineFilter. A journal stores a hash of its JSON, so its fields keep their names and order.
type Filter struct {
	AnyMessage, Hunks, Lines bool
	MaxHunks, WideCommits    int
	Since                    time.Time
	MaxFileBytes             int
	Languages                []slicer.Language

	// These are left out of the JSON unless they are set, so that a run which an older version began can resume.
	Statements, SkipCosmetic, NoParse, Exports bool `json:",omitempty"`
	MaxFiles, MaxPairs                         int  `json:",omitempty"`
}

// Report is data.MineReport.
type Report struct {
	Commits, Pairs        int
	Ops, Filters, Skipped map[string]int
	Repositories          []Repository
}

// Repository is data.MinedRepository.
type Repository struct {
	Location, Name, Head string
	Commits, Pairs       int
	Error                string
}

// Reasons for leaving out a repository, commit or file, besides those of packages hunks and noise.
const (
	skipRepository = "bad repository"
	skipShallow    = "shallow clone"
	skipMissing    = "missing object"
	skipSubmodule  = "submodule"
	skipLargeFile  = "over the size limit"
	skipRenames    = "over the rename limit"
	skipManyFiles  = "over the file limit"
	skipData       = "data file"
	skipMerge      = "merge"
	skipNoKeyword  = "no keyword"
	skipTooOld     = "too old"
)

func newReport() *Report {
	return &Report{Ops: map[string]int{}, Filters: map[string]int{}, Skipped: map[string]int{}}
}

func (r *Report) add(part *Report) {
	r.Commits += part.Commits
	r.Pairs += part.Pairs
	for _, counts := range [][2]map[string]int{{r.Ops, part.Ops}, {r.Filters, part.Filters}, {r.Skipped, part.Skipped}} {
		for name, count := range counts[1] {
			counts[0][name] += count
		}
	}
}

// Run mines, or resumes the run that has the same options.
func (m *Miner) Run(ctx context.Context) (*Report, error) {
	switch {
	case m.Output == "":
		return nil, errors.New("no pairs file was given to write")
	case min(m.Threads, m.Filter.MaxFileBytes, m.Filter.MaxHunks, m.Filter.WideCommits, m.Filter.MaxFiles, m.Filter.MaxPairs) < 0:
		return nil, errors.New("the number of threads and the limits cannot be negative")
	case m.Filter.NoParse && !m.Filter.Statements:
		return nil, errors.New("only a parse finds changes of one node, so mining without one needs the filter for statements")
	}
	sources, err := listSources(ctx, m.Repositories, m.Threads)
	if err != nil {
		return nil, err
	}
	journal, err := openJournal(m, sources)
	if err != nil {
		return nil, err
	}
	defer journal.close()
	m.clones = journal.clones()
	batches := m.batches(ctx, sources[journal.Finished:], journal.resumePoint())
	for batch, err := range parallel.Map(ctx, m.Threads, 8*m.Threads, batches, m.mineBatch) {
		if err != nil {
			return nil, errors.Join(err, journal.save())
		}
		if err := journal.record(batch); err != nil {
			return nil, err
		}
		if batch.last {
			batch.history.removeClone()
		}
		if m.Progress != nil {
			opened := journal.Report.Commits + batch.commitsLeft
			m.Progress(journal.Report, opened*len(sources)/len(journal.Report.Repositories))
		}
	}
	report := journal.Report
	if !slices.ContainsFunc(report.Repositories, func(r Repository) bool { return r.Error == "" }) {
		first := report.Repositories[0]
		return nil, errors.Join(fmt.Errorf("no repository could be read: %s: %s", first.Location, first.Error), journal.remove())
	}
	return report, journal.publish()
}
