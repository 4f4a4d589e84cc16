package features

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/digest"
)

// Corpus is the sources and fixes of some data sets. They stay in files, and each takes a few bytes of memory.
type Corpus struct {
	train, valid parts
	hash         string
}

// Open reads data sets. Each is a folder that [data.Prepare] wrote, with or without the files of [Prepare], a pairs
// file, or a folder of sources, which are taken to be right. Those without current prepared files are copied to temporary ones.
func Open(paths []string) (*Corpus, error) {
	c := &Corpus{}
	for _, path := range paths {
		if err := c.add(path); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	if len(c.train) == 1 {
		c.hash = c.train[0].hash
		return c, nil
	}
	sum := digest.New()
	for _, p := range c.train {
		for r, err := range p.all() {
			if err != nil {
				return nil, errors.Join(err, c.Close())
			}
			r.addTo(sum)
		}
	}
	c.hash = sum.Hash()
	return c, nil
}

// Len counts the records to train on, and those to validate on.
func (c *Corpus) Len() (train, valid int) { return c.train.len(), c.valid.len() }

// Hash identifies the training records.
func (c *Corpus) Hash() string { return c.hash }

// Close closes the files.
func (c *Corpus) Close() (err error) {
	for _, p := range slices.Concat(c.train, c.valid) {
		err = errors.Join(err, p.close())
	}
	return err
}

// Vocabulary returns that of the training records, with at most so many words.
func (c *Corpus) Vocabulary(words int) (*Vocabulary, error) {
	if len(c.train) == 1 && c.train[0].records.Metadata[wordsKey] == strconv.Itoa(words) {
		v := &Vocabulary{}
		return v, v.UnmarshalJSON([]byte(c.train[0].records.Metadata[vocabularyKey]))
	}
	// Projects are numbered as they come, and then again by name.
	numbers, projects := map[string]int32{}, make([]int32, 0, c.train.len())
	for _, p := range c.train {
		for stored, err := range p.records.All() {
			if err != nil {
				return nil, err
			}
			if _, known := numbers[stored.project]; !known {
				numbers[stored.project] = int32(len(numbers))
			}
			projects = append(projects, numbers[stored.project])
		}
	}
	ranks := make([]int32, len(numbers))
	for rank, project := range slices.Sorted(maps.Keys(numbers)) {
		ranks[numbers[project]] = int32(rank)
	}
	for i, number := range projects {
		projects[i] = ranks[number]
	}
	return learn(projects, c.train.read, words)
}

// parts numbers the records of several data sets in one series.
type parts []*part

func (all parts) len() (count int) {
	for _, p := range all {
		count += len(p.summaries)
	}
	return count
}

// find returns the part that has a record, and its row there.
func (all parts) find(index int) (part, row int) {
	for index >= len(all[part].summaries) {
		index -= len(all[part].summaries)
		part++
	}
	return part, index
}

func (all parts) read(index int) (*record, error) {
	part, row := all.find(index)
	var stored storedRecord
	if err := all[part].records.Read(row, &stored); err != nil {
		return nil, err
	}
	r, err := stored.load()
	if err != nil {
		return nil, fmt.Errorf("record %s: %w", stored.id, err)
	}
	return r, nil
}

// addTo hashes what a model sees of a record. Checkpoints store the result, so it must never change.
// So it leaves out the surplus records that release 4c888ba could have met, and did not keep.
func (r *record) addTo(h *digest.Hasher) {
	if r.surplus && r.exports == "" && !strings.Contains(r.text[r.fix.Start:r.fix.End]+r.fix.Text, "\n") {
		return
	}
	h.Words(r.text, r.fix.Text)
	h.Numbers(int(r.language), r.fix.Start, r.fix.End, r.line, int(r.origin))
	h.EndExample()
}
