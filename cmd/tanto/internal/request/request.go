// Package request reads what the server and the relay are asked to fix.
package request

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/tanto-repair/tanto/engine"
	"github.com/tanto-repair/tanto/slicer"
)

// MostPatches bounds the work of one request.
const MostPatches = 100

// Fix names a line of a source.
type Fix struct {
	Source   *string `json:"source"`
	Line     *int    `json:"line"`
	Top      *int    `json:"top"`
	Language string  `json:"language"`
}

// Decode refuses bytes that are not UTF-8, since replacing them would move every offset.
func Decode(text []byte, into any) error {
	if !utf8.Valid(text) {
		return errors.New("the request is not UTF-8")
	} else if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), into); err != nil {
		return fmt.Errorf("broken JSON: %w", err)
	}
	return nil
}

// Check returns the source's language, or what is wrong with the request's form.
func (f Fix) Check() (slicer.Language, error) {
	switch {
	case f.Source == nil || f.Line == nil:
		return 0, errors.New(`"source" and "line" are both needed`)
	case f.Top != nil && (*f.Top < 1 || *f.Top > MostPatches):
		return 0, fmt.Errorf(`"top" is %d; it must be 1 to %d`, *f.Top, MostPatches)
	case f.Language == "":
		return slicer.JavaScript, nil
	}
	return slicer.ParseLanguage(f.Language)
}

// Answer is that of `tanto fix --json`.
type Answer struct {
	Patches []engine.Finding `json:"patches"`
	Warning string           `json:"warning,omitempty"`
	// Broken is the probability that the line is broken at all, if the model can tell.
	Broken float64 `json:"broken,omitempty"`
}

// Answer asks a model.
func (f Fix) Answer(ctx context.Context, model *engine.Model, search engine.Search) (Answer, error) {
	language, err := f.Check()
	if err != nil {
		return Answer{}, err
	}
	if f.Top != nil {
		search.Top = *f.Top
	}
	found, err := model.Suggest(ctx, language, []byte(*f.Source), *f.Line, search)
	answer := Answer{make([]engine.Finding, len(found.Patches)), found.Warning, found.Broken}
	for i, patch := range found.Patches {
		answer.Patches[i] = engine.Finding{Patch: patch, Line: *f.Line}
	}
	return answer, err
}
