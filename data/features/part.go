package features

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/digest"
	"github.com/tanto-repair/tanto/data/internal/parallel"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// part is one split of one data set.
type part struct {
	summaries []summary
	records   *table.Examples[storedRecord]
	examples  *table.Examples[Example] // nil unless it is prepared
	hash      string
}

func (p *part) close() error {
	if p.examples == nil {
		return p.records.Close()
	}
	return errors.Join(p.records.Close(), p.examples.Close())
}

// all yields the records in order.
func (p *part) all() iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		for stored, err := range p.records.All() {
			var r *record
			if err == nil {
				r, err = stored.load()
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

// add opens a data set.
func (c *Corpus) add(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("read data set: %w", err)
	}
	var train *part
	switch {
	case !info.IsDir():
		train, err = copyPairs(data.ReadPairs(path))
	case data.HasChanges(path, "train"):
		train, err = openSplit(path, "train")
	case exists(filepath.Join(path, "train.arrow")):
		return fmt.Errorf("%s has graphs alone, and the tanto model learns from sources; use --model katana, or prepare it from pairs", path)
	default:
		train, err = copyPairs(data.ReadSources(path))
		if err == nil && len(train.summaries) == 0 {
			err = errors.Join(fmt.Errorf("%s has neither prepared data nor JavaScript or TypeScript files", path), train.close())
		}
	}
	if err != nil {
		return err
	}
	c.train = append(c.train, train)
	if !info.IsDir() || !data.HasChanges(path, "train") || !data.HasChanges(path, "valid") {
		return nil
	}
	valid, err := openSplit(path, "valid")
	if err == nil {
		c.valid = append(c.valid, valid)
	} else if !errors.Is(err, ErrJava) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// openSplit takes the prepared files if this version made them from the changes that are there now, and else those changes.
func openSplit(folder, split string) (*part, error) {
	p, err := openPrepared(folder, split)
	if p == nil && err == nil {
		return copyPairs(data.ReadChanges(folder, split))
	}
	return p, err
}

// openPrepared returns nil unless the records are there and current. The examples, which are far larger, may be missing.
func openPrepared(folder, split string) (p *part, err error) {
	stamp, err := stampOf(folder, split)
	if err != nil {
		return nil, err
	}
	p = &part{}
	p.records, err = table.OpenDerived(filepath.Join(folder, split+recordsSuffix), stamp, recordColumns, func(s *storedRecord) {
		p.summaries = append(p.summaries, s.summary())
	})
	if p.records == nil {
		return nil, err
	}
	p.hash = p.records.Metadata[hashKey]
	p.examples, err = table.OpenDerived(filepath.Join(folder, split+examplesSuffix), stamp, exampleColumns, nil)
	if err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

// enoughSources is where changes that give a model without spans only mutants stop adding anything. Later ones are surplus.
const enoughSources = 20_000

// copyPairs streams pairs into a temporary file, where they can be read in any order. It leaves out
// those in Java, and fails with ErrJava if there are no others.
func copyPairs(pairs iter.Seq2[data.Pair, error]) (p *part, err error) {
	p, sum := &part{}, digest.New()
	var onlyJava error
	records := func(yield func(*record, error) bool) {
		kept := 0
		for pair, err := range pairs {
			var r *record
			if err == nil {
				if r, err = recordOf(pair); errors.Is(err, ErrJava) {
					onlyJava = err
					continue
				} else if err != nil {
					err = fmt.Errorf("pair %s: %w", pair.ID, err)
				}
			}
			if err == nil {
				if r.surplus = r.fix != (data.Patch{}) && !r.oneEdit && kept >= enoughSources; !r.surplus {
					kept++
				}
				r.addTo(sum)
			}
			if !yield(r, err) {
				return
			}
		}
	}
	store := func(_ context.Context, r *record) (*storedRecord, error) { return r.store(), nil }
	p.records, err = writeTemporary(recordColumns, func(add func(*storedRecord) error) error {
		threads := runtime.GOMAXPROCS(0)
		for stored, err := range parallel.Map(context.Background(), threads, 16*threads, records, store) {
			if err != nil {
				return err
			}
			if err := add(stored); err != nil {
				return err
			}
			p.summaries = append(p.summaries, stored.summary())
		}
		if len(p.summaries) > 0 {
			return nil
		}
		return onlyJava
	})
	p.hash = sum.Hash()
	return p, err
}
