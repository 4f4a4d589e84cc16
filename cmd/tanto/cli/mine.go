package cli

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/outfile"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

func init() { commands = append(commands, newMineCommand) }

func newMineCommand() *cobra.Command {
	var options data.MineOptions
	cmd := &cobra.Command{
		Use:   "mine REPO... -o PAIRS",
		Short: "Collect small fixes from git histories",
		Long: `Collect small fixes from git histories, as a pairs file.

A REPO is a folder, bare or not, a URL, or a file that lists one on each line.
By default a pair is a file that differs by one node, in a commit whose message
has "bug", "fix" or "resolve" in it. Repeat the command to resume an interrupted run.`,
		Example: `  tanto mine . -o pairs.jsonl
  tanto mine repositories.tsv -o pairs.jsonl.gz --any-message --hunks --statements --skip-cosmetic --exports`,
	}
	flags, filter := cmd.Flags(), &options.Filter
	flags.StringVarP(&options.Output, "output", "o", "", "pairs `file` to write; gzipped if it ends in .gz")
	flags.BoolVar(&filter.AnyMessage, "any-message", false, "also take commits without a keyword")
	flags.BoolVar(&filter.Hunks, "hunks", false, "also take each isolated one-line hunk of a larger change")
	flags.BoolVar(&filter.Lines, "lines", false, "also take a line that is rewritten by more than one node")
	flags.BoolVar(&filter.Statements, "statements", false, "also take a small change within five lines, such as an inserted statement")
	flags.BoolVar(&filter.SkipCosmetic, "skip-cosmetic", false, "skip restyling, logging, translations, fixtures and .d.ts files")
	flags.BoolVar(&filter.NoParse, "no-parse", false, "judge changes by their tokens alone, many times faster; needs --statements")
	flags.BoolVar(&filter.Exports, "exports", false, "record the names that each file's relative imports export")
	flags.IntVar(&filter.MaxFiles, "max-files", 0, "skip a commit without a keyword that modifies more sources than this (default no limit)")
	flags.IntVar(&filter.MaxPairs, "max-pairs", 0, "take hunks and commits without a keyword only until a repository has this many pairs (default no limit)")
	flags.IntVar(&filter.MaxHunks, "max-hunks", 0, "take no hunks from a commit that has more than this (default no limit)")
	flags.IntVar(&filter.WideCommits, "wide-commits", 0, "widen the filter for only this many commits of each repository (default all)")
	flags.IntVar(&filter.MaxFileBytes, "max-bytes", data.DefaultMaxFileBytes, "skip files larger than this")
	since := flags.String("since", "", "skip commits before this `date`, such as 2012-07-01")
	languages := flags.StringSlice("languages", nil, "some of javascript, typescript, tsx, vue, svelte, html and java (default all)")
	flags.IntVar(&options.Threads, "threads", 0, "number of threads (default all cores)")
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace the pairs file, or an unfinished run with other flags")
	asJSON := flags.Bool("json", false, "print the counts as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options.Repositories = args
		if err := readMineFlags(&options, *since, *languages); err != nil {
			return err
		}
		output := options.Output
		if err := checkNotAnInput("-o", output, args...); err != nil {
			return err
		}
		if outfile.StandardStream(output) == os.Stdout {
			cmd.SetOut(cmd.ErrOrStderr()) // the counts must not end up among the pairs
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		progress, warned := newProgress(cmd.ErrOrStderr(), "mine", "commits"), 0
		options.Progress = func(report *data.MineReport, commits int) {
			for ; warned < len(report.Repositories); warned++ {
				if repository := report.Repositories[warned]; repository.Error != "" {
					progress.clear()
					fmt.Fprintf(cmd.ErrOrStderr(), "skipping %s: %s\n", repository.Location, repository.Error)
				}
			}
			progress.update(int64(report.Commits), int64(max(1, commits)), fmt.Sprintf("%d pairs", report.Pairs))
		}
		var report *data.MineReport
		err := outfile.Produce(output, func(path string) (err error) {
			options.Output = path
			report, err = data.Mine(ctx, options)
			return err
		})
		progress.clear()
		switch {
		case err != nil && ctx.Err() != nil:
			return fmt.Errorf("%w; repeat the command to go on", err)
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd.OutOrStdout(), report)
		}
		return printMineReport(cmd.OutOrStdout(), output, report)
	}
	return cmd
}

func readMineFlags(options *data.MineOptions, since string, languages []string) (err error) {
	filter := &options.Filter
	switch {
	case len(options.Repositories) == 0:
		return usagef("give a repository, or a file that lists some")
	case options.Output == "" || options.Output == "-":
		return usagef("give a pairs file to write with -o")
	case min(options.Threads, filter.MaxHunks, filter.WideCommits) < 0:
		return usagef("--threads, --max-hunks and --wide-commits cannot be negative")
	case min(filter.MaxFiles, filter.MaxPairs) < 0:
		return usagef("--max-files and --max-pairs cannot be negative")
	case filter.NoParse && !filter.Statements:
		return usagef("--no-parse needs --statements")
	case filter.MaxFiles > 0 && !filter.AnyMessage:
		return usagef("--max-files needs --any-message")
	case filter.MaxHunks > 0 && !filter.Hunks:
		return usagef("--max-hunks needs --hunks")
	case filter.MaxFileBytes < 1:
		return usagef("--max-bytes must be at least 1")
	}
	if since != "" {
		if filter.Since, err = time.Parse(time.DateOnly, since); err != nil {
			return usagef("--since is %q, but must be a date such as 2012-07-01", since)
		}
	}
	for _, name := range languages {
		language, err := slicer.ParseLanguage(strings.TrimSpace(name))
		if err != nil {
			return usageError{err}
		}
		filter.Languages = append(filter.Languages, language)
	}
	return nil
}

func printMineReport(w io.Writer, output string, report *data.MineReport) error {
	read := 0
	for _, repository := range report.Repositories {
		if repository.Error == "" {
			read++
		}
	}
	_, err := fmt.Fprintf(w, "Mined %d pairs from %d commits of %d of %d repositories\n%s%s%sWrote %s\n",
		report.Pairs, report.Commits, read, len(report.Repositories),
		listCounts("", report.Ops), listCounts("Filters:\n", report.Filters), listCounts("Skipped:\n", report.Skipped), output)
	return err
}
