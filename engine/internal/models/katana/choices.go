package katana

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/ml"
)

// choices is an edit as the class chosen at each stage:
//
//	location  a node of the graph
//	op        a data.Op
//	type      a number of Vocabulary.EditTypes
//	value     a number of Vocabulary.Values, or past those a value node
//	sibling   0 for the first place, or 1 + the left sibling's rank among the location's children
type choices [stages]int32

// skipped marks a stage that the edit does not need, or has not reached.
const skipped = -1

var noChoices = choices{skipped, skipped, skipped, skipped, skipped}

func (c choices) op() data.Op { return data.Op(max(c[opStage], 0)) }

// needs says whether an edit of c's kind makes a choice at the stage.
func (c choices) needs(s stage) bool {
	switch op := c.op(); s {
	case typeStage:
		return op == data.AddNode || op == data.RepType
	case valueStage:
		return op == data.AddNode || op == data.RepVal
	case siblingStage:
		return op == data.AddNode
	}
	return true
}

// places appends the choices of where to insert under a node: the node itself, which means
// before its first child, and then each child, which means after it.
func places(list []int32, g *data.Graph, node int32) []int32 {
	list = append(list, node)
	first := len(list)
	for _, edge := range g.Edges {
		if edge.Type == data.ChildEdge && edge.Source == node {
			list = append(list, edge.Target)
		}
	}
	slices.Sort(list[first:])
	return list
}

func firstValueNode(g *data.Graph) int { return len(g.Types) - len(g.Values) }

// label turns a graph's true edit into choices. A value that the graph has is
// taken from there, even if the vocabulary has it too.
func (m *Model) label(g *data.Graph) choices {
	c, edit := noChoices, g.Edit
	c[opStage] = int32(edit.Op)
	if edit.Op != data.None {
		c[locationStage] = int32(edit.Node)
	}
	if c.needs(typeStage) {
		c[typeStage] = m.Vocabulary.EditTypes.Number(edit.Type)
	}
	if c.needs(valueStage) {
		c[valueStage] = m.Vocabulary.Values.Number(edit.Value)
		if local := slices.Index(g.Values, edit.Value); local >= 0 {
			c[valueStage] = int32(m.Vocabulary.Values.Len() + local)
		}
	}
	if c.needs(siblingStage) {
		var onStack [32]int32
		c[siblingStage] = int32(max(0, slices.Index(places(onStack[:0], g, c[locationStage]), int32(edit.Sibling))))
	}
	return c
}

// edit is the inverse of label, for the choices made so far. An unknown word is left empty.
func (s *graphSearch) edit(c choices) data.Edit {
	m, g := s.model, s.graph
	edit := data.Edit{Op: c.op(), Node: int(c[locationStage]), Sibling: -1}
	if c[typeStage] > data.Unknown {
		edit.Type = m.Vocabulary.EditTypes.Word(int(c[typeStage]))
	}
	if value, words := int(c[valueStage]), m.Vocabulary.Values.Len(); value >= words {
		edit.Value = g.Values[value-words]
	} else if value > data.Unknown {
		edit.Value = m.Vocabulary.Values.Word(value)
	}
	if c[siblingStage] > 0 {
		edit.Sibling = int(s.children[edit.Node][c[siblingStage]-1])
	}
	return edit
}

// packedChoices holds one row per edit: what the decoder takes in, what its
// pointers choose among, and the targets.
type packedChoices struct {
	location, op, editType, valueWord, valueNode ml.CSR
	hasType                                      []float32
	values, siblings                             candidates
	targets                                      [stages][]int32
	places                                       []int32
}

// candidates are the nodes that a pointer scores.
type candidates struct {
	nodes  ml.CSR // each candidate to its node
	owners ml.CSR // each row to its candidates
}

func (c *candidates) add(node int32) {
	c.owners.Sources = append(c.owners.Sources, int32(len(c.nodes.Sources)))
	c.nodes.AddRow(node)
}

func (p *packedChoices) reset() {
	for _, links := range []*ml.CSR{
		&p.location, &p.op, &p.editType, &p.valueWord, &p.valueNode,
		&p.values.nodes, &p.values.owners, &p.siblings.nodes, &p.siblings.owners,
	} {
		links.Reset()
	}
	p.hasType = p.hasType[:0]
	for s := range p.targets {
		p.targets[s] = p.targets[s][:0]
	}
}

// add appends an edit of a graph whose nodes start at firstNode in the batch.
func (p *packedChoices) add(m *Model, g *data.Graph, firstNode int32, c choices) {
	addChoice := func(links *ml.CSR, choice, offset int32) {
		if choice < 0 {
			links.AddRow()
		} else {
			links.AddRow(choice + offset)
		}
	}
	addChoice(&p.location, c[locationStage], firstNode)
	addChoice(&p.op, c[opStage], 0)
	addChoice(&p.editType, c[typeStage], 0)
	p.hasType = append(p.hasType, float32(min(c[typeStage]+1, 1)))

	valueNodes := firstNode + int32(firstValueNode(g))
	word, local := c[valueStage], c[valueStage]-int32(m.Vocabulary.Values.Len())
	if local >= 0 {
		word = skipped
	}
	addChoice(&p.valueWord, word, 0)
	addChoice(&p.valueNode, local, valueNodes)

	if c.needs(valueStage) {
		for v := range int32(len(g.Values)) {
			p.values.add(valueNodes + v)
		}
	}
	p.values.owners.AddRow()
	if c.needs(siblingStage) {
		p.places = places(p.places[:0], g, c[locationStage])
		for _, node := range p.places {
			p.siblings.add(firstNode + node)
		}
	}
	p.siblings.owners.AddRow()

	for s, choice := range c {
		p.targets[s] = append(p.targets[s], choice)
	}
}

// finish pads the rows and both kinds of candidates to the given numbers, and builds the transposes.
func (p *packedChoices) finish(m *Model, nodes, rows, values, siblings int) {
	for len(p.hasType) < rows {
		p.add(m, &data.Graph{}, 0, noChoices)
	}
	p.location.Finish(nodes)
	p.op.Finish(operations)
	p.editType.Finish(m.Vocabulary.EditTypes.Len())
	p.valueWord.Finish(m.Vocabulary.Values.Len())
	p.valueNode.Finish(nodes)
	p.values.finish(nodes, values)
	p.siblings.finish(nodes, siblings)
}

func (c *candidates) finish(nodes, count int) {
	c.nodes.Pad(count)
	c.nodes.Finish(nodes)
	c.owners.Finish(c.nodes.Len())
}
