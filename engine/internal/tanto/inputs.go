package tanto

import (
	scene "github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// slotInputs is a packedSlots, as a program's inputs.
type slotInputs [scene.Roles]program.Relation

func (m *Model) newSlotInputs(b *nn.Builder, name string, slots, rows *program.Dim) *slotInputs {
	words := program.Fixed(m.Vocabulary.WordRows())
	in := &slotInputs{
		scene.Feature:   b.Relation(slots, program.Fixed(m.Vocabulary.FeatureRows())),
		scene.Word:      b.Relation(slots, words),
		scene.OtherWord: b.Relation(slots, words),
		scene.Row:       b.Relation(slots, rows),
	}
	for role, table := range [scene.Roles]string{scene.Feature: "features", scene.Word: "words", scene.OtherWord: "other_words", scene.Row: "rows"} {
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
	count, rows *program.Dim
	slots       *slotInputs
	edges       [scene.EdgeTypes]program.Relation
	scenes      program.Segments
	kinds       *program.PairKinds
}

func (m *Model) newSceneInputs(b *nn.Builder) *sceneInputs {
	in := &sceneInputs{count: program.Variable(), rows: program.Variable()}
	in.slots, in.scenes = m.newSlotInputs(b, "rows", in.rows, in.rows), b.Segments(in.count, in.rows)
	b.Name("scenes.rows", in.scenes)
	for edge := range in.edges {
		in.edges[edge] = b.Relation(in.rows, in.rows)
		b.Name("rows."+senders[edge], in.edges[edge])
	}
	if m.Config.has("bias") {
		in.kinds = b.PairKinds(scene.PairKinds)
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
	stepRows        *program.Dim
	steps, options  *slotInputs
	drafts, byScene program.Segments
	asked, owners   program.Relation
	targets         tensor
}

func (m *Model) newChoiceInputs(b *nn.Builder, scenes, rows *program.Dim) *choiceInputs {
	steps, questions, options := program.Variable(), program.Variable(), program.Variable()
	in := &choiceInputs{
		stepRows: steps, steps: m.newSlotInputs(b, "steps", steps, rows), options: m.newSlotInputs(b, "options", options, rows),
		drafts: b.Segments(program.Variable(), steps), byScene: b.Segments(scenes, steps),
		asked: b.Relation(questions, steps), owners: b.Relation(questions, options), targets: b.Input(questions, 1),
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
	program.Feed(in.targets, p.targets)
}
