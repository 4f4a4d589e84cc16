package translation

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/model"
)

// dataset numbers the changes whose lines fit the model. It keeps two bytes of each in memory.
type dataset struct {
	model     *Model
	batchSize int
	split     *linefeatures.Split
	// chosen lists the split's changes that are taken, or is nil for all of them in order.
	chosen []int
	costs  []uint16
	// tooLong has, for each change that is left out, the number of examples before it.
	tooLong []int32
}

// Datasets reads every line once, to count its pieces.
func (m *Model) Datasets(from model.Corpus, o model.Options) (_, _ model.Dataset, err error) {
	c, is := from.(*linefeatures.Corpus)
	if !is {
		return nil, nil, errNoLines
	}
	train, valid := &dataset{model: m, batchSize: o.Batch}, &dataset{model: m, batchSize: o.Batch}
	if train.split, valid.split, err = c.Splits(m.Pieces, m.Config.settings()); err != nil {
		return nil, nil, err
	}
	held := corpus.ValidationOrder(valid.split.Len())
	valid.chosen = slices.Clone(held[:min(len(held), corpus.MostValidated)])
	train.costs = make([]uint16, 0, train.split.Len())
	if err = cmp.Or(train.measure(train.split.Lines()), valid.measure(valid.readChosen)); err == nil && train.Len() == 0 {
		err = fmt.Errorf("the data set has no change within one line of at most %d pieces", m.Config.MaxLine)
	}
	if err != nil {
		return nil, nil, errors.Join(err, train.Close(), valid.Close())
	}
	return train, valid, nil
}

func (d *dataset) readChosen(yield func(linefeatures.Example, error) bool) {
	for _, change := range d.chosen {
		if !yield(d.split.Example(change)) {
			return
		}
	}
}

// measure fills costs and tooLong. A cost is at most twice maxPieces.
func (d *dataset) measure(changes iter.Seq2[linefeatures.Example, error]) error {
	config := d.model.Config
	for e, err := range changes {
		if err != nil {
			return err
		} else if max(len(e.Buggy), len(e.Fixed)) > config.MaxLine {
			d.tooLong = append(d.tooLong, int32(len(d.costs)))
			continue
		}
		_, written := d.model.label(e.Buggy, e.Fixed)
		d.costs = append(d.costs, uint16(max(config.Window, len(e.Buggy)+1)+len(written)+1))
	}
	return nil
}

func (d *dataset) read(example int) (linefeatures.Example, error) {
	leftOut, _ := slices.BinarySearch(d.tooLong, int32(example+1))
	change := example + leftOut
	if d.chosen != nil {
		change = d.chosen[change]
	}
	return d.split.Example(change)
}

func (d *dataset) Len() int { return len(d.costs) }

// Cost counts pieces. A window counts in full.
func (d *dataset) Cost(example int) int { return int(d.costs[example]) }

func (d *dataset) ConfigureSampler(s *data.Sampler) { s.Unnumbered = len(d.tooLong) }

func (d *dataset) NewBatch() model.Batch { return &batch{dataset: d} }

func (d *dataset) Close() error { return d.split.Close() }

// Collate leaves out an example that has no view.
func (b *batch) Collate(shard model.Shard) (summary model.Summary, _ error) {
	d := b.dataset
	b.reset()
	for i, number := range shard.Examples {
		e, err := d.read(number)
		if err != nil {
			return summary, err
		}
		summary.FirstID = cmp.Or(summary.FirstID, e.ID)
		if e.View != nil {
			b.add(d.model, e.View, e.Fixed, model.Key(shard.Key, shard.Positions[i]))
		}
	}
	summary.Examples, summary.Rows = len(b.described), b.views.len()+b.steps.len()
	size := 0
	if shard.Capacity > 0 || summary.Examples == 0 {
		size = d.batchSize
	}
	b.finish(d.model, size)
	return summary, nil
}

// description is an example, as another implementation of the network reads it.
type description struct {
	// Pieces are the encoder's. The line starts at First, and its end is at Last.
	Pieces []int32 `json:"pieces"`
	First  int     `json:"first"`
	Last   int     `json:"last"`
	// Pointers count from First.
	Pointers span    `json:"pointers"`
	Written  []int32 `json:"written"`
}

// Describe lists the batch's examples.
func (b *batch) Describe(int) any {
	for i, e := range b.described {
		b.described[i].Written = append([]int32{}, e.Written...) // JSON would give null for nil
	}
	return b.described
}
