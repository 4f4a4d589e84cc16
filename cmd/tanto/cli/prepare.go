package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newPrepareCommand) }

func newPrepareCommand() *cobra.Command {
	var (
		options     data.PrepareOptions
		contextName string
		splitName   string
		asJSON      bool
		changesOnly bool
	)
	cmd := &cobra.Command{
		Use:   "prepare PAIRS... -o DATA",
		Short: "Turn pairs of buggy and fixed sources into graphs to train on",
		Long: `Turn pairs of buggy and fixed sources into graphs to train on.

PAIRS are pairs files, or folders of NAME_buggy.js and NAME_fixed.js files. They
are split 80/10/10 by repository where pairs name one, else by commit, else by
pair. To keep a split of your own, use --train, --valid and --test. Each split
gets a table of its changes, and graphs of those that are one node. Other pairs,
and repeats, are counted and skipped.`,
		Example: `  tanto prepare pairs.jsonl.gz -o corpus
  tanto prepare --train train.jsonl --valid valid.jsonl -o corpus --context single`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			options.Pairs, options.NoGraphs = args, options.NoGraphs || changesOnly
			if options.Context, err = data.ParseContext(contextName); err != nil {
				return usageError{err}
			}
			if options.Grouping, err = data.ParseGrouping(splitName); err != nil {
				return usageError{err}
			}
			if cmd.Flags().Changed("split") && len(options.Train) > 0 {
				return usagef("--split is for PAIRS; files given with --train are split already")
			}
			if err := checkPrepareFlags(&options); err != nil {
				return err
			}
			// Catching the signals keeps them from stopping Prepare while it replaces an old data set.
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			progress := newProgress(cmd.ErrOrStderr(), "prepare", "pairs")
			options.Progress = func(done, total int) { progress.update(int64(done), int64(total), "") }
			report, err := data.Prepare(ctx, options)
			progress.clear()
			if err == nil && !changesOnly {
				err = featurise(ctx, cmd.ErrOrStderr(), &options)
			}
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), report)
			}
			return printPrepareReport(cmd.OutOrStdout(), options.Folder, report)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.Folder, "output", "o", "", "`folder` to write the data set in")
	flags.StringArrayVar(&options.Train, "train", nil, "pairs `file` to train on; may be repeated")
	flags.StringArrayVar(&options.Valid, "valid", nil, "pairs `file` to validate on; may be repeated")
	flags.StringArrayVar(&options.Test, "test", nil, "pairs `file` to test on; may be repeated")
	flags.StringVar(&contextName, "context", string(data.Dual), "what a graph covers: dual, dual-union, single, file, function, class or line")
	flags.StringVar(&splitName, "split", string(data.ByRepository), "what stays in one split: repository or commit; time, to test on the newest commits; or random, as in the paper")
	flags.BoolVar(&options.NoGraphs, "no-graphs", false, "write no graphs, and trust each pair's op and line where it has them")
	flags.BoolVar(&changesOnly, "changes-only", false, "as --no-graphs, and leave the featurising to 'tanto train'")
	flags.Uint64Var(&options.Seed, "seed", 1, "seed of the split")
	flags.IntVar(&options.Threads, "threads", 0, "number of threads (default all cores)")
	flags.IntVar(&options.MaxNodes, "max-nodes", data.DefaultMaxNodes, "skip graphs with more nodes than this")
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace a data set that is in the folder")
	flags.BoolVar(&asJSON, "json", false, "print the counts as JSON")
	return cmd
}

// featurise says what it is doing only if that takes a while.
func featurise(ctx context.Context, log io.Writer, options *data.PrepareOptions) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(options.Threads)) // 0 changes nothing
	done := make(chan error)
	go func() { done <- engine.Featurise(ctx, options.Folder) }()
	select {
	case err := <-done:
		return err
	case <-time.After(logInterval):
		fmt.Fprintln(log, "prepare: the data set is written; featurising it for the models")
		return <-done
	}
}

func checkPrepareFlags(options *data.PrepareOptions) error {
	switch {
	case len(options.Pairs) > 0 && len(options.Train)+len(options.Valid)+len(options.Test) > 0:
		return usagef("give PAIRS to be split, or --train, --valid and --test, but not both")
	case len(options.Pairs)+len(options.Train) == 0:
		return usagef("give a pairs file, as PAIRS or with --train")
	case options.Folder == "":
		return usagef("give a folder for the data set with -o")
	case options.Threads < 0:
		return usagef("--threads cannot be negative")
	case options.MaxNodes < 1:
		return usagef("--max-nodes must be at least 1")
	}
	return nil
}

func printPrepareReport(w io.Writer, folder string, report *data.PrepareReport) error {
	var text strings.Builder
	kept := report.Train + report.Valid + report.Test
	form := "without graphs"
	if report.Context != "" {
		form = "with context " + string(report.Context)
	}
	fmt.Fprintf(&text, "Kept %d of %d pairs, %s: %d train, %d valid, %d test\n", kept, report.Pairs, form, report.Train, report.Valid, report.Test)
	text.WriteString(listCounts("", report.Ops))
	text.WriteString(listCounts(fmt.Sprintf("Skipped %d:\n", report.Pairs-kept), report.Skipped))
	if report.Grouping != "" {
		fmt.Fprintf(&text, "Split: %s\n", report.Grouping)
	}
	fmt.Fprintf(&text, "Overlap between splits, removed: %d\n", report.Overlap)
	if changes := report.Changes; report.Context != "" {
		fmt.Fprintf(&text, "Changes, with or without a graph: %d train, %d valid, %d test\n", changes["train"], changes["valid"], changes["test"])
	}
	_, err := fmt.Fprintf(w, "%sWrote %s in %s\n", &text, strings.Join(report.Files, ", "), folder)
	return err
}

// listCounts puts the largest first, and gives nothing, not even the heading, for no counts.
func listCounts(heading string, counts map[string]int) string {
	if len(counts) == 0 {
		return ""
	}
	for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	}) {
		heading += fmt.Sprintf("%9d  %s\n", counts[name], name)
	}
	return heading
}
