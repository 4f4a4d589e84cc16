package baseline

import (
	"cmp"
	"slices"

	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/model"
)

type dataset struct {
	*corpus.Lines
	model *Model
}

// Datasets reads every line once, to count its pieces.
func (m *Model) Datasets(from model.Corpus, _ model.Options) (_, _ model.Dataset, err error) {
	// A change's rows are known only once its surroundings are read, so all cost the same, and only --batch closes a batch.
	train, valid, err := corpus.NumberLines(from, nil, linefeatures.Settings{MaxLine: m.config.MaxLine, Window: m.config.window()}, func(line Line) (int, bool) {
		return 1, max(len(m.design.pieces(line.Buggy)), len(m.design.pieces(line.Fixed))) <= m.config.MaxLine
	})
	if err != nil {
		return nil, nil, err
	}
	return &dataset{train, m}, &dataset{valid, m}, nil
}

func (d *dataset) NewBatch() model.Batch { return &batch{dataset: d} }

// Top5 is the share of the first examples whose fix is among a search's five best.
func (d *dataset) Top5(r *search.Runtime) (float64, error) {
	decoder, examples, hits := d.model.newDecoder(r), min(d.Len(), corpus.MostSearched), 0
	for number := range examples {
		line, err := d.Split.Line(d.Change(number))
		if err != nil {
			return 0, err
		}
		found, err := decoder.search(line, 5, 5)
		if err != nil {
			return 0, err
		}
		if slices.ContainsFunc(found, func(r rewrite) bool { return slices.Equal(r.tokens, Tokens(line.Fixed)) }) {
			hits++
		}
	}
	return float64(hits) / float64(max(examples, 1)), nil
}

type batch struct {
	dataset  *dataset
	examples []example
	capacity int
}

func (b *batch) Collate(shard model.Shard) (summary model.Summary, _ error) {
	d := b.dataset
	b.examples, b.capacity = b.examples[:0], shard.Capacity
	for i, number := range shard.Examples {
		line, err := d.Split.Line(d.Change(number))
		if err != nil {
			return summary, err
		}
		v := d.model.read(line)
		classes := slices.Concat([]int32{Start}, v.Before, v.Encode(Tokens(line.Fixed)), v.After)
		b.examples = append(b.examples, example{View: v, fed: classes[:len(classes)-1], targets: classes[1:], key: model.Key(shard.Key, shard.Positions[i])})
		summary.FirstID = cmp.Or(summary.FirstID, line.ID)
		summary.Rows += v.rows() + len(classes) - 1
	}
	summary.Examples = len(b.examples)
	if summary.Examples == 0 { // a rank without examples still takes part in the step
		b.capacity = max(b.capacity, 1)
	}
	return summary, nil
}

// description is an example, as another implementation of the network reads it.
type description struct {
	Inputs  [][]int32 `json:"inputs"`
	Targets []int32   `json:"targets"`
}

// Describe lists the batch's examples.
func (b *batch) Describe(int) any {
	var described []description
	for _, e := range b.examples {
		described = append(described, description{e.Inputs, e.targets})
	}
	return described
}
