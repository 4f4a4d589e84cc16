package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine"
)

// trainingData is an open data set, and the folders that it was read from.
type trainingData struct {
	*engine.Data
	folders []string
	// remove deletes the folders if they are temporary.
	remove func()
}

func (d *trainingData) close() {
	_ = d.Close() // it was only read
	d.remove()
}

// readTrainingData takes the built-in sample when there is no folder.
func readTrainingData(ctx context.Context, model string, folders []string) (d *trainingData, err error) {
	d = &trainingData{folders: folders, remove: func() {}}
	if len(folders) == 0 {
		var scratch string
		if scratch, d.remove, err = temporaryFolder("tanto-sample"); err != nil {
			return nil, err
		}
		d.folders = []string{filepath.Join(scratch, "prepared")}
		err = prepareSample(ctx, scratch, d.folders[0])
	}
	if err == nil {
		d.Data, err = engine.ReadData(model, d.folders[0], d.folders[1:]...)
	}
	if err != nil {
		d.remove()
		return nil, err
	}
	return d, nil
}

// temporaryFolder makes a folder that is removed even if this process is killed. A shell waits for the end
// of a pipe that only we hold open. It has a session of its own, so that a signal to our process group spares it.
func temporaryFolder(prefix string) (path string, remove func(), err error) {
	if path, err = os.MkdirTemp("", prefix); err != nil {
		return "", nil, err
	}
	cleaner := exec.Command("/bin/sh", "-c", `read -r line; command -p rm -rf -- "$0"`, path)
	cleaner.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := cleaner.StdinPipe()
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(path))
	}
	_ = cleaner.Start() // an image without a shell can still train
	return path, func() { _, _, _ = os.RemoveAll(path), pipe.Close(), cleaner.Wait() }, nil
}

func prepareSample(ctx context.Context, scratch, folder string) error {
	if err := data.WriteSample(scratch); err != nil {
		return err
	}
	_, err := data.Prepare(ctx, data.PrepareOptions{
		Train: []string{filepath.Join(scratch, "train.jsonl")}, Valid: []string{filepath.Join(scratch, "valid.jsonl")},
		Folder: folder, Context: data.Dual, MaxNodes: data.DefaultMaxNodes,
	})
	return err
}
