package repair

import (
	"container/heap"
	"context"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/candidates"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/localize"
	"github.com/tanto-repair/tanto/data"
)

// edit is one candidate of one line.
type edit struct {
	data.Patch
	path string
	line int
	// chance is that of its line being faulty, times its own of being the fix.
	chance float64
	// isLastResort is set for a deleted statement or a disguised edit.
	isLastResort bool
}

// proposals merges the candidates of all suspect lines into one order.
type proposals struct {
	sources   map[string]*data.Source
	proposers map[string]func() *candidates.File
	suspects  []localize.Suspect
}

// isWorthOpening reports whether to give the next line to the model, which takes as long as many quick tests,
// before sending the best candidate of the open lines. Where many lines are equally suspect, opening
// all of them first would leave no time for tests. So a close call goes to the tests once opening has had its share.
func isWorthOpening(line localize.Suspect, bestOpen float64, opening, elapsed time.Duration) bool {
	const usualBestScore, closeCall = 0.05, 10
	expected := line.Score * usualBestScore
	if opening > time.Second+elapsed/3 {
		return expected > closeCall*bestOpen
	}
	return expected > bestOpen
}

// send delivers the edits that pass their checks, about in the order of their chances.
func (p proposals) send(ctx context.Context, edits chan<- edit) error {
	var (
		open    lineHeap
		start   = time.Now()
		opening time.Duration
	)
	for unopened := p.suspects; len(unopened) > 0 || len(open) > 0; {
		if len(open) == 0 || len(unopened) > 0 && isWorthOpening(unopened[0], open[0].chance(), opening, time.Since(start)) {
			before := time.Now()
			list, err := p.proposers[unopened[0].Path]().Line(ctx, unopened[0].Line)
			if err != nil {
				return err
			}
			if len(list) > 0 {
				heap.Push(&open, openLine{unopened[0], list})
			}
			unopened, opening = unopened[1:], opening+time.Since(before)
			continue
		}
		best := heap.Pop(&open).(openLine)
		if len(best.untried) > 1 {
			heap.Push(&open, openLine{best.Suspect, best.untried[1:]})
		}
		if !p.proposers[best.Path]().Check(best.untried[0]) {
			continue
		}
		select {
		case edits <- edit{best.untried[0].Patch, best.Path, best.Line, best.chance(), best.untried[0].LastResort}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// openLine is a line with candidates left, best first.
type openLine struct {
	localize.Suspect
	untried []candidates.Candidate
}

func (l openLine) chance() float64 { return l.Score * l.untried[0].Score }

// lineHeap has the line with the likeliest next candidate first.
type lineHeap []openLine

func (h lineHeap) Len() int           { return len(h) }
func (h lineHeap) Less(i, j int) bool { return h[i].chance() > h[j].chance() }
func (h lineHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *lineHeap) Push(line any)     { *h = append(*h, line.(openLine)) }

func (h *lineHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
