package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/kernels"
)

func addRankFlags(cmd *cobra.Command) (patience *time.Duration) {
	return cmd.Flags().Duration("rank-timeout", 10*time.Minute, "end the job if a rank waits so long for the others")
}

// amongRanks runs do on this process's device, as one of the ranks that were launched together. Only rank 0 prints.
func amongRanks(cmd *cobra.Command, choice *deviceFlags, patience time.Duration, do func(*kernels.Device) error) (err error) {
	if patience <= 0 {
		return usagef("--rank-timeout must be positive")
	}
	stderr := cmd.ErrOrStderr()
	choice.Ranks, err = kernels.JoinRanks(patience, func() {
		fmt.Fprintf(stderr, "tanto: the other ranks have not answered for %s, the --rank-timeout; a run continues with --resume\n", patience)
		os.Exit(1)
	})
	if err != nil {
		return err
	}
	if choice.Ranks.Rank > 0 {
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
	}
	device, err := choice.open()
	if err == nil {
		err = do(device)
		// Closing a GPU waits for sums that the others, after a failure here, will never join.
		if err == nil || choice.Ranks.Count == 1 {
			defer device.Close()
		}
	}
	if err == nil {
		return choice.Ranks.Leave()
	} else if choice.Ranks.Count > 1 {
		return fmt.Errorf("rank %d: %w", choice.Ranks.Rank, err)
	}
	return err
}
