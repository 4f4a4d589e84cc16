package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/outfile"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/patches"
)

var fixFormats = map[string]func(io.Writer, []suggestion) error{
	"text": func(w io.Writer, all []suggestion) error {
		return patches.WriteRanked(forDiffs(w), all, wantsColour(w))
	},
	"diff":  func(w io.Writer, all []suggestion) error { return patches.WriteDiff(forDiffs(w), all) },
	"json":  func(w io.Writer, all []suggestion) error { return printJSON(w, map[string]any{"patches": all}) },
	"sarif": func(w io.Writer, all []suggestion) error { return printJSON(w, patches.SARIF(all, version())) },
}

// report runs --check and --write, and prints the suggestions that remain. If none does, it prints emptyMessage.
func (f *fixFlags) report(cmd *cobra.Command, path string, suggestions []suggestion, emptyMessage string) (err error) {
	if len(suggestions) > 0 {
		emptyMessage = "No patch passes the check."
	}
	if suggestions, err = f.check.passing(cmd, path, suggestions, f.write); err != nil {
		return err
	}
	if len(suggestions) == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), emptyMessage)
	} else if best := suggestions[0]; f.write {
		if err := replaceFile(cmd.ErrOrStderr(), best.Path, best.Source, best.Apply(best.Source)); err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Applied patch 1 to %s.\n", best.Path)
	}
	if folder := patches.DiffFolder(suggestions); folder != "" && f.format == "diff" {
		fmt.Fprintf(cmd.ErrOrStderr(), "The diff is for files outside the working folder. Apply it in %s\n", folder)
	}
	if f.format == "json" {
		return printJSON(cmd.OutOrStdout(), struct {
			Patches []suggestion `json:"patches"`
			Warning string       `json:"warning,omitempty"`
			Broken  float64      `json:"broken,omitempty"`
		}{suggestions, f.warning, f.broken})
	}
	return fixFormats[f.format](cmd.OutOrStdout(), suggestions)
}

// describeSuspicion completes a sentence about a line, given the probability that it is broken.
func describeSuspicion(broken float64) string {
	verdict := "may be broken"
	if broken >= 0.9 {
		verdict = "looks broken"
	} else if broken < 0.6 {
		verdict = "shows no sign of a bug, so these patches are guesses"
	}
	return fmt.Sprintf("%s (chance of a bug: %.0f%%).", verdict, min(100*broken, 99))
}

// replaceFile refuses a file that is read-only or was edited meanwhile, and says if it cuts hard links.
func replaceFile(log io.Writer, path string, old, patched []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Mode().Perm()&0o222 == 0 {
		return fmt.Errorf("cannot write %s: it is read-only, or not a regular file", path)
	}
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, old) {
		return fmt.Errorf("%s changed while it was being fixed; nothing was written", path)
	}
	if err := outfile.Write(path, patched); err != nil {
		return err
	}
	if now, err := os.Stat(path); err == nil && !os.SameFile(now, info) && outfile.Links(info) > 1 {
		fmt.Fprintf(log, "Warning: %s was one of %d hard links to a file. That link is cut, and the others keep the old content.\n", path, outfile.Links(info))
	}
	return nil
}
