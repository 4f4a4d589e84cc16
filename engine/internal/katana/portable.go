package katana

import (
	"sync"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// portable is the encoder and every head in one program, for another runtime.
type portable struct {
	*program.Portable
	model   *Model
	graphs  *graphInputs
	choices *choiceInputs
	owners  program.Relation // each partial edit's graph
	scores  [stages]program.Scores
}

func (m *Model) newPortable(weights []float32) *portable {
	b, edits := nn.NewBuilder(nil, false), program.Variable()
	p := &portable{model: m, graphs: m.newGraphInputs(b)}
	p.choices, p.owners = m.newChoiceInputs(b, edits, p.graphs.nodes), b.Relation(edits, p.graphs.graphs)
	b.Name("edits.graph", p.owners)
	nodes, graphs := m.encode(b, p.graphs, 0)
	p.scores = m.decode(b, nodes, b.Gather(graphs, p.owners), p.choices)
	p.scores[locationStage] = m.locate(b, nodes, graphs, p.graphs.members)
	p.Portable = b.Portable(map[string]tensor{
		"location_scores":   p.scores[locationStage].Ragged,
		"op_scores":         p.scores[opStage].Dense,
		"type_scores":       p.scores[typeStage].Dense,
		"value_word_scores": p.scores[valueStage].Dense,
		"value_node_scores": p.scores[valueStage].Ragged,
		"sibling_scores":    p.scores[siblingStage].Ragged,
	}, weights)
	return p
}

// Portable returns the network for another runtime.
func (m *Model) Portable(weights []float32) *program.Portable { return m.newPortable(weights).Portable }

// NewRelay returns a searcher that has another runtime run the Portable, once for each stage.
func (m *Model) NewRelay(runtime program.Runtime) *Searcher {
	var turn sync.Mutex
	p := m.newPortable(nil)
	return &Searcher{model: m, score: func(s *search) error {
		turn.Lock()
		defer turn.Unlock()
		return p.score(s, runtime)
	}}
}

func (p *portable) score(s *search, runtime program.Runtime) error {
	var (
		batch  data.Batch
		packed packedChoices
		owners data.Links
	)
	batch.Pack([]*data.Sample{s.sample}, p.model.Vocabulary)
	batch.Finish(batch.Shape())
	packed.reset()
	owners.Reset()
	for _, h := range s.choosing {
		packed.add(p.model, s.graph, 0, h.choices)
		owners.AddRow(0)
	}
	packed.finish(p.model, len(s.graph.Types), 0, 0, 0)
	owners.Finish(1)
	p.graphs.feed(&batch)
	p.choices.feed(&packed)
	p.owners.Feed(&owners)
	head, offsets := p.scores[s.at], packed.candidatesAt(s.at).owners.Offsets
	if s.at == locationStage {
		offsets = batch.Members.Offsets
	}
	results, err := p.Run(runtime, head.Dense, head.Ragged)
	if err != nil {
		return err
	}
	for row := range s.choosing {
		scores := head.Row(row, results[head.Dense], results[head.Ragged], offsets)
		s.scores = append(s.scores, classScores{scores, float32(model.LogSumExp(scores))})
	}
	return nil
}
