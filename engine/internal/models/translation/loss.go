package translation

import (
	"github.com/tanto-repair/tanto/engine/internal/pad"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// batch is examples, packed for an Objective.
type batch struct {
	dataset      *dataset
	views        sequences
	steps        steps
	targets      []int32 // of each step
	exampleSteps ml.CSR  // each example's steps
	// A pointer chooses among places: the encoded rows of the line and of its end.
	placeRows, places ml.CSR
	pointerTargets    [pointers][]int32
	rowKeys, stepKeys []uint32 // dropout's
	described         []description
}

func (b *batch) reset() {
	b.views.reset()
	b.steps.reset()
	for _, links := range []*ml.CSR{&b.exampleSteps, &b.placeRows, &b.places} {
		links.Reset()
	}
	b.pointerTargets = [pointers][]int32{b.pointerTargets[0][:0], b.pointerTargets[1][:0]}
	b.targets, b.rowKeys, b.stepKeys, b.described = b.targets[:0], b.rowKeys[:0], b.stepKeys[:0], b.described[:0]
}

func (b *batch) add(m *Model, v *view, fixed []int32, key uint64) {
	firstRow := b.views.len()
	b.views.addView(m, v)
	for row := range v.Pieces {
		b.rowKeys = append(b.rowKeys, uint32(model.Key(key, row)))
	}
	at, written := m.label(v.Line(), fixed)
	for step := range len(written) + 1 {
		b.exampleSteps.Sources, b.stepKeys = append(b.exampleSteps.Sources, int32(b.steps.len())), append(b.stepKeys, uint32(model.Key(key, -1-step)))
		b.steps.add(m, v, firstRow, at, written[:step])
	}
	b.steps.end()
	b.exampleSteps.AddRow()
	b.targets = append(append(b.targets, written...), endPiece)
	for row := v.First; row <= v.Last; row++ {
		b.places.Sources = append(b.places.Sources, int32(b.placeRows.Len()))
		b.placeRows.AddRow(int32(firstRow + row))
	}
	b.places.AddRow()
	for i := range b.pointerTargets {
		b.pointerTargets[i] = append(b.pointerTargets[i], int32(at[i]))
	}
	b.described = append(b.described, description{v.Pieces, v.First, v.Last, at, written})
}

// finish pads the batch to a round shape of at most `size` examples, if size is not 0.
func (b *batch) finish(m *Model, size int) {
	count, rows, steps, places := len(b.described), b.views.len(), b.steps.len(), b.placeRows.Len()
	if size > 0 {
		count, rows, steps = min(size, model.Bucket(count+1)), model.Bucket(rows+1), model.Bucket(steps+1)
		places = min(rows, count*(m.Config.MaxLine+1))
	}
	b.views.finish(m, count, rows)
	b.steps.finish(m, count, steps, rows)
	finish(&b.exampleSteps, count, steps)
	finish(&b.placeRows, places, rows)
	finish(&b.places, count, places)
	for i := range b.pointerTargets {
		b.pointerTargets[i] = pad.To(b.pointerTargets[i], count, -1)
	}
	b.targets, b.rowKeys, b.stepKeys = pad.To(b.targets, steps, -1), pad.To(b.rowKeys, rows, 0), pad.To(b.stepKeys, steps, 0)
}

// Loss adds the forward pass to b, with the true pieces fed to the decoder.
func (m *Model) Loss(b *nn.Builder, dropout float64) model.Objective {
	count, placeCount := ml.Variable(), ml.Variable()
	views := m.newSequenceInputs(b, count)
	steps := m.newStepInputs(b, count, views.rows)
	rowKeys, stepKeys, targets := b.Input(views.rows, 1), b.Input(steps.rows, 1), b.Input(steps.rows, 1)
	exampleSteps, placeRows, places := b.Sparse(count, steps.rows), b.Sparse(placeCount, views.rows), b.Sparse(count, placeCount)
	truePlaces := [pointers]tensor{b.Input(count, 1), b.Input(count, 1)}

	rows := m.encode(b, views, &nn.Dropout{Keys: rowKeys, Rate: dropout})
	pieces := m.decode(b, steps, steps.segments, nil, m.memoryOf(b, rows), views.segments, &nn.Dropout{Keys: stepKeys, Rate: dropout})
	losses, _ := b.SoftmaxLoss(ml.Scores{Dense: pieces}, targets)
	loss := b.Gather(losses, exampleSteps)
	choices := []ml.Choice{{Scores: ml.Scores{Dense: pieces}, Targets: targets, Samples: new(exampleSteps.Segments())}}
	for i := range steps.pointed {
		scores := ml.Scores{Ragged: b.Gather(m.score[i].Forward(b, rows, affine{}), placeRows), Segments: places.Segments()}
		losses, _ = b.SoftmaxLoss(scores, truePlaces[i])
		loss, choices = b.Add(loss, losses), append(choices, ml.Choice{Scores: scores, Targets: truePlaces[i]})
	}
	return model.Objective{Loss: loss, Choices: choices, Feed: func(packed model.Batch) {
		p := packed.(*batch)
		views.feed(&p.views)
		steps.feed(&p.steps)
		exampleSteps.Feed(&p.exampleSteps)
		placeRows.Feed(&p.placeRows)
		places.Feed(&p.places)
		ml.Feed(rowKeys, p.rowKeys)
		ml.Feed(stepKeys, p.stepKeys)
		ml.Feed(targets, p.targets)
		for i := range truePlaces {
			ml.Feed(truePlaces[i], p.pointerTargets[i])
		}
	}}
}
