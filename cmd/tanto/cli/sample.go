package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

func init() { commands = append(commands, newSampleCommand) }

func newSampleCommand() *cobra.Command {
	var (
		folder string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "sample -o DIR",
		Short: "Write the built-in synthetic pairs, and a buggy file to repair",
		Long: `Write the built-in synthetic pairs, and a buggy file to repair.

The pairs are small modules with injected bugs, split by module into
train.jsonl, valid.jsonl and test.jsonl. example.js is a test module with one
bug, and example.fixed.js is its answer. Injected bugs are much easier than
real ones, so scores on them only show that training works.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if folder == "" {
				return usagef("give a folder for the sample with -o")
			}
			if err := data.WriteSample(folder); err != nil {
				return err
			}
			example := filepath.Join(folder, "example.js")
			change, err := diffFiles(slicer.JavaScript, example, filepath.Join(folder, "example.fixed.js"))
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), map[string]any{"example": example, "line": change.Line})
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(),
				"Wrote synthetic pairs, with injected bugs, in %s: train.jsonl, valid.jsonl, test.jsonl\n"+
					"%s is not in the training pairs, and has a bug on line %d\n", folder, example, change.Line)
			return err
		},
	}
	cmd.Flags().StringVarP(&folder, "output", "o", "", "`folder` to write the sample in")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the example's path and buggy line as JSON")
	return cmd
}
