package testrun

import (
	"context"
	"errors"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

// ErrFlaky means that no patch can be judged.
var ErrFlaky = errors.New("the tests are flaky: without any patch, the command failed once and passed another time")

// Confirmation is the whole command's answer.
type Confirmation int

const (
	// Rejected means that the command failed.
	Rejected Confirmation = iota
	// Flaky means that it passed, and then failed.
	Flaky
	// PassedOnce means that it passed, and ctx ended during the second run.
	PassedOnce
	// Confirmed means that it passed twice.
	Confirmed
)

// Confirm runs the whole command with a patch, twice, each time from the user's own files and with no other
// test running. Then, to rule out luck, it sees a quick command fail again without the patch: see [ErrFlaky].
func (s *Suite) Confirm(ctx context.Context, patch Patch) (Confirmation, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	command := s.whole(&patch, s.PatchedTimeout())
	command.MemoryLimit = 4 * s.memoryLimit() // later steps of the command may need more than those that have run
	run := func() (result sandbox.Result, err error) {
		if s.Looped { // the patch must meet the limit that the original did not
			result, _, err = s.runProbed(ctx, command, false)
			return result, err
		}
		return s.clean.Run(ctx, command)
	}
	if result, err := run(); err != nil || !result.Passed() {
		return Rejected, err
	}
	result, err := run()
	switch {
	case ctx.Err() != nil:
		return PassedOnce, nil
	case err != nil:
		return Rejected, err
	case !result.Passed():
		return Flaky, s.failsAgain(ctx, 5)
	}
	return Confirmed, s.failsAgain(ctx, 2)
}

func (s *Suite) failsAgain(ctx context.Context, times int) error {
	if !s.isQuick() {
		return nil
	}
	for range min(times, int(s.options.Quick/s.Unpatched.Duration)) {
		result, err := s.clean.Run(ctx, s.whole(nil, s.PatchedTimeout()))
		switch {
		case ctx.Err() != nil:
			return nil // what the patch has shown still stands
		case err != nil:
			return err
		case result.Passed():
			return ErrFlaky
		}
	}
	return nil
}
