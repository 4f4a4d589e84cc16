package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

type batchAnswer struct {
	ID      json.RawMessage `json:"id"`
	Patches []engine.Patch  `json:"patches"`
	Warning string          `json:"warning,omitempty"`
	Broken  float64         `json:"broken,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// fixBatch answers each line as it arrives. A line that fails gets an error of its own, and the batch goes on.
func (f *fixFlags) fixBatch(cmd *cobra.Command, model *engine.Model) error {
	name, unit, lines := f.batch, "line", data.ReadPairLines(cmd.InOrStdin())
	if f.batch == "-" {
		name = "standard input"
	} else if isFolder(f.batch) {
		unit, lines = "pair", folderAsLines(f.batch)
	} else {
		file, err := os.Open(f.batch)
		if err != nil {
			return err
		}
		defer file.Close()
		lines = data.ReadPairLines(file)
	}
	var (
		total, failed int
		firstFailure  string
	)
	for line, err := range lines {
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		total++
		found, err := f.suggestForLine(cmd.Context(), model, line)
		answer := batchAnswer{ID: line.RawID, Patches: append([]engine.Patch{}, found.Patches...), Warning: found.Warning, Broken: found.Broken}
		if err != nil {
			answer.Error = fmt.Sprintf("%s %d of %s: %v", unit, line.Number, name, err)
			if failed++; failed == 1 {
				firstFailure = answer.Error
			}
		}
		if err := printJSON(cmd.OutOrStdout(), answer); err != nil {
			return err
		}
	}
	if failed > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "tanto: warning: %d of %d %ss failed; the first is %s\n", failed, total, unit, firstFailure)
	}
	return nil
}

// suggestForLine takes the buggy line from the fixed source where none is given, as eval does.
func (f *fixFlags) suggestForLine(ctx context.Context, model *engine.Model, line data.PairLine) (none engine.Suggestions, err error) {
	pair := line.Pair
	if line.Err != nil {
		return none, line.Err
	} else if pair.Line == 0 && !line.HasFixed {
		return none, errors.New(`field "line" is missing`)
	}
	if _, known := slicer.LanguageOf(pair.Path); !known && pair.Language == "" {
		pair.Language = f.language.of().String()
	}
	language, err := pair.SourceLanguage()
	if err != nil {
		return none, err
	}
	number, err := pair.BuggyLine()
	if err != nil {
		return none, err
	}
	source, err := data.ParseSource(language, []byte(pair.Buggy))
	if err != nil {
		return none, err
	}
	source.Exports = pair.Exports()
	return model.SuggestSource(ctx, source, number, f.search)
}

// folderAsLines reads a folder of pairs as if it were a pairs file.
func folderAsLines(folder string) iter.Seq2[data.PairLine, error] {
	return func(yield func(data.PairLine, error) bool) {
		number := 0
		for pair, err := range data.ReadPairs(folder) {
			number++
			id, _ := json.Marshal(pair.ID) // a string cannot fail
			if !yield(data.PairLine{Pair: pair, Number: number, RawID: id, HasFixed: true}, err) {
				return
			}
		}
	}
}
