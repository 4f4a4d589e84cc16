package tanto

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/nn"
)

// lineSearch is an encoded line, and a job for the device. One goroutine may use it at a time.
type lineSearch struct {
	*decoder
	context *features.Context
	encoded search.Encoded
	open    []hypothesis
}

type hypothesis = search.Hypothesis[state]

// state is a partial edit.
type state struct {
	edit    features.PartialEdit
	inputs  [][]features.ID // the decoder's, up to that of the next choice
	history nn.History      // of the inputs that it has read
	// The next choice's classes, and their scores.
	candidates *features.Candidates
	softmax    search.Softmax
}

func (e state) uncached() [][]features.ID { return e.inputs[len(e.history):] }

func start() state {
	edit, input := features.Start()
	return state{edit: edit, inputs: [][]features.ID{input}}
}

// Rows counts what the search adds to a batch.
func (s *lineSearch) Rows() int {
	rows := s.context.Rows.Len()
	for _, h := range s.open {
		rows += len(h.State.inputs) + h.State.candidates.Options.Len()
	}
	return rows
}

// score gives each hypothesis the candidates of its next choice, and their scores.
func (s *lineSearch) score(open []hypothesis) error {
	for i := range open {
		open[i].State.candidates = s.context.Candidates(open[i].State.edit)
	}
	s.open = open
	return s.step(s)
}

// suspicion is the log-odds that the line is broken, among the lines of training.
func (s *lineSearch) suspicion() (float64, error) {
	open := []hypothesis{{State: start()}}
	if err := s.score(open); err != nil {
		return 0, err
	}
	scores := open[0].State.softmax.Scores
	return float64(scores[features.Broken] - scores[features.Sound]), nil
}

// run returns edits, with their probabilities given that the line is broken. Routes to one edit add up.
func (s *lineSearch) run(width, wanted int) ([]*search.Result[data.Edit], error) {
	root := start()
	root.candidates = s.context.Candidates(root.edit)
	return search.Beam[state, data.Edit]{
		Width: width, Wanted: wanted, Step: s.continuations, Extend: s.extend,
		Finish: func(e state) (data.Edit, bool) {
			edit, _ := e.edit.Result()
			return edit, s.context.Accepts(edit)
		},
	}.Search([]hypothesis{{State: s.extend(root, s.model.Vocabulary.Pieces()+features.Broken)}})
}

func (s *lineSearch) extend(e state, class int) state {
	edit, input := s.context.Choose(e.edit, e.candidates, class)
	return state{edit: edit, inputs: append(slices.Clip(e.inputs), input), history: e.history}
}

// leastPiece is the log-probability under which one of the thousands of pieces is not worth sorting.
const leastPiece = -7

func (s *lineSearch) continuations(open []hypothesis, floor float64) (all []search.Continuation, err error) {
	if err := s.score(open); err != nil {
		return nil, err
	}
	pieces := s.model.Vocabulary.Pieces()
	for from, h := range open {
		e, firstClass := h.State, pieces
		if e.candidates.Open {
			firstClass = 0
		}
		if err := e.softmax.Check(); err != nil {
			return nil, err
		}
		for i := range e.softmax.Scores {
			class, logP := firstClass+i, e.softmax.LogP(i)
			if h.LogP+logP >= floor && (class >= pieces || logP > leastPiece) {
				all = append(all, search.Continuation{From: int32(from), Class: int32(class), Ends: s.context.Ends(e.edit, e.candidates, class), LogP: h.LogP + logP})
			}
		}
	}
	return all, nil
}
