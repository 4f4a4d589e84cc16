package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/testrun"
)

// checkFlags are those of a command that tries patches against the user's tests.
type checkFlags struct {
	command string
	timeout time.Duration
	jobs    int
	first   bool
	sandbox sandbox.Options
}

func (c *checkFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&c.command, "check", "", "keep only the patches with which this shell `command` succeeds, in a copy of the project")
	flags.DurationVar(&c.timeout, "check-timeout", 5*time.Minute, "how long one run of that command may take; unless this is given, a patch gets 10s and ten times the run without one")
	flags.IntVar(&c.jobs, "check-jobs", runtime.GOMAXPROCS(0), "runs of that command at once; give 1 if tests share a port or a file")
	flags.BoolVar(&c.first, "check-first", false, "stop at the best patch that passes, as --write does")
	flags.BoolVar(&c.sandbox.Copy, "check-copy", false, "make a real copy for that command, even where Linux's overlay file system would do")
}

// passing keeps the suggestions with which the command succeeds. With onlyBest, it keeps just the first.
func (c *checkFlags) passing(cmd *cobra.Command, path string, suggestions []suggestion, onlyBest bool) ([]suggestion, error) {
	if c.command == "" || len(suggestions) == 0 {
		return suggestions, nil
	}
	if c.jobs < 1 || c.jobs > maxJobs {
		return nil, usagef("--check-jobs is %d; it must be 1 to %d", c.jobs, maxJobs)
	}
	ctx, stop := untilSignal(cmd)
	defer stop()
	kept, err := c.run(ctx, cmd, path, suggestions, onlyBest || c.first)
	if ctx.Err() != nil {
		return nil, errors.New("the check was interrupted; your files are unchanged")
	}
	return kept, err
}

func (c *checkFlags) run(ctx context.Context, cmd *cobra.Command, path string, suggestions []suggestion, onlyBest bool) ([]suggestion, error) {
	var logMutex sync.Mutex
	say := func(message string) {
		logMutex.Lock()
		defer logMutex.Unlock()
		_, _ = io.WriteString(cmd.ErrOrStderr(), message+"\n")
	}
	project, err := sandbox.Find(path)
	if err != nil {
		return nil, err
	}
	jobs := min(c.jobs, len(suggestions))
	suite, err := testrun.Open(ctx, project, testrun.Options{Command: c.command, Jobs: jobs, Timeout: c.timeout, Quick: c.timeout, Sandbox: c.sandbox, Notify: say})
	if err != nil {
		return nil, err
	}
	defer suite.Close()
	if suite.Unpatched.Passed() {
		say("Warning: the check already passes without a patch, so passing it does not show that a patch fixes anything.")
	} else {
		say(fmt.Sprintf("Without a patch, the check fails%s.", timeoutNote(suite.Unpatched, c.timeout)))
	}
	if jobs > 1 {
		if err := suite.CompareRuns(ctx); errors.Is(err, testrun.ErrFlaky) {
			say(fmt.Sprintf("Warning: %v.", err))
		} else if err != nil {
			return nil, err
		}
	}
	timeout := c.timeout
	if !cmd.Flags().Changed("check-timeout") {
		timeout = min(timeout, suite.PatchedTimeout())
	}
	patches := make([]testrun.Patch, len(suggestions))
	for i, s := range suggestions {
		patches[i] = testrun.Patch{Path: s.Path, Source: s.Apply(s.Source)}
	}

	kept, firstFailure, i := []suggestion{}, "", 0
	for result, err := range suite.CheckAll(ctx, patches, timeout) {
		if err != nil {
			return nil, err
		}
		verdict := "fails"
		if result.Passed() {
			verdict, kept = "passes", append(kept, suggestions[i])
		} else if i == 0 {
			firstFailure = testrun.EndOfOutput(result)
		}
		i++
		say(fmt.Sprintf("Candidate %d of %d %s the check%s.", i, len(suggestions), verdict, timeoutNote(result, timeout)))
		if onlyBest && len(kept) > 0 {
			break
		}
	}
	if len(kept) == 0 && firstFailure != "" {
		say("The first failure printed:\n" + firstFailure)
	}
	return kept, nil
}

func timeoutNote(result sandbox.Result, timeout time.Duration) string {
	if !result.TimedOut {
		return ""
	}
	return fmt.Sprintf(" (stopped after %v; see --check-timeout)", timeout.Round(time.Millisecond))
}
