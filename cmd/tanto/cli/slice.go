package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

func init() { commands = append(commands, newSliceCommand) }

type sliceOptions struct {
	lines, fixedLines lineList
	context           data.Context
	fixed, project    string
	forward, json     bool
	language          languageFlag
}

type sliceReport struct {
	Path   string         `json:"path,omitempty"`
	Lines  []int          `json:"lines"`
	Source string         `json:"source"`
	Fixed  *sliceReport   `json:"fixed,omitempty"`
	Files  []*sliceReport `json:"files,omitzero"`
}

func newSliceCommand() *cobra.Command {
	var options sliceOptions
	command := &cobra.Command{
		Use:   "slice FILE --line N",
		Short: "Print the code that can affect a line",
		Long: `Print the code that can affect a line, by data and control dependence,
or with --forward the code that the line can affect.

Contexts:
  single      the slice from the line
  dual        the same; with --fixed, also the slice of the fixed file
  dual-union  the same; with --fixed, widened by what the fixed line depends on
  file        no slicing: at most 500 tree nodes around the line
  function    no slicing: the function around the line, or else its statement
  class       no slicing: the class around the line, or else the file
  line        no slicing: the line, and the headers around it`,
		Example: "  tanto slice cart.js --line 12\n  tanto slice cart.js --line 3,10-14 --forward\n" +
			"  tanto slice src/cart.js --line 12 --project .\n  tanto slice old.js --line 12 --fixed new.js --json",
		Args: cobra.ExactArgs(1),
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
			_, err = io.WriteString(cmd.OutOrStdout(), report.text(args[0], options.fixed))
			return err
		},
	}
	flags := command.Flags()
	flags.Var(&options.lines, "line", "lines to slice from, counted from 1: 5, or 5,8-10, or repeated (required)")
	flags.BoolVar(&options.forward, "forward", false, "print what the lines can affect")
	flags.StringVar(&options.project, "project", "", "follow relative imports to the other files of this `folder`")
	flags.StringVar((*string)(&options.context), "context", string(data.Dual), "one of the contexts above")
	flags.StringVar(&options.fixed, "fixed", "", "the fixed version of FILE, for the dual contexts")
	flags.Var(&options.fixedLines, "fixed-line", "lines of the fixed file (default: the same as --line)")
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
	case o.forward && !o.context.Sliced():
		return usagef("--forward needs a sliced context, not %s", o.context)
	case o.lines.several() && !o.context.Sliced():
		return usagef("several lines need a sliced context, not %s", o.context)
	case o.forward && o.project != "":
		return usagef("--project follows imports backwards, and cannot go with --forward")
	case o.fixed != "" && o.context != data.Dual && o.context != data.DualUnion:
		return usagef("--fixed needs --context dual or dual-union")
	case o.fixed == "" && flags.Changed("fixed-line"):
		return usagef("--fixed-line needs --fixed")
	case !flags.Changed("fixed-line"):
		o.fixedLines = o.lines
	}
	return nil
}

func (o *sliceOptions) report(path string, warnings io.Writer) (*sliceReport, error) {
	language := o.language.of(path, o.fixed)
	slice, err := o.sliceFile(language, path, o.lines, warnings)
	if err != nil {
		return nil, err
	}
	var fixedReport *sliceReport
	if o.fixed != "" {
		fixed, err := o.sliceFile(language, o.fixed, o.fixedLines, warnings)
		if err != nil {
			return nil, err
		}
		if o.context == data.DualUnion {
			slice = slice.Union(fixed)
		} else {
			fixedReport = newSliceReport(fixed)
		}
	}
	report := newSliceReport(slice)
	report.Fixed = fixedReport
	if o.project != "" {
		report.Files, err = importedFiles(slice, path, o.project, warnings)
	}
	return report, err
}

func (o *sliceOptions) sliceFile(language slicer.Language, path string, lines lineList, warnings io.Writer) (*slicer.Slice, error) {
	source, err := data.ReadFile(path, slicer.MaxSourceBytes)
	if err != nil {
		return nil, err
	}
	tree, err := language.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	slice, err := o.cut(tree, lines)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if broken := tree.SyntaxErrors(); len(broken) > 0 {
		fmt.Fprintf(warnings, "tanto: warning: %s: cannot parse line %d; the slice may be incomplete\n", path, tree.Line(broken[0]))
	}
	return slice, nil
}

func (o *sliceOptions) cut(tree *slicer.Tree, list lineList) (*slicer.Slice, error) {
	lines, err := list.in(tree)
	switch {
	case err != nil:
		return nil, err
	case o.forward:
		return tree.Forward(lines...)
	case o.context.Sliced():
		return tree.Slice(lines...)
	}
	return o.context.Cut(tree, lines[0])
}

// importedFiles slices the files of a project that a slice of one of them imports.
func importedFiles(slice *slicer.Slice, path, project string, warnings io.Writer) ([]*sliceReport, error) {
	root, err := os.OpenRoot(project)
	if err != nil {
		return nil, fmt.Errorf("--project: %w", err)
	}
	defer root.Close()
	folder, folderErr := realPath(project)
	file, fileErr := realPath(path)
	if err := errors.Join(folderErr, fileErr); err != nil {
		return nil, err
	}
	inside, err := filepath.Rel(folder, file)
	if err != nil || !filepath.IsLocal(inside) {
		return nil, fmt.Errorf("%s is not inside the project %s", path, project)
	}
	imported, unfollowed := slice.Imports(root.FS(), filepath.ToSlash(inside))
	if unfollowed != nil {
		for problem := range strings.SplitSeq(unfollowed.Error(), "\n") {
			fmt.Fprintln(warnings, "tanto: warning:", problem)
		}
	}
	reports := []*sliceReport{}
	for _, name := range slices.Sorted(maps.Keys(imported)) {
		report := newSliceReport(imported[name])
		report.Path, reports = name, append(reports, report)
	}
	return reports, nil
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func newSliceReport(slice *slicer.Slice) *sliceReport {
	source, lines := slice.Print()
	return &sliceReport{Lines: append([]int{}, lines...), Source: source}
}

// text is the report for people, with a heading for each file if there are several.
func (r *sliceReport) text(path, fixedPath string) string {
	if r.Fixed == nil && len(r.Files) == 0 {
		return r.numbered()
	}
	parts := []string{path + ":\n" + r.numbered()}
	for _, file := range r.Files {
		parts = append(parts, file.Path+":\n"+file.numbered())
	}
	if r.Fixed != nil {
		parts = append(parts, fixedPath+":\n"+r.Fixed.numbered())
	}
	return strings.Join(parts, "\n")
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
