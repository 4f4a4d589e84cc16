package katana

import (
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// graphInputs is a data.Batch, as a program's inputs.
type graphInputs struct {
	graphs, nodes                      *program.Dim
	inboxEnds                          []*program.Dim
	members, types, senders, receivers program.Relation
	degrees                            tensor
	keys                               tensor // dropout's, one per node; set in training alone
}

func (m *Model) newGraphInputs(b *nn.Builder) *graphInputs {
	g := &graphInputs{graphs: program.Variable(), nodes: program.Variable()}
	for range data.EdgeTypes {
		g.inboxEnds = append(g.inboxEnds, program.Variable())
	}
	inboxes := g.inboxEnds[data.EdgeTypes-1]
	g.members = b.Relation(g.graphs, g.nodes)
	g.types = b.Relation(g.nodes, program.Fixed(m.Vocabulary.NodeTypes.Len()))
	g.senders = b.Relation(inboxes, g.nodes)
	g.receivers = b.Relation(inboxes, g.nodes)
	g.degrees = b.Input(inboxes, 1)
	return g
}

func (g *graphInputs) feed(batch *data.Batch) {
	for t, end := range batch.InboxEnds {
		g.inboxEnds[t].Set(end)
	}
	g.members.Feed(&batch.Members)
	g.types.Feed(&batch.Types)
	g.senders.Feed(&batch.Senders)
	g.receivers.Feed(&batch.Receivers)
	program.Feed(g.degrees, batch.Degrees)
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
