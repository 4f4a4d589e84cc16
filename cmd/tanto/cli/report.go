package cli

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/outfile"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newReportCommand) }

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report RUN... [-o PAGE.html] [--tensorboard FOLDER]",
		Short: "Draw the loss, accuracy and throughput of runs, side by side",
		Long: `Draw the loss, accuracy and throughput of runs on one HTML page, with the
settings in which they differ. It goes to standard output unless -o or
--tensorboard is given.`,
		Example: "  tanto report runs/first runs/second -o report.html --tensorboard logs",
		Args:    cobra.MinimumNArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "", "the `page` to write")
	events := cmd.Flags().String("tensorboard", "", "write TensorBoard's event files under this `folder`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if extension := strings.ToLower(filepath.Ext(*output)); *output != "" && extension != ".html" && extension != ".htm" && !outfile.IsStream(*output) {
			return usagef("-o is %s; the page's name must end in .html", *output)
		} else if *output == "" && *events == "" && isTerminal(cmd.OutOrStdout()) {
			return usagef("give a page to write with -o, or a folder with --tensorboard")
		}
		if err := checkOutput("-o", *output, reportPage); err != nil {
			return err
		}
		report, err := engine.ReadReport(args...)
		if err == nil && *events != "" {
			err = report.WriteEvents(*events)
		}
		switch {
		case err != nil || *output == "" && *events != "":
			return err
		case *output == "":
			return report.WriteHTML(cmd.OutOrStdout())
		}
		var page bytes.Buffer
		if err := report.WriteHTML(&page); err != nil {
			return err
		}
		return outfile.Write(*output, page.Bytes())
	}
	return cmd
}
