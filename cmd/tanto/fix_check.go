package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/trial"
)

// checkFlags are those of a command that tries patches against the user's tests.
type checkFlags struct {
	command string
	timeout time.Duration
}

func (c *checkFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.command, "check", "", "keep only the patches with which this shell `command` succeeds, in a copy of the project")
	cmd.Flags().DurationVar(&c.timeout, "check-timeout", 5*time.Minute, "how long one run of that command may take")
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
	tests, err := trial.New(path, c.command, c.timeout)
	if err != nil {
		return nil, err
	}
	defer tests.Close()
	kept, failure := []suggestion{}, []byte(nil)
	for i, s := range suggestions {
		passed, output, err := tests.Run(ctx, s.Path, s.Apply(s.Source))
		if err != nil {
			return nil, err
		}
		verdict := "fails"
		if passed {
			verdict, kept = "passes", append(kept, s)
		} else if failure == nil {
			failure = output[max(0, len(output)-shownOutput):]
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Candidate %d of %d %s the check.\n", i+1, len(suggestions), verdict)
	}
	if len(kept) == 0 && len(failure) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "The first failure printed:\n%s\n", failure)
	}
	return kept, nil
}
