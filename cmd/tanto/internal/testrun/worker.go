package testrun

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

// Worker tests one patch at a time, in a sandbox of its own.
type Worker struct {
	suite *Suite
	box   *sandbox.Sandbox
	host  *host
}

// Attempt is a patch, and how to test it.
type Attempt struct {
	Patch
	// Patience multiplies the time limits, which at 1 are a few times what the tests take without a patch.
	Patience float64
	// Failing, unless nil, is the [Verdict.Remaining] of an edit that this patch includes.
	Failing []ID
}

// Verdict is a quick answer, which may be wrong.
type Verdict struct {
	Passed bool
	// Skipped means that nothing was run, since the failing tests do not load the file.
	Skipped bool
	// TimedOut means that a limit of time or memory ended the run. GotFurther adds that more tests
	// had passed by then than do without a patch, so that the limit may have been too tight.
	TimedOut, GotFurther bool
	// Remaining is set if the patch fixes some failing tests and breaks none. It lists those that still fail,
	// and Progress is the share that it fixes.
	Remaining []ID
	Progress  float64
	// Effect is known only from a runner that is kept loaded.
	Effect Effect

	// hasConflict is set if the run may have failed only because another used the same port or file.
	hasConflict bool
}

// Try tests a patch by the fastest method that works for its file.
func (w *Worker) Try(ctx context.Context, attempt Attempt) (verdict Verdict, err error) {
	p, err := w.planFor(ctx, attempt.Path)
	if err != nil || p.method == notAtAll {
		return Verdict{Skipped: true}, err
	}
	err = w.suite.withoutConflict(func() (_ bool, err error) {
		if p.method == inHost {
			verdict, err = w.tryInHost(ctx, p, attempt)
		} else {
			verdict, err = w.tryCommand(ctx, p, attempt)
		}
		return verdict.hasConflict, err
	})
	return verdict, err
}

func (w *Worker) tryCommand(ctx context.Context, p *plan, attempt Attempt) (Verdict, error) {
	s := w.suite
	timeout := min(time.Duration(attempt.Patience*float64(s.firstTimeout(p.commandRun))), s.PatchedTimeout())
	command := s.whole(&attempt.Patch, timeout)
	if command.MemoryLimit = s.memoryLimit(); p.method == byFailedProcess {
		command = s.failedProcess(p, attempt.Source, timeout)
	}
	result, err := w.run(ctx, command)
	verdict := Verdict{Passed: result.Passed(), TimedOut: result.TimedOut || result.OutOfMemory}
	if err != nil || verdict.Passed || verdict.TimedOut {
		return verdict, err
	}
	verdict.hasConflict = conflicts.Match(result.Output)
	before, after := failuresIn(p.commandRun.Output), failuresIn(result.Output)
	if len(after) > 0 && len(after) < len(before) && isSubset(after, before) {
		verdict.Progress = 1 - float64(len(after))/float64(len(before))
		for _, name := range after {
			verdict.Remaining = append(verdict.Remaining, ID{Name: name})
		}
	}
	return verdict, nil
}

func (w *Worker) tryInHost(ctx context.Context, p *plan, attempt Attempt) (verdict Verdict, err error) {
	s := w.suite
	defer func() {
		if errors.Is(err, sandbox.ErrSessionEnded) {
			verdict.TimedOut, err = true, nil
		}
	}()
	if healthy, err := w.prepareHost(ctx, p); err != nil {
		return Verdict{}, err
	} else if !healthy {
		return w.tryCommand(ctx, p, attempt)
	}
	failing := s.survey.failing
	if attempt.Failing != nil {
		failing = slices.DeleteFunc(slices.Clone(failing), func(test Test) bool { return !slices.Contains(attempt.Failing, test.ID) })
	}
	if len(failing) == 0 { // they were named by the whole command, while a host was unhealthy
		failing = s.survey.failing
	}
	first, edits := firstTests(failing), s.edits(p, attempt.Source)
	r := s.requestFor(first)
	if r.limits = limitsFor(p.hostRun.Tests, p.hostRun.times, attempt.Patience); !isSubset(first, idsOf(p.hostRun.Tests)) {
		r.limits = limitsFor(s.survey.Tests, s.survey.times, attempt.Patience)
	}
	result, err := w.ask(ctx, r, edits)
	verdict, isRejected := judge(result, r)
	verdict.Effect = effectOn(first, p.hostRun, result)
	fixed := len(slices.DeleteFunc(slices.Clone(first), func(id ID) bool { return !result.passes(id) }))
	verdict.GotFurther = fixed > 0 || len(result.Tests)-len(result.failures()) > len(p.hostRun.Tests)-len(p.hostRun.failures())
	if err != nil || isRejected || fixed == 0 || attempt.Failing != nil && fixed < len(first) {
		return verdict, err
	}

	var failures []Test
	if r.Only == nil {
		failures = result.failures()
	}
	for _, regression := range s.regressionRequests(r, attempt.Patience) {
		result, err = w.ask(ctx, regression, edits)
		effect := verdict.Effect
		verdict, isRejected = judge(result, regression)
		if verdict.Effect = effect; err != nil || isRejected {
			if isRejected {
				s.survey.rejecting.Store(result.Tests[len(result.Tests)-1].File, true)
			}
			verdict.GotFurther = true
			return verdict, err
		}
		failures = append(failures, result.failures()...)
	}
	verdict.Remaining = slices.DeleteFunc(idsOf(failures), func(id ID) bool { return slices.Contains(s.survey.ignored, id) })
	verdict.Passed = len(verdict.Remaining) == 0
	verdict.Progress = 1 - float64(len(verdict.Remaining))/float64(len(s.survey.failing))
	return verdict, nil
}

// judge rejects a run that timed out, or in which a test failed that had passed.
func judge(result report, r request) (verdict Verdict, isRejected bool) {
	for _, test := range result.failures() {
		verdict.TimedOut = verdict.TimedOut || test.TimedOut
		verdict.hasConflict = verdict.hasConflict || conflicts.MatchString(test.Message)
		isRejected = isRejected || test.TimedOut || !slices.Contains(r.Tolerated, test.ID)
	}
	return verdict, isRejected
}

// checkEvery is the number of runs after which a host must show again that it gives the original failure.
// A patch can spoil it, as by changing a built-in object.
const checkEvery = 50

// prepareHost warms up a new host, and checks an old one from time to time. It reports whether the host can be trusted.
func (w *Worker) prepareHost(ctx context.Context, p *plan) (healthy bool, err error) {
	if w.host != nil && w.host.runs < checkEvery {
		return true, nil
	}
	for range 2 {
		result, err := w.ask(ctx, w.suite.unpatchedRequest(), w.suite.edits(p, p.original))
		if err != nil && !errors.Is(err, sandbox.ErrSessionEnded) {
			return false, err
		}
		if w.host != nil && w.suite.reproduces(result) {
			w.host.runs = 0
			return true, nil
		}
		w.stopHost()
	}
	return false, nil
}

// ask starts a host if there is none.
func (w *Worker) ask(ctx context.Context, r request, edits map[string]edit) (result report, err error) {
	if w.host == nil {
		if err := w.openSandbox(ctx); err != nil {
			return report{}, err
		}
		if w.host, err = w.suite.startHost(ctx, w.box); err != nil {
			return report{}, err
		}
		r.kill += 2*w.suite.Unpatched.Duration + 5*time.Second
	}
	if result, err = w.host.ask(ctx, r, edits); err != nil || result.Restart {
		w.stopHost()
	}
	return result, err
}

func (w *Worker) run(ctx context.Context, command sandbox.Command) (sandbox.Result, error) {
	w.stopHost()
	if err := w.openSandbox(ctx); err != nil {
		return sandbox.Result{}, err
	}
	return w.box.Run(ctx, command)
}

func (w *Worker) openSandbox(ctx context.Context) (err error) {
	if w.box == nil {
		w.box, err = sandbox.New(ctx, w.suite.project, w.suite.options.Sandbox)
	}
	return err
}

func (w *Worker) stopHost() {
	if w.host != nil {
		w.host.session.Close()
		w.host = nil
	}
}

func (w *Worker) close() error {
	if w.stopHost(); w.box == nil {
		return nil
	}
	return w.box.Close()
}
