package testrun

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

func (s *Suite) becomeSerial() {
	if !s.serial.Swap(true) {
		s.options.Notify("The tests fail in another way when several run at once, so they share a port or a file. " +
			"From here on they run one at a time, as with --jobs 1.")
	}
}

// inTurn runs tests beside other workers, or alone if the suite is serial.
func (s *Suite) inTurn(run func() error) error {
	if s.serial.Load() {
		s.turn.Lock()
		defer s.turn.Unlock()
	} else {
		s.turn.RLock()
		defer s.turn.RUnlock()
	}
	return run()
}

// withoutConflict repeats a run alone if its output suggests a conflict with another.
// If the conflict then goes away, the suite becomes serial.
func (s *Suite) withoutConflict(run func() (hasConflict bool, err error)) error {
	wasAlone, hasConflict := s.serial.Load() || len(s.Workers) == 1, false
	err := s.inTurn(func() (err error) {
		hasConflict, err = run()
		return err
	})
	if err != nil || !hasConflict || wasAlone || conflicts.Match(s.Unpatched.Output) {
		return err
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	if hasConflict, err = run(); err == nil && !hasConflict {
		s.becomeSerial()
	}
	return err
}

// CompareRuns runs a quick command again without a patch, several times at once. If those runs disturb
// each other, the suite becomes serial. The error is [ErrFlaky] if a command that failed now passes.
func (s *Suite) CompareRuns(ctx context.Context) error {
	const maxRuns = 4
	if !s.isQuick() {
		return nil
	}
	results := make([]sandbox.Result, min(len(s.Workers), maxRuns))
	var group errgroup.Group
	for i := range results {
		group.Go(func() (err error) {
			results[i], err = s.Workers[i].run(ctx, s.whole(nil, s.PatchedTimeout()))
			return err
		})
	}
	differs := func(result sandbox.Result) bool {
		return result.Passed() != s.Unpatched.Passed() || !result.Passed() && !failAlike(result, s.Unpatched)
	}
	if err := group.Wait(); err != nil || !slices.ContainsFunc(results, differs) {
		return err
	}
	alone, err := s.clean.Run(ctx, s.whole(nil, s.PatchedTimeout()))
	switch {
	case err != nil:
		return err
	case !s.Unpatched.Passed() && (alone.Passed() || slices.ContainsFunc(results, sandbox.Result.Passed)):
		return ErrFlaky
	case !differs(alone) && len(results) > 1:
		s.becomeSerial()
	}
	return nil
}
