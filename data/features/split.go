package features

import (
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/tanto-repair/tanto/data/internal/table"
)

// Split gives the examples of a corpus's training or validation records, by number. It is safe for concurrent use.
type Split struct {
	parts      parts
	featuriser Featuriser
	training   bool
	// kept lists the records that a model without spans takes, if those are not all.
	kept []int32
	// prepared says, for each part, that its stored examples are this featuriser's.
	prepared []bool
	cache    exampleCache
}

// Splits returns the corpus's examples for a model. Those that [Prepare] has not stored are featurised when first
// asked for, and then kept in temporary files until their Split is closed. The corpus must stay open as long.
func (c *Corpus) Splits(f Featuriser) (train, valid *Split) {
	wanted := featuresOf(f)
	split := func(all parts, training bool) *Split {
		s, index := &Split{parts: all, featuriser: f, training: training}, int32(0)
		for _, p := range all {
			s.prepared = append(s.prepared, p.examples != nil && p.examples.Metadata[featuresKey] == wanted)
			for _, own := range p.summaries {
				if f.Settings.Spans == 0 && own.flags&surplusFlag == 0 {
					s.kept = append(s.kept, index)
				}
				index++
			}
		}
		return s
	}
	return split(c.train, true), split(c.valid, false)
}

// Summary is what a sampler knows of a record.
type Summary struct {
	// Kilobytes is the size of its source in whole thousands of bytes, up to 255.
	Kilobytes int
	// HasFix is false for a lone source and, for a model without spans, for a change that is known to be more than one edit.
	HasFix bool
	// Wide marks a change that is a hunk of a larger one, or whose message has no keyword.
	// For a model without spans, it marks any that was mined by a wider filter than the paper's.
	Wide bool
	// RemovesLines marks a fix that leaves fewer lines.
	RemovesLines bool
	// Multiline marks, for a model with spans, any other fix that adds lines or changes several.
	Multiline bool
	// Modern marks a source with an arrow function or an await.
	Modern bool
	// RareSites marks one with hooks, tags, loops or the like, in which alone some slips can be made.
	RareSites bool
	Novelty   Novelty
}

// Len counts the records.
func (s *Split) Len() int {
	if s.kept != nil {
		return len(s.kept)
	}
	return s.parts.len()
}

// index returns a record's number among all that the parts have.
func (s *Split) index(record int) int {
	if s.kept != nil {
		return int(s.kept[record])
	}
	return record
}

// Summary describes a record, without reading it.
func (s *Split) Summary(record int) Summary {
	part, row := s.parts.find(s.index(record))
	own := s.parts[part].summaries[row]
	has := func(flags uint16) bool { return own.flags&flags != 0 }
	summary := Summary{Kilobytes: int(own.kilobytes), HasFix: has(oneEditFlag), Wide: has(wideFlag), RemovesLines: has(removesLinesFlag)}
	if s.featuriser.Settings.Spans > 0 {
		summary.HasFix, summary.Wide, summary.Novelty = has(hasChangeFlag), has(3<<minedShift), Novelty(own.flags>>noveltyShift&3)
		summary.Multiline, summary.Modern, summary.RareSites = has(multilineFlag), has(modernFlag), has(rareSitesFlag)
	}
	return summary
}

// Example returns that of a record's fix, which has no rows if the model cannot make the fix.
// The result is either the buffer, overwritten, or is shared and must not be changed.
func (s *Split) Example(record int, buffer *Example) (*Example, error) {
	if part, row := s.parts.find(s.index(record)); s.prepared[part] {
		return buffer, s.parts[part].examples.Read(row, buffer)
	}
	if example, err := s.cache.get(record, buffer); example != nil {
		return example, err
	}
	r, err := s.parts.read(s.index(record))
	if err != nil {
		return nil, err
	}
	example := s.featuriser.featurise(r, r.fixedSource(), s.training)
	return example, s.cache.put(record, s.Len(), example)
}

// GroupSize is the number of examples that one reading of a source gives: first some of its lines as they are, and then mutants.
func (s *Split) GroupSize() (all, sound int) {
	if s.featuriser.Settings.Spans > 0 {
		return 16, 5
	}
	return 8, 2
}

// Group returns some examples of a group from a record's fixed source, from number `first` on. It makes
// one for each key, which seeds its random draws. One that cannot be made has no rows.
func (s *Split) Group(record, first int, keys []uint64) ([]*Example, error) {
	r, err := s.parts.read(s.index(record))
	if err != nil {
		return nil, err
	}
	_, sound := s.GroupSize()
	sound = max(0, min(sound-first, len(keys)))
	var examples []*Example
	if s.featuriser.Settings.Spans == 0 {
		mutator := newNodeMutator(r, s.featuriser.Vocabulary, s.featuriser.Settings)
		for i, key := range keys {
			if random := rand.New(rand.NewPCG(key, 0)); i < sound {
				examples = append(examples, mutator.Sound(random))
			} else {
				examples = append(examples, mutator.Mutant(random))
			}
		}
	} else if source := r.fixedSource(); source != nil {
		examples = s.featuriser.spanGroup(source, sound, len(keys)-sound, rand.New(rand.NewPCG(keys[0], 0)))
	}
	for len(examples) < len(keys) {
		examples = append(examples, &Example{})
	}
	for _, example := range examples {
		example.ID = r.id
	}
	return examples, nil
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
