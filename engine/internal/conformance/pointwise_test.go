package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

func TestCombine(t *testing.T) {
	for _, tc := range []struct {
		name                string
		rows, width, inputs int
		factor, spread      float64
		activation          program.Activation
	}{
		{"sum", 3, 7, 2, 1, 1, program.Identity},
		{"scale", 200, 128, 1, 0.2, 1, program.Identity},
		{"tanh", 5, 20, 2, 0.5, 2, program.Tanh},
		{"tanh near zero keeps its digits", 5, 20, 1, 1, 1e-4, program.Tanh},
		{"tanh far out does not overflow", 40, 20, 1, 1, 60, program.Tanh},
		{"ELU", 5, 21, 1, 1, 3, program.ELU},
		{"ELU far out", 40, 20, 1, 1, 100, program.ELU},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random := seeded()
			inputs := []matrix{normal(random, tc.rows, tc.width, tc.spread), normal(random, tc.rows, tc.width, tc.spread)}
			opCase{inputs[:tc.inputs], func(p *program.Program, in []tensor) tensor {
				return p.Combine(in[0], append(in[:len(in):len(in)], nil)[1], tc.factor, tc.activation)
			}, func(in [][]float64) (out []float64) {
				for i, x := range in[0] {
					if tc.inputs == 2 {
						x += in[1][i]
					}
					out = append(out, activated(tc.factor*x, tc.activation))
				}
				return out
			}}.check(t)
		})
	}
}

func TestActivationsKeepNaN(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device program.Device) {
		b := newBench(t, device)
		x := b.input(matrix{1, 1, []float64{math.NaN()}})
		out := b.output(b.Combine(b.Combine(x, nil, 1, program.Tanh), nil, 1, program.ELU), 1)
		finite := b.output(b.Combine(b.input(matrix{1, 1, []float64{math.Inf(-1)}}), nil, 1, program.Tanh), 1)
		b.run()
		if got := b.read(out)[0]; !math.IsNaN(got) {
			t.Errorf("ELU(tanh(NaN)) = %g, which would hide a diverged run", got)
		}
		wantClose(t, "tanh(-Inf)", b.read(finite), []float64{-1}, 0, 0)
	})
}

func TestGRU(t *testing.T) {
	for _, tc := range []struct {
		name        string
		rows, width int
		mask        []float32
	}{
		{"no mask", 50, 128, nil},
		{"masked row keeps its state", 3, 13, []float32{1, 0, 1}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random, w := seeded(), tc.width
			inputs := []matrix{normal(random, tc.rows, 3*w, 1), normal(random, tc.rows, 3*w, 1), normal(random, tc.rows, w, 1)}
			opCase{inputs, func(p *program.Program, in []tensor) tensor {
				var mask tensor
				if tc.mask != nil {
					mask = column(p, tc.mask)
				}
				return p.GRU(in[0], in[1], in[2], mask)
			}, func(in [][]float64) (out []float64) {
				for i, state := range in[2] {
					if at := i/w*3*w + i%w; tc.mask == nil || tc.mask[i/w] == 1 {
						reset, update := sigmoid(in[0][at]+in[1][at]), sigmoid(in[0][at+w]+in[1][at+w])
						state = (1-update)*math.Tanh(in[0][at+2*w]+reset*in[1][at+2*w]) + update*state
					}
					out = append(out, state)
				}
				return out
			}}.check(t)
		})
	}
}

func TestMultiply(t *testing.T) {
	for _, width := range []int{7, 128} {
		random := seeded()
		// x has two uses, so that its gradient adds onto a base.
		opCase{[]matrix{normal(random, 70, width, 1), normal(random, 70, width, 1)}, func(p *program.Program, in []tensor) tensor {
			return p.Multiply(p.Multiply(in[0], in[1]), in[0])
		}, func(in [][]float64) (out []float64) {
			for i, x := range in[0] {
				out = append(out, x*x*in[1][i])
			}
			return out
		}}.check(t)
	}
}

func TestGLU(t *testing.T) {
	for _, width := range []int{7, 128} {
		opCase{[]matrix{normal(seeded(), 70, 2*width, 2)}, func(p *program.Program, in []tensor) tensor {
			return p.GLU(in[0])
		}, func(in [][]float64) (out []float64) {
			for row := range slices.Chunk(in[0], 2*width) {
				for i, value := range row[:width] {
					out = append(out, value*sigmoid(row[width+i]))
				}
			}
			return out
		}}.check(t)
	}
}
