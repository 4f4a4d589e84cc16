package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine"
)

// isGraphFile goes by the name too, so that a damaged Arrow file is reported as one. A pipe can only hold pairs.
func isGraphFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	columns, err := graphs.ColumnsOf(path)
	return slices.Contains(columns, "edge_source") || err != nil && strings.HasSuffix(path, ".arrow")
}

// suggestGraphFile adds to the refusal of a folder that holds graphs.
func suggestGraphFile(err error, folder string) error {
	if files, _ := graphs.Files(folder, graphs.Train); len(files) > 0 {
		return fmt.Errorf("%w, or one of its .arrow graph files", err)
	}
	return err
}

func evalGraphs(cmd *cobra.Command, choice *modelFlags, path string, split graphs.Split, asJSON bool) error {
	for _, flag := range []string{"filter", "baseline", "raw", "ranks", "stored", "per-span"} {
		if cmd.Flags().Changed(flag) {
			return usagef("--%s is for pairs, and %s is a graph file", flag, path)
		}
	}
	if !slices.Contains([]graphs.Split{graphs.Train, graphs.Valid, graphs.Test}, split) {
		return usagef("--split is %q; it must be train, valid or test", split)
	}
	return choice.useOnGraphs(cmd, path, func(model *engine.GraphModel) error {
		scores, err := model.Evaluate(path, split, choice.search)
		if err != nil {
			return err
		} else if asJSON {
			return printJSON(cmd.OutOrStdout(), scores)
		}
		return printGraphScores(cmd.OutOrStdout(), scores, choice.search.Top)
	})
}

func printGraphScores(w io.Writer, scores *engine.GraphScores, top int) error {
	percent := func(a engine.Accuracy) string {
		text := fmt.Sprintf("%.1f%% right; %.1f%% within the best 3, and %.1f%% within 5", 100*a.Top1, 100*a.Top3, 100*a.Top5)
		if top == 25 {
			text += fmt.Sprintf("; %.1f%% within 25", 100*a.Top25)
		}
		return text
	}
	text := fmt.Sprintf("%d labels: %s\n", scores.Samples, percent(scores.Strict))
	if scores.Lenient != scores.Strict {
		text += fmt.Sprintf("By the lenient rule: %s\n", percent(scores.Lenient))
	}
	if scores.Loss != nil {
		text += fmt.Sprintf("Mean cross-entropy: %.4f\n", *scores.Loss)
	}
	_, err := io.WriteString(w, text)
	return err
}
