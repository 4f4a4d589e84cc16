package repair

import (
	"cmp"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
	"github.com/tanto-repair/tanto/data"
)

// job is one test of one or two edits of a file.
type job struct {
	edits []edit
	// chance ranks the patch among those that pass. priority orders the tests, and is less for a second try.
	chance, priority float64
	// patience and failing are those of a [testrun.Attempt].
	patience float64
	failing  []testrun.ID
	// isUnchecked is set if the patch is yet to pass [candidates.File.Check].
	isUnchecked bool
	// isRecheck sends the job straight to the whole command.
	isRecheck bool
}

func (e edit) alone() job {
	return job{edits: []edit{e}, chance: e.chance, priority: e.priority, patience: 1}
}

// isDoubtful reports whether the job is of a kind that often passes tests without being right.
func (j job) isDoubtful() bool { return len(j.edits) > 1 || j.edits[0].isLastResort }

// patch is the span that covers the job's edits.
func (j job) patch(source []byte) data.Patch {
	edits := slices.SortedFunc(slices.Values(j.edits), func(a, b edit) int { return cmp.Compare(a.Start, b.Start) })
	whole := edits[0].Patch
	for _, e := range edits[1:] {
		whole.Text, whole.End = whole.Text+string(source[whole.End:e.Start])+e.Text, e.End
	}
	return whole
}

// partial is an edit that fixes some of the failing tests, and breaks none.
type partial struct {
	edit
	remaining []testrun.ID
	// weight multiplies the chance of each second edit, and next is the index of the next one to try.
	weight float64
	next   int
}

func (p *partial) with(second edit, weight float64) (job, bool) {
	fits := second.path == p.path && (second.End < p.Start || p.End < second.Start)
	return job{edits: []edit{p.edit, second}, chance: weight * second.chance, priority: weight * second.priority, patience: 1, failing: p.remaining}, fits
}

// queue decides what to test next: a new edit, a second edit on top of a partial fix, or one that needs more time.
type queue struct {
	source <-chan edit
	// singles has the edits taken from the source. Those from next on have not been tested.
	singles  []edit
	next     int
	partials []*partial
	// waiting has jobs in the order of their priorities, least first.
	waiting []job
	// rechecked counts the first singles that have gone to the whole command.
	rechecked int
	// firstTries counts the jobs that were rejected at the usual time limit, and overruns those of them that reached it.
	firstTries, overruns float64
}

// take returns the job with the highest priority. It may wait for the source.
func (q *queue) take() (best job, ok bool) {
	for q.next == len(q.singles) {
		e, more := <-q.source
		if !more {
			break
		} else if e.isTrace {
			q.add(e.alone())
		} else {
			q.singles = append(q.singles, e)
		}
	}
	var advance func()
	consider := func(j job, taken func()) {
		if advance == nil || j.priority > best.priority {
			best, advance = j, taken
		}
	}
	if q.next < len(q.singles) {
		consider(q.singles[q.next].alone(), func() { q.next++ })
	}
	// A second edit has been tried alone before, so no patch has an edit that it does not need.
	for _, p := range q.partials {
		for ; p.next < q.next; p.next++ {
			if j, fits := p.with(q.singles[p.next], p.weight); fits {
				consider(j, func() { p.next++ })
				break
			}
		}
	}
	if last := len(q.waiting) - 1; last >= 0 {
		consider(q.waiting[last], func() { q.waiting = q.waiting[:last] })
	}
	if advance == nil {
		return job{}, false
	}
	advance()
	return best, true
}

// takeRecheck returns one of the likeliest edits again, up to a limit, in case the quick test was wrong to reject it.
func (q *queue) takeRecheck(limit int) (job, bool) {
	if q.rechecked >= min(limit, q.next) {
		return job{}, false
	}
	e := q.singles[q.rechecked]
	q.rechecked++
	return job{edits: []edit{e}, chance: e.chance, isRecheck: true}, true
}

func (q *queue) add(j job) {
	at, _ := slices.BinarySearchFunc(q.waiting, j, func(a, b job) int { return cmp.Compare(a.priority, b.priority) })
	q.waiting = slices.Insert(q.waiting, at, j)
}

// loopDiscount lowers the priority of a job that reached its time limit. A right patch can do that too, since a failing
// test stopped at its first wrong result and now runs to its end. So the rarer endless loops are, the less it says.
func (q *queue) loopDiscount() float64 {
	const rightOnesOverrun, costOfSecondTry = 0.03, 10
	allOverrun := (q.overruns + 3) / (q.firstTries + 30) // a tenth at first
	return rightOnesOverrun / allOverrun / costOfSecondTry
}

// learn queues what a failed job makes worth trying.
func (q *queue) learn(j job, verdict testrun.Verdict) {
	const (
		slowDiscount, maxPatience = 0.2, 100
		// Two mistakes are rarer than one, and each further partial fix is less likely to be a right one.
		pairDiscount = 0.3
		maxPartials  = 100
	)
	if j.patience == 1 {
		q.firstTries++
		if verdict.TimedOut {
			q.overruns++
		}
	}
	switch {
	case verdict.TimedOut && (j.patience == 1 || verdict.GotFurther && j.patience < maxPatience):
		discount := min(q.loopDiscount(), slowDiscount)
		if verdict.GotFurther {
			discount = slowDiscount / j.patience
		}
		j.patience, j.priority = 10*j.patience, discount*j.priority
		q.add(j)
	case verdict.Progress > 0 && len(verdict.Remaining) > 0 && len(j.edits) == 1 && len(q.partials) < maxPartials:
		p := &partial{edit: j.edits[0], remaining: verdict.Remaining, weight: pairDiscount * verdict.Progress / float64(len(q.partials)+1)}
		for _, other := range q.partials {
			// Each fixes what the other leaves, so together they are likely to fix all.
			overlap := slices.ContainsFunc(p.remaining, func(id testrun.ID) bool { return slices.Contains(other.remaining, id) })
			if pair, fits := other.with(p.edit, 1); fits && !overlap {
				pair.priority = math.Inf(1)
				q.add(pair)
			}
		}
		q.partials = append(q.partials, p)
	}
}
