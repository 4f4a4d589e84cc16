package translation

import (
	"cmp"

	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/model"
)

type dataset struct {
	*corpus.Lines
	model     *Model
	batchSize int
}

// Datasets reads every line once, to count its pieces.
func (m *Model) Datasets(from model.Corpus, o model.Options) (_, _ model.Dataset, err error) {
	train, valid, err := corpus.NumberLines(from, m.Pieces, m.Config.settings(), m.cost)
	if err != nil {
		return nil, nil, err
	}
	return &dataset{train, m, o.Batch}, &dataset{valid, m, o.Batch}, nil
}

// cost counts pieces, at most twice maxPieces. A window counts in full.
func (m *Model) cost(line linefeatures.Line) (pieces int, fits bool) {
	buggy, fixed := m.Pieces.Append(nil, line.Buggy), m.Pieces.Append(nil, line.Fixed)
	_, written := m.label(buggy, fixed)
	return max(m.Config.Window, len(buggy)+1) + len(written) + 1, max(len(buggy), len(fixed)) <= m.Config.MaxLine
}

func (d *dataset) read(example int) (linefeatures.Example, error) {
	return d.Split.Example(d.Change(example))
}

func (d *dataset) NewBatch() model.Batch { return &batch{dataset: d} }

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
