package repair

import (
	"cmp"
	"context"
	"slices"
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
	// lineChance is that of its line being faulty, and chance that times its own of being the fix.
	lineChance, chance float64
	// priority is the chance as the feedback has revised it.
	priority float64
	// isLastResort is that of the [candidates.Candidate].
	isLastResort bool
	// isTrace marks no patch, but the turn to look for the line's traced candidates.
	isTrace bool
}

// proposals merges the candidates of all suspect lines into one order.
type proposals struct {
	sources   map[string]*data.Source
	proposers map[string]func() *candidates.File
	suspects  []localize.Suspect
	feedback  *feedback
	costs     *costs
}

func (p proposals) edit(line localize.Suspect, c candidates.Candidate) edit {
	return edit{
		Patch: c.Patch, path: line.Path, line: line.Line, isLastResort: c.LastResort,
		lineChance: line.Score, chance: line.Score * c.Score, priority: p.feedback.revised(line) * c.Score,
	}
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
		open    []*openLine
		start   = time.Now()
		opening time.Duration
	)
	for unopened := p.suspects; len(unopened) > 0 || len(open) > 0; {
		var (
			best *openLine
			next edit
		)
		for _, line := range open {
			if e := p.next(line); best == nil || e.priority > next.priority {
				best, next = line, e
			}
		}
		if best == nil || len(unopened) > 0 && isWorthOpening(unopened[0], next.priority, opening, time.Since(start)) {
			before := time.Now()
			list, err := p.proposers[unopened[0].Path]().Line(ctx, unopened[0].Line)
			if err != nil {
				return err
			}
			if len(list) > 0 {
				open = append(open, &openLine{Suspect: unopened[0], untried: list})
			}
			unopened, opening = unopened[1:], opening+time.Since(before)
			continue
		}
		isFit := next.isTrace
		if next.isTrace {
			best.isTraced = true
		} else {
			isFit, best.untried = p.proposers[best.Path]().Check(best.untried[0]), best.untried[1:]
		}
		open = slices.DeleteFunc(open, func(line *openLine) bool { return line.isTraced && len(line.untried) == 0 })
		if !isFit {
			continue
		}
		select {
		case edits <- next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// openLine is a line with work left.
type openLine struct {
	localize.Suspect
	// untried has the best candidate first.
	untried  []candidates.Candidate
	isTraced bool
}

func (p proposals) next(line *openLine) edit {
	traceScore := p.costs.traceScore()
	if line.isTraced || len(line.untried) > 0 && line.untried[0].Score > traceScore {
		return p.edit(line.Suspect, line.untried[0])
	}
	e := p.edit(line.Suspect, candidates.Candidate{Score: traceScore})
	e.isTrace = true
	return e
}

// traced runs the trace that an edit stands for, and returns the edits that it finds.
func (p proposals) traced(ctx context.Context, turn edit, tracer candidates.Tracer) (edits []edit, err error) {
	proposer := p.proposers[turn.path]()
	list, err := proposer.Traced(ctx, turn.line, tracer)
	line := localize.Suspect{Path: turn.path, Line: turn.line, Score: turn.lineChance}
	for _, c := range list {
		edits = append(edits, p.edit(line, c))
	}
	return edits, cmp.Or(err, ctx.Err())
}
