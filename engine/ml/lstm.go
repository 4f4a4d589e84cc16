package ml

import "github.com/tanto-repair/tanto/engine/internal/program"

// MaxLSTMWidth is the widest state that one direction of an LSTM may have.
const MaxLSTMWidth = program.MaxLSTMWidth

// LSTMDirection is one direction of an LSTM. Both tensors are four times as wide as its state, with
// the gates in PyTorch's order: input, forget, candidate and output.
type LSTMDirection struct {
	// FromInput is the projection of each row's input, with the bias.
	FromInput *Tensor
	// Weights project the hidden state.
	Weights *Tensor
}

// LSTMState has a row for each sequence, with the directions side by side. A nil tensor stands for zeros.
type LSTMState struct{ Hidden, Cell *Tensor }

// LSTM reads each sequence from its first state. A second direction reads it backwards. The results are the hidden
// state after each row, with the directions side by side, and the state after each sequence. It has no ONNX form.
func (p *Program) LSTM(sequences Segments, first LSTMState, directions ...LSTMDirection) (*Tensor, LSTMState) {
	var converted []program.LSTMDirection
	for _, d := range directions {
		converted = append(converted, program.LSTMDirection{FromInput: d.FromInput.inner(), Weights: d.Weights.inner()})
	}
	out, last := p.inner().LSTM(sequences.inner(), program.LSTMState{Hidden: first.Hidden.inner(), Cell: first.Cell.inner()}, converted...)
	return (*Tensor)(out), LSTMState{(*Tensor)(last.Hidden), (*Tensor)(last.Cell)}
}
