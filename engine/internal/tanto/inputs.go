package tanto

import (
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/scene"
)

// slotInputs is a packedSlots, as a program's inputs.
type slotInputs [scene.Roles]program.Relation

func (m *Model) newSlotInputs(b *nn.Builder, slots, rows *program.Dim) *slotInputs {
	words := program.Fixed(m.Vocabulary.WordRows())
	return &slotInputs{
		scene.Feature:   b.Relation(slots, program.Fixed(m.Vocabulary.FeatureRows())),
		scene.Word:      b.Relation(slots, words),
		scene.OtherWord: b.Relation(slots, words),
		scene.Row:       b.Relation(slots, rows),
	}
}

func (in *slotInputs) feed(p *packedSlots) {
	for role := range in {
		in[role].Feed(&p[role])
	}
}

// sceneInputs is a packedScenes, as a program's inputs.
type sceneInputs struct {
	count, rows *program.Dim
	slots       *slotInputs
	edges       [scene.EdgeTypes]program.Relation
	scenes      program.Segments
	kinds       *program.PairKinds
}

func (m *Model) newSceneInputs(b *nn.Builder) *sceneInputs {
	in := &sceneInputs{count: program.Variable(), rows: program.Variable()}
	in.slots, in.scenes = m.newSlotInputs(b, in.rows, in.rows), b.Segments(in.count, in.rows)
	for edge := range in.edges {
		in.edges[edge] = b.Relation(in.rows, in.rows)
	}
	if m.Config.has("bias") {
		in.kinds = b.PairKinds(scene.PairKinds)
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
	stepRows        *program.Dim
	steps, options  *slotInputs
	drafts, byScene program.Segments
	asked, owners   program.Relation
	targets         tensor
}

func (m *Model) newChoiceInputs(b *nn.Builder, scenes, rows *program.Dim) *choiceInputs {
	steps, questions, options := program.Variable(), program.Variable(), program.Variable()
	return &choiceInputs{
		stepRows: steps, steps: m.newSlotInputs(b, steps, rows), options: m.newSlotInputs(b, options, rows),
		drafts: b.Segments(program.Variable(), steps), byScene: b.Segments(scenes, steps),
		asked: b.Relation(questions, steps), owners: b.Relation(questions, options), targets: b.Input(questions, 1),
	}
}

func (in *choiceInputs) feed(p *packedChoices) {
	in.steps.feed(&p.steps)
	in.options.feed(&p.options)
	in.drafts.Feed(p.drafts)
	in.byScene.Feed(p.byScene)
	in.asked.Feed(&p.asked)
	in.owners.Feed(&p.owners)
	program.Feed(in.targets, p.targets)
}
