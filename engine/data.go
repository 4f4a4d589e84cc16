package engine

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/train"
)

// Data is what a model learns from.
type Data = train.Data

// GraphData is for the katana model. The graphs must be valid, as those of [data.ReadDataset] are.
func GraphData(set *data.Dataset) *Data { return train.GraphData(set) }

// ReadData loads what a model needs from folders that [data.Prepare] wrote. For the
// tanto model one may also be a tree of sources, which are taken to be right.
// Graphs are checked, and then streamed from their files.
func ReadData(model, folder string, more ...string) (*Data, error) {
	if train.InputOf(model) == train.Graphs {
		return train.OpenGraphs(append([]string{folder}, more...))
	}
	set, err := readFolder(model, folder)
	for i := 0; i < len(more) && err == nil; i++ {
		var next *Data
		if next, err = readFolder(model, more[i]); err == nil {
			train.Join(set, next)
		}
	}
	return set, err
}

func readFolder(model, folder string) (*Data, error) {
	input := train.InputOf(model)
	if info, err := os.Stat(folder); err != nil {
		return nil, fmt.Errorf("read data set: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file, but a data set is a folder; 'tanto prepare' makes one from pairs", folder)
	}
	set, err := train.PairData(input, data.ReadChanges(folder, "train"), ifPresent(data.ReadChanges(folder, "valid")))
	if !errors.Is(err, os.ErrNotExist) {
		return set, err
	}
	if _, err := os.Stat(filepath.Join(folder, "train.arrow")); err == nil {
		return nil, fmt.Errorf("%s has graphs alone, and the %s model learns from sources; use --model katana, or prepare it from pairs", folder, model)
	}
	if input != train.Sources {
		return nil, fmt.Errorf("%s has no prepared data, and the %s model learns from fixes alone; see 'tanto prepare'", folder, model)
	}
	if set, err = train.PairData(input, data.ReadSources(folder), nil); err == nil && set.Samples() == 0 {
		err = fmt.Errorf("%s has neither prepared data nor JavaScript or TypeScript files", folder)
	}
	return set, err
}

func ifPresent(pairs iter.Seq2[data.Pair, error]) iter.Seq2[data.Pair, error] {
	return func(yield func(data.Pair, error) bool) {
		for pair, err := range pairs {
			if errors.Is(err, os.ErrNotExist) || !yield(pair, err) {
				return
			}
		}
	}
}
