package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

func activated(x float64, activation program.Activation) float64 {
	switch {
	case activation == program.Tanh:
		return math.Tanh(x)
	case activation == program.ELU && x < 0:
		return math.Expm1(x)
	case activation == program.ReLU:
		return max(x, 0)
	}
	return x
}

func activatedAll(values []float64, activation program.Activation) []float64 {
	out := make([]float64, len(values))
	for i, x := range values {
		out[i] = activated(x, activation)
	}
	return out
}

type linearCase struct {
	name               string
	groups             []int // the rows of each
	depth, width       int
	bias, scale, added bool
	activation         program.Activation
}

func (tc linearCase) reference(x, w, bias, scale, added []float64) (out []float64) {
	row := 0
	for g, rows := range tc.groups {
		for end := row + rows; row < end; row++ {
			for c := range tc.width {
				sum := 0.0
				for k := range tc.depth {
					sum += x[row*tc.depth+k] * w[(g*tc.depth+k)*tc.width+c]
				}
				if tc.scale {
					sum += scale[row] * bias[g*tc.width+c]
				} else if tc.bias {
					sum += bias[g*tc.width+c]
				}
				if tc.added {
					sum += added[row*tc.width+c]
				}
				out = append(out, activated(sum, tc.activation))
			}
		}
	}
	return out
}

var linearCases = []linearCase{
	{name: "one element", groups: []int{1}, depth: 1, width: 1},
	{name: "no rows", groups: []int{0}, depth: 4, width: 8, bias: true},
	{name: "tails on every side", groups: []int{13}, depth: 7, width: 37, bias: true, added: true, activation: program.Tanh},
	{name: "a pointer's score", groups: []int{70}, depth: 256, width: 1, bias: true},
	{name: "a vocabulary's head", groups: []int{3}, depth: 16, width: 5001, bias: true},
	{name: "ReLU", groups: []int{7}, depth: 9, width: 20, bias: true, activation: program.ReLU},
	{name: "deeper than a panel", groups: []int{9}, depth: 1100, width: 34, added: true, activation: program.ELU},
	{name: "more rows than a block or a panel", groups: []int{1100}, depth: 36, width: 32, bias: true, activation: program.ELU},
	{name: "more rows than the scratch has partial sums", groups: []int{9000, 1, 0, 0, 0, 0, 0, 2}, depth: 2, width: 4, bias: true},
	{name: "empty groups", groups: []int{0, 5, 0, 260, 1, 0}, depth: 12, width: 20, bias: true, scale: true},
	{name: "runs of equal groups", groups: []int{7, 7, 7, 2, 0, 0, 9, 9}, depth: 5, width: 12, bias: true, added: true},
	{name: "wider than a slab both ways", groups: []int{300}, depth: 280, width: 270, bias: true},
	{name: "messages", groups: []int{30, 17, 8, 8, 3, 25}, depth: 128, width: 128, bias: true, scale: true, activation: program.Tanh},
}

func (tc linearCase) opCase() opCase {
	random, groups := seeded(), len(tc.groups)
	_, rows := runs(tc.groups)
	scale := filled(rows, 1, func() float64 { return float64(1 + random.IntN(3)) })
	inputs := []matrix{normal(random, rows, tc.depth, 1), normal(random, groups*tc.depth, tc.width, 1/math.Sqrt(float64(tc.depth)))}
	if tc.bias {
		inputs = append(inputs, normal(random, groups, tc.width, 0.5))
	}
	if tc.added {
		inputs = append(inputs, normal(random, rows, tc.width, 1))
	}
	last := len(inputs) - 1
	return opCase{inputs, func(p *program.Program, in []tensor) tensor {
		a, end := program.Affine{Activation: tc.activation}, 0
		for _, size := range tc.groups[:groups-1] {
			end += size
			a.GroupEnds = append(a.GroupEnds, program.Fixed(end))
		}
		a.GroupEnds = append(a.GroupEnds, in[0].Rows())
		if tc.bias {
			a.Bias = in[2]
		}
		if tc.scale {
			a.BiasScale = column(p, convert[float32](scale.values))
		}
		if tc.added {
			a.Add = in[last]
		}
		return p.Linear(in[0], in[1], a)
	}, func(in [][]float64) []float64 {
		return tc.reference(in[0], in[1], in[min(2, last)], scale.values, in[last])
	}}
}

func TestLinear(t *testing.T) {
	for _, tc := range linearCases {
		t.Run(tc.name, func(t *testing.T) { tc.opCase().check(t) })
	}
}

// The table's gradient comes out transposed, and joins that of its other reader.
func TestDots(t *testing.T) {
	const rows, classes, depth = 11, 37, 20
	random, picks := seeded(), [][]int32{{3}, {3}, {36}, {0}, {1, 2}, {}, {5}, {6}, {7}, {8}, {9}}
	opCase{
		[]matrix{normal(random, rows, depth, 1), normal(random, classes, depth, 0.3)},
		func(p *program.Program, in []tensor) tensor {
			return p.MatMulT(p.Add(in[0], p.Gather(in[1], relate(p, picks, classes))), in[1])
		},
		func(in [][]float64) (out []float64) {
			x := gathered(in[1], picks, depth)
			for row := range rows {
				for class := range classes {
					table := in[1][class*depth:][:depth]
					out = append(out, dot(in[0][row*depth:][:depth], table)+dot(x[row*depth:][:depth], table))
				}
			}
			return out
		},
	}.check(t)
}

// On operands that bfloat16 holds exactly, the products must be as exact as fp32's.
func TestLinearInBF16(t *testing.T) {
	for _, tc := range linearCases {
		tc.activation = program.Identity // its slope would make dy inexact
		t.Run(tc.name, func(t *testing.T) {
			c := tc.opCase()
			roundAll(c.inputs[0].values, bf16Bits)
			roundAll(c.inputs[1].values, bf16Bits)
			c.checkIn(t, "bf16")
		})
	}
}

func TestLowerPrecisionsRoundTheirOperands(t *testing.T) {
	for precision, bits := range map[string]int{"bf16": bf16Bits, "tf32": 11} {
		c := linearCase{groups: []int{40}, depth: 128, width: 128}.opCase()
		exact, rounded := c.reference(c.values()), c.values()
		for i := range rounded {
			rounded[i] = roundAll(slices.Clone(rounded[i]), bits)
		}
		onEachDeviceIn(t, precision, func(t *testing.T, device program.Device) {
			b := newBench(t, device)
			out := b.output(c.build(b.Program, []tensor{b.input(c.inputs[0]), b.input(c.inputs[1])}), len(exact))
			b.run()
			switch got := b.read(out); {
			case testCUDA: // cuBLAS may keep more bits than it is asked to, or cut them off
				wantClose(t, precision, got, exact, math.Ldexp(8, -bits), 0)
			case precision == "bf16":
				wantClose(t, precision, got, c.reference(rounded), tolerance, 0)
			default:
				wantClose(t, precision, got, exact, tolerance, 0)
			}
		})
	}
}

// The second product's gradient takes in the slope of the first's activation. That must
// not happen to a gradient that another tensor shares.
func TestSlopesFuseIntoProducts(t *testing.T) {
	const rows, width = 11, 20
	for _, shared := range []bool{false, true} {
		random, layer := seeded(), linearCase{groups: []int{rows}, depth: width, width: width}
		opCase{
			[]matrix{normal(random, rows, width, 1), normal(random, width, width, 0.3)},
			func(p *program.Program, in []tensor) tensor {
				scaled := p.Scale(in[0], 2)
				hidden := p.Linear(in[0], in[1], program.Affine{Activation: program.ELU})
				if shared {
					hidden = p.Add(scaled, hidden)
				}
				return p.Linear(hidden, in[1], program.Affine{})
			},
			func(in [][]float64) []float64 {
				hidden := activatedAll(layer.reference(in[0], in[1], nil, nil, nil), program.ELU)
				for i := 0; shared && i < len(hidden); i++ {
					hidden[i] += 2 * in[0][i]
				}
				return layer.reference(hidden, in[1], nil, nil, nil)
			},
		}.check(t)
	}
}

// Every tensor here has two readers, so each kernel must add to the gradient so far.
func TestGradientsAccumulate(t *testing.T) {
	const rows, width = 9, 12
	random, layer := seeded(), linearCase{groups: []int{rows}, depth: width, width: width, bias: true, activation: program.Tanh}
	segments, _ := runs([]int{4, 5})
	picks := [][]int32{{0, 8, 8}, {3}}
	opCase{
		[]matrix{normal(random, rows, width, 1), normal(random, width, width, 0.3), normal(random, 1, width, 1)},
		func(p *program.Program, in []tensor) tensor {
			a := program.Affine{Bias: in[2], Activation: program.Tanh}
			once := p.Linear(in[0], in[1], a)
			twice := p.Linear(once, in[1], a)
			picked := p.Gather(once, relate(p, picks, rows))
			largest := p.MaxPool(once, relate(p, segments, rows).Segments())
			return p.Add(p.Add(picked, largest), p.Gather(p.Add(p.Add(twice, twice), once), relate(p, picks, rows)))
		},
		func(in [][]float64) []float64 {
			once := layer.reference(in[0], in[1], in[2], nil, nil)
			twice := layer.reference(once, in[1], in[2], nil, nil)
			out, pickedOnce, pickedTwice := pooled(once, segments, width), gathered(once, picks, width), gathered(twice, picks, width)
			for i := range out {
				out[i] += 2*pickedOnce[i] + 2*pickedTwice[i]
			}
			return out
		},
	}.check(t)
}
