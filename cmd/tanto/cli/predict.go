package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/kernels"
)

func init() { commands = append(commands, newPredictCommand) }

func newPredictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict GRAPHS --model MODEL",
		Short: "Predict edits or classes for the graphs in an Arrow file",
		Long: `Predict for each graph in an Arrow file, which needs no labels. A katana model gives
its best edits, and a classifier the class of the graph or of each node.`,
		Example: "  tanto predict corpus/test.arrow --model runs/katana --top 3 --json",
		Args:    cobra.ExactArgs(1),
	}
	choice := &modelFlags{search: engine.Search{Top: 5}, device: addDeviceFlags(cmd)}
	cmd.Flags().StringVar(&choice.path, "model", "", "a run's folder, or a .safetensors `file`")
	cmd.Flags().IntVar(&choice.search.Beam, "beam", 0, "katana: unfinished edits kept after each choice (default 20, or --top if more)")
	choice.addTopFlag(cmd, "katana: edits to list for each graph")
	asJSON := cmd.Flags().Bool("json", false, "print a line of JSON for each graph, with all probabilities")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if choice.path == "" {
			return usagef("give a model that was trained on graphs with --model")
		}
		return choice.useOnGraphs(cmd, args[0], func(model *engine.GraphModel) error {
			out := bufio.NewWriter(cmd.OutOrStdout())
			for prediction, err := range model.Predict(args[0], choice.search) {
				if err == nil && *asJSON {
					err = printJSON(out, prediction)
				} else if err == nil {
					err = printPrediction(out, prediction)
				}
				if err != nil {
					return errors.Join(err, out.Flush())
				}
			}
			return out.Flush()
		})
	}
	return cmd
}

// useOnGraphs runs do with a model that is about to read a graph file.
func (m *modelFlags) useOnGraphs(cmd *cobra.Command, path string, do func(*engine.GraphModel) error) error {
	return m.onDevice(func(device *kernels.Device) error {
		model, err := engine.LoadGraphModel(device, m.path)
		if err != nil {
			return err
		}
		defer model.Close()
		warnOfUnreadColumns(cmd.ErrOrStderr(), model.Name(), path)
		return do(model)
	})
}

func warnOfUnreadColumns(w io.Writer, model string, paths ...string) {
	for _, path := range paths {
		if unread := engine.UnreadColumns(model, path); len(unread) > 0 {
			for i, column := range unread {
				unread[i] = strconv.Quote(column)
			}
			fmt.Fprintf(w, "Warning: the %s model does not read these columns of %s: %s\n", model, path, strings.Join(unread, ", "))
		}
	}
}

func printPrediction(w io.Writer, p engine.GraphPrediction) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Row %d", p.Row)
	if p.ID != "" {
		fmt.Fprintf(&text, ", %q", p.ID)
	}
	class := func(c engine.Classification) string {
		return fmt.Sprintf("class %d, probability %.3f", c.Label, c.Probabilities[c.Label])
	}
	if p.Graph != nil {
		text.WriteString(": " + class(*p.Graph))
	}
	for node, c := range p.Nodes {
		fmt.Fprintf(&text, "\n  node %d: %s", node, class(c))
	}
	for _, edit := range p.Edits {
		fmt.Fprintf(&text, "\n  %.3f %s node %d", edit.Score, edit.Op, edit.Node)
		if edit.Sibling >= 0 {
			fmt.Fprintf(&text, ", after %d", edit.Sibling)
		}
		if edit.Type != "" {
			fmt.Fprintf(&text, ", type %q", edit.Type)
		}
		if edit.Value != "" {
			fmt.Fprintf(&text, ", value %q", edit.Value)
		}
	}
	_, err := fmt.Fprintln(w, text.String())
	return err
}
