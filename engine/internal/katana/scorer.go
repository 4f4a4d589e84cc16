package katana

import (
	"errors"
	"math"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Searcher runs the model on one graph at a time, a stage at a time. Each stage
// is the training network, cut down to what its scores need.
type Searcher struct {
	model    *Model
	programs [stages]stageProgram

	graphInputs *graphInputs
	graph       *data.Graph
	children    [][]int32 // of each node, in order
	batch       data.Batch
	choices     packedChoices
	// The encoder's results, on their way to the later stages.
	nodes, state []float32
}

type stageProgram struct {
	run    *program.Executable
	scores program.Scores
	target tensor
	logSum tensor
	// The encoder computes nodes and state; the later stages are fed them.
	nodes, state tensor
	choices      *choiceInputs
}

// NewSearcher binds the model and its weights to a device.
func (m *Model) NewSearcher(device program.Device, weights *program.Buffer) *Searcher {
	s := &Searcher{model: m}
	for at := range stages {
		b, p := nn.NewBuilder(weights, false), &s.programs[at]
		if at == locationStage {
			s.graphInputs = m.newGraphInputs(b)
			p.nodes, p.state = m.encode(b, s.graphInputs, 0)
			p.scores, p.target = m.locate(b, p.nodes, p.state, s.graphInputs.members), b.Input(s.graphInputs.graphs, 1)
		} else {
			p.nodes, p.state = b.Input(program.Variable(), m.Config.Width), b.Input(program.Variable(), m.Config.Width)
			p.choices = m.newChoiceInputs(b, p.state.Rows, p.nodes.Rows)
			p.scores, p.target = m.decode(b, p.nodes, p.state, p.choices)[at], p.choices.targets[at]
		}
		_, p.logSum = b.SoftmaxLoss(p.scores, p.target)
		for _, t := range []tensor{p.nodes, p.state, p.logSum, p.scores.Dense, p.scores.Ragged} {
			if t != nil {
				b.Keep(t)
			}
		}
		p.run = b.Compile(device)
	}
	return s
}

// Close frees the programs' memory.
func (s *Searcher) Close() {
	for _, p := range s.programs {
		p.run.Close()
	}
}

// score returns, for each partial edit, the log-probability of each class of the stage.
func (s *Searcher) score(at stage, open []hypothesis) ([][]float32, error) {
	p := &s.programs[at]
	if at == locationStage {
		return s.encode(p)
	}
	s.choices.reset()
	var states []float32
	for _, h := range open {
		s.choices.add(s.model, s.graph, 0, h.choices)
		states = append(states, s.state...)
	}
	s.choices.finish(s.model, len(s.graph.Types), 0, 0, 0)
	program.Feed(p.nodes, s.nodes)
	program.Feed(p.state, states)
	p.choices.feed(&s.choices)
	if at == valueStage {
		return p.logProbabilities(s.choices.values.owners.Offsets)
	}
	return p.logProbabilities(s.choices.siblings.owners.Offsets)
}

func (s *Searcher) encode(p *stageProgram) (scores [][]float32, err error) {
	s.batch.Pack([]*data.Sample{data.NewSample(s.graph, s.model.Vocabulary)}, s.model.Vocabulary)
	s.batch.Finish(s.batch.Shape())
	s.graphInputs.feed(&s.batch)
	program.Feed(p.target, []int32{skipped})
	if scores, err = p.logProbabilities(s.batch.Members.Offsets); err != nil {
		return nil, err
	}
	if s.nodes, err = p.run.Read(p.nodes, s.nodes); err != nil {
		return nil, err
	}
	s.state, err = p.run.Read(p.state, s.state)
	return scores, err
}

// logProbabilities runs the program. The offsets cut its ragged scores, if it has any.
func (p *stageProgram) logProbabilities(offsets []int32) ([][]float32, error) {
	err := p.run.Run()
	read := func(t tensor) (values []float32) {
		if t != nil && err == nil {
			values, err = p.run.Read(t, nil)
		}
		return values
	}
	dense, ragged, logSums := read(p.scores.Dense), read(p.scores.Ragged), read(p.logSum)
	if err != nil {
		return nil, err
	}
	rows := make([][]float32, len(logSums))
	classes := len(dense) / len(rows)
	for i, logSum := range logSums {
		if math.IsNaN(float64(logSum)) || math.IsInf(float64(logSum), 0) {
			return nil, errors.New("the model's scores are not finite: its weights are damaged")
		}
		rows[i] = dense[i*classes : (i+1)*classes : (i+1)*classes]
		if p.scores.Ragged != nil {
			rows[i] = append(rows[i], ragged[offsets[i]:offsets[i+1]]...)
		}
		for class := range rows[i] {
			rows[i][class] -= logSum
		}
	}
	return rows, nil
}
