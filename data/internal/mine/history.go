package mine

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"strings"
	"time"

	"github.com/tanto-repair/tanto/data/internal/git"
	"github.com/tanto-repair/tanto/data/internal/parallel"
)

// history is a source that has been opened.
type history struct {
	source
	repository *git.Repository
	clone      string
	commits    []commit // those that the filter wants
	counts     *Report  // of the commits that it does not want
	failure    error    // why git refuses the repository
}

type commit struct {
	id      string
	date    time.Time
	keyword bool
	wide    bool // the wider filters apply
}

func (h *history) removeClone() {
	if h.clone != "" {
		_ = os.RemoveAll(h.clone) // only to free disk space early: the journal's whole folder is removed at the end
	}
}

func (m *Miner) open(ctx context.Context, s source) (*history, error) {
	h := &history{source: s, counts: newReport()}
	err := m.readHistory(ctx, h)
	if git.Refused(err) {
		h.failure, err = err, nil
		h.counts.Skipped[skipRepository]++
	}
	return h, err
}

func (m *Miner) readHistory(ctx context.Context, h *history) (err error) {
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
	err = h.repository.History(ctx, h.Revision, func(c git.Commit) {
		switch {
		case c.Date.Before(m.Filter.Since):
			h.counts.Skipped[skipTooOld]++
			return
		case c.Parents > 1:
			h.counts.Skipped[skipMerge]++
		case c.Parents == 1:
			h.commits = append(h.commits, commit{id: c.ID, date: c.Committed, keyword: hasKeyword(c.Message)})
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

// hasKeyword is the Katana paper's test of a commit message.
func hasKeyword(message string) bool {
	message = strings.ToLower(message)
	return strings.Contains(message, "bug") || strings.Contains(message, "fix") || strings.Contains(message, "resolve")
}

// choose marks the commits that the wider filters apply to, and drops those that no filter wants.
func (f *Filter) choose(h *history) {
	all, chosen := len(h.commits), h.commits[:0]
	wide := min(cmp.Or(f.WideCommits, all), all)
	for i, commit := range h.commits {
		commit.wide = i*wide%all < wide
		if commit.keyword || commit.wide && f.AnyMessage {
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

// batches splits the histories. Each gives at least one batch, which carries its counts.
func (m *Miner) batches(ctx context.Context, sources []source, from resumePoint) iter.Seq2[*batch, error] {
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
				err = fmt.Errorf("%s is half mined, but cannot be read now: %w; fix that, or start afresh with --overwrite", h.redacted(), h.failure)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			size := batchCommits
			if m.Filter.MaxPairs > 0 { // which pairs are kept depends on the whole history
				size = len(h.commits)
			}
			for index, last := first, false; !last; index++ {
				start, stop := min(index*size, len(h.commits)), min((index+1)*size, len(h.commits))
				last = stop == len(h.commits)
				if !yield(&batch{history: h, commits: h.commits[start:stop], first: index == 0, last: last, commitsLeft: len(h.commits) - stop}, nil) {
					return
				}
			}
			first = 0
		}
	}
}
