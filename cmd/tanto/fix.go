package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newFixCommand) }

// suggestion is a patch of some file.
type suggestion struct {
	engine.Finding
	Path   string `json:"path"`
	source []byte
}

type fixFlags struct {
	*modelFlags
	language      languageFlag
	check         checkFlags
	line          int
	threshold     float64
	batch         string
	write, asJSON bool
}

func newFixCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix FILE|FOLDER [--line N]",
		Short: "Propose patches for a buggy line, or look for buggy lines",
		Long: `Propose patches, best first, as unified diffs. Each one parses, changes the
code, and differs from the others. Its score is the chance that it is right.

With --line, the best patches are printed however unsure the model is.
Without it, every line of a file or folder is looked at, and only the patches
that reach --threshold are printed.
With --batch, it reads {"id", "buggy", "line"} lines and answers each in order.
A line may also have a "language" or a "path", which override --language.`,
		Example: `  tanto fix src/cart.js --line 12
  tanto fix src/cart.js --line 12 --top 20 --check 'npm test' --write
  tanto fix src`,
		Args: cobra.MaximumNArgs(1),
	}
	f, flags := &fixFlags{modelFlags: addModelFlags(cmd)}, cmd.Flags()
	flags.IntVar(&f.line, "line", 0, "the buggy line, from 1")
	flags.IntVar(&f.search.Top, "top", 5, "number of patches; without --line there is no limit unless this is given")
	flags.Float64Var(&f.threshold, "threshold", defaultThreshold, "without --line, the least `score` to print")
	flags.BoolVar(&f.write, "write", false, "apply the best patch to its file")
	flags.BoolVar(&f.asJSON, "json", false, "print the patches as JSON")
	flags.StringVar(&f.batch, "batch", "", "JSON Lines `file` of sources to fix, or - for standard input")
	f.language.addTo(cmd)
	f.check.addTo(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case f.search.Top < 1 || f.search.Top > maxBeam:
			return usagef("--top is %d; it must be 1 to %d", f.search.Top, maxBeam)
		case !(f.threshold >= 0 && f.threshold <= 1):
			return usagef("--threshold is %g; it must be 0 to 1", f.threshold)
		case f.check.timeout <= 0:
			return usagef("--check-timeout must be positive")
		case flags.Changed("check") && strings.TrimSpace(f.check.command) == "":
			return usagef("--check needs a command")
		case flags.Changed("threshold") && (flags.Changed("line") || f.batch != ""):
			return usagef("--threshold is for a search without --line or --batch")
		case f.batch != "" && (len(args) > 0 || f.write || flags.Changed("line") || flags.Changed("check")):
			return usagef("--batch takes no FILE, --line, --check or --write")
		case f.batch != "":
			return f.use(func(model *engine.Model) error { return fixBatch(cmd, model, f.batch, f.language.of(), f.search) })
		case len(args) == 0:
			return usagef("give a FILE or FOLDER to fix, or --batch")
		}
		suggest := f.suggestAnywhere
		if flags.Changed("line") {
			suggest = f.suggestAtLine
		}
		suggestions, none, err := suggest(cmd, args[0])
		if err != nil {
			return err
		}
		return f.deliver(cmd, args[0], suggestions, none)
	}
	return cmd
}

// deliver checks, writes and prints the suggestions, or says `none`.
func (f *fixFlags) deliver(cmd *cobra.Command, path string, suggestions []suggestion, none string) (err error) {
	if len(suggestions) > 0 {
		none = "No patch passes the check."
	}
	if suggestions, err = f.check.passing(cmd, path, suggestions); err != nil {
		return err
	}
	if len(suggestions) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), none)
	} else if best := suggestions[0]; f.write {
		if err := replaceFile(best.Path, best.source, best.Apply(best.source)); err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Applied patch 1 to %s.\n", best.Path)
	}
	if f.asJSON {
		return printJSON(cmd.OutOrStdout(), map[string]any{"patches": suggestions})
	}
	return printDiffs(cmd.OutOrStdout(), suggestions)
}

func (f *fixFlags) suggestAnywhere(cmd *cobra.Command, path string) (suggestions []suggestion, none string, err error) {
	err = f.use(func(model *engine.Model) (err error) {
		suggestions, err = scan(cmd, model, path, f.language, f.threshold)
		return err
	})
	if cmd.Flags().Changed("top") {
		suggestions = suggestions[:min(len(suggestions), f.search.Top)]
	}
	return suggestions, fmt.Sprintf("Nothing to fix in %s: no patch scores %g or more.", path, f.threshold), err
}

// uncollected is more than one fix allocates. Collecting garbage on the way would add a tenth to its time.
const uncollected = 64 << 20

func (f *fixFlags) suggestAtLine(_ *cobra.Command, path string) (suggestions []suggestion, none string, err error) {
	defer runtime.KeepAlive(make([]byte, uncollected)) // never touched, so it takes no memory
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	parse := sync.OnceValues(func() (*data.Source, error) { return data.ParseSource(f.language.of(path), text) })
	go parse() // while the model loads
	err = f.use(func(model *engine.Model) error {
		var patches []engine.Patch
		source, err := parse()
		if err == nil {
			patches, err = model.FixSource(source, f.line, f.search)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		suggestions = make([]suggestion, len(patches))
		for i, patch := range patches {
			suggestions[i] = suggestion{engine.Finding{Patch: patch, Line: f.line}, path, text}
		}
		return nil
	})
	return suggestions, fmt.Sprintf("The model has no patch for line %d of %s.", f.line, path), err
}

func printDiffs(w io.Writer, suggestions []suggestion) error {
	for i, s := range suggestions {
		name := strings.TrimPrefix(filepath.ToSlash(filepath.Clean(s.Path)), "/")
		diff := udiff.Unified("a/"+name, "b/"+name, string(s.source), string(s.Apply(s.source)))
		if _, err := fmt.Fprintf(w, "Patch %d of %d, score %.3g\n%s\n", i+1, len(suggestions), s.Score, diff); err != nil {
			return err
		}
	}
	return nil
}

// replaceFile swaps the content in one step. It keeps the file's permissions and
// any link to it, and refuses a file that is read-only or was edited meanwhile.
func replaceFile(path string, old, patched []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Mode().Perm()&0o222 == 0 {
		return fmt.Errorf("cannot write %s: it is read-only, or not a regular file", path)
	}
	if now, err := os.ReadFile(target); err != nil || !bytes.Equal(now, old) {
		return fmt.Errorf("%s changed while it was being fixed; nothing was written", path)
	}
	return renameio.WriteFile(target, patched, info.Mode().Perm(), renameio.WithTempDir(filepath.Dir(target)))
}
