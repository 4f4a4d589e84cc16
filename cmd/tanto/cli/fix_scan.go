package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

// defaultThreshold was chosen on validation code; docs/results.md gives its false alarms.
const defaultThreshold = 0.01

// scan looks for the buggy lines of a file, or of every source under a folder. In a folder,
// a file that cannot be parsed is skipped with a warning.
func (f *fixFlags) scan(cmd *cobra.Command, model *engine.Model, path string) ([]suggestion, error) {
	if err := model.CanScan(); err != nil {
		return nil, usageError{fmt.Errorf("%w; give the buggy line with --line", err)}
	}
	suggestions := []suggestion{}
	scanFile := func(path string, source []byte) error {
		var findings []engine.Finding
		parsed, err := f.parse(path, source)
		if err == nil {
			findings, err = model.ScanSource(cmd.Context(), parsed, f.threshold)
		}
		for _, finding := range findings {
			suggestions = append(suggestions, suggestion{Finding: finding, Path: path, Source: source})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	}
	if !isFolder(path) {
		source, path, err := f.read(cmd, path)
		if err == nil {
			err = scanFile(path, source)
		}
		return suggestions, err
	}
	sources, err := data.ListSources(cmd.Context(), path)
	if err != nil {
		return nil, err
	}
	printSkipped(cmd.ErrOrStderr(), sources)
	if len(sources.Paths) == 0 {
		return nil, fmt.Errorf("%s has no JavaScript or TypeScript files to scan", path)
	}
	progress := newProgress(cmd.ErrOrStderr(), "fix", "files")
	defer progress.clear()
	for done, file := range sources.Paths {
		progress.update(int64(done), int64(len(sources.Paths)), "")
		source, err := data.ReadFile(file, slicer.MaxSourceBytes)
		if err == nil {
			err = scanFile(file, source)
		}
		if err != nil {
			progress.clear()
			fmt.Fprintf(cmd.ErrOrStderr(), "Skipped %v\n", err)
		}
	}
	slices.SortStableFunc(suggestions, func(a, b suggestion) int { return cmp.Compare(b.Score, a.Score) })
	return suggestions, nil
}

// printSkipped gives a line for each reason, with a count and the first paths.
func printSkipped(w io.Writer, sources *data.SourceList) {
	const maxShown = 20
	if sources.Warning != "" {
		fmt.Fprintln(w, "tanto: warning:", sources.Warning)
	}
	for _, reason := range slices.Sorted(maps.Keys(sources.Skipped)) {
		paths := sources.Skipped[reason]
		list := strings.Join(paths[:min(len(paths), maxShown)], ", ")
		if len(paths) > maxShown {
			list += fmt.Sprintf(" and %d more", len(paths)-maxShown)
		}
		fmt.Fprintf(w, "Skipped %d (%s): %s\n", len(paths), reason, list)
	}
	if len(sources.Skipped) > 0 {
		fmt.Fprintln(w, "To scan one of those, give its own path.")
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
