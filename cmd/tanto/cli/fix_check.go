package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/sandbox"
)

// checkFlags are those of a command that tries patches against the user's tests.
type checkFlags struct {
	command string
	timeout time.Duration
	sandbox sandbox.Options
}

func (c *checkFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.command, "check", "", "keep only the patches with which this shell `command` succeeds, in a copy of the project")
	cmd.Flags().DurationVar(&c.timeout, "check-timeout", 5*time.Minute, "how long one run of that command may take")
	cmd.Flags().BoolVar(&c.sandbox.Copy, "check-copy", false, "make a real copy for that command, even where Linux's overlay file system would do")
}

// shownOutput is how much of a failure's end is printed.
const shownOutput = 2000

// passing keeps the suggestions with which the command succeeds.
func (c *checkFlags) passing(cmd *cobra.Command, path string, suggestions []suggestion) ([]suggestion, error) {
	if c.command == "" || len(suggestions) == 0 {
		return suggestions, nil
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	project, err := sandbox.Find(path)
	if err != nil {
		return nil, err
	}
	box, err := sandbox.New(ctx, project, c.sandbox)
	if err != nil {
		return nil, err
	}
	defer box.Close()
	var kept []suggestion
	if err = c.runUnpatched(ctx, box, cmd.ErrOrStderr()); err == nil {
		kept, err = c.runPatched(ctx, box, cmd.ErrOrStderr(), suggestions)
	}
	if ctx.Err() != nil {
		return nil, errors.New("the check was interrupted; your files are unchanged")
	}
	return kept, err
}

// runUnpatched finds out whether the command can tell a right patch from a wrong one.
func (c *checkFlags) runUnpatched(ctx context.Context, box *sandbox.Sandbox, log io.Writer) error {
	result, err := box.Run(ctx, sandbox.Command{Line: c.command, Timeout: c.timeout})
	switch {
	case err != nil:
		return err
	case result.CouldNotStart():
		return fmt.Errorf("the --check command could not run: %s", endOfOutput(result))
	case result.Passed():
		fmt.Fprintln(log, "Warning: the check already passes without a patch, so passing it does not show that a patch fixes anything.")
	default:
		fmt.Fprintf(log, "Without a patch, the check fails%s.\n", c.timeoutNote(result))
	}
	return nil
}

func (c *checkFlags) runPatched(ctx context.Context, box *sandbox.Sandbox, log io.Writer, suggestions []suggestion) ([]suggestion, error) {
	kept, firstFailure := []suggestion{}, ""
	for i, s := range suggestions {
		result, err := box.Run(ctx, sandbox.Command{Line: c.command, Timeout: c.timeout, Files: map[string][]byte{s.Path: s.Apply(s.Source)}})
		if err != nil {
			return nil, err
		}
		verdict := "fails"
		if result.Passed() {
			verdict, kept = "passes", append(kept, s)
		} else if i == 0 {
			firstFailure = endOfOutput(result)
		}
		fmt.Fprintf(log, "Candidate %d of %d %s the check%s.\n", i+1, len(suggestions), verdict, c.timeoutNote(result))
	}
	if len(kept) == 0 && firstFailure != "" {
		fmt.Fprintf(log, "The first failure printed:\n%s\n", firstFailure)
	}
	return kept, nil
}

func (c *checkFlags) timeoutNote(result sandbox.Result) string {
	if !result.TimedOut {
		return ""
	}
	return fmt.Sprintf(" (stopped after %v; see --check-timeout)", c.timeout)
}

func endOfOutput(result sandbox.Result) string {
	return strings.TrimSpace(string(result.Output[max(0, len(result.Output)-shownOutput):]))
}
