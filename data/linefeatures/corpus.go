package linefeatures

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/digest"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// Corpus is the changes within one line of some data sets. They stay in files.
type Corpus struct {
	train, valid parts
	hash         string
}

// Open reads folders that [data.Prepare] wrote, for a model with or without context. A folder that lacks
// current files of [Prepare] is featurised now, into temporary files.
func Open(folders []string, withContext bool) (_ *Corpus, err error) {
	c := &Corpus{}
	for _, folder := range folders {
		if err := c.add(folder, withContext); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	if c.hash, err = c.train.hash(withContext); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Corpus) add(folder string, withContext bool) error {
	train, err := location{folder, "train"}.open(withContext)
	if err != nil {
		return err
	}
	c.train = append(c.train, train)
	valid := location{folder, "valid"}
	if _, err := valid.stamp(); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	p, err := valid.open(withContext)
	if err == nil {
		c.valid = append(c.valid, p)
	}
	return err
}

func (l location) open(withContext bool) (*part, error) {
	stamp, err := l.stamp()
	if err != nil {
		return nil, err
	}
	p, wanted := &part{location: l}, Settings{}
	if withContext {
		wanted.Window = PreparedWindow
	}
	if p.lines, err = table.OpenDerived(l.path(linesSuffix), stamp, lineColumns, nil); err != nil {
		return nil, err
	} else if p.lines != nil {
		if withContext {
			p.windows, err = table.OpenDerived(l.path(windowsSuffix), stamp, windowColumns, nil)
		}
		if p.covers(wanted) {
			return p, nil
		} else if err := errors.Join(err, p.close()); err != nil {
			return nil, err
		}
	}
	return l.featurise(context.Background(), os.TempDir(), wanted)
}

// Len counts the changes to train on, and those to validate on.
func (c *Corpus) Len() (train, valid int) { return c.train.len(), c.valid.len() }

// Hash identifies the training changes.
func (c *Corpus) Hash() string { return c.hash }

// Close closes the files.
func (c *Corpus) Close() error { return slices.Concat(c.train, c.valid).close() }

// sampledLines bounds the time that learning a vocabulary takes.
const sampledLines = 100_000

// Sample yields an even sample of the training changes, without their surroundings. An error is the last thing yielded.
func (c *Corpus) Sample() iter.Seq2[Line, error] {
	return c.train.lines(1 + c.train.len()/sampledLines)
}

// LearnPieces learns at most so many from the lines of [Corpus.Sample].
func (c *Corpus) LearnPieces(size int) (pieces *data.Pieces, err error) {
	pieces = data.LearnPieces(func(yield func([]string) bool) {
		for line, readErr := range c.Sample() {
			if err = readErr; err != nil || !yield(line.Buggy) || !yield(line.Fixed) {
				return
			}
		}
	}, size)
	return pieces, err
}

// parts numbers the rows of several data sets in one series.
type parts []*part

func (all parts) len() (count int) {
	for _, p := range all {
		count += p.lines.Len()
	}
	return count
}

func (all parts) close() (err error) {
	for _, p := range all {
		err = errors.Join(err, p.close())
	}
	return err
}

// rows yields the lines in order. An error is the last thing yielded.
func (all parts) rows() iter.Seq2[*lineRow, error] {
	return func(yield func(*lineRow, error) bool) {
		for _, p := range all {
			for row, err := range p.lines.All() {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// lines yields one of every so many changes. An error is the last thing yielded.
func (all parts) lines(stride int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		number := 0
		for row, err := range all.rows() {
			if err != nil {
				yield(Line{}, err)
			} else if number%stride == 0 && !yield(row.words(), nil) {
				return
			}
			number++
		}
	}
}

// hash is stored for one part. That of several takes a pass over their lines and, with context, their sources.
func (all parts) hash(withContext bool) (string, error) {
	if len(all) == 1 && withContext {
		return all[0].windows.Metadata[hashKey], nil
	} else if len(all) == 1 {
		return all[0].lines.Metadata[hashKey], nil
	}
	hash := digest.New()
	for _, p := range all {
		if err := p.addTo(hash, withContext); err != nil {
			return "", err
		}
	}
	return hash.Hash(), nil
}

func (p *part) addTo(hash *digest.Hasher, withContext bool) error {
	nextChange, stop := iter.Pull2(data.ReadChanges(p.folder, p.split))
	defer stop()
	var (
		pair data.Pair
		read int32
	)
	for row, err := range p.lines.All() {
		for more := true; err == nil && withContext && read <= row.change; read++ {
			if pair, err, more = nextChange(); !more {
				err = fmt.Errorf("%s changed while it was read", p.folder)
			}
		}
		if err != nil {
			return err
		}
		row.addTo(hash, pair.Buggy)
	}
	return nil
}
