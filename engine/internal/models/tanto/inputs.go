package tanto

import (
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// bagInputs is a packedBags, as a program's inputs.
type bagInputs [features.Tables]ml.Sparse

func (m *Model) newBagInputs(b *nn.Builder, name string, bags, rows *ml.Dim) *bagInputs {
	featureRows, wordRows := m.Sizes()
	words := ml.Fixed(wordRows)
	in := &bagInputs{
		features.Feature:   b.Sparse(bags, ml.Fixed(featureRows)),
		features.Word:      b.Sparse(bags, words),
		features.OtherWord: b.Sparse(bags, words),
		features.Row:       b.Sparse(bags, rows),
	}
	for table, tableName := range [features.Tables]string{features.Feature: "features", features.Word: "words", features.OtherWord: "other_words", features.Row: "rows"} {
		b.Name(name+"."+tableName, in[table])
	}
	return in
}

func (in *bagInputs) feed(p *packedBags) {
	for table := range in {
		in[table].Feed(&p[table])
	}
}

// graphInputs is a packedGraphs, as a program's inputs.
type graphInputs struct {
	count, rows *ml.Dim
	bags        *bagInputs
	edges       [edgeTypes]ml.Sparse
	graphs      ml.Segments
	kinds       *ml.PairKinds
}

func (m *Model) newGraphInputs(b *nn.Builder) *graphInputs {
	in := &graphInputs{count: ml.Variable(), rows: ml.Variable()}
	in.bags, in.graphs = m.newBagInputs(b, "rows", in.rows, in.rows), b.Segments(in.count, in.rows)
	b.Name("scenes.rows", in.graphs)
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

func (in *graphInputs) feed(p *packedGraphs) {
	in.bags.feed(&p.bags)
	in.graphs.Feed(p.offsets)
	for edge := range in.edges {
		in.edges[edge].Feed(&p.edges[edge])
	}
	if in.kinds != nil {
		in.kinds.Feed(p.kinds, p.kindOffsets)
	}
}

// choiceInputs is a packedChoices, as a program's inputs.
type choiceInputs struct {
	editCount, stepRows *ml.Dim
	steps, options      *bagInputs
	edits, byGraph      ml.Segments
	scored, owners      ml.Sparse
	targets             tensor
}

func (m *Model) newChoiceInputs(b *nn.Builder, graphs, rows *ml.Dim) *choiceInputs {
	edits, steps, choices, options := ml.Variable(), ml.Variable(), ml.Variable(), ml.Variable()
	in := &choiceInputs{
		editCount: edits, stepRows: steps,
		steps: m.newBagInputs(b, "steps", steps, rows), options: m.newBagInputs(b, "options", options, rows),
		edits: b.Segments(edits, steps), byGraph: b.Segments(graphs, steps),
		scored: b.Sparse(choices, steps), owners: b.Sparse(choices, options), targets: b.Input(choices, 1),
	}
	// Exported files have these names, so they stay.
	b.Name("drafts.steps", in.edits)
	b.Name("scenes.steps", in.byGraph)
	b.Name("questions.step", in.scored)
	b.Name("questions.options", in.owners)
	return in
}

func (in *choiceInputs) feed(p *packedChoices) {
	in.steps.feed(&p.steps)
	in.options.feed(&p.options)
	in.edits.Feed(p.edits)
	in.byGraph.Feed(p.byGraph)
	in.scored.Feed(&p.scored)
	in.owners.Feed(&p.owners)
	ml.Feed(in.targets, p.targets)
}
