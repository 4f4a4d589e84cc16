package katana

import (
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/jobs"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Searcher finds the edits of graphs. It is safe for concurrent use.
type Searcher struct {
	model *Model
	// score fills a search's scores.
	score    func(*search) error
	programs []*stageProgram
}

// classScores are those of one choice, and the logarithm of their softmax's denominator.
type classScores struct {
	scores []float32
	logSum float32
}

// stageProgram is the training network, cut down to what one stage's scores need.
type stageProgram struct {
	model  *Model
	at     stage
	run    *program.Executable
	scores program.Scores
	target tensor
	logSum tensor
	// The encoder computes nodes and state; the later stages are fed them.
	nodes, state tensor
	graphs       *graphInputs
	choices      *choiceInputs

	batch  data.Batch
	packed packedChoices
	// Room for what goes to and comes from the device.
	nodeRows, stateRows, dense, ragged, logSums []float32
}

// NewSearcher binds the model and its weights to a device. Searches that are at the same stage share a batch.
func (m *Model) NewSearcher(device program.Device, weights *program.Buffer, lane *jobs.Lane) *Searcher {
	var queues [stages]*jobs.Queue[*search]
	s := &Searcher{model: m, score: func(q *search) error { return queues[q.at].Do(q) }}
	for at := range stages {
		b, p := nn.NewBuilder(weights, false), &stageProgram{model: m, at: at}
		if at == locationStage {
			p.graphs, queues[at] = m.newGraphInputs(b), jobs.NewQueue(lane, p.encode)
			p.nodes, p.state = m.encode(b, p.graphs, 0)
			p.scores, p.target = m.locate(b, p.nodes, p.state, p.graphs.members), b.Input(p.graphs.graphs, 1)
		} else {
			p.nodes, p.state = b.Input(program.Variable(), m.Config.Width), b.Input(program.Variable(), m.Config.Width)
			p.choices, queues[at] = m.newChoiceInputs(b, p.state.Rows, p.nodes.Rows), jobs.NewQueue(lane, p.decode)
			p.scores, p.target = m.decode(b, p.nodes, p.state, p.choices)[at], p.choices.targets[at]
		}
		_, p.logSum = b.SoftmaxLoss(p.scores, p.target)
		b.Keep(p.nodes, p.state, p.logSum, p.scores.Dense, p.scores.Ragged)
		p.run, s.programs = b.Compile(device), append(s.programs, p)
	}
	return s
}

// Close frees the programs' memory.
func (s *Searcher) Close() {
	for _, p := range s.programs {
		p.run.Close()
	}
}

func (p *stageProgram) encode(searches []*search) (err error) {
	samples := make([]*data.Sample, len(searches))
	for i, s := range searches {
		samples[i] = s.sample
	}
	p.batch.Pack(samples, p.model.Vocabulary)
	p.batch.Finish(p.batch.Shape())
	p.graphs.feed(&p.batch)
	program.Feed(p.target, slices.Repeat([]int32{skipped}, len(searches)))
	if err := p.score(searches, p.batch.Members.Offsets); err != nil {
		return err
	}
	if p.nodeRows, err = p.run.Read(p.nodes, p.nodeRows); err != nil {
		return err
	}
	if p.stateRows, err = p.run.Read(p.state, p.stateRows); err != nil {
		return err
	}
	width, starts := p.model.Config.Width, p.batch.Members.Offsets
	for i, s := range searches {
		s.nodes = slices.Clone(p.nodeRows[int(starts[i])*width : int(starts[i+1])*width])
		s.state = slices.Clone(p.stateRows[i*width:][:width])
	}
	return nil
}

func (p *stageProgram) decode(searches []*search) error {
	p.packed.reset()
	p.nodeRows, p.stateRows = p.nodeRows[:0], p.stateRows[:0]
	nodes := 0
	for _, s := range searches {
		for _, h := range s.choosing {
			p.packed.add(p.model, s.graph, int32(nodes), h.choices)
			p.stateRows = append(p.stateRows, s.state...)
		}
		p.nodeRows, nodes = append(p.nodeRows, s.nodes...), nodes+len(s.graph.Types)
	}
	p.packed.finish(p.model, nodes, 0, 0, 0)
	program.Feed(p.nodes, p.nodeRows)
	program.Feed(p.state, p.stateRows)
	p.choices.feed(&p.packed)
	return p.score(searches, p.packed.candidatesAt(p.at).owners.Offsets)
}

// score runs the program. The offsets cut its ragged scores, if it has any.
func (p *stageProgram) score(searches []*search, offsets []int32) error {
	err := p.run.Run()
	read := func(t tensor, into *[]float32) {
		if t != nil && err == nil {
			*into, err = p.run.Read(t, *into)
		}
	}
	read(p.scores.Dense, &p.dense)
	read(p.scores.Ragged, &p.ragged)
	if read(p.logSum, &p.logSums); err != nil {
		return err
	}
	row := 0
	for _, s := range searches {
		for range s.choosing {
			s.scores = append(s.scores, classScores{p.scores.Row(row, p.dense, p.ragged, offsets), p.logSums[row]})
			row++
		}
	}
	return nil
}

func (c classScores) finite() bool { return math.Abs(float64(c.logSum)) <= math.MaxFloat32 }
