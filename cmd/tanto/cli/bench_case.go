package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/bench"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newBenchCaseCommand, newBenchDataCommand) }

// newBenchDataCommand is for gpu-check, whose archive has no room for the featurised files of its data.
func newBenchDataCommand() *cobra.Command {
	return &cobra.Command{
		Use: "bench-data DATA", Short: "Featurise a prepared folder again", Args: cobra.ExactArgs(1), Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error { return engine.Featurise(cmd.Context(), args[0]) },
	}
}

// newBenchCaseCommand is for gpu-check, whose archive has no room for another binary.
func newBenchCaseCommand() *cobra.Command {
	options := engine.DefaultOptions("katana")
	cmd := &cobra.Command{Use: "bench-case FOLDER", Short: "Write what a peer must compute", Args: cobra.ExactArgs(1), Hidden: true}
	flags := cmd.Flags()
	flags.StringVar(&options.Model, "model", options.Model, "the model's `name`")
	flags.IntVar(&options.NodeBudget, "node-budget", options.NodeBudget, "most `pieces` in a step of a line model")
	prepared := flags.String("data", "", "a prepared `folder`; only katana can do without")
	batches := flags.String("batches", "10", "the batch `sizes` to time, with commas between")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := settleOptions(&options, engine.DefaultOptions(options.Model), flags); err != nil {
			return err
		}
		var sizes []int
		for field := range strings.SplitSeq(*batches, ",") {
			size, err := strconv.Atoi(field)
			if err != nil || size < 1 {
				return usagef("--batches has %q; it must list positive numbers", field)
			}
			sizes = append(sizes, size)
		}
		return bench.WriteCase(args[0], *prepared, options, sizes)
	}
	return cmd
}
