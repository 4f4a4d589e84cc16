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
	// staleFile marks the weights in the folder as those of a run that is being replaced.
	// They stay until the first save, since they may be the only copy of what --init starts from.
	// It holds the name of the file that the folder opens as until then.
	staleFile = ".replacing"
)

var weightFiles = []string{modelFile, bestFile, checkpointFile}

// BuiltIn names the model that comes with Tanto. A file of that name is ./builtin.
const BuiltIn = "builtin"

// ReadModel loads what OpenModel opens, without any state of its training.
func ReadModel(path string) (*checkpoint.Checkpoint, error) {
	file, err := OpenModel(path)
	if err != nil {
		return nil, err
	}
	saved, err := file.Decode()
	if err != nil {
		return nil, err
	}
	return saved.ForInference(), nil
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
		name := modelOf(path)
		if !exists(filepath.Join(path, name)) {
			return nil, fmt.Errorf("%s has no %s; give the folder of a run that 'tanto train' has saved", path, name)
		}
		path = filepath.Join(path, name)
	}
	return checkpoint.Open(path)
}

// modelOf names the file that a run's folder opens as: the latest weights, or the best if the run has that option.
func modelOf(folder string) string {
	keepsBest := false
	if name, err := os.ReadFile(filepath.Join(folder, staleFile)); err == nil {
		keepsBest = string(name) == bestFile
	} else if recipe, err := ReadRecipe(folder); err == nil {
		keepsBest = recipe.Options.KeepBest
	}
	if keepsBest && exists(filepath.Join(folder, bestFile)) {
		return bestFile
	}
	return modelFile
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

// checkOwnFiles refuses a folder in which another program's files have the names of a run's, as those
// of a Hugging Face model do. If Tanto can read one of them, it takes the others for damaged files of its own.
func checkOwnFiles(folder string) error {
	var taken []string
	for _, name := range append([]string{recipeFile, metricsFile}, weightFiles...) {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is in the way, and is not a plain file; choose another folder", path)
		} else if err == nil && info.Size() > 0 {
			taken = append(taken, path)
		}
	}
	if len(taken) == 0 || slices.ContainsFunc(taken, isOwnFile) {
		return nil
	}
	return fmt.Errorf("%s was not written by 'tanto train', so not even --overwrite replaces it; choose another folder, or remove it first", taken[0])
}

func isOwnFile(path string) bool {
	var err error
	if filepath.Base(path) == recipeFile {
		_, err = ReadRecipe(path)
	} else {
		_, err = checkpoint.Open(path)
	}
	return err == nil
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
	if err := removeUnfinishedSaves(folder); err != nil {
		return err
	}
	earlierModel := modelOf(folder)
	if err := writeRecipe(folder, r.Recipe); err != nil {
		return err
	}
	if r.Step == 0 && !r.hasBest() {
		return markStale(folder, earlierModel)
	}
	return saveModels(folder, from, r) // the run may have died between its files
}

// markStale keeps --resume from taking an earlier run's weights for this one's.
func markStale(folder, earlierModel string) error {
	if !slices.ContainsFunc(weightFiles, func(name string) bool { return exists(filepath.Join(folder, name)) }) {
		return nil
	}
	return os.WriteFile(filepath.Join(folder, staleFile), []byte(earlierModel), 0o666)
}

func isStale(folder string) bool { return exists(filepath.Join(folder, staleFile)) }

// save writes the checkpoint, then the weights alone.
func save(folder string, snapshot *checkpoint.Checkpoint, r *record) (err error) {
	if snapshot.Training, err = json.Marshal(r); err != nil {
		return err
	}
	if err := snapshot.Write(filepath.Join(folder, checkpointFile)); err != nil {
		return err
	}
	if err := removeFiles(folder, staleFile); err != nil {
		return err
	}
	return saveModels(folder, snapshot, r)
}

func saveModels(folder string, snapshot *checkpoint.Checkpoint, r *record) error {
	weights := snapshot.ForInference()
	switch err := weights.Write(filepath.Join(folder, modelFile)); {
	case err != nil:
		return err
	case !r.hasBest():
		return removeFiles(folder, bestFile) // this run has none, so the file is an earlier run's
	case r.Best.Step == r.Step:
		return weights.Write(filepath.Join(folder, bestFile))
	}
	return nil
}
