package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/model"
)

// OpenLines opens prepared folders for a model that rewrites lines, which its errors name.
func OpenLines(name string, folders []string, withContext bool) (model.Corpus, error) {
	for _, folder := range folders {
		if err := checkFolder(name, folder); err != nil {
			return nil, err
		}
	}
	corpus, err := linefeatures.Open(folders, withContext)
	if err != nil {
		return nil, err
	}
	return corpus, nil
}

// checkFolder says why a path has no changes to train on.
func checkFolder(name, folder string) error {
	lacks := func(file string) bool {
		_, err := os.Stat(filepath.Join(folder, file))
		return os.IsNotExist(err)
	}
	switch info, err := os.Stat(folder); {
	case err != nil:
		return fmt.Errorf("read data set: %w", err)
	case !info.IsDir():
		return fmt.Errorf("%s is a file, but a data set is a folder; 'tanto prepare' makes one from pairs", folder)
	case data.HasChanges(folder, "train"):
		return nil
	case !lacks("train.arrow"):
		return fmt.Errorf("%s has graphs alone, and the %s model learns from sources; use --model katana, or prepare it from pairs", folder, name)
	}
	return fmt.Errorf("%s has no prepared data, and the %s model learns from fixes alone; see 'tanto prepare'", folder, name)
}

// AsLines takes a corpus of [OpenLines], or nil for an empty one.
func AsLines(from model.Corpus) (*linefeatures.Corpus, error) {
	lines, is := cmp.Or[model.Corpus](from, &linefeatures.Corpus{}).(*linefeatures.Corpus)
	if !is {
		return nil, errors.New("the data set has no changed lines to train on")
	}
	return lines, nil
}

// Lines numbers the changes whose lines fit a model. It keeps two bytes of each in memory.
// It is a model.Dataset, but for its batches.
type Lines struct {
	Split *linefeatures.Split
	// chosen lists the split's changes that are taken, or is nil for all of them in order.
	chosen []int
	costs  []uint16
	// tooLong has, for each change that is left out, the number of examples before it.
	tooLong []int32
}

// LineCost gives a change's cost, which must fit 16 bits, or says that the model cannot take it.
type LineCost func(linefeatures.Line) (cost int, fits bool)

// NumberLines reads every line once, for its cost.
func NumberLines(from model.Corpus, pieces *data.Pieces, settings linefeatures.Settings, cost LineCost) (train, valid *Lines, err error) {
	c, err := AsLines(from)
	if err != nil {
		return nil, nil, err
	}
	train, valid = &Lines{}, &Lines{}
	if train.Split, valid.Split, err = c.Splits(pieces, settings); err != nil {
		return nil, nil, err
	}
	held := ValidationOrder(valid.Split.Len())
	valid.chosen = slices.Clone(held[:min(len(held), MostValidated)])
	train.costs = make([]uint16, 0, train.Split.Len())
	if err = cmp.Or(train.measure(train.Split.Lines(), cost), valid.measure(valid.readChosen, cost)); err == nil && train.Len() == 0 {
		err = fmt.Errorf("the data set has no change within one line of at most %d pieces", settings.MaxLine)
	}
	if err != nil {
		return nil, nil, errors.Join(err, train.Close(), valid.Close())
	}
	return train, valid, nil
}

func (l *Lines) readChosen(yield func(linefeatures.Line, error) bool) {
	for _, change := range l.chosen {
		if !yield(l.Split.Line(change)) {
			return
		}
	}
}

// measure fills costs and tooLong.
func (l *Lines) measure(changes iter.Seq2[linefeatures.Line, error], costOf LineCost) error {
	for line, err := range changes {
		if err != nil {
			return err
		}
		if cost, fits := costOf(line); fits {
			l.costs = append(l.costs, uint16(cost))
		} else {
			l.tooLong = append(l.tooLong, int32(len(l.costs)))
		}
	}
	return nil
}

// Change is an example's number in the split.
func (l *Lines) Change(example int) int {
	leftOut, _ := slices.BinarySearch(l.tooLong, int32(example+1))
	if l.chosen != nil {
		return l.chosen[example+leftOut]
	}
	return example + leftOut
}

// Len counts the examples.
func (l *Lines) Len() int { return len(l.costs) }

// Cost is the one that the model gave.
func (l *Lines) Cost(example int) int { return int(l.costs[example]) }

// ConfigureSampler has the changes that are too long reported.
func (l *Lines) ConfigureSampler(s *data.Sampler) { s.Unnumbered = len(l.tooLong) }

// Close frees the split's temporary files.
func (l *Lines) Close() error { return l.Split.Close() }
