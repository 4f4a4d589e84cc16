package features

import (
	"errors"
	"sync"

	"github.com/tanto-repair/tanto/data/internal/table"
)

// Split gives the examples of a corpus's training or validation records, by number. It is safe for concurrent use.
type Split struct {
	parts      parts
	vocabulary *Vocabulary
	settings   Settings
	training   bool
	// prepared says, for each part, that its stored examples are for this vocabulary and these settings.
	prepared []bool
	cache    exampleCache
}

// Splits returns the corpus's examples for a model. Those that [Prepare] has not stored are featurised when first
// asked for, and then kept in temporary files until their Split is closed. The corpus must stay open as long.
func (c *Corpus) Splits(vocabulary *Vocabulary, settings Settings) (train, valid *Split) {
	wanted := featuresOf(vocabulary, settings)
	split := func(all parts, training bool) *Split {
		s := &Split{parts: all, vocabulary: vocabulary, settings: settings, training: training}
		for _, p := range all {
			s.prepared = append(s.prepared, p.examples != nil && p.examples.Metadata[featuresKey] == wanted)
		}
		return s
	}
	return split(c.train, true), split(c.valid, false)
}

// Summary is what a sampler knows of a record.
type Summary struct {
	// Kilobytes is the size of its source in whole thousands of bytes, up to 255.
	Kilobytes int
	// HasFix is false for a lone source, and for a change that is known to be more than one edit.
	HasFix bool
	// Wide marks a change that was mined by a wider filter than the paper's.
	Wide bool
	// RemovesLines marks a fix that leaves fewer lines.
	RemovesLines bool
}

// Len counts the records.
func (s *Split) Len() int { return s.parts.len() }

// Summary describes a record, without reading it.
func (s *Split) Summary(record int) Summary {
	part, row := s.parts.find(record)
	own := s.parts[part].summaries[row]
	return Summary{int(own.kilobytes), own.flags&hasFixFlag != 0, own.flags&wideFlag != 0, own.flags&removesLinesFlag != 0}
}

// Example returns that of a record's fix, which has no rows if the fix is not one edit.
// The result is either the buffer, overwritten, or is shared and must not be changed.
func (s *Split) Example(record int, buffer *Example) (*Example, error) {
	if part, row := s.parts.find(record); s.prepared[part] {
		return buffer, s.parts[part].examples.Read(row, buffer)
	}
	if example, err := s.cache.get(record, buffer); example != nil {
		return example, err
	}
	r, err := s.parts.read(record)
	if err != nil {
		return nil, err
	}
	example, _ := r.featurise(r.fixedSource(), s.vocabulary, s.settings, s.training)
	if example == nil {
		example = &Example{}
	}
	example.ID = r.id
	return example, s.cache.put(record, s.Len(), example)
}

// Mutator returns one for a record's fixed source.
func (s *Split) Mutator(record int) (*Mutator, error) {
	r, err := s.parts.read(record)
	if err != nil {
		return nil, err
	}
	return newMutator(r, s.vocabulary, s.settings), nil
}

// Close frees the temporary files.
func (s *Split) Close() (err error) {
	for _, file := range s.cache.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// exampleCache keeps examples in the order of their arrival: the latest in memory, and the others in files of equal length.
type exampleCache struct {
	lock   sync.Mutex
	places []int32 // by record: its number in that order, plus 1
	files  []*table.Examples[Example]
	latest []*Example
}

// examplesPerFile is about 40 MB of them.
var examplesPerFile = 4096

// get returns nil for a record that has not been put.
func (c *exampleCache) get(record int, buffer *Example) (*Example, error) {
	c.lock.Lock()
	files, latest, place := c.files, c.latest, -1
	if c.places != nil {
		place = int(c.places[record]) - 1
	}
	c.lock.Unlock()
	switch file, row := place/examplesPerFile, place%examplesPerFile; {
	case place < 0:
		return nil, nil
	case file == len(files):
		return latest[row], nil
	default:
		return buffer, files[file].Read(row, buffer)
	}
}

func (c *exampleCache) put(record, records int, example *Example) error {
	c.lock.Lock()
	defer c.lock.Unlock()
	if len(c.latest) == examplesPerFile {
		file, err := writeTemporary(exampleColumns, func(add func(*Example) error) error {
			for _, e := range c.latest {
				if err := add(e); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		c.files, c.latest = append(c.files, file), nil
	}
	if c.places == nil {
		c.places = make([]int32, records)
	}
	c.latest = append(c.latest, example)
	c.places[record] = int32(len(c.files)*examplesPerFile + len(c.latest))
	return nil
}
