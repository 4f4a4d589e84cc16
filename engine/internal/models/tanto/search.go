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
	view    *features.Scene
	encoded search.Encoded
	open    []hypothesis
}

type hypothesis = search.Hypothesis[state]

// state is a partial edit.
type state struct {
	draft   features.Draft
	inputs  [][]features.ID // the decoder's, up to that of the next choice
	history nn.History      // of the inputs that it has read
	// The next choice, and the scores of its classes.
	question *features.Question
	softmax  search.Softmax
}

func (e state) uncached() [][]features.ID { return e.inputs[len(e.history):] }

func start() state {
	draft, input := features.Start(features.RealFix)
	return state{draft: draft, inputs: [][]features.ID{input}}
}

// Rows counts what the search adds to a batch.
func (s *lineSearch) Rows() int {
	rows := s.view.Rows.Len()
	for _, h := range s.open {
		rows += len(h.State.inputs) + h.State.question.Options.Len()
	}
	return rows
}

// score gives each hypothesis its next question, and the scores of its classes.
func (s *lineSearch) score(open []hypothesis) error {
	for i := range open {
		open[i].State.question = s.view.Ask(open[i].State.draft)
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
	root.question = s.view.Ask(root.draft)
	return search.Beam[state, data.Edit]{
		Width: width, Wanted: wanted, Step: s.continuations, Extend: s.extend,
		Finish: func(e state) (data.Edit, bool) { return e.draft.Edit, s.view.Accepts(e.draft.Edit) },
	}.Search([]hypothesis{{State: s.extend(root, s.model.Vocabulary.Pieces()+features.Broken)}})
}

func (s *lineSearch) extend(e state, class int) state {
	draft, input := s.view.Follow(e.draft, e.question, class)
	return state{draft: draft, inputs: append(slices.Clip(e.inputs), input), history: e.history}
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
		if e.question.Open {
			firstClass = 0
		}
		if err := e.softmax.Check(); err != nil {
			return nil, err
		}
		for i := range e.softmax.Scores {
			class, logP := firstClass+i, e.softmax.LogP(i)
			if h.LogP+logP >= floor && (class >= pieces || logP > leastPiece) {
				all = append(all, search.Continuation{From: int32(from), Class: int32(class), Ends: s.view.Ends(e.draft, e.question, class), LogP: h.LogP + logP})
			}
		}
	}
	return all, nil
}
