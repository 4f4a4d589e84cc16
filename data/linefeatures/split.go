package linefeatures

import (
	"context"
	"errors"
	"iter"
	"os"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// Example is a change, in a model's pieces.
type Example struct {
	ID string
	// Buggy and Fixed are the line before and after.
	Buggy, Fixed []int32
	// View is nil if a slice is wanted and the source has none.
	View *View
}

// Split gives a corpus's training or validation changes, by number. It is safe for concurrent use.
type Split struct {
	parts    parts
	pieces   *data.Pieces
	settings Settings
	// temporary are the parts that were featurised for these settings.
	temporary parts
}

// Splits returns the corpus's examples for a model. If it reads more than the corpus's files hold, that is featurised now,
// and kept in temporary files until the Split is closed. The corpus must stay open as long. Only [Split.Example] needs the pieces.
func (c *Corpus) Splits(pieces *data.Pieces, settings Settings) (train, valid *Split, err error) {
	if settings.Slice {
		for row, err := range c.train.rows() {
			if err != nil {
				return nil, nil, err
			} else if slicer.Language(row.language) == slicer.Java {
				return nil, nil, errors.New("--slice is for JavaScript and TypeScript, but the data set has Java")
			}
		}
	}
	if train, err = newSplit(c.train, pieces, settings); err != nil {
		return nil, nil, err
	}
	if valid, err = newSplit(c.valid, pieces, settings); err != nil {
		return nil, nil, errors.Join(err, train.Close())
	}
	return train, valid, nil
}

func newSplit(all parts, pieces *data.Pieces, settings Settings) (_ *Split, err error) {
	s := &Split{pieces: pieces, settings: settings}
	for _, p := range all {
		if !p.covers(settings) {
			if p, err = p.featurise(context.Background(), os.TempDir(), settings); err != nil {
				return nil, errors.Join(err, s.Close())
			}
			s.temporary = append(s.temporary, p)
		}
		s.parts = append(s.parts, p)
	}
	return s, nil
}

// Len counts the changes, with those whose lines are too long for the model.
func (s *Split) Len() int { return s.parts.len() }

// Lines yields the changes in order, without their surroundings. An error is the last thing yielded.
func (s *Split) Lines() iter.Seq2[Line, error] { return s.parts.lines(1) }

// read reads one change, and nothing of the others but the rest of its small record batch.
func (s *Split) read(number int) (Line, *surroundings, error) {
	all := s.parts
	for number >= all[0].lines.Len() {
		number, all = number-all[0].lines.Len(), all[1:]
	}
	var row lineRow
	if err := all[0].lines.Read(number, &row); err != nil {
		return Line{}, nil, err
	}
	around, err := s.surroundings(all[0], number)
	return row.words(), around, err
}

// Line reads one change as words.
func (s *Split) Line(number int) (Line, error) {
	line, around, err := s.read(number)
	if around != nil {
		line.Above, line.Below = around.nearest(s.settings.Window)
	}
	return line, err
}

// Example reads one change as pieces.
func (s *Split) Example(number int) (Example, error) {
	line, around, err := s.read(number)
	example := Example{ID: line.ID, Buggy: s.pieces.Append(nil, line.Buggy), Fixed: s.pieces.Append(nil, line.Fixed)}
	if around != nil {
		example.View = around.view(s.pieces, example.Buggy, s.settings.Window)
	}
	return example, err
}

func (s *Split) surroundings(p *part, number int) (*surroundings, error) {
	if s.settings.Window == 0 {
		return &surroundings{}, nil
	}
	var row windowRow
	if err := p.windows.Read(number, &row); err != nil {
		return nil, err
	}
	return row.unpack(s.settings.Slice)
}

// Close frees the temporary files.
func (s *Split) Close() error { return s.temporary.close() }
