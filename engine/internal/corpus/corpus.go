// Package corpus holds what the built-in models share in reading their data.
package corpus

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/kernels"
)

// Pairs is a stream of them, which ends at the first error.
type Pairs = iter.Seq2[data.Pair, error]

// ErrNotPrepared is for a folder that holds nothing that `tanto prepare` writes.
var ErrNotPrepared = errors.New("no prepared data")

// ReadChanges gives read a prepared folder's training changes and then, if there are any, its held-out ones.
func ReadChanges(folder, model string, read func(pairs Pairs, heldOut bool) error) error {
	if info, err := os.Stat(folder); err != nil {
		return fmt.Errorf("read data set: %w", err)
	} else if !info.IsDir() {
		return fmt.Errorf("%s is a file, but a data set is a folder; 'tanto prepare' makes one from pairs", folder)
	}
	err := read(data.ReadChanges(folder, "train"), false)
	if errors.Is(err, os.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(folder, "train.arrow")); err == nil {
			return fmt.Errorf("%s has graphs alone, and the %s model learns from sources; use --model katana, or prepare it from pairs", folder, model)
		}
		return fmt.Errorf("%s has %w, and the %s model learns from fixes alone; see 'tanto prepare'", folder, ErrNotPrepared, model)
	} else if err != nil {
		return err
	}
	if err := read(data.ReadChanges(folder, "valid"), true); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// MostValidated bounds the time that validation takes.
const MostValidated = 2000

// Shuffled returns a copy in an order that never changes, so that the losses of all runs on one data set can be compared.
func Shuffled[T any](samples []T) []T {
	samples = slices.Clone(samples)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
	return samples
}

// MemoryWatch refuses to keep more sources when memory runs short.
type MemoryWatch struct{ unchecked int }

// reserve is the room that must be left, for the sources until the next check and for the garbage of reading them.
const reserve = 256 << 20

// Add counts a source that is kept.
func (w *MemoryWatch) Add(bytes int) error {
	w.unchecked += bytes
	if w.unchecked < reserve/4 {
		return nil
	}
	w.unchecked = 0
	if err := kernels.CheckHostMemory(reserve); err != nil {
		return fmt.Errorf("this model keeps its training sources in memory, and to read on %w; train on fewer", err)
	}
	return nil
}
