package features

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/parallel"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// version must rise whenever a pair gives another tree or example than before, so that older prepared files are not used.
const version = 3

// The keys of the prepared files' metadata.
const (
	hashKey       = "tanto.hash"       // of the records
	vocabularyKey = "tanto.vocabulary" // of the training records
	wordsKey      = "tanto.words"      // the limit that it was learned with
	featuresKey   = "tanto.features"   // of the examples: see featuresOf
)

// stampOf identifies this version, and a split's changes table.
func stampOf(folder, split string) (string, error) {
	stamp, err := data.StampChanges(folder, split)
	return fmt.Sprintf("%d-%s", version, stamp), err
}

// featuresOf identifies all that examples depend on, beside their records.
func featuresOf(f Featuriser) string {
	lists, _ := f.Vocabulary.MarshalJSON() // of strings alone, which cannot fail
	return fmt.Sprintf("%v-%x", f.Settings, sha256.Sum256(lists))
}

// Prepare parses, slices and featurises the changes in a folder that [data.Prepare] wrote, on all cores, and stores the result
// there. The examples are for a vocabulary of at most so many words. It writes nothing for a split that is all Java.
func Prepare(ctx context.Context, folder string, words int, settings Settings) error {
	splits := []string{"train", "valid"}
	for _, split := range splits {
		for _, suffix := range []string{recordsSuffix, examplesSuffix} {
			if err := os.Remove(filepath.Join(folder, split+suffix)); err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}
	}
	var vocabulary *Vocabulary
	prepare := func(split string) error {
		p, err := copyPairs(untilDone(ctx, data.ReadChanges(folder, split)))
		if err != nil {
			return err
		}
		defer p.close()
		if vocabulary == nil {
			if vocabulary, err = (&Corpus{train: parts{p}}).Vocabulary(words); err != nil {
				return err
			}
		}
		return preparation{folder, split, words, Featuriser{vocabulary, settings}}.write(ctx, p)
	}
	for _, split := range splits {
		if !data.HasChanges(folder, split) {
			break
		}
		if err := prepare(split); errors.Is(err, ErrJava) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// untilDone ends a stream with the context's error.
func untilDone(ctx context.Context, pairs iter.Seq2[data.Pair, error]) iter.Seq2[data.Pair, error] {
	return func(yield func(data.Pair, error) bool) {
		for pair, err := range pairs {
			if !yield(pair, cmp.Or(err, context.Cause(ctx))) {
				return
			}
		}
	}
}

// preparation is the work on one split.
type preparation struct {
	folder, split string
	words         int
	Featuriser
}

type preparedRow struct {
	record  *storedRecord
	example *Example
}

func (p preparation) row(_ context.Context, r *record) (preparedRow, error) {
	training := p.split == "train"
	fixed := r.fixedSource()
	if fixed != nil && training {
		r.tree = table.Compress(fixed.Tree.Encode()) // for its mutants
	}
	return preparedRow{r.store(), p.featurise(r, fixed, training)}, nil
}

// write gives the files their names only when they are whole.
func (p preparation) write(ctx context.Context, from *part) error {
	stamp, err := stampOf(p.folder, p.split)
	if err != nil {
		return err
	}
	records, err := table.CreateExamples(p.folder, recordColumns)
	if err != nil {
		return err
	}
	defer records.Discard()
	examples, err := table.CreateExamples(p.folder, exampleColumns)
	if err != nil {
		return err
	}
	defer examples.Discard()

	// A long queue lets the other threads go on past one slow pair.
	threads := runtime.GOMAXPROCS(0)
	for row, err := range parallel.Map(ctx, threads, 16*threads, from.all(), p.row) {
		if err != nil {
			return err
		}
		if err := cmp.Or(records.Append(row.record), examples.Append(row.example)); err != nil {
			return err
		}
	}
	metadata := map[string]string{table.StampKey: stamp, hashKey: from.hash}
	if p.split == "train" {
		lists, _ := p.Vocabulary.MarshalJSON()
		metadata[vocabularyKey], metadata[wordsKey] = string(lists), strconv.Itoa(p.words)
	}
	if err := save(records, filepath.Join(p.folder, p.split+recordsSuffix), metadata); err != nil {
		return err
	}
	return save(examples, filepath.Join(p.folder, p.split+examplesSuffix), map[string]string{table.StampKey: stamp, featuresKey: featuresOf(p.Featuriser)})
}

func save[T any](file *table.UnnamedExamples[T], path string, metadata map[string]string) error {
	finished, err := file.Finish(metadata)
	if err != nil {
		return err
	}
	return errors.Join(finished.SaveAs(path), finished.Close())
}
