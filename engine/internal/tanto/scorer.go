package tanto

import (
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/jobs"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Searcher runs the model on scenes: the encoder once for each, and the decoder once for each choice.
// It is safe for concurrent use.
type Searcher struct {
	model *Model
	// encode fills a look's rows, and decode the scores of its open hypotheses.
	encode, decode func(*Look) error
	programs       []*program.Executable
}

// NewSearcher binds the model and its weights to a device. Concurrent searches share batches.
func (m *Model) NewSearcher(device program.Device, weights *program.Buffer, lane *jobs.Lane) *Searcher {
	e, b := &encoder{model: m}, nn.NewBuilder(weights, false)
	e.inputs = m.newSceneInputs(b)
	e.encoded = m.encode(b, e.inputs, &nn.Dropout{})
	b.Keep(e.encoded)
	e.run = b.Compile(device)

	d, b, scenes := &decoder{model: m}, nn.NewBuilder(weights, false), program.Variable()
	d.memory = b.Input(program.Variable(), m.Config.Width)
	d.memoryRows, d.inputs = b.Segments(scenes, d.memory.Rows), m.newChoiceInputs(b, scenes, d.memory.Rows)
	d.scores = m.decode(b, d.memory, d.memoryRows, d.inputs, &nn.Dropout{})
	_, d.logSum = b.SoftmaxLoss(d.scores, d.inputs.targets)
	b.Keep(d.scores.Dense, d.scores.Ragged, d.logSum)
	d.run = b.Compile(device)
	return &Searcher{m, jobs.NewQueue(lane, e.encode).Do, jobs.NewQueue(lane, d.decode).Do, []*program.Executable{e.run, d.run}}
}

// Close frees the programs' memory.
func (s *Searcher) Close() {
	for _, p := range s.programs {
		p.Close()
	}
}

type encoder struct {
	model   *Model
	run     *program.Executable
	inputs  *sceneInputs
	encoded tensor
	scenes  packedScenes
	rows    []float32
}

func (p *packedScenes) pack(m *Model, looks ...*Look) {
	p.reset()
	for _, l := range looks {
		p.add(&l.view.Layout)
	}
	p.finish(m.Vocabulary, len(looks), p.slots.len(), false)
}

func (e *encoder) encode(looks []*Look) (err error) {
	e.scenes.pack(e.model, looks...)
	e.inputs.feed(&e.scenes)
	if err := e.run.Run(); err != nil {
		return err
	}
	if e.rows, err = e.run.Read(e.encoded, e.rows); err != nil {
		return err
	}
	width, starts := e.model.Config.Width, e.scenes.offsets
	for i, l := range looks {
		l.rows = slices.Clone(e.rows[int(starts[i])*width : int(starts[i+1])*width])
	}
	return nil
}

type decoder struct {
	model      *Model
	run        *program.Executable
	memory     tensor // the encoder's result
	memoryRows program.Segments
	inputs     *choiceInputs
	scores     program.Scores
	logSum     tensor

	choices                      packedChoices
	rows, dense, ragged, logSums []float32
}

// pack asks each open hypothesis its question, and returns where the scenes' rows start.
func (p *packedChoices) pack(m *Model, looks ...*Look) []int32 {
	p.reset()
	starts := []int32{0}
	for i, l := range looks {
		for _, h := range l.open {
			for _, input := range h.inputs {
				p.steps.add(input, starts[i])
			}
			p.ask(&h.question.Options, 0, h.question.Options.Len(), starts[i], -1)
			p.endDraft()
		}
		p.endScene()
		starts = append(starts, starts[i]+int32(l.view.Rows.Len()))
	}
	p.finish(m.Vocabulary, p.shape(int(starts[len(looks)])), false)
	return starts
}

// deal gives each open hypothesis the scores of its options, after those of the pieces if it may choose one.
// logSums, which may be nil, spare it the sum over thousands of pieces.
func (p *packedChoices) deal(scores program.Scores, dense, ragged, logSums []float32, looks ...*Look) {
	row := 0
	for _, l := range looks {
		for i := range l.open {
			h, own := &l.open[i], scores
			if !h.question.Open {
				own.Dense = nil
			}
			if h.scores = own.Row(row, dense, ragged, p.owners.Offsets); h.question.Open && logSums != nil {
				h.logSum = float64(logSums[row])
			} else {
				h.logSum = model.LogSumExp(h.scores)
			}
			row++
		}
	}
}

func (d *decoder) decode(looks []*Look) (err error) {
	d.rows = d.rows[:0]
	for _, l := range looks {
		d.rows = append(d.rows, l.rows...)
	}
	program.Feed(d.memory, d.rows)
	d.memoryRows.Feed(d.choices.pack(d.model, looks...))
	d.inputs.feed(&d.choices)
	if err := d.run.Run(); err != nil {
		return err
	}
	if d.dense, err = d.run.Read(d.scores.Dense, d.dense); err != nil {
		return err
	}
	if d.ragged, err = d.run.Read(d.scores.Ragged, d.ragged); err != nil {
		return err
	}
	if d.logSums, err = d.run.Read(d.logSum, d.logSums); err != nil {
		return err
	}
	d.choices.deal(d.scores, d.dense, d.ragged, d.logSums, looks...)
	return nil
}
