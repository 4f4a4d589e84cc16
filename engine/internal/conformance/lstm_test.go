package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

type lstmCase struct {
	name                       string
	lengths                    []int
	padding, width, directions int
	hasFirstState              bool
	// onlyLastState leaves the rows' hidden states out of the result, so that they get no gradient.
	onlyLastState bool
}

func TestLSTM(t *testing.T) {
	for _, tc := range []lstmCase{
		{"one step from a given state, as in a search", []int{1, 1, 1}, 0, 4, 1, true, false},
		{"sequences do not see each other", []int{3, 5}, 0, 3, 1, false, false},
		{"the second direction reads backwards", []int{4, 2}, 0, 2, 2, true, false},
		{"an empty sequence keeps its state, and padding gets zeros", []int{0, 3, 0, 0, 2, 0}, 3, 5, 2, true, false},
		{"only the last state is used", []int{2, 3}, 1, 4, 2, false, true},
		{"more sequences than slots, in several groups", slices.Repeat([]int{3, 0, 1, 5, 2}, 22), 2, 8, 2, true, false},
		{"whole tiles and a tail", []int{9, 2, 4, 4, 7, 1, 3, 3, 5, 6, 2, 8, 4}, 0, 37, 1, false, false},
		{"the widest state", []int{2}, 0, program.MaxLSTMWidth, 1, true, false},
	} {
		t.Run(tc.name, tc.check)
	}
}

// The result has the rows' hidden states, then each sequence's last hidden state, and then its last cell.
func (c lstmCase) check(t *testing.T) {
	random, offsets, count := seeded(), offsetsOf(c.lengths), len(c.lengths)
	rows := int(offsets[count]) + c.padding
	var inputs []matrix
	for range c.directions {
		inputs = append(inputs, normal(random, rows, 4*c.width, 1), normal(random, c.width, 4*c.width, 1/math.Sqrt(float64(c.width))))
	}
	if c.hasFirstState {
		inputs = append(inputs, normal(random, count, c.directions*c.width, 1), normal(random, count, c.directions*c.width, 1))
	}
	opCase{inputs, func(p *program.Program, in []tensor) (joined tensor) {
		sequences := p.Segments(program.Fixed(count), in[0].Rows())
		sequences.Feed(offsets)
		var (
			directions []program.LSTMDirection
			first      program.LSTMState
		)
		for d := range c.directions {
			directions = append(directions, program.LSTMDirection{FromInput: in[2*d], Weights: in[2*d+1]})
		}
		if c.hasFirstState {
			first = program.LSTMState{Hidden: in[len(in)-2], Cell: in[len(in)-1]}
		}
		out, last := p.LSTM(sequences, first, directions...)
		place := func(part tensor, at int) {
			links := make([][]int32, rows+2*count)
			for row := range part.Rows().Len() {
				links[at+row] = []int32{int32(row)}
			}
			joined = p.GatherOnto(joined, part, relate(p, links, part.Rows().Len()), program.Identity)
		}
		if !c.onlyLastState {
			place(out, 0)
		}
		place(last.Hidden, rows)
		place(last.Cell, rows+count)
		return joined
	}, func(in [][]float64) []float64 { return c.reference(in, offsets, rows) }}.check(t)
}

func (c lstmCase) reference(in [][]float64, offsets []int32, rows int) []float64 {
	w, count := c.width, len(c.lengths)
	result := make([]float64, (rows+2*count)*c.directions*w)
	for d := range c.directions {
		part := func(states []float64, row int) []float64 { return states[(row*c.directions+d)*w:][:w] }
		for s, length := range c.lengths {
			hidden, cell := part(result, rows+s), part(result, rows+count+s)
			if c.hasFirstState {
				copy(hidden, part(in[len(in)-2], s))
				copy(cell, part(in[len(in)-1], s))
			}
			for step := range length {
				row := int(offsets[s]) + []int{step, length - 1 - step}[d]
				gates := slices.Clone(in[2*d][row*4*w:][:4*w])
				for i, weight := range in[2*d+1] {
					gates[i%(4*w)] += hidden[i/(4*w)] * weight
				}
				for i := range w {
					cell[i] = sigmoid(gates[w+i])*cell[i] + sigmoid(gates[i])*math.Tanh(gates[2*w+i])
					hidden[i] = sigmoid(gates[3*w+i]) * math.Tanh(cell[i])
				}
				if !c.onlyLastState {
					copy(part(result, row), hidden)
				}
			}
		}
	}
	return result
}
