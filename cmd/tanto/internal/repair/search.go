package repair

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/candidates"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
	"github.com/tanto-repair/tanto/engine"
)

// searcher hands jobs to the workers, and collects what they find.
type searcher struct {
	suite     *testrun.Suite
	proposals proposals
	options   Options
	// Rechecks start once nothing else is left, or at recheckTime.
	maxRechecks int
	recheckTime time.Time

	mutex sync.Mutex
	// finished is signalled when a job ends, since that may add others.
	finished *sync.Cond
	queue    queue
	running  map[*job]context.CancelFunc
	result   *Result
	// stopTime is set once there are enough patches. It is in the future if a better one is still worth looking for.
	stopTime time.Time
}

func search(ctx context.Context, suite *testrun.Suite, proposals proposals, options Options, result *Result) error {
	// The buffer lets the model work on the next line while tests run.
	edits := make(chan edit, 16)
	deadline, _ := ctx.Deadline()
	s := &searcher{
		suite: suite, proposals: proposals, options: options, result: result,
		maxRechecks: min(10, int(options.Budget/10/suite.Unpatched.Duration)), recheckTime: deadline.Add(-options.Budget / 4),
		queue: queue{source: edits}, running: map[*job]context.CancelFunc{},
	}
	s.finished = sync.NewCond(&s.mutex)

	proposing, stopProposing := context.WithCancel(ctx)
	defer stopProposing()
	proposerErr := make(chan error, 1)
	go func() {
		defer close(edits)
		proposerErr <- proposals.send(proposing, edits)
	}()
	workers, working := errgroup.WithContext(ctx)
	for _, worker := range suite.Workers {
		workers.Go(func() error { return s.work(working, worker) })
	}
	err := workers.Wait()
	stopProposing()
	if failure := <-proposerErr; err == nil && !errors.Is(failure, context.Canceled) {
		err = failure
	}
	if errors.Is(err, testrun.ErrFlaky) {
		result.Patches = nil
	}
	result.Patches = result.Patches[:min(len(result.Patches), options.Top)]
	result.Exhausted = err == nil && ctx.Err() == nil && len(result.Patches) < options.Top
	return err
}

func (s *searcher) work(ctx context.Context, worker *testrun.Worker) error {
	for {
		j, jobContext := s.take(ctx)
		if j == nil {
			return ctx.Err()
		}
		found, err := s.do(jobContext, worker, j)
		isOutranked := jobContext.Err() != nil && ctx.Err() == nil
		s.finish(j, found)
		if err != nil && !isOutranked {
			return err
		}
	}
}

// take returns nil when the search is over.
func (s *searcher) take(ctx context.Context) (*job, context.Context) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for ctx.Err() == nil && (s.stopTime.IsZero() || time.Now().Before(s.stopTime)) {
		var j job
		ok := false
		if time.Now().After(s.recheckTime) {
			j, ok = s.queue.takeRecheck(s.maxRechecks)
		}
		if !ok {
			j, ok = s.queue.take()
		}
		if !ok && len(s.running) == 0 {
			if j, ok = s.queue.takeRecheck(s.maxRechecks); !ok || !s.stopTime.IsZero() {
				break
			}
		}
		if !ok {
			s.finished.Wait()
		} else if !s.extendsAPatch(j) && (s.stopTime.IsZero() || !j.isDoubtful() && !j.edits[0].isTrace && j.patience == 1) {
			jobContext, cancel := context.WithCancel(ctx)
			s.running[&j] = cancel
			return &j, jobContext
		}
	}
	return nil, nil
}

// extendsAPatch reports whether a job, or one of its edits alone, has already passed.
func (s *searcher) extendsAPatch(j job) bool {
	path := j.edits[0].path
	return slices.ContainsFunc(s.result.Patches, func(found Patch) bool {
		return found.Path == path && (found.Patch.Patch == j.patch(found.Source) ||
			slices.ContainsFunc(j.edits, func(e edit) bool { return e.Patch == found.Patch.Patch }))
	})
}

// outcome is what a job found.
type outcome struct {
	verdict      testrun.Verdict
	confirmation testrun.Confirmation
	// traced has the edits that a trace gave.
	traced []edit
}

func (s *searcher) do(ctx context.Context, worker *testrun.Worker, j *job) (found outcome, err error) {
	start := time.Now()
	switch first := j.edits[0]; {
	case first.isTrace:
		found.traced, err = s.proposals.traced(ctx, first, worker.Tracer(first.path))
		s.proposals.costs.traces.add(time.Since(start))
	case !j.isUnchecked || s.proposals.proposers[first.path]().Check(candidates.Candidate{Patch: first.Patch}):
		found.verdict, found.confirmation, err = s.test(ctx, worker, j)
		s.proposals.costs.tests.add(time.Since(start))
	}
	return found, err
}

func (s *searcher) test(ctx context.Context, worker *testrun.Worker, j *job) (verdict testrun.Verdict, _ testrun.Confirmation, err error) {
	path := j.edits[0].path
	source := s.proposals.sources[path].Tree.Source
	patch := testrun.Patch{Path: path, Source: j.patch(source).Apply(source)}
	if !j.isRecheck {
		verdict, err = worker.Try(ctx, testrun.Attempt{Patch: patch, Patience: j.patience, Failing: j.failing})
		if err == nil && j.patience == 1 && !verdict.Skipped {
			s.options.Tried.Add(1)
		}
		if err != nil || !verdict.Passed {
			return verdict, testrun.Rejected, err
		}
	}
	confirmation, err := s.suite.Confirm(ctx, patch)
	return verdict, confirmation, err
}

func (s *searcher) finish(j *job, found outcome) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer s.finished.Broadcast()
	s.running[j]()
	delete(s.running, j)
	for _, e := range found.traced {
		next := e.alone()
		next.isUnchecked = true
		s.queue.add(next)
	}
	if len(j.edits) == 1 {
		s.proposals.feedback.add(place{j.edits[0].path, j.edits[0].line}, found.verdict.Effect)
	}
	switch confirmation := found.confirmation; {
	case confirmation == testrun.Rejected:
		s.queue.learn(*j, found.verdict)
	case confirmation == testrun.Flaky && !s.result.Flaky:
		s.result.Flaky = true
		s.options.Notify("Warning: the tests are flaky. With one candidate, the command passed and then failed, so that one is not reported.")
	case confirmation != testrun.Flaky && !s.extendsAPatch(*j):
		s.keep(j, confirmation == testrun.PassedOnce)
	}
}

// keep records a patch. Once there are enough, it ends the jobs that could not rank among them.
func (s *searcher) keep(j *job, passedOnce bool) {
	first := j.edits[0]
	source := s.proposals.sources[first.path].Tree.Source
	s.result.Patches = append(s.result.Patches, Patch{
		Path: first.path, Source: source, Line: first.line, Patch: engine.Patch{Patch: j.patch(source), Score: j.chance},
		PassedOnce: passedOnce, isDoubtful: j.isDoubtful(),
	})
	slices.SortStableFunc(s.result.Patches, comparePatches)
	if len(s.result.Patches) < s.options.Top {
		return
	}
	last := s.result.Patches[s.options.Top-1]
	if !last.isDoubtful {
		s.stopTime = time.Now()
	} else if s.stopTime.IsZero() {
		s.stopTime = time.Now().Add(min(s.options.Budget/8, 5*time.Second))
	}
	for other, cancel := range s.running {
		if comparePatches(Patch{Patch: engine.Patch{Score: other.chance}, isDoubtful: other.isDoubtful()}, last) >= 0 {
			cancel()
		}
	}
}

// comparePatches puts the doubtful ones last, and otherwise the likeliest first.
func comparePatches(a, b Patch) int {
	switch {
	case a.isDoubtful && !b.isDoubtful:
		return 1
	case b.isDoubtful && !a.isDoubtful:
		return -1
	}
	return cmp.Compare(b.Score, a.Score)
}
