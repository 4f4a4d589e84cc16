package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"

	"github.com/tanto-repair/tanto/cmd/tanto/internal/request"
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

type batchAnswer struct {
	ID      json.RawMessage `json:"id"`
	Patches []engine.Patch  `json:"patches"`
	Warning string          `json:"warning,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// fixBatch answers each line as it arrives. A line that fails gets an error of its own.
func fixBatch(cmd *cobra.Command, model *engine.Model, path string, language slicer.Language, search engine.Search) error {
	input := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}
	if filepath.Ext(path) == ".gz" {
		unzipped, err := gzip.NewReader(input)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		input = unzipped
	}
	stream := &request.Stream{Reader: input}
	lines := bufio.NewReader(stream)
	for number, last := 1, false; !last; number++ {
		stream.NextMessage()
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, request.ErrTooLarge) {
			answer := batchAnswer{Patches: []engine.Patch{}, Error: fmt.Sprintf("line %d of %s: %v", number, path, err)}
			if line, err = nil, printJSON(cmd.OutOrStdout(), answer); err == nil {
				err = stream.SkipLine(lines)
			}
		}
		if last = err == io.EOF; err != nil && !last {
			return fmt.Errorf("line %d of %s: %w", number, path, err)
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) == 0 {
			continue
		}
		answer := batchAnswer{Patches: []engine.Patch{}}
		if err := answer.fill(model, line, language, search); err != nil {
			answer.Error = fmt.Sprintf("line %d of %s: %v", number, path, err)
		}
		if err := printJSON(cmd.OutOrStdout(), answer); err != nil {
			return err
		}
	}
	return nil
}

func (a *batchAnswer) fill(model *engine.Model, line []byte, language slicer.Language, search engine.Search) error {
	var fields struct {
		ID             json.RawMessage
		Buggy          *string
		Line           *int
		Language, Path string
	}
	err := json.Unmarshal(line, &fields)
	if utf8.Valid(fields.ID) {
		a.ID = fields.ID
	}
	if !utf8.Valid(line) { // decoding would change its bytes, and so the patches' offsets
		return errors.New("not UTF-8 text")
	} else if err != nil {
		return fmt.Errorf("broken JSON: %w", err)
	} else if fields.Buggy == nil || fields.Line == nil {
		return errors.New(`"buggy" and "line" are both needed`)
	}
	if _, known := slicer.LanguageOf(fields.Path); known || fields.Language != "" {
		if language, err = (data.Pair{Language: fields.Language, Path: fields.Path}).SourceLanguage(); err != nil {
			return err
		}
	}
	found, err := model.Suggest(context.Background(), language, []byte(*fields.Buggy), *fields.Line, search)
	a.Patches, a.Warning = append(a.Patches, found.Patches...), found.Warning
	return err
}
