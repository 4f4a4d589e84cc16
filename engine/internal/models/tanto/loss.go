package tanto

import (
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// batch is examples, packed for an Objective.
type batch struct {
	dataset           *dataset
	scenes            packedScenes
	choices           packedChoices
	questions         ml.CSR   // of each example
	rowKeys, stepKeys []uint32 // dropout's
}

func (b *batch) reset() {
	b.scenes.reset()
	b.choices.reset()
	b.questions.Reset()
	b.rowKeys, b.stepKeys = b.rowKeys[:0], b.stepKeys[:0]
}

func (b *batch) add(e *features.Example, key uint64) {
	firstRow, firstOption := b.scenes.add(&e.Layout), 0
	for row := range e.Rows.Len() {
		b.rowKeys = append(b.rowKeys, uint32(model.Key(key, row)))
	}
	for step, target := range e.Targets {
		b.stepKeys = append(b.stepKeys, uint32(model.Key(key, -1-step)))
		b.questions.Sources = append(b.questions.Sources, int32(len(b.choices.targets)))
		b.choices.steps.add(e.Inputs.At(step), firstRow)
		b.choices.ask(&e.Options, firstOption, int(e.OptionEnds[step]), firstRow, target)
		firstOption = int(e.OptionEnds[step])
	}
	b.questions.AddRow()
	b.choices.endDraft()
	b.choices.endScene()
}

// Padding gives each example room for about so many steps and options, which few batches exceed.
const usualSteps, usualOptions = 6, 160

// finish pads the batch to `size` examples and to a round shape, if size is not 0.
func (b *batch) finish(v *features.Vocabulary, size int) {
	s := b.choices.shape(len(b.rowKeys))
	if size > 0 {
		steps := model.Bucket(max(s.steps, usualSteps*size))
		s = shape{size, model.Bucket(s.rows), size, steps, steps, model.Bucket(max(s.options, usualOptions*size))}
	}
	b.scenes.finish(v, s.scenes, s.rows, true)
	b.choices.finish(v, s, true)
	b.questions.Pad(s.scenes)
	b.questions.Finish(s.questions)
	b.rowKeys, b.stepKeys = padded(b.rowKeys, s.rows, 0), padded(b.stepKeys, s.steps, 0)
}

// Loss adds the forward pass to b, with the true choices fed to the decoder.
func (m *Model) Loss(b *nn.Builder, dropout float64) model.Objective {
	scenes := m.newSceneInputs(b)
	choices := m.newChoiceInputs(b, scenes.count, scenes.rows)
	questions := b.Sparse(scenes.count, choices.targets.Rows())
	rowKeys, stepKeys := b.Input(scenes.rows, 1), b.Input(choices.stepRows, 1)

	rows := m.encode(b, scenes, &nn.Dropout{Keys: rowKeys, Rate: dropout})
	scores := m.decode(b, m.memoryOf(b, rows, scenes.scenes), choices, nil, &nn.Dropout{Keys: stepKeys, Rate: dropout})
	losses, _ := b.SoftmaxLoss(scores, choices.targets)
	made := []ml.Choice{{Scores: scores, Targets: choices.targets, Samples: new(questions.Segments())}}
	return model.Objective{Loss: b.Gather(losses, questions), Choices: made, Feed: func(packed model.Batch) {
		p := packed.(*batch)
		scenes.feed(&p.scenes)
		choices.feed(&p.choices)
		questions.Feed(&p.questions)
		ml.Feed(rowKeys, p.rowKeys)
		ml.Feed(stepKeys, p.stepKeys)
	}}
}
