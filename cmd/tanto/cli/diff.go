package cli

import (
	"fmt"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

func init() { commands = append(commands, newDiffCommand) }

func newDiffCommand() *cobra.Command {
	var asJSON bool
	var language languageFlag
	cmd := &cobra.Command{
		Use:   "diff BUGGY FIXED",
		Short: "Name the one-node edit between two source files",
		Long: `Name the one-node edit between two source files: ADD_NODE, DEL_NODE,
REP_TYPE or REP_VAL, and NONE if the code is the same or differs by more.
Comments, spacing, quote style and optional punctuation are ignored.`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			change, err := diffFiles(language.of(args...), args[0], args[1])
			if err != nil {
				return err
			}
			if asJSON && !utf8.ValidString(change.Old+" "+change.New+" "+change.Patch.Text) {
				fmt.Fprintln(cmd.ErrOrStderr(), "tanto: warning: the changed text is not UTF-8, so JSON cannot hold it; convert the files to get the patch")
				return printJSON(cmd.OutOrStdout(), changeJSON{Op: change.Op.String(), Line: change.Line})
			} else if asJSON {
				return printJSON(cmd.OutOrStdout(), changeAsJSON(change))
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), describeChange(change))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the edit as JSON")
	language.addTo(cmd)
	return cmd
}

func diffFiles(language slicer.Language, buggyPath, fixedPath string) (data.Change, error) {
	buggy, err := data.ReadFile(buggyPath, slicer.MaxSourceBytes)
	if err != nil {
		return data.Change{}, err
	}
	fixed, err := data.ReadFile(fixedPath, slicer.MaxSourceBytes)
	if err != nil {
		return data.Change{}, err
	}
	change, err := data.Diff(language, buggy, fixed)
	if err != nil {
		return data.Change{}, fmt.Errorf("compare %s with %s: %w", buggyPath, fixedPath, err)
	}
	return change, nil
}

type changeJSON struct {
	Op    string      `json:"op"`
	Line  int         `json:"line"`
	Old   string      `json:"old,omitempty"`
	New   string      `json:"new,omitempty"`
	Patch *data.Patch `json:"patch,omitempty"`
}

func changeAsJSON(change data.Change) changeJSON {
	result := changeJSON{Op: change.Op.String(), Line: change.Line, Old: change.Old, New: change.New}
	if change.Op != data.None {
		result.Patch = &change.Patch
	}
	return result
}

func describeChange(change data.Change) string {
	switch {
	case change.Line == 0:
		return "NONE: the two files have the same code"
	case change.Op == data.None:
		return fmt.Sprintf("NONE: the change, from line %d, is more than one node", change.Line)
	case change.Op == data.AddNode:
		return fmt.Sprintf("%s on line %d: add %s", change.Op, change.Line, change.New)
	case change.Op == data.DelNode:
		return fmt.Sprintf("%s on line %d: remove %s", change.Op, change.Line, change.Old)
	}
	return fmt.Sprintf("%s on line %d: %s becomes %s", change.Op, change.Line, change.Old, change.New)
}
