package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// defaultThreshold was chosen on validation code; docs/results.md gives its false alarms.
const defaultThreshold = 0.01

// scan looks for the buggy lines of a file, or of every source under a folder. There a
// file that cannot be parsed is passed over with a warning.
func (f *fixFlags) scan(cmd *cobra.Command, model *engine.Model, path string) ([]suggestion, error) {
	if err := model.CanScan(); err != nil {
		return nil, usageError{fmt.Errorf("%w; give the buggy line with --line", err)}
	}
	suggestions := []suggestion{}
	look := func(path string, source []byte) error {
		findings, err := model.Scan(f.language.of(path), source, f.threshold)
		for _, finding := range findings {
			suggestions = append(suggestions, suggestion{Finding: finding, Path: path, Source: source})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		source, path, err := f.read(cmd, path)
		if err == nil {
			err = look(path, source)
		}
		return suggestions, err
	}
	// The files are read twice, so that they are never all in memory.
	var files, done int64
	for _, err := range data.ReadSources(path) {
		if err != nil {
			return nil, err
		}
		files++
	}
	if files == 0 {
		return nil, fmt.Errorf("%s has no JavaScript or TypeScript files, apart from vendored and generated ones", path)
	}
	progress := newProgress(cmd.ErrOrStderr(), "fix", "files")
	defer progress.clear()
	for file, err := range data.ReadSources(path) {
		if err != nil {
			return nil, err
		}
		progress.update(done, files, "")
		done++
		if err := look(file.Path, []byte(file.Buggy)); err != nil {
			progress.clear()
			fmt.Fprintf(cmd.ErrOrStderr(), "Skipped %v\n", err)
		}
	}
	slices.SortStableFunc(suggestions, func(a, b suggestion) int { return cmp.Compare(b.Score, a.Score) })
	return suggestions, nil
}
