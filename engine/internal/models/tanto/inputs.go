package tanto

import (
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// slotInputs is a packedSlots, as a program's inputs.
type slotInputs [features.Roles]ml.Sparse

func (m *Model) newSlotInputs(b *nn.Builder, name string, slots, rows *ml.Dim) *slotInputs {
	words := ml.Fixed(m.Vocabulary.WordRows())
	in := &slotInputs{
		features.Feature:   b.Sparse(slots, ml.Fixed(m.Vocabulary.FeatureRows())),
		features.Word:      b.Sparse(slots, words),
		features.OtherWord: b.Sparse(slots, words),
		features.Row:       b.Sparse(slots, rows),
	}
	for role, table := range [features.Roles]string{features.Feature: "features", features.Word: "words", features.OtherWord: "other_words", features.Row: "rows"} {
		b.Name(name+"."+table, in[role])
	}
	return in
}

func (in *slotInputs) feed(p *packedSlots) {
	for role := range in {
		in[role].Feed(&p[role])
	}
}

// sceneInputs is a packedScenes, as a program's inputs.
type sceneInputs struct {
	count, rows *ml.Dim
	slots       *slotInputs
	edges       [features.EdgeTypes]ml.Sparse
	scenes      ml.Segments
	kinds       *ml.PairKinds
}

func (m *Model) newSceneInputs(b *nn.Builder) *sceneInputs {
	in := &sceneInputs{count: ml.Variable(), rows: ml.Variable()}
	in.slots, in.scenes = m.newSlotInputs(b, "rows", in.rows, in.rows), b.Segments(in.count, in.rows)
	b.Name("scenes.rows", in.scenes)
	for edge := range in.edges {
		in.edges[edge] = b.Sparse(in.rows, in.rows)
		b.Name("rows."+senders[edge], in.edges[edge])
	}
	if m.Config.has("bias") {
		in.kinds = b.PairKinds(features.PairKinds)
		b.Name("scenes.kinds", in.kinds)
	}
	return in
}

func (in *sceneInputs) feed(p *packedScenes) {
	in.slots.feed(&p.slots)
	in.scenes.Feed(p.offsets)
	for edge := range in.edges {
		in.edges[edge].Feed(&p.edges[edge])
	}
	if in.kinds != nil {
		in.kinds.Feed(p.kinds, p.kindOffsets)
	}
}

// choiceInputs is a packedChoices, as a program's inputs.
type choiceInputs struct {
	draftCount, stepRows *ml.Dim
	steps, options       *slotInputs
	drafts, byScene      ml.Segments
	asked, owners        ml.Sparse
	targets              tensor
}

func (m *Model) newChoiceInputs(b *nn.Builder, scenes, rows *ml.Dim) *choiceInputs {
	drafts, steps, questions, options := ml.Variable(), ml.Variable(), ml.Variable(), ml.Variable()
	in := &choiceInputs{
		draftCount: drafts, stepRows: steps,
		steps: m.newSlotInputs(b, "steps", steps, rows), options: m.newSlotInputs(b, "options", options, rows),
		drafts: b.Segments(drafts, steps), byScene: b.Segments(scenes, steps),
		asked: b.Sparse(questions, steps), owners: b.Sparse(questions, options), targets: b.Input(questions, 1),
	}
	b.Name("drafts.steps", in.drafts)
	b.Name("scenes.steps", in.byScene)
	b.Name("questions.step", in.asked)
	b.Name("questions.options", in.owners)
	return in
}

func (in *choiceInputs) feed(p *packedChoices) {
	in.steps.feed(&p.steps)
	in.options.feed(&p.options)
	in.drafts.Feed(p.drafts)
	in.byScene.Feed(p.byScene)
	in.asked.Feed(&p.asked)
	in.owners.Feed(&p.owners)
	ml.Feed(in.targets, p.targets)
}
