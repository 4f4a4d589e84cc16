package katana

import (
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// Loss adds the forward pass to b, with the true choices fed to the decoder.
func (m *Model) Loss(b *nn.Builder, dropout float64) model.Objective {
	g := m.newGraphInputs(b)
	g.keys = b.Input(g.nodes, 1)
	choices := m.newChoiceInputs(b, g.graphs, g.nodes)

	nodes, graphs := m.encode(b, g, dropout)
	scores := m.decode(b, nodes, graphs, choices)
	scores[locationStage] = m.locate(b, nodes, graphs, g.members)
	var (
		sum  tensor
		made []ml.Choice
	)
	for s := range scores {
		loss, _ := b.SoftmaxLoss(scores[s], choices.targets[s])
		if sum != nil {
			loss = b.Add(sum, loss)
		}
		sum, made = loss, append(made, ml.Choice{Scores: scores[s], Targets: choices.targets[s]})
	}
	return model.Objective{Loss: sum, Choices: made, Feed: func(packed model.Batch) {
		p := packed.(*batch)
		g.feed(&p.graphs)
		choices.feed(&p.choices)
		ml.Feed(g.keys, p.keys)
	}}
}
