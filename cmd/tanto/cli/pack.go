package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
)

func init() { commands = append(commands, newPackCommand) }

func newPackCommand() *cobra.Command {
	var options data.PackOptions
	cmd := &cobra.Command{
		Use:   "pack DATA -o FOLDER",
		Short: "Cut a data set into small files to train from on another machine",
		Long: `Cut a data set into small files to train from on another machine.

The files hold the sources of the training and validation changes, without
graphs or features. Copy them all into one folder, and give that to 'tanto train'.`,
		Example: "  tanto pack corpus -o packed",
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.Folder, "output", "o", "", "`folder` to write the files in")
	flags.IntVar(&options.MaxBytes, "max-bytes", data.DefaultPackBytes, "keep each file under this size")
	asJSON := flags.Bool("json", false, "print the counts as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) != 1:
			return usagef("give one folder that 'tanto prepare' wrote")
		case options.Folder == "":
			return usagef("give a folder for the files with -o")
		case options.MaxBytes < 1:
			return usagef("--max-bytes must be at least 1")
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		options.Data = args[0]
		logged := time.Now()
		options.Progress = func(done int) {
			if time.Since(logged) >= logInterval {
				logged = time.Now()
				fmt.Fprintf(cmd.ErrOrStderr(), "pack: %d changes\n", done)
			}
		}
		report, err := data.Pack(ctx, options)
		if err != nil {
			return err
		} else if *asJSON {
			return printJSON(cmd.OutOrStdout(), report)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Packed %d train and %d valid changes\nWrote %d files, %.1f MB in all, in %s\n",
			report.Train, report.Valid, len(report.Files), float64(report.Bytes)/1e6, options.Folder)
		return err
	}
	return cmd
}
