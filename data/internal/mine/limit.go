package mine

import (
	"context"
	"slices"
)

// mineBest mines a whole history under Filter.MaxPairs. Every whole change of a commit with a keyword is kept. What room is left goes to
// the hunks of those commits, then to the whole changes of other commits, and last to their hunks. Newer commits come first.
func (w *worker) mineBest(ctx context.Context) error {
	limit := w.filter.MaxPairs
	for _, keyword := range []bool{true, false} {
		commits := slices.DeleteFunc(slices.Clone(w.commits), func(c commit) bool { return c.keyword != keyword })
		// The hunks of other commits are seldom fixes, so they fill only a small repository.
		hunkLimit := limit
		if !keyword {
			hunkLimit = limit / otherHunksDivisor
		}
		var hunks []minedPair
		for some := range slices.Chunk(commits, batchCommits) {
			if !keyword && w.counts.Pairs >= limit {
				break
			}
			w.noHunks = w.counts.Pairs+len(hunks) >= hunkLimit
			err := w.extract(ctx, some, func(p minedPair) error {
				if p.Hunk > 0 {
					hunks = append(hunks, p)
				} else if keyword || w.counts.Pairs < limit {
					return w.write(p)
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		for _, p := range hunks[:min(len(hunks), max(0, hunkLimit-w.counts.Pairs))] {
			if err := w.write(p); err != nil {
				return err
			}
		}
	}
	return nil
}

const otherHunksDivisor = 3
