package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/tanto-repair/tanto/engine/internal/builtin"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
)

// The files of a run. The checkpoint is always written before the models, so a
// killed run never has a model that its checkpoint cannot restore.
const (
	modelFile      = "model.safetensors"
	bestFile       = "best.safetensors"
	recipeFile     = "run.json"
	checkpointFile = "checkpoint.safetensors"
	metricsFile    = "metrics.jsonl"
	lockFile       = ".lock"
)

// BuiltIn names the model that comes with Tanto. A file of that name is ./builtin.
const BuiltIn = "builtin"

// ReadModel loads what OpenModel opens.
func ReadModel(path string) (*checkpoint.Checkpoint, error) {
	file, err := OpenModel(path)
	if err != nil {
		return nil, err
	}
	return file.Decode()
}

// OpenModel opens a run's folder, a safetensors file, or the BuiltIn model.
func OpenModel(path string) (*checkpoint.File, error) {
	if path == BuiltIn {
		return checkpoint.Parse("the built-in model", builtin.Weights)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("load the model: %w", err)
	}
	if info.IsDir() {
		if !exists(filepath.Join(path, modelFile)) {
			return nil, fmt.Errorf("%s has no %s; give the folder of a run that 'tanto train' has saved", path, modelFile)
		}
		path = filepath.Join(path, modelFile)
	}
	return checkpoint.Open(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// lockFolder makes the folder and locks it. The system drops the lock when a run is killed.
func lockFolder(folder string) (*flock.Flock, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, lockFile))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another process is training in %s", folder)
	}
	return lock, err
}

// removeFiles deletes the named files of a run, where they exist.
func removeFiles(folder string, names ...string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// removeUnfinishedSaves deletes the temporary files of a run that was killed while saving.
func removeUnfinishedSaves(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if stem := strings.TrimRight(entry.Name(), "0123456789"); slices.Contains([]string{"." + modelFile, "." + bestFile, "." + checkpointFile, "." + recipeFile}, stem) {
			err = errors.Join(err, removeFiles(folder, entry.Name()))
		}
	}
	return err
}

// tidy makes a folder's other files agree with the state that its run starts from.
func tidy(folder string, from *checkpoint.Checkpoint, r *record) error {
	err := removeUnfinishedSaves(folder)
	if err == nil && r.Step == 0 {
		err = removeFiles(folder, bestFile, modelFile, checkpointFile)
	} else if err == nil {
		err = saveModels(folder, *from, r) // the run may have died between its files
	}
	if err != nil {
		return err
	}
	return writeRecipe(folder, r.Recipe)
}

// save writes the checkpoint, then the weights alone.
func save(folder string, snapshot *checkpoint.Checkpoint, r *record) (err error) {
	if snapshot.Training, err = json.Marshal(r); err != nil {
		return err
	}
	if err := snapshot.Write(filepath.Join(folder, checkpointFile)); err != nil {
		return err
	}
	return saveModels(folder, *snapshot, r)
}

func saveModels(folder string, weights checkpoint.Checkpoint, r *record) error {
	weights.Moments, weights.Training = nil, nil
	if err := weights.Write(filepath.Join(folder, modelFile)); err != nil || r.Best.Step != r.Step || r.Step == 0 {
		return err
	}
	return weights.Write(filepath.Join(folder, bestFile))
}
