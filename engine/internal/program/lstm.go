package program

import "slices"

// MaxLSTMWidth is MAX_LSTM_WIDTH of the kernels.
const MaxLSTMWidth = 512

// LSTMDirection has the fields of ml.LSTMDirection, which describes them.
type LSTMDirection struct{ FromInput, Weights *Tensor }

// LSTMState has the fields of ml.LSTMState, which describes them.
type LSTMState struct{ Hidden, Cell *Tensor }

const lstmGates = 4

// LSTM reads each sequence forwards and, given a second direction, backwards too.
func (p *Program) LSTM(sequences Segments, first LSTMState, directions ...LSTMDirection) (*Tensor, LSTMState) {
	require(len(directions) == 1 || len(directions) == 2, "LSTM: it takes one direction or two")
	rows, width := sequences.members, directions[0].Weights.width/lstmGates
	require(width <= MaxLSTMWidth, "LSTM: the state is too wide")
	var fromInput, weights [2]*Tensor
	for i, d := range directions {
		require(d.Weights.sameShape(matrix(Fixed(width), lstmGates*width)), "LSTM: the weights are not [width, 4 * width]")
		require(d.FromInput.sameShape(matrix(rows, lstmGates*width)), "LSTM: the input's projection does not fit")
		fromInput[i], weights[i] = d.FromInput, d.Weights
	}
	out := matrix(rows, len(directions)*width)
	last := LSTMState{matrix(sequences.count, out.width), matrix(sequences.count, out.width)}
	for _, t := range list(first.Hidden, first.Cell) {
		require(t == nil || t.sameShape(last.Hidden), "LSTM: the first state does not fit")
	}
	p.emit("lstm", list(out, last.Hidden, last.Cell, like(out), matrix(rows, lstmGates*out.width)),
		slices.Concat(fromInput[:], weights[:], list(first.Hidden, first.Cell, sequences.offsets)),
		sequences.count, rows, width, len(directions)).moreResults = 2
	return out, last
}

// lstmGradient takes a nil dy if only the last state is used.
func lstmGradient(b *backward, o *op, dy *Tensor) {
	fromInput, weights, first := o.inputs[0:2], o.inputs[2:4], o.inputs[4:6]
	dFromInput, dFirst, previous := list(like(fromInput[0]), like(fromInput[1])), list(like(first[0]), like(first[1])), list(nil, nil)
	for i, w := range weights {
		if w != nil {
			previous[i] = matrix(fromInput[i].dim, w.dim.rows)
		}
	}
	out, lastHidden, lastCell, cells, gates := o.outputs[0], o.outputs[1], o.outputs[2], o.outputs[3], o.outputs[4]
	b.emit("lstm_grad", slices.Concat(dFromInput, previous, dFirst),
		slices.Concat(list(dy, b.gradient[lastHidden], b.gradient[lastCell], out, cells, gates), o.inputs[2:]), o.scalars...)
	for i, w := range weights {
		b.accumulate(first[i], dFirst[i])
		b.accumulate(fromInput[i], dFromInput[i])
		if b.needed[w] {
			dw, allRows := like(w), Affine{GroupEnds: []*Dim{out.dim}}
			b.emit("linear_grad", list(dw, nil, nil), list(previous[i], dFromInput[i], nil, b.gradient[w], nil),
				append([]any{w.dim.rows, w.width}, allRows.groupSlots()...)...)
			b.gradient[w] = dw
		}
	}
}
