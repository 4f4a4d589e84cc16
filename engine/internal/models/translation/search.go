package translation

import (
	"cmp"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/nn"
)

// lineSearch is the state of one line's search, and a job for the device.
type lineSearch struct {
	*decoder
	view    *view
	width   int
	encoded search.Encoded
	// pointerScores has each pointer's scores of the line's places, if the model has pointers.
	pointerScores [][]float32
	open          []hypothesis
}

type hypothesis = search.Hypothesis[state]

// state is a partly written line.
type state struct {
	span    span
	written []int32
	history nn.History
	softmax search.Softmax // of the next piece
}

func (s *lineSearch) Rows() int { return len(s.view.Pieces) + len(s.open) }

// search returns texts that differ from the line, likeliest first. The probabilities of edits that give the same text are summed.
// If perSpan is positive, it bounds the unfinished lines, and the results, that share a pair of pointers.
func (d *decoder) search(v *view, width, wanted, perSpan int) ([]*search.Result[string], error) {
	s, m := &lineSearch{decoder: d, view: v, width: width}, d.model
	if err := d.encode(s); err != nil {
		return nil, err
	}
	unchanged := m.Pieces.Text(v.Line())
	results, err := search.Beam[state, string]{
		Width: width, Wanted: wanted, Step: s.continuations, Extend: extend, CountAllEnds: true,
		Finish: func(e state) (string, bool) {
			text := m.apply(v.Line(), e.span, e.written)
			return text, text != unchanged
		},
		PerGroup: perSpan,
		Group:    func(e state) int { return e.span[startPointer]*maxPieces + e.span[endPointer] },
	}.Search(s.bestSpans())
	return results[:min(len(results), wanted)], err
}

func extend(e state, piece int) state {
	if piece != endPiece {
		e.written = append(slices.Clip(e.written), int32(piece))
	}
	return e
}

// bestSpans starts from the likeliest pairs of pointers, or without any, from one empty line.
func (s *lineSearch) bestSpans() (spans []hypothesis) {
	if len(s.pointerScores) == 0 {
		return []hypothesis{{}}
	}
	starts, ends := search.NewSoftmax(s.pointerScores[startPointer]), search.NewSoftmax(s.pointerScores[endPointer])
	for start := range starts.Scores {
		for end := start; end < len(ends.Scores); end++ {
			spans = append(spans, hypothesis{State: state{span: span{start, end}}, LogP: starts.LogP(start) + ends.LogP(end)})
		}
	}
	slices.SortStableFunc(spans, func(a, b hypothesis) int { return cmp.Compare(b.LogP, a.LogP) })
	return spans[:min(len(spans), s.width)]
}

func (s *lineSearch) continuations(open []hypothesis, floor float64) (all []search.Continuation, err error) {
	s.open = open
	if err := s.step(s); err != nil {
		return nil, err
	}
	for from, h := range open {
		softmax := h.State.softmax
		if err := softmax.Check(); err != nil {
			return nil, err
		}
		pieces := []int32{endPiece}
		if len(h.State.written) < s.model.Config.MaxLine {
			pieces = append(pieces, softmax.Best(s.width, floor-h.LogP, isText)...)
		}
		for _, piece := range pieces {
			all = append(all, search.Continuation{From: int32(from), Class: piece, Ends: piece == endPiece, LogP: h.LogP + softmax.LogP(int(piece))})
		}
	}
	return all, nil
}

func isText(piece int32) bool { return piece != endPiece && piece != startPiece }
