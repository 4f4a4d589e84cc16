package katana

import (
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// graphInputs is a data.Batch, as a program's inputs.
type graphInputs struct {
	graphs, nodes              *ml.Dim
	members, typeGroups, types ml.Sparse
	rounds                     [2]messageInputs
	live                       tensor
	keys                       tensor // dropout's, one per node; set in training alone
}

type messageInputs struct {
	senders, inboxes ml.Sparse
	degrees          tensor
	ends             []*ml.Dim
}

func (m *Model) newGraphInputs(b *nn.Builder) *graphInputs {
	g, groups := &graphInputs{graphs: ml.Variable(), nodes: ml.Variable()}, ml.Variable()
	g.members = b.Sparse(g.graphs, g.nodes)
	g.typeGroups = b.Sparse(g.nodes, groups)
	g.types = b.Sparse(groups, ml.Fixed(m.Vocabulary.NodeTypes.Len()))
	g.live = b.Input(ml.Fixed(1), 1)
	b.Name("graphs.nodes", g.members)
	// Exported ONNX files have these names. In them, "kin" is a group of nodes of one type.
	b.Name("nodes.kin", g.typeGroups)
	b.Name("kin.type", g.types)
	for round, name := range [len(g.rounds)]string{"first_round", "later_rounds"} {
		ends := make([]*ml.Dim, data.EdgeTypes)
		for t := range ends {
			ends[t] = ml.Variable()
		}
		messages := ends[len(ends)-1]
		g.rounds[round] = messageInputs{b.Sparse(messages, g.nodes), b.Sparse(g.nodes, messages), b.Input(messages, 1), ends}
		b.Name(name+".senders", g.rounds[round].senders)
		b.Name(name+".inboxes", g.rounds[round].inboxes)
		b.Name(name+".degrees", g.rounds[round].degrees)
		b.Name(name+".ends", messages)
	}
	return g
}

func (g *graphInputs) feed(batch *data.Batch) {
	g.members.Feed((*ml.CSR)(&batch.Members))
	g.typeGroups.Feed((*ml.CSR)(&batch.TypeGroups))
	g.types.Feed((*ml.CSR)(&batch.Types))
	ml.Feed(g.live, batch.Members.Offsets[batch.Members.Len():])
	g.rounds[0].feed(&batch.First)
	g.rounds[1].feed(&batch.Later)
}

func (m messageInputs) feed(messages *data.Messages) {
	for t, end := range messages.Ends {
		m.ends[t].Set(end)
	}
	m.senders.Feed((*ml.CSR)(&messages.Senders))
	m.inboxes.Feed((*ml.CSR)(&messages.Inboxes))
	ml.Feed(m.degrees, messages.Degrees)
}

// choiceInputs is a packedChoices, as a program's inputs.
type choiceInputs struct {
	location, op, editType, valueWord, valueNode ml.Sparse
	hasType                                      tensor
	values, siblings                             struct{ nodes, owners ml.Sparse }
	targets                                      [stages]tensor
}

func (m *Model) newChoiceInputs(b *nn.Builder, rows, nodes *ml.Dim) *choiceInputs {
	c := &choiceInputs{
		location:  b.Sparse(rows, nodes),
		op:        b.Sparse(rows, ml.Fixed(operations)),
		editType:  b.Sparse(rows, ml.Fixed(m.Vocabulary.EditTypes.Len())),
		valueWord: b.Sparse(rows, ml.Fixed(m.Vocabulary.Values.Len())),
		valueNode: b.Sparse(rows, nodes),
		hasType:   b.Input(rows, 1),
	}
	values, siblings := ml.Variable(), ml.Variable()
	c.values.nodes, c.values.owners = b.Sparse(values, nodes), b.Sparse(rows, values)
	c.siblings.nodes, c.siblings.owners = b.Sparse(siblings, nodes), b.Sparse(rows, siblings)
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
	ml.Feed(c.hasType, p.hasType)
	c.values.nodes.Feed(&p.values.nodes)
	c.values.owners.Feed(&p.values.owners)
	c.siblings.nodes.Feed(&p.siblings.nodes)
	c.siblings.owners.Feed(&p.siblings.owners)
	for s, target := range c.targets {
		ml.Feed(target, p.targets[s])
	}
}
