package train

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
	"github.com/tanto-repair/tanto/engine/model"
)

// Recipe converts to engine.Recipe, which describes its fields.
type Recipe struct {
	Options   model.Options `json:"options"`
	Data      []string      `json:"data"`
	DataHash  string        `json:"data_hash"`
	Init      string        `json:"init,omitempty"`
	Precision string        `json:"precision,omitempty"`
}

// record is what a checkpoint says of its run.
type record struct {
	Recipe
	Samples int `json:"samples,omitempty"`
	Step    int `json:"step"`
	// Metrics is where the log stood, so that a resumed run writes the same lines as an unbroken one.
	Metrics logPosition `json:"metrics"`
	Best    best        `json:"best,omitzero"`
	// StartLoss is the validation loss at step 0, if that was measured.
	StartLoss *float64 `json:"start_loss,omitempty"`
}

// best is the lowest validation loss so far, and how many validations have followed it.
type best struct {
	Step  int     `json:"step"`
	Loss  float64 `json:"loss"`
	Since int     `json:"since"`
}

func (r *record) hasBest() bool { return r.Best.Step > 0 || r.StartLoss != nil }

// addValidation takes the validation loss of the current step.
func (r *record) addValidation(loss float64) (improved bool) {
	r.Best.Since++
	if !r.hasBest() || loss < r.Best.Loss {
		r.Best = best{Step: r.Step, Loss: loss}
	}
	return r.Best.Since == 0
}

// tunes says whether the run must do better than the model that it starts from.
func (r Recipe) tunes() bool { return r.Init != "" && r.Options.KeepBest }

func (r *record) outOfPatience() bool {
	return r.Options.Patience > 0 && r.Best.Since >= r.Options.Patience
}

// Recorded returns the recipe of a run's checkpoint, or nil if it has no checkpoint.
// For a run that has yet to replace an earlier one's checkpoint, it is that of run.json.
func Recorded(folder string) (*Recipe, error) {
	if isStale(folder) {
		return ReadRecipe(folder)
	}
	_, r, err := readCheckpoint(folder)
	if r == nil {
		return nil, err
	}
	return &r.Recipe, nil
}

func readCheckpoint(folder string) (*checkpoint.Checkpoint, *record, error) {
	path := filepath.Join(folder, checkpointFile)
	saved, err := checkpoint.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	var r record
	if err := json.Unmarshal(saved.Training, &r); err != nil || r.Step < 0 || r.Metrics.Bytes < 0 {
		return nil, nil, fmt.Errorf("%s holds no training state to resume; start another run from it with --init", path)
	}
	return saved, &r, nil
}

const recipeVersion = 1

type recipeJSON struct {
	Version int `json:"tanto_version"`
	Recipe
}

func writeRecipe(folder string, recipe Recipe) error {
	text, err := json.MarshalIndent(recipeJSON{recipeVersion, recipe}, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(folder, recipeFile), append(text, '\n'), 0o666, renameio.WithTempDir(folder))
}

const maxRecipeBytes = 8 << 20

// ReadRecipe reads a run's run.json, given the file or its folder.
func ReadRecipe(path string) (*Recipe, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, recipeFile)
	}
	text, err := data.ReadFile(path, maxRecipeBytes)
	if err != nil {
		return nil, err
	}
	var stored recipeJSON
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields() // a misspelt option must not pass for its default
	switch err := decoder.Decode(&stored); {
	case stored.Version > recipeVersion:
		return nil, fmt.Errorf("%s has format version %d, and this Tanto reads up to %d; upgrade it", path, stored.Version, recipeVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is not a run's record: %w", path, err)
	case stored.Version < 1:
		return nil, fmt.Errorf("%s is not a run's record: it has no tanto_version", path)
	}
	return &stored.Recipe, nil
}

func (r *record) describeData() string {
	description := fmt.Sprintf("%s with hash %.12s", strings.Join(r.Data, ", "), r.DataHash)
	if len(r.Data) == 0 {
		description = "data" + description
	}
	if r.Samples > 0 {
		description += fmt.Sprintf(" and %d samples", r.Samples)
	}
	return description
}
