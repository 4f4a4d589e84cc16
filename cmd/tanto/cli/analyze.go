package cli

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/outfile"
	"github.com/tanto-repair/tanto/data"
)

func init() { commands = append(commands, newAnalyzeCommand) }

func newAnalyzeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "analyze PAIRS...",
		Short: "Describe a set of fixes, beside the papers' figures",
		Long: `Describe a set of fixes: how much a patch brings that its file lacks, how like its
bug it is, whether like bugs have like patches, and how much slicing removes.

PAIRS is a pairs file, a folder of NAME_buggy.js and NAME_fixed.js, or CodRep's folder.`,
		Example: "  tanto analyze pairs.jsonl --html analysis.html",
		Args:    cobra.MinimumNArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the statistics as JSON, with shares as fractions")
	page := cmd.Flags().String("html", "", "also write a page with histograms and heat maps to this `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkOutput("--html", *page, analysisPage, args...); err != nil {
			return err
		}
		progress := newProgress(cmd.ErrOrStderr(), "analyze", "pairs")
		report, err := data.Analyze(cmd.Context(), args, func(done, total int) { progress.update(int64(done), int64(total), "") })
		progress.clear()
		if err == nil && *page != "" {
			err = writePage(*page, report, args)
		}
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), report)
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), report)
		return err
	}
	return cmd
}

func writePage(path string, report *data.Analysis, inputs []string) error {
	var (
		names []string
		page  bytes.Buffer
	)
	for _, input := range inputs {
		names = append(names, filepath.Base(input))
	}
	if err := report.WriteHTML(&page, strings.Join(names, ", ")); err != nil {
		return err
	}
	return outfile.Write(path, page.Bytes())
}
