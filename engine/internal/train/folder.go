package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/tanto-repair/tanto/engine/internal/builtin"
	"github.com/tanto-repair/tanto/engine/internal/checkpoint"
)

// The files of a run. The checkpoint is always written before the model, so a
// killed run never has a model that its checkpoint cannot restore.
const (
	modelFile      = "model.safetensors"
	checkpointFile = "checkpoint.safetensors"
	metricsFile    = "metrics.jsonl"
	lockFile       = ".lock"
)

// Record is what a checkpoint says of its run.
type Record struct {
	Options  Options  `json:"options"`
	Data     []string `json:"data"` // where the data sets were
	DataHash string   `json:"data_hash"`
	Step     int      `json:"step"`
	// Metrics is where the log stood, so that a resumed run writes the same lines as an unbroken one.
	Metrics logPosition `json:"metrics"`
}

// ReadRecord returns the record of a run's checkpoint, or nil if it has no checkpoint.
func ReadRecord(folder string) (*Record, error) {
	_, record, err := readCheckpoint(folder)
	return record, err
}

func readCheckpoint(folder string) (*checkpoint.Checkpoint, *Record, error) {
	path := filepath.Join(folder, checkpointFile)
	saved, err := checkpoint.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	var record Record
	if err := json.Unmarshal(saved.Training, &record); err != nil || record.Step < 0 || record.Metrics.Bytes < 0 {
		return nil, nil, fmt.Errorf("%s holds no training state to resume; start another run from it with --init", path)
	}
	return saved, &record, nil
}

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
		if stem := strings.TrimRight(entry.Name(), "0123456789"); stem == "."+modelFile || stem == "."+checkpointFile {
			err = errors.Join(err, removeFiles(folder, entry.Name()))
		}
	}
	return err
}

// save writes the checkpoint, then the weights alone.
func save(folder string, snapshot *checkpoint.Checkpoint, record Record) (err error) {
	if snapshot.Training, err = json.Marshal(record); err != nil {
		return err
	}
	if err := snapshot.Write(filepath.Join(folder, checkpointFile)); err != nil {
		return err
	}
	return saveModel(folder, *snapshot)
}

func saveModel(folder string, weights checkpoint.Checkpoint) error {
	weights.Moments, weights.Training = nil, nil
	return weights.Write(filepath.Join(folder, modelFile))
}
