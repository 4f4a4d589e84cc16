package data

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/tanto-repair/tanto/data/internal/mine"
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

	// Statements also takes a change within five lines that writes at most 32 tokens in up to three places.
	Statements bool
	// SkipCosmetic leaves out changes that only restyle code or change what it logs, and files of translations, fixtures or declarations.
	SkipCosmetic bool
	// NoParse judges changes by their tokens alone, which is many times faster. Their Op is then NONE. It needs Statements.
	NoParse bool
	// Exports fills in each pair's ImportedExports.
	Exports bool
	// MaxFiles, if positive, skips a commit without a keyword that modifies more sources.
	MaxFiles int
	// MaxPairs, if positive, takes hunks and commits without a keyword only until a repository has given so many pairs.
	MaxPairs int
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

// Mine turns git histories into a pairs file, which appears only when it is
// whole. A run that is interrupted, even by a kill, resumes when Mine is called
// with the same options. Mine needs the git program.
func Mine(ctx context.Context, options MineOptions) (*MineReport, error) {
	if err := checkThreads(options.Threads); err != nil {
		return nil, err
	}
	options.Filter.MaxFileBytes = cmp.Or(options.Filter.MaxFileBytes, DefaultMaxFileBytes)
	miner := &mine.Miner{
		Repositories: options.Repositories, Output: options.Output, Overwrite: options.Overwrite,
		Filter: mine.Filter(options.Filter), Threads: cmp.Or(options.Threads, runtime.GOMAXPROCS(0)),
	}
	if options.Progress != nil {
		miner.Progress = func(report *mine.Report, commits int) { options.Progress(exportMineReport(report), commits) }
	}
	report, err := miner.Run(ctx)
	return exportMineReport(report), err
}

func exportMineReport(r *mine.Report) *MineReport {
	if r == nil {
		return nil
	}
	report := &MineReport{r.Commits, r.Pairs, r.Ops, r.Filters, r.Skipped, make([]MinedRepository, len(r.Repositories))}
	for i, repository := range r.Repositories {
		report.Repositories[i] = MinedRepository(repository)
	}
	return report
}
