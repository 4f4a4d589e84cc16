package cli

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/outfile"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newEvalCommand) }

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval PAIRS|GRAPHS [--model MODEL]",
		Short: "Score a model's patches against known fixes, or its predictions against a graph file",
		Long: `Score a model's five best patches against the known fixes in a pairs file.

Strict: a patch gives the fixed source's code. Every pair counts.
Lenient: Katana's rule, which also accepts UNKNOWN for a value out of the model's reach.
Location: a patch edits the right node.

Given an Arrow graph file, it scores a katana model's edits, or a classifier's
classes, against the file's labels.`,
		Args: cobra.ExactArgs(1),
	}
	choice := addModelFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the scores as JSON, as fractions")
	filter := cmd.Flags().String("filter", "", "score only the mined pairs that met this `filter`, such as paper")
	cmd.Flags().BoolVar(&choice.search.Baseline, "baseline", false, "score guesses by spelling and common replacements, with no network")
	cmd.Flags().BoolVar(&choice.search.Raw, "raw", false, "score every patch that parses, harmful ones too, in the model's own order")
	choice.addTopFlag(cmd, "patches to score: 5 or 25")
	ranks := cmd.Flags().String("ranks", "", "write each pair's {\"id\", \"row\", \"rank\"} to this `file`; rank 0 is a miss")
	split := cmd.Flags().String("split", "test", "graphs with masks: score the nodes in this `mask`: train, valid or test")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if top := choice.search.Top; top != 5 && top != 25 {
			return usagef("--top is %d; it must be 5 or 25", top)
		}
		if isGraphFile(args[0]) {
			return evalGraphs(cmd, choice, args[0], graphs.Split(*split), *asJSON)
		}
		if err := checkOutput("--ranks", *ranks, ranksFile, append(modelFiles(choice.path), args[0])...); err != nil {
			return err
		}
		var (
			pairs []data.Pair
			rows  []int
			row   int
		)
		for pair, err := range data.ReadPairs(args[0]) {
			if err != nil {
				return suggestGraphFile(err, args[0])
			}
			row++
			if *filter == "" || pair.Filter == *filter {
				pairs, rows = append(pairs, pair), append(rows, row)
			}
		}
		if cmd.Flags().Changed("split") {
			return usagef("--split is for a graph file, and %s holds pairs", args[0])
		} else if len(pairs) == 0 && *filter != "" {
			return fmt.Errorf("no pair of %s met the filter %q", args[0], *filter)
		} else if len(pairs) == 0 {
			return fmt.Errorf("%s is empty: it has no pairs to score", args[0])
		}
		return choice.use(func(model *engine.Model) error {
			progress := newProgress(cmd.ErrOrStderr(), "eval", "pairs")
			scores, err := model.Evaluate(pairs, choice.search, func(done int) { progress.update(int64(done), int64(len(pairs)), "") })
			progress.clear()
			if err == nil && *ranks != "" {
				err = writeRanks(*ranks, pairs, rows, scores.Ranks)
			}
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), scores)
			}
			return printEvaluation(cmd.OutOrStdout(), scores, choice.search.Top)
		})
	}
	return cmd
}

// rankedPair is a line of --ranks. Ids may repeat, so Row gives the pair's place in its file, from 1.
type rankedPair struct {
	ID   string `json:"id"`
	Row  int    `json:"row"`
	Rank int    `json:"rank"`
}

func writeRanks(path string, pairs []data.Pair, rows, ranks []int) error {
	var lines bytes.Buffer
	for i, pair := range pairs {
		if err := printJSON(&lines, rankedPair{pair.ID, rows[i], ranks[i]}); err != nil {
			return err
		}
	}
	return outfile.Write(path, lines.Bytes())
}

func printEvaluation(w io.Writer, e *engine.Evaluation, top int) error {
	percent := func(a engine.Accuracy) string {
		return fmt.Sprintf("%5.1f %5.1f %5.1f", 100*a.Top1, 100*a.Top3, 100*a.Top5)
	}
	var text strings.Builder
	const layout = "%-12s %7v   %17s   %17s   %17s\n"
	fmt.Fprintf(&text, layout, "Top-1/3/5, %", "samples", "strict", "lenient", "location")
	row := func(name string, s engine.Scores) {
		if s.Samples > 0 {
			fmt.Fprintf(&text, layout, name, s.Samples, percent(s.Strict), percent(s.Lenient), percent(s.Location))
		}
	}
	row("all", e.Scores)
	row("one node", e.OneNode)
	for op := data.AddNode; op <= data.RepVal; op++ {
		row("  "+op.String(), e.ByEdit[op.String()])
	}
	row("  lines kept", e.NoLineRemoved)
	row("other", e.ByEdit[data.None.String()])
	fmt.Fprintf(&text, "\n%-12s %9s %10s %11s\n", "Best score", "coverage", "precision", "mean score")
	for _, c := range e.Confidence {
		fmt.Fprintf(&text, "from %-7.1f %8.1f%% %9.1f%% %10.1f%%\n", c.Threshold, 100*c.Coverage, 100*c.Precision, 100*c.MeanScore)
	}
	fmt.Fprintf(&text, "\nWith 95%% confidence, strict top-1 is %.1f to %.1f%% and top-5 %.1f to %.1f%%.\n",
		100*e.StrictLow.Top1, 100*e.StrictHigh.Top1, 100*e.StrictLow.Top5, 100*e.StrictHigh.Top5)
	if top == 25 {
		fmt.Fprintf(&text, "Strict top-25 is %.1f%% (%.1f to %.1f%%).\n", 100*e.Strict.Top25, 100*e.StrictLow.Top25, 100*e.StrictHigh.Top25)
	}
	fmt.Fprintf(&text, "Of the model's %d best answers, %.1f%% parse. The best patch has the new tokens for %.1f%% of the %d fixes that bring some.\n",
		top, 100*e.Parsing, 100*e.NewTokens.Predicted.Top1, e.NewTokens.Samples)
	if e.Lenient != e.Strict {
		fmt.Fprintf(&text, "UNKNOWN, which is no patch, is %.0f%%, %.0f%% and %.0f%% of the lenient top-1, top-3 and top-5 hits.\n",
			100*e.UnknownShare.Top1, 100*e.UnknownShare.Top3, 100*e.UnknownShare.Top5)
	}
	if e.Unusable > 0 {
		fmt.Fprintf(&text, "Pairs whose source or line was refused, counted as misses: %d.\n", e.Unusable)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
