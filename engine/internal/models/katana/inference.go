package katana

import (
	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// inference is a program that scores choices. It has the encoder, the decoder, or both.
type inference struct {
	model  *Model
	scores [stages]ml.Scores
	// nodes and states are the encoder's results, or else the inputs of the two memories.
	nodes, states           tensor
	nodeMemory, stateMemory *search.Memory

	graphs  *graphInputs
	choices *choiceInputs
	owners  ml.Sparse // each partial edit's graph

	packedGraphs  data.Batch
	packedChoices packedChoices
	packedOwners  ml.CSR
}

func (p *inference) addEncoder(b *nn.Builder) {
	p.graphs = p.model.newGraphInputs(b)
	p.nodes, p.states = p.model.encode(b, p.graphs, 0)
}

func (p *inference) addMemory(b *nn.Builder) {
	like := []tensor{b.Input(ml.Variable(), p.model.Config.Width)} // only its width is used
	p.nodeMemory, p.stateMemory = search.NewMemory(b, like, ml.Variable()), search.NewMemory(b, like, ml.Variable())
	p.nodes, p.states = p.nodeMemory.Inputs[0], p.stateMemory.Inputs[0]
}

func (p *inference) addDecoder(b *nn.Builder) {
	edits := ml.Variable()
	p.choices, p.owners = p.model.newChoiceInputs(b, edits, p.nodes.Rows()), b.Sparse(edits, p.states.Rows())
	b.Name("edits.graph", p.owners)
	p.scores = p.model.decode(b, p.nodes, b.Gather(p.states, p.owners), p.choices)
}

func (p *inference) addLocator(b *nn.Builder) {
	p.scores[locationStage] = p.model.locate(b, p.nodes, p.states, p.graphs.members)
}

func (p *inference) addExport(b *nn.Builder) {
	p.addEncoder(b)
	p.addDecoder(b)
	p.addLocator(b)
	b.Output("location_scores", p.scores[locationStage].Ragged)
	b.Output("op_scores", p.scores[opStage].Dense)
	b.Output("type_scores", p.scores[typeStage].Dense)
	b.Output("value_word_scores", p.scores[valueStage].Dense)
	b.Output("value_node_scores", p.scores[valueStage].Ragged)
	b.Output("sibling_scores", p.scores[siblingStage].Ragged)
}

// Export adds the encoder and every head.
func (m *Model) Export(b *nn.Builder) { (&inference{model: m}).addExport(b) }

// compileStage returns the function that fills a search's scores. On a device the encoder runs at the first stage alone.
func (m *Model) compileStage(r *search.Runtime, at stage) func(*graphSearch) error {
	p, b := &inference{model: m}, r.NewBuilder()
	var encoded []tensor
	switch {
	case r.IsExternal():
		p.addExport(b)
	case at == locationStage:
		p.addEncoder(b)
		p.addLocator(b)
		encoded = []tensor{p.nodes, p.states}
	default:
		p.addMemory(b)
		p.addDecoder(b)
	}
	rows := p.states.Rows()
	if at != locationStage {
		rows = p.choices.hasType.Rows()
	}
	head := r.NewHead(b, p.scores[at], rows)
	feed := func(searches []*graphSearch) {
		p.feed(searches)
		head.Feed()
	}
	collect := func(searches []*graphSearch, outputs search.Outputs) {
		row := 0
		for i, s := range searches {
			for range s.active {
				s.scores = append(s.scores, head.Softmax(row, outputs))
				row++
			}
			if encoded != nil {
				starts := p.packedGraphs.Members.Offsets
				s.nodes = search.Cut(outputs, encoded[:1], starts[i], starts[i+1])
				s.state = search.Cut(outputs, encoded[1:], int32(i), int32(i+1))
			}
		}
	}
	return search.Program[*graphSearch]{Builder: b, Wanted: append(head.Tensors(), encoded...), Feed: feed, Collect: collect}.Compile(r)
}

func (p *inference) feed(searches []*graphSearch) {
	if p.graphs != nil {
		samples := make([]*data.Sample, len(searches))
		for i, s := range searches {
			samples[i] = s.sample
		}
		p.packedGraphs.Pack(samples, p.model.Vocabulary)
		p.packedGraphs.Finish(p.packedGraphs.Shape())
		p.graphs.feed(&p.packedGraphs)
	} else {
		p.nodeMemory.Feed(len(searches), func(i int) search.Encoded { return searches[i].nodes })
		p.stateMemory.Feed(len(searches), func(i int) search.Encoded { return searches[i].state })
	}
	if p.choices == nil {
		return
	}
	p.packedChoices.reset()
	p.packedOwners.Reset()
	nodes := 0
	for i, s := range searches {
		for _, c := range s.active {
			p.packedChoices.add(p.model, s.graph, int32(nodes), c)
			p.packedOwners.AddRow(int32(i))
		}
		nodes += len(s.graph.Types)
	}
	p.packedChoices.finish(p.model, nodes, 0, 0, 0)
	p.packedOwners.Finish(len(searches))
	p.choices.feed(&p.packedChoices)
	p.owners.Feed(&p.packedOwners)
}
