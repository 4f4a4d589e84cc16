package tanto

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/engine/internal/scene"
)

// Searcher runs the model on one scene at a time: the encoder once, and the decoder once for each choice.
type Searcher struct {
	model            *Model
	encoder, decoder *program.Executable
	sceneInputs      *sceneInputs
	choiceInputs     *choiceInputs
	encoded, memory  tensor // the encoder's result, and the decoder's copy
	memoryRows       program.Segments
	scores           program.Scores

	view    *scene.Scene
	scenes  packedScenes
	choices packedChoices
	// Read back from the device.
	rows, dense, ragged []float32
}

// NewSearcher binds the model and its weights to a device.
func (m *Model) NewSearcher(device program.Device, weights *program.Buffer) *Searcher {
	s, b := &Searcher{model: m}, nn.NewBuilder(weights, false)
	s.sceneInputs = m.newSceneInputs(b)
	s.encoded = m.encode(b, s.sceneInputs, &nn.Dropout{})
	b.Keep(s.encoded)
	s.encoder = b.Compile(device)

	b = nn.NewBuilder(weights, false)
	one := program.Fixed(1)
	s.memory = b.Input(program.Variable(), m.Config.Width)
	s.memoryRows, s.choiceInputs = b.Segments(one, s.memory.Rows), m.newChoiceInputs(b, one, s.memory.Rows)
	s.scores = m.decode(b, s.memory, s.memoryRows, s.choiceInputs, &nn.Dropout{})
	b.Keep(s.scores.Dense, s.scores.Ragged)
	s.decoder = b.Compile(device)
	return s
}

// Close frees the programs' memory.
func (s *Searcher) Close() {
	s.encoder.Close()
	s.decoder.Close()
}

// Look encodes a scene, for Suspicion and Search.
func (s *Searcher) Look(view *scene.Scene) (err error) {
	s.view = view
	s.scenes.reset()
	s.scenes.add(&view.Layout)
	s.scenes.finish(s.model.Vocabulary, 1, view.Rows.Len())
	s.sceneInputs.feed(&s.scenes)
	if err := s.encoder.Run(); err != nil {
		return err
	}
	s.rows, err = s.encoder.Read(s.encoded, s.rows)
	return err
}

// Suspicion is the log-odds that the line is broken, among the lines of training.
func (s *Searcher) Suspicion() (float64, error) {
	open := []hypothesis{s.start()}
	if err := s.ask(open); err != nil {
		return 0, err
	}
	return float64(s.ragged[scene.Broken] - s.ragged[scene.Sound]), nil
}

// Prediction is a complete edit, and its probability given that the line is broken.
type Prediction struct {
	data.Edit
	Probability float64
}

type hypothesis struct {
	draft    scene.Draft
	inputs   [][]scene.ID // the decoder's, up to that of the next choice
	question *scene.Question
	logP     float64
}

func (s *Searcher) start() hypothesis {
	draft, input := scene.Start(scene.RealFix)
	return hypothesis{draft: draft, inputs: [][]scene.ID{input}}
}

func (s *Searcher) follow(h hypothesis, class int, logP float64) hypothesis {
	draft, input := s.view.Follow(h.draft, h.question, class)
	return hypothesis{draft: draft, inputs: append(slices.Clip(h.inputs), input), logP: logP}
}

// Search returns edits, likeliest first. After each choice it keeps the `width` best unfinished
// edits, of those that could still be among the `wanted` best. Routes to one edit add up.
func (s *Searcher) Search(width, wanted int) ([]Prediction, error) {
	root := s.start()
	root.question = s.view.Ask(root.draft)
	open := []hypothesis{s.follow(root, s.model.Vocabulary.Pieces()+scene.Broken, 0)}
	var finished []Prediction
	places := map[data.Edit]int{}
	for floor := math.Inf(-1); len(open) > 0; {
		if err := s.ask(open); err != nil {
			return nil, err
		}
		var next []hypothesis
		for _, c := range s.continuations(open, floor) {
			if c.logP < floor {
				break
			} else if !c.ends && len(next) == width {
				continue
			}
			h := s.follow(open[c.from], c.class, c.logP)
			if !h.draft.Done() {
				next = append(next, h)
			} else if at, known := places[h.draft.Edit]; known {
				finished[at].Probability += math.Exp(h.logP)
			} else if s.view.Accepts(h.draft.Edit) {
				places[h.draft.Edit], finished = len(finished), append(finished, Prediction{h.draft.Edit, math.Exp(h.logP)})
				floor = lowestWanted(finished, wanted)
			}
		}
		open = slices.DeleteFunc(next, func(h hypothesis) bool { return h.logP < floor })
	}
	slices.SortStableFunc(finished, func(a, b Prediction) int { return cmp.Compare(b.Probability, a.Probability) })
	return finished, nil
}

func lowestWanted(finished []Prediction, wanted int) float64 {
	if len(finished) < wanted {
		return math.Inf(-1)
	}
	probabilities := make([]float64, len(finished))
	for i, p := range finished {
		probabilities[i] = p.Probability
	}
	slices.Sort(probabilities)
	return math.Log(probabilities[len(finished)-wanted])
}

// ask gives each hypothesis its next question, and leaves the scores of their classes.
func (s *Searcher) ask(open []hypothesis) (err error) {
	s.choices.reset()
	for i := range open {
		h := &open[i]
		for _, input := range h.inputs {
			s.choices.steps.add(input, 0)
		}
		h.question = s.view.Ask(h.draft)
		s.choices.ask(&h.question.Options, 0, h.question.Options.Len(), 0, -1)
		s.choices.endDraft()
	}
	s.choices.endScene()
	s.choices.finish(s.model.Vocabulary, s.choices.shape(s.view.Rows.Len()))
	program.Feed(s.memory, s.rows)
	s.memoryRows.Feed(s.scenes.offsets)
	s.choiceInputs.feed(&s.choices)
	if err := s.decoder.Run(); err != nil {
		return err
	}
	if s.dense, err = s.decoder.Read(s.scores.Dense, s.dense); err != nil {
		return err
	}
	if s.ragged, err = s.decoder.Read(s.scores.Ragged, s.ragged); err != nil {
		return err
	}
	if slices.ContainsFunc(s.ragged, func(score float32) bool { return score-score != 0 }) {
		return errors.New("the model's scores are not finite: its weights are damaged")
	}
	return nil
}

type continuation struct {
	from, class int
	logP        float64
	ends        bool
}

// leastPiece is the log-probability under which one of the thousands of pieces is not worth sorting.
const leastPiece = -7

// continuations lists the choices of every hypothesis that stay above the floor, likeliest first.
func (s *Searcher) continuations(open []hypothesis, floor float64) (all []continuation) {
	pieces, offsets := s.model.Vocabulary.Pieces(), s.choices.owners.Offsets
	for from, h := range open {
		scores, first := s.ragged[offsets[from]:offsets[from+1]], pieces
		if h.question.Open {
			scores, first = slices.Concat(s.dense[from*pieces:][:pieces], scores), 0
		}
		logSum := model.LogSumExp(scores)
		for i, score := range scores {
			class, logP := first+i, float64(score)-logSum
			if h.logP+logP >= floor && (class >= pieces || logP > leastPiece) {
				all = append(all, continuation{from, class, h.logP + logP, s.view.Ends(h.draft, h.question, class)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b continuation) int { return cmp.Compare(b.logP, a.logP) })
	return all
}
