package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

func init() { commands = append(commands, newSliceCommand) }

type sliceOptions struct {
	line, fixedLine int
	context         data.Context
	fixed           string
	json            bool
	language        languageFlag
}

type sliceReport struct {
	Lines  []int        `json:"lines"`
	Source string       `json:"source"`
	Fixed  *sliceReport `json:"fixed,omitempty"`
}

func newSliceCommand() *cobra.Command {
	var options sliceOptions
	command := &cobra.Command{
		Use:   "slice FILE --line N",
		Short: "Print the code that can affect a line",
		Long: `Print the code that can affect a line, by data and control dependence.

Contexts:
  single      the slice from the line
  dual        the same; with --fixed, also the slice of the fixed file
  dual-union  the same; with --fixed, widened by what the fixed line depends on
  file        no slicing: at most 500 tree nodes around the line`,
		Example: "  tanto slice cart.js --line 12\n  tanto slice old.js --line 12 --fixed new.js --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := options.check(cmd); err != nil {
				return err
			}
			report, err := options.report(args[0], cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if options.json {
				return printJSON(cmd.OutOrStdout(), report)
			}
			text := report.numbered()
			if report.Fixed != nil {
				text = fmt.Sprintf("%s:\n%s\n%s:\n%s", args[0], text, options.fixed, report.Fixed.numbered())
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
	flags := command.Flags()
	flags.IntVar(&options.line, "line", 0, "line to slice from, counted from 1 (required)")
	flags.StringVar((*string)(&options.context), "context", string(data.Dual), "one of the contexts above")
	flags.StringVar(&options.fixed, "fixed", "", "the fixed version of FILE, for the dual contexts")
	flags.IntVar(&options.fixedLine, "fixed-line", 0, "line of the fixed file (default: the same as --line)")
	flags.BoolVar(&options.json, "json", false, "print JSON")
	options.language.addTo(command)
	return command
}

func (o *sliceOptions) check(cmd *cobra.Command) error {
	_, unknownContext := data.ParseContext(string(o.context))
	switch flags := cmd.Flags(); {
	case !flags.Changed("line"):
		return usagef("--line is required")
	case unknownContext != nil:
		return usageError{unknownContext}
	case o.fixed != "" && o.context != data.Dual && o.context != data.DualUnion:
		return usagef("--fixed needs --context dual or dual-union")
	case o.fixed == "" && flags.Changed("fixed-line"):
		return usagef("--fixed-line needs --fixed")
	case !flags.Changed("fixed-line"):
		o.fixedLine = o.line
	}
	return nil
}

func (o *sliceOptions) report(path string, warnings io.Writer) (*sliceReport, error) {
	language := o.language.of(path, o.fixed)
	buggy, err := o.sliceFile(language, path, o.line, warnings)
	if err != nil {
		return nil, err
	}
	if o.fixed == "" {
		return newSliceReport(buggy), nil
	}
	fixed, err := o.sliceFile(language, o.fixed, o.fixedLine, warnings)
	if err != nil {
		return nil, err
	}
	if o.context == data.DualUnion {
		return newSliceReport(buggy.Union(fixed)), nil
	}
	report := newSliceReport(buggy)
	report.Fixed = newSliceReport(fixed)
	return report, nil
}

func (o *sliceOptions) sliceFile(language slicer.Language, path string, line int, warnings io.Writer) (*slicer.Slice, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	tree, err := language.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	cut := tree.Slice
	if o.context == data.File {
		cut = tree.Window
	}
	slice, err := cut(line)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if broken := tree.SyntaxErrors(); len(broken) > 0 {
		fmt.Fprintf(warnings, "tanto: warning: %s: cannot parse line %d; the slice may be incomplete\n", path, tree.Line(broken[0]))
	}
	return slice, nil
}

func newSliceReport(slice *slicer.Slice) *sliceReport {
	source, lines := slice.Print()
	return &sliceReport{Lines: append([]int{}, lines...), Source: source}
}

// numbered puts each line of the slice after its number in the file.
func (r *sliceReport) numbered() string {
	var out strings.Builder
	for i, text := range slices.Collect(strings.Lines(r.Source)) {
		width := len(strconv.Itoa(r.Lines[len(r.Lines)-1]))
		fmt.Fprintf(&out, "%*d  %s", width, r.Lines[i], text)
	}
	return out.String()
}
