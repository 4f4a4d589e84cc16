package katana

import (
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// graphInputs is a data.Batch, as a program's inputs.
type graphInputs struct {
	graphs, nodes       *program.Dim
	members, kin, types program.Relation
	rounds              [2]messageInputs
	live                tensor
	keys                tensor // dropout's, one per node; set in training alone
}

type messageInputs struct {
	senders, inboxes program.Relation
	degrees          tensor
	ends             []*program.Dim
}

func (m *Model) newGraphInputs(b *nn.Builder) *graphInputs {
	g, groups := &graphInputs{graphs: program.Variable(), nodes: program.Variable()}, program.Variable()
	g.members = b.Relation(g.graphs, g.nodes)
	g.kin = b.Relation(g.nodes, groups)
	g.types = b.Relation(groups, program.Fixed(m.Vocabulary.NodeTypes.Len()))
	g.live = b.Input(program.Fixed(1), 1)
	b.Name("graphs.nodes", g.members)
	b.Name("nodes.kin", g.kin)
	b.Name("kin.type", g.types)
	for round, name := range [len(g.rounds)]string{"first_round", "later_rounds"} {
		ends := make([]*program.Dim, data.EdgeTypes)
		for t := range ends {
			ends[t] = program.Variable()
		}
		messages := ends[len(ends)-1]
		g.rounds[round] = messageInputs{b.Relation(messages, g.nodes), b.Relation(g.nodes, messages), b.Input(messages, 1), ends}
		b.Name(name+".senders", g.rounds[round].senders)
		b.Name(name+".inboxes", g.rounds[round].inboxes)
		b.Name(name+".degrees", g.rounds[round].degrees)
		b.Name(name+".ends", messages)
	}
	return g
}

func (g *graphInputs) feed(batch *data.Batch) {
	g.members.Feed(&batch.Members)
	g.kin.Feed(&batch.Kin)
	g.types.Feed(&batch.Types)
	program.Feed(g.live, batch.Members.Offsets[batch.Members.Len():])
	g.rounds[0].feed(&batch.First)
	g.rounds[1].feed(&batch.Later)
}

func (m messageInputs) feed(messages *data.Messages) {
	for t, end := range messages.Ends {
		m.ends[t].Set(end)
	}
	m.senders.Feed(&messages.Senders)
	m.inboxes.Feed(&messages.Inboxes)
	program.Feed(m.degrees, messages.Degrees)
}

// choiceInputs is a packedChoices, as a program's inputs.
type choiceInputs struct {
	location, op, editType, valueWord, valueNode program.Relation
	hasType                                      tensor
	values, siblings                             struct{ nodes, owners program.Relation }
	targets                                      [stages]tensor
}

func (m *Model) newChoiceInputs(b *nn.Builder, rows, nodes *program.Dim) *choiceInputs {
	c := &choiceInputs{
		location:  b.Relation(rows, nodes),
		op:        b.Relation(rows, program.Fixed(operations)),
		editType:  b.Relation(rows, program.Fixed(m.Vocabulary.EditTypes.Len())),
		valueWord: b.Relation(rows, program.Fixed(m.Vocabulary.Values.Len())),
		valueNode: b.Relation(rows, nodes),
		hasType:   b.Input(rows, 1),
	}
	values, siblings := program.Variable(), program.Variable()
	c.values.nodes, c.values.owners = b.Relation(values, nodes), b.Relation(rows, values)
	c.siblings.nodes, c.siblings.owners = b.Relation(siblings, nodes), b.Relation(rows, siblings)
	for s := range c.targets {
		c.targets[s] = b.Input(rows, 1)
	}
	for name, input := range map[string]any{
		"edits.location": c.location, "edits.op": c.op, "edits.type": c.editType, "edits.has_type": c.hasType,
		"edits.value_word": c.valueWord, "edits.value_node": c.valueNode,
		"edits.values": c.values.owners, "values.node": c.values.nodes, "edits.siblings": c.siblings.owners, "siblings.node": c.siblings.nodes,
	} {
		b.Name(name, input)
	}
	return c
}

func (c *choiceInputs) feed(p *packedChoices) {
	c.location.Feed(&p.location)
	c.op.Feed(&p.op)
	c.editType.Feed(&p.editType)
	c.valueWord.Feed(&p.valueWord)
	c.valueNode.Feed(&p.valueNode)
	program.Feed(c.hasType, p.hasType)
	c.values.nodes.Feed(&p.values.nodes)
	c.values.owners.Feed(&p.values.owners)
	c.siblings.nodes.Feed(&p.siblings.nodes)
	c.siblings.owners.Feed(&p.siblings.owners)
	for s, target := range c.targets {
		program.Feed(target, p.targets[s])
	}
}
