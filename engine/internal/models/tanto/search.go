package tanto

import (
	"math"
	"slices"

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
	// verdict is the first choice, once it is scored.
	verdict *state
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
		open[i].State.candidates = open[i].State.edit.Candidates()
	}
	s.open = open
	return s.step(s)
}

// priors are added to the verdict's scores, which reflect the mix of training, to make them fit another situation.
type priors [3]float64

var (
	// suspected is for a line that someone names. It was chosen on validation fixes and slips, for the built-in model's mix.
	suspected = priors{features.Sound: 0.5, features.Slipped: -0.5}
	// ordinary is for any line of a working program, of which perhaps one in a thousand has each kind of bug.
	// For each sound line, training has about three broken ones, and 2.2 slips.
	ordinary = priors{features.Broken: math.Log(1.0/1000) - math.Log(3), features.Slipped: math.Log(1.0/1000) - math.Log(2.2)}
	// ordinaryWithSpans was chosen on validation files, for under one false alarm in 1,000 lines at the default threshold.
	// The verdict Broken raised false alarms there and found no more slips, so it counts for less.
	ordinaryWithSpans = priors{features.Broken: math.Log(1.0/10_000) - math.Log(3), features.Slipped: math.Log(1.0/3500) - math.Log(2.2)}
)

// judge returns the log-probability of each verdict.
func (s *lineSearch) judge(shift priors) ([]float64, error) {
	if s.verdict == nil {
		open := []hypothesis{{State: state{edit: s.context.Start, inputs: [][]features.ID{s.context.Start.Input()}}}}
		if err := s.encode(s); err != nil {
			return nil, err
		}
		if err := s.score(open); err != nil {
			return nil, err
		}
		s.verdict = &open[0].State
	}
	scores := slices.Clone(s.verdict.softmax.Scores)
	for verdict := range scores {
		scores[verdict] += float32(shift[verdict])
	}
	shifted, logPs := search.NewSoftmax(scores), make([]float64, len(scores))
	for verdict := range logPs {
		logPs[verdict] = shifted.LogP(verdict)
	}
	return logPs, shifted.Check()
}

// run returns fixes with their probabilities, given the log-probability of each verdict. Routes to one fix add up.
func (s *lineSearch) run(verdicts []float64, width, wanted int) ([]*search.Result[features.Result], error) {
	var roots []hypothesis
	for verdict, logP := range verdicts {
		if verdict != features.Sound {
			roots = append(roots, hypothesis{State: s.extend(*s.verdict, s.model.Pieces()+verdict), LogP: logP})
		}
	}
	return search.Beam[state, features.Result]{
		Width: width, Wanted: wanted, Step: s.continuations, Extend: s.extend,
		Finish: func(e state) (features.Result, bool) { return e.edit.Result() },
	}.Search(roots)
}

func (s *lineSearch) extend(e state, class int) state {
	edit := e.edit.Choose(e.candidates, class)
	return state{edit: edit, inputs: append(slices.Clip(e.inputs), edit.Input()), history: e.history}
}

// leastPiece is the log-probability under which one of the thousands of pieces is not worth sorting.
const leastPiece = -7

// usualLoss is the log-probability that an unfinished fix of spans nearly always loses in its remaining choices.
const usualLoss = 0.7

func (s *lineSearch) continuations(open []hypothesis, floor float64) (all []search.Continuation, err error) {
	if err := s.score(open); err != nil {
		return nil, err
	}
	pieces := s.model.Pieces()
	for from, h := range open {
		e := h.State
		if err := e.softmax.Check(); err != nil {
			return nil, err
		}
		add := func(class int, logP float64) {
			c := search.Continuation{From: int32(from), Class: int32(class), Ends: e.edit.Ends(e.candidates, class), LogP: h.LogP + logP}
			if c.LogP >= floor && (c.Ends || s.model.Config.Spans == 0 || c.LogP >= floor+usualLoss) {
				all = append(all, c)
			}
		}
		firstOption := 0
		if e.candidates.IsOpen() {
			firstOption = pieces
			least := float32(leastPiece + e.softmax.LogSum)
			for i, score := range e.softmax.Scores[e.candidates.FirstPiece:e.candidates.EndPiece] {
				if piece := e.candidates.FirstPiece + i; score > least {
					add(piece, e.softmax.LogP(piece))
				}
			}
		}
		for option := range e.softmax.Scores[firstOption:] {
			add(pieces+option, e.softmax.LogP(firstOption+option))
		}
	}
	return all, nil
}
