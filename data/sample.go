package data

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/tanto-repair/tanto/data/internal/pairfile"
	"github.com/tanto-repair/tanto/data/internal/sample"
)

const sampleSeed = 1

// WriteSample writes the built-in synthetic pairs in a folder: train.jsonl,
// valid.jsonl and test.jsonl, which share no module, and one test pair as
// example.js and example.fixed.js. If a file of one of those names is there
// with other contents, it writes nothing.
func WriteSample(folder string) error {
	bugs, err := sample.Bugs(sampleSeed)
	if err != nil {
		return err
	}
	files := map[string]*bytes.Buffer{}
	for _, name := range splitNames {
		files[name+".jsonl"] = new(bytes.Buffer)
	}
	for _, bug := range bugs {
		if err := pairfile.WriteLine(files[bug.Split+".jsonl"], bug); err != nil {
			return err
		}
	}
	example := bugs[slices.IndexFunc(bugs, func(bug sample.Bug) bool {
		return bug.Split == splitNames[testSplit] && bug.Pattern == sample.ExamplePattern
	})]
	files["example.js"] = bytes.NewBufferString(example.Buggy)
	files["example.fixed.js"] = bytes.NewBufferString(example.Fixed)

	var missing []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(folder, name)
		switch old, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, name)
		case err != nil:
			return err
		case !bytes.Equal(old, files[name].Bytes()):
			return fmt.Errorf("%s exists and differs from the sample's; remove it or choose another folder", path)
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, name := range missing {
		if err := renameio.WriteFile(filepath.Join(folder, name), files[name].Bytes(), 0o666, renameio.WithTempDir(folder)); err != nil {
			return err
		}
	}
	return nil
}
