package cli

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/patches"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

func init() { commands = append(commands, newFixCommand) }

type suggestion = patches.Suggestion

type fixFlags struct {
	*modelFlags
	language      languageFlag
	check         checkFlags
	line          int
	threshold     float64
	batch, format string
	stdinPath     string
	from          string
	write, asJSON bool
	warning       string  // of a syntax error near the line
	broken        float64 // the probability that the line is, or 0
}

func newFixCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix FILE[:LINE]|FOLDER|- [--line N]",
		Short: "Propose patches for a buggy line, or look for buggy lines",
		Long: `Propose patches, best first, as unified diffs. Each one parses, differs from the
others, and is not sure to crash. Its score is the chance that it is right.

With --line, or a stack frame as FILE, the best patches are printed however
unsure the model is.
Without a line, every line of a file or folder is looked at, and only the
patches that reach --threshold are printed. What git ignores is skipped.
With --from, the lines are those that a saved stack trace, or the output of tsc
or ESLint, names in FOLDER (by default, the working folder).
With --batch, it reads {"id", "buggy", "line"} lines and answers each in order.
A line may also have a "language" or a "path", which override --language.`,
		Example: `  tanto fix src/cart.js --line 12
  tanto fix src/cart.js --line 12 --top 20 --check 'npm test' --write
  tanto fix src/cart.js:12 --format diff | git apply
  npx tsc --noEmit | tanto fix --from -
  tanto fix src --format sarif`,
		Args: cobra.MaximumNArgs(1),
	}
	f, flags := &fixFlags{modelFlags: addModelFlags(cmd)}, cmd.Flags()
	flags.IntVar(&f.line, "line", 0, "the buggy line, from 1")
	f.addTopFlag(cmd, "number of patches; without --line there is no limit unless this is given")
	flags.Float64Var(&f.threshold, "threshold", defaultThreshold, "without --line, the least `score` to print")
	flags.BoolVar(&f.write, "write", false, "apply the best patch to its file")
	flags.BoolVar(&f.asJSON, "json", false, "the same as --format json")
	flags.StringVar(&f.format, "format", "text", "text, diff (one patch a line, for git apply), json or sarif")
	flags.StringVar(&f.stdinPath, "stdin-path", unnamedStdin, "the `path` that standard input goes by, for its language, its imports and in diffs")
	flags.StringVar(&f.batch, "batch", "", "JSON Lines `file` of sources to fix, or - for standard input")
	flags.StringVar(&f.from, "from", "", "take the lines from this `file` with a stack trace or the output of tsc or ESLint, or - for standard input")
	f.takeSeveral(cmd, func(string) {})
	f.language.addTo(cmd)
	f.check.addTo(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := f.parseTarget(cmd, args)
		if f.asJSON && !flags.Changed("format") {
			f.format = "json"
		}
		if f.from != "" && len(args) == 0 {
			args = []string{"."}
		}
		if len(f.paths) > 1 && !f.merge {
			fmt.Fprintln(cmd.ErrOrStderr(), "tanto: warning: without --merge, only the last --model is used")
		}
		switch {
		case err != nil:
			return err
		case fixFormats[f.format] == nil:
			return usagef("--format is %q; it must be text, diff, json or sarif", f.format)
		case flags.Changed("format") && f.format != "json" && (f.asJSON || f.batch != ""):
			return usagef("--json and --batch print JSON, not %s", f.format)
		case !(f.threshold >= 0 && f.threshold <= 1):
			return usagef("--threshold is %g; it must be 0 to 1", f.threshold)
		case f.check.timeout <= 0:
			return usagef("--check-timeout must be positive")
		case flags.Changed("check") && strings.TrimSpace(f.check.command) == "":
			return usagef("--check needs a command")
		case f.from != "" && (flags.Changed("line") || flags.Changed("threshold") || f.batch != ""):
			return usagef("--from takes no line, --threshold or --batch")
		case flags.Changed("threshold") && (flags.Changed("line") || f.batch != ""):
			return usagef("--threshold is for a search without --line or --batch")
		case f.merge && !flags.Changed("line") && f.batch == "" && f.from == "":
			return usagef("--merge needs --line or --batch, or --from")
		case f.batch != "" && (len(args) > 0 || f.write || flags.Changed("line") || flags.Changed("check")):
			return usagef("--batch takes no FILE, --line, --check or --write")
		case f.batch != "":
			return f.use(func(model *engine.Model) error { return f.fixBatch(cmd, model) })
		case len(args) == 0:
			return usagef("give a FILE or FOLDER to fix, or --batch")
		case args[0] == "-" && (f.write || flags.Changed("check")):
			return usagef("--write and --check need a file, not standard input")
		}
		suggest := f.suggestAnywhere
		if flags.Changed("line") {
			suggest = f.suggestAtLine
		} else if f.from != "" {
			suggest = f.suggestFromLog
		}
		suggestions, emptyMessage, err := suggest(cmd, args[0])
		if err != nil {
			return err
		}
		return f.report(cmd, args[0], suggestions, emptyMessage)
	}
	return cmd
}

// unnamedStdin is what standard input goes by without --stdin-path.
const unnamedStdin = "stdin"

// read returns a source and its path, which for standard input is --stdin-path.
func (f *fixFlags) read(cmd *cobra.Command, path string) (text []byte, name string, err error) {
	if path == "-" {
		text, err = io.ReadAll(io.LimitReader(cmd.InOrStdin(), slicer.MaxSourceBytes+1)) // one byte too many, so that the parser names the limit
		return text, f.stdinPath, err
	}
	text, err = data.ReadFile(path, slicer.MaxSourceBytes)
	return text, path, err
}

// parse also reads what the file's imports export, unless it has no path.
func (f *fixFlags) parse(path string, text []byte) (*data.Source, error) {
	source, err := data.ParseSource(f.language.of(path), text)
	if err == nil && path != unnamedStdin {
		source.Exports = data.ReadExports(path, source.Tree.Language, text)
	}
	return source, err
}

func (f *fixFlags) suggestAnywhere(cmd *cobra.Command, path string) (suggestions []suggestion, emptyMessage string, err error) {
	err = f.use(func(model *engine.Model) (err error) {
		suggestions, err = f.scan(cmd, model, path)
		return err
	})
	if cmd.Flags().Changed("top") {
		suggestions = suggestions[:min(len(suggestions), f.search.Top)]
	}
	return suggestions, fmt.Sprintf("Nothing to fix in %s: no patch scores %g or more.", path, f.threshold), err
}

// heapBallast is more than one fix allocates. Holding that much keeps the garbage collector from running,
// which would add a tenth to the time.
const heapBallast = 64 << 20

func (f *fixFlags) suggestAtLine(cmd *cobra.Command, path string) (suggestions []suggestion, emptyMessage string, err error) {
	defer runtime.KeepAlive(make([]byte, heapBallast)) // never touched, so it takes no memory
	text, path, err := f.read(cmd, path)
	if err != nil {
		return nil, "", err
	}
	parse := sync.OnceValues(func() (*data.Source, error) { return f.parse(path, text) })
	go parse() // while the model loads
	err = f.use(func(model *engine.Model) error {
		var found engine.Suggestions
		source, err := parse()
		if err == nil {
			found, err = model.SuggestSource(cmd.Context(), source, f.line, f.search)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if f.warning = found.Warning; f.warning != "" {
			fmt.Fprintf(cmd.ErrOrStderr(), "tanto: warning: %s: %s\n", path, f.warning)
		}
		if f.broken = found.Broken; f.broken > 0 && f.format == "text" {
			fmt.Fprintf(cmd.ErrOrStderr(), "Line %d %s\n", f.line, describeSuspicion(f.broken))
		}
		suggestions = make([]suggestion, len(found.Patches))
		for i, patch := range found.Patches {
			suggestions[i] = suggestion{Finding: engine.Finding{Patch: patch, Line: f.line}, Path: path, Source: text}
		}
		return nil
	})
	return suggestions, fmt.Sprintf("The model has no patch for line %d of %s.", f.line, path), err
}
