package tanto

import (
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/pad"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// batch is examples, packed for an Objective.
type batch struct {
	dataset           *dataset
	example           features.Example // the memory that stored ones are read into
	graphs            packedGraphs
	choices           packedChoices
	byExample         ml.CSR   // each example's choices
	rowKeys, stepKeys []uint32 // dropout's
}

func (b *batch) reset() {
	b.graphs.reset()
	b.choices.reset()
	b.byExample.Reset()
	b.rowKeys, b.stepKeys = b.rowKeys[:0], b.stepKeys[:0]
}

func (b *batch) add(e *features.Example, key uint64) {
	firstRow, firstOption := b.graphs.add(&e.Graph), 0
	for row := range e.Rows.Len() {
		b.rowKeys = append(b.rowKeys, uint32(model.Key(key, row)))
	}
	for step := range e.Inputs.Len() {
		target, optionsEnd := e.Choice(step)
		b.stepKeys = append(b.stepKeys, uint32(model.Key(key, -1-step)))
		b.byExample.Sources = append(b.byExample.Sources, int32(len(b.choices.targets)))
		b.choices.steps.add(e.Inputs.At(step), firstRow)
		b.choices.addChoice(&e.Options, firstOption, optionsEnd, firstRow, target)
		firstOption = optionsEnd
	}
	b.byExample.AddRow()
	b.choices.endEdit()
	b.choices.endGraph()
}

// usualSize is about how many steps and options padding gives each example room for. Few batches have more.
func usualSize(f features.Featuriser) (steps, options int) {
	if f.Settings.Spans > 0 {
		return 8, 200
	}
	return 6, 160
}

// finish pads the batch to `size` examples and to a round shape, if size is not 0.
func (b *batch) finish(v features.Featuriser, size int) {
	s := b.choices.shape(len(b.rowKeys))
	if size > 0 {
		usualSteps, usualOptions := usualSize(v)
		steps := model.Bucket(max(s.steps, usualSteps*size))
		s = shape{size, model.Bucket(s.rows), size, steps, steps, model.Bucket(max(s.options, usualOptions*size))}
	}
	b.graphs.finish(v, s.graphs, s.rows, true)
	b.choices.finish(v, s, true)
	b.byExample.Pad(s.graphs)
	b.byExample.Finish(s.choices)
	b.rowKeys, b.stepKeys = pad.To(b.rowKeys, s.rows, 0), pad.To(b.stepKeys, s.steps, 0)
}

// Loss adds the forward pass to b, with the true choices fed to the decoder.
func (m *Model) Loss(b *nn.Builder, dropout float64) model.Objective {
	graphs := m.newGraphInputs(b)
	choices := m.newChoiceInputs(b, graphs.count, graphs.rows)
	byExample := b.Sparse(graphs.count, choices.targets.Rows())
	rowKeys, stepKeys := b.Input(graphs.rows, 1), b.Input(choices.stepRows, 1)

	rows := m.encode(b, graphs, &nn.Dropout{Keys: rowKeys, Rate: dropout})
	scores := m.decode(b, m.memoryOf(b, rows, graphs.graphs), choices, nil, &nn.Dropout{Keys: stepKeys, Rate: dropout})
	losses, _ := b.SoftmaxLoss(scores, choices.targets)
	made := []ml.Choice{{Scores: scores, Targets: choices.targets, Samples: new(byExample.Segments())}}
	return model.Objective{Loss: b.Gather(losses, byExample), Choices: made, Feed: func(packed model.Batch) {
		p := packed.(*batch)
		graphs.feed(&p.graphs)
		choices.feed(&p.choices)
		byExample.Feed(&p.byExample)
		ml.Feed(rowKeys, p.rowKeys)
		ml.Feed(stepKeys, p.stepKeys)
	}}
}
