package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/engine"
)

func init() { commands = append(commands, newFixCommand) }

func newFixCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix FILE --line N --model MODEL",
		Short: "Propose patches for a buggy line, best first",
		Long: `Propose patches for a buggy line, best first, as unified diffs.

Each patch parses, changes the code, and differs from the others. The best are
printed however unsure the model is: a score is its probability for the edit.
With --batch, it reads {"id", "buggy", "line"} lines and answers each in order.
A line may also have a "language" or a "path", which override --language.`,
		Example: "  tanto fix src/cart.js --line 12 --model runs/first",
		Args:    cobra.MaximumNArgs(1),
	}
	choice, flags := addModelFlags(cmd), cmd.Flags()
	line := flags.Int("line", 0, "the buggy line, from 1")
	flags.IntVar(&choice.search.Top, "top", 5, "number of patches")
	write := flags.Bool("write", false, "apply the best patch to the file")
	asJSON := flags.Bool("json", false, "print the patches as JSON")
	batch := flags.String("batch", "", "JSON Lines `file` of sources to fix, or - for standard input")
	var language languageFlag
	language.addTo(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case choice.search.Top < 1 || choice.search.Top > maxBeam:
			return usagef("--top is %d; it must be 1 to %d", choice.search.Top, maxBeam)
		case *batch != "" && (len(args) > 0 || *write || flags.Changed("line")):
			return usagef("--batch takes no FILE, --line or --write")
		case *batch != "":
			return choice.use(func(model *engine.Model) error { return fixBatch(cmd, model, *batch, language.of(), choice.search) })
		case len(args) == 0:
			return usagef("give a FILE to fix, or --batch")
		case !flags.Changed("line"):
			return usagef("give the buggy line with --line")
		}
		path := args[0]
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return choice.use(func(model *engine.Model) error {
			patches, err := model.Fix(language.of(path), source, *line, choice.search)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			if len(patches) == 0 {
				fmt.Fprintf(cmd.ErrOrStderr(), "The model has no patch for line %d of %s.\n", *line, path)
			} else if *write {
				if err := replaceFile(path, source, patches[0].Apply(source)); err != nil {
					return err
				}
				fmt.Fprintf(cmd.ErrOrStderr(), "Applied patch 1 to %s.\n", path)
			}
			if *asJSON {
				return printJSON(cmd.OutOrStdout(), map[string]any{"patches": patches})
			}
			return printDiffs(cmd.OutOrStdout(), path, source, patches)
		})
	}
	return cmd
}

func printDiffs(w io.Writer, path string, source []byte, patches []engine.Patch) error {
	name := strings.TrimPrefix(filepath.ToSlash(filepath.Clean(path)), "/")
	for i, patch := range patches {
		diff := udiff.Unified("a/"+name, "b/"+name, string(source), string(patch.Apply(source)))
		if _, err := fmt.Fprintf(w, "Patch %d of %d, score %.3g\n%s\n", i+1, len(patches), patch.Score, diff); err != nil {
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
