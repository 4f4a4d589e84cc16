package translation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/slicer"
)

type dataset struct {
	model     *Model
	batchSize int
	examples  []example
	tooLong   int // the changes with a line over the model's limit
}

type example struct {
	*change
	old, fixed []int32
}

// Datasets cuts the lines into the model's pieces.
func (m *Model) Datasets(from model.Corpus, o model.Options) (train, valid model.Dataset, err error) {
	c, is := from.(*lineCorpus)
	if !is {
		return nil, nil, errNoLines
	} else if m.Config.Slice && slices.ContainsFunc(c.train, func(c change) bool { return c.language == slicer.Java }) {
		return nil, nil, errors.New("--slice is for JavaScript and TypeScript, but the data set has Java")
	}
	if train = m.newDataset(c.train, o); train.Len() == 0 {
		return nil, nil, fmt.Errorf("the data set has no change within one line of at most %d pieces", m.Config.MaxLine)
	}
	held := corpus.Shuffled(c.valid)
	return train, m.newDataset(held[:min(len(held), corpus.MostValidated)], o), nil
}

func (m *Model) newDataset(changes []change, o model.Options) *dataset {
	d := &dataset{model: m, batchSize: o.Batch}
	for i := range changes {
		e := example{&changes[i], m.Pieces.Append(nil, wordsOf(changes[i].before)), m.Pieces.Append(nil, wordsOf(changes[i].after))}
		if max(len(e.old), len(e.fixed)) > m.Config.MaxLine {
			d.tooLong++
		} else {
			d.examples = append(d.examples, e)
		}
	}
	return d
}

func (d *dataset) Len() int { return len(d.examples) }

// Cost counts pieces. A window counts in full.
func (d *dataset) Cost(number int) int {
	e := d.examples[number]
	_, written := d.model.answer(e.old, e.fixed)
	return max(d.model.Config.Window, len(e.old)+1) + len(written) + 1
}

func (d *dataset) ConfigureSampler(s *data.Sampler) { s.Unnumbered = d.tooLong }

func (d *dataset) NewBatch() model.Batch { return &batch{dataset: d} }

// view is nil for a source that is past the parser's limits.
func (d *dataset) view(e example) *View {
	if d.model.Config.Window == 0 {
		return lineView(e.old)
	}
	var (
		tree *slicer.Tree
		view *View
	)
	code, err := data.ReadCode(e.language, e.source)
	if err == nil && d.model.Config.Slice {
		tree, err = e.language.Parse([]byte(e.source))
	}
	if err == nil {
		view, _ = d.model.View(code, tree, e.line)
	}
	return view
}

// Collate leaves out an example that has no view.
func (b *batch) Collate(shard model.Shard) (summary model.Summary, _ error) {
	d := b.dataset
	b.reset()
	for i, number := range shard.Examples {
		e := d.examples[number]
		summary.FirstID = cmp.Or(summary.FirstID, e.id)
		if view := d.view(e); view != nil {
			b.add(d.model, view, e.fixed, model.Key(shard.Key, shard.Positions[i]))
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
