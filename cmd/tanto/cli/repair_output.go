package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/localize"
	"github.com/tanto-repair/tanto/cmd/tanto/internal/repair"
	"github.com/tanto-repair/tanto/engine"
)

type repairReport struct {
	repair.Result
	tried   int64
	elapsed time.Duration
}

const (
	// maxListed bounds the failures and the suspects that people are shown, and maxSuspects the suspects in JSON.
	maxListed   = 10
	maxSuspects = 200
)

// print writes the results, and returns the command's error: the search's own, or else that it found nothing.
func (r repairReport) print(cmd *cobra.Command, asJSON bool, searchErr error) (err error) {
	out, log := cmd.OutOrStdout(), cmd.ErrOrStderr()
	if r.tried > 0 {
		fmt.Fprintf(log, "Tried %d candidates in %v.\n", r.tried, r.elapsed.Round(100*time.Millisecond))
	}
	for i, patch := range r.Patches {
		if patch.PassedOnce {
			fmt.Fprintf(log, "Warning: patch %d passed the command once, and the search ended before the second run.\n", i+1)
		}
	}
	switch {
	case asJSON:
		err = printJSON(out, map[string]any{
			"patches": r.suggestions(), "tried": r.tried, "suspects": r.suspects(maxSuspects),
			"failures": append([]string{}, r.Failures...), "flaky": r.Flaky,
		})
	case len(r.Patches) > 0:
		err = fixFormats["text"](out, r.suggestions())
		r.printFixed(out)
	case len(r.Suspects) > 0:
		r.printSuspects(out)
	}
	switch {
	case searchErr != nil || err != nil || len(r.Patches) > 0:
		return cmp.Or(searchErr, err)
	case r.Exhausted:
		return errors.New("no patch passes, and every candidate has been tried")
	}
	return errors.New("no patch passed within the budget; give a longer --budget, or narrow the search with a PATH or --since")
}

func (r repairReport) printFixed(w io.Writer) {
	if len(r.Failures) > 0 {
		fmt.Fprintln(w, "Now passing:")
	}
	for _, name := range r.Failures[:min(len(r.Failures), maxListed)] {
		fmt.Fprintf(w, "  %s\n", name)
	}
	if more := len(r.Failures) - maxListed; more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
	fmt.Fprintln(w, "Passing tests do not prove a patch right. Read it before you keep it.")
}

func (r repairReport) printSuspects(w io.Writer) {
	const maxWidth = 100
	fmt.Fprintln(w, "The most suspicious lines:")
	for _, s := range r.suspects(maxListed) {
		content, _ := os.ReadFile(s.Path) // without it, the place is still worth showing
		var text []rune
		if lines := bytes.Split(content, []byte("\n")); s.Line <= len(lines) {
			text = bytes.Runes(bytes.TrimSpace(lines[s.Line-1]))
		}
		fmt.Fprintf(w, "%5.1f%%  %s:%d  %s\n", 100*s.Score, s.Path, s.Line, string(text[:min(len(text), maxWidth)]))
	}
}

func (r repairReport) suggestions() []suggestion {
	all := []suggestion{}
	for _, patch := range r.Patches {
		all = append(all, suggestion{Finding: engine.Finding{Patch: patch.Patch, Line: patch.Line}, Path: fromWorkingFolder(patch.Path), Source: patch.Source})
	}
	return all
}

func (r repairReport) suspects(limit int) []localize.Suspect {
	all := []localize.Suspect{}
	for _, s := range r.Suspects[:min(len(r.Suspects), limit)] {
		s.Path = fromWorkingFolder(s.Path)
		all = append(all, s)
	}
	return all
}

// fromWorkingFolder makes a real, absolute path relative.
func fromWorkingFolder(path string) string {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	if relative, err := filepath.Rel(here, path); err == nil {
		return relative
	}
	return path
}
