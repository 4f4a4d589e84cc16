package cli

import (
	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/lsp"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/terminal"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newLSPCommand) }

func newLSPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Offer patches to an editor, as a language server on standard input and output",
		Args:  cobra.NoArgs,
	}
	choice := addModelFlags(cmd)
	choice.addTopFlag(cmd, "number of quick fixes")
	cmd.Flags().Bool("stdio", true, "changes nothing; some editors pass it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return choice.use(func(model *engine.Model) error {
			return lsp.Serve(cmd.Context(), cmd.InOrStdin(), terminal.Unescaped(cmd.OutOrStdout()), model, choice.search, version())
		})
	}
	return cmd
}
