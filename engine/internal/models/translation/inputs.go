package translation

import (
	"github.com/tanto-repair/tanto/engine/internal/pad"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// sequences is runs of pieces, packed end to end.
type sequences struct {
	pieces, positions ml.CSR
	offsets           []int32
}

func (s *sequences) len() int { return s.pieces.Len() }

func (s *sequences) reset() {
	s.pieces.Reset()
	s.positions.Reset()
	s.offsets = append(s.offsets[:0], 0)
}

func (s *sequences) add(piece int32, position int) {
	s.pieces.AddRow(piece)
	s.positions.AddRow(int32(position))
}

func (s *sequences) end() { s.offsets = append(s.offsets, int32(s.len())) }

func (s *sequences) addView(m *Model, v *view) {
	for i, piece := range v.Pieces {
		s.add(piece, m.Config.Window+i-v.First)
	}
	s.end()
}

func (s *sequences) finish(m *Model, count, rows int) {
	s.offsets = pad.To(s.offsets, count+1, int32(s.len()))
	finish(&s.pieces, rows, m.Pieces.Len())
	finish(&s.positions, rows, m.positionCount())
}

func finish(links *ml.CSR, rows, sources int) {
	links.Pad(rows)
	links.Finish(sources)
}

type sequenceInputs struct {
	rows              *ml.Dim
	pieces, positions ml.Sparse
	segments          ml.Segments
}

func (m *Model) newSequenceInputs(b *nn.Builder, count *ml.Dim) sequenceInputs {
	rows := ml.Variable()
	return sequenceInputs{rows, b.Sparse(rows, ml.Fixed(m.Pieces.Len())), b.Sparse(rows, ml.Fixed(m.positionCount())), b.Segments(count, rows)}
}

func (in sequenceInputs) feed(s *sequences) {
	in.pieces.Feed(&s.pieces)
	in.positions.Feed(&s.positions)
	in.segments.Feed(s.offsets)
}

// steps is the decoder's inputs, in one run for each view.
type steps struct {
	sequences
	pointed     [pointers]ml.CSR // the encoded rows that a step's pointers chose
	kinds       []byte
	kindOffsets []int32
}

func (s *steps) reset() {
	s.sequences.reset()
	for i := range s.pointed {
		s.pointed[i].Reset()
	}
	s.kinds, s.kindOffsets = s.kinds[:0], append(s.kindOffsets[:0], 0)
}

// add appends the step that follows the pieces written so far. The view's rows start at firstRow.
func (s *steps) add(m *Model, v *view, firstRow int, at span, written []int32) {
	previous := int32(startPiece)
	if len(written) > 0 {
		previous = written[len(written)-1]
	}
	s.sequences.add(previous, min(m.Config.Window+at[startPointer]+len(written), m.positionCount()-1))
	for i := range s.pointed {
		s.pointed[i].AddRow(int32(firstRow + v.First + at[i]))
	}
	if m.Config.Window > 0 {
		s.kinds = append(s.kinds, make([]byte, len(v.Pieces))...) // aroundLine is 0
		kinds := s.kinds[len(s.kinds)-len(v.Pieces):]
		for i := v.First; i <= v.Last; i++ {
			kinds[i] = inLine
		}
	}
}

func (s *steps) end() {
	s.sequences.end()
	s.kindOffsets = append(s.kindOffsets, int32(len(s.kinds)))
}

func (s *steps) finish(m *Model, count, rows, encodedRows int) {
	s.sequences.finish(m, count, rows)
	for i := range s.pointed {
		finish(&s.pointed[i], rows, encodedRows)
	}
	s.kindOffsets, s.kinds = pad.To(s.kindOffsets, count+1, int32(len(s.kinds))), pad.To(s.kinds, (len(s.kinds)+3)/4*4, 0)
}

type stepInputs struct {
	sequenceInputs
	pointed []ml.Sparse
	kinds   *ml.PairKinds
}

func (m *Model) newStepInputs(b *nn.Builder, count, encodedRows *ml.Dim) *stepInputs {
	in := &stepInputs{sequenceInputs: m.newSequenceInputs(b, count)}
	if m.Config.Edits {
		in.pointed = []ml.Sparse{b.Sparse(in.rows, encodedRows), b.Sparse(in.rows, encodedRows)}
	}
	if m.Config.Window > 0 {
		in.kinds = b.PairKinds(rowKinds)
	}
	return in
}

func (in *stepInputs) feed(s *steps) {
	in.sequenceInputs.feed(&s.sequences)
	for i, pointed := range in.pointed {
		pointed.Feed(&s.pointed[i])
	}
	if in.kinds != nil {
		in.kinds.Feed(s.kinds, s.kindOffsets)
	}
}
