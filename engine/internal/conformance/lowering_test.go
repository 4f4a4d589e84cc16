package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
	"github.com/tanto-repair/tanto/kernels"
)

// A GPU runs a program after fusing and reordering its ops. These tests hold that to the CPU, which runs them
// one by one, and which the other tests hold to float64.

// results runs the case forward and backward, and returns its result and each input's gradient. Its inputs
// and result pass through a multiplication by ones, so that they are bfloat16 where the device narrows tensors.
// The inputs listed as tables do not, and so stay parameters.
func (c opCase) results(t *testing.T, device program.Device, tables []int) (all [][]float64) {
	b := newBench(t, device)
	private := func(x tensor, rows int) tensor {
		return b.Multiply(x, b.input(filled(rows, x.Width(), func() float64 { return 1 })))
	}
	in, operands := make([]tensor, len(c.inputs)), make([]tensor, len(c.inputs))
	for i, m := range c.inputs {
		in[i] = b.input(matrix{m.rows, m.width, roundAll(slices.Clone(m.values), bf16Bits)})
		if operands[i] = in[i]; !slices.Contains(tables, i) {
			operands[i] = private(in[i], m.rows)
		}
	}
	out := c.build(b.Program, operands)
	weight := normal(seeded(), out.Rows().Len(), out.Width(), 1)
	roundAll(weight.values, bf16Bits)
	out = private(out, weight.rows)
	results := append(b.Gradients(out, b.input(weight), in...), out)
	for i, m := range append(slices.Clone(c.inputs), weight) {
		results[i] = b.output(results[i], len(m.values))
	}
	b.run()
	for _, result := range results {
		all = append(all, b.read(result))
	}
	return all
}

// A rounding to bfloat16 moves a value by up to 2^-8 of itself, and by a third of that on average. These allow
// for a chain of several on a whole tensor, and for the worst element among millions.
const (
	bf16NormTolerance    = 0x1p-6
	bf16ElementTolerance = 0x1p-3
)

func (c opCase) wantTheCPUsResults(t *testing.T, precision string, elementTolerance, normTolerance float64, tables ...int) {
	want := c.results(t, open(t, kernels.Options{Device: "cpu"}), tables)
	onEachDeviceIn(t, precision, func(t *testing.T, device program.Device) {
		for i, got := range c.results(t, device, tables) {
			what := fmt.Sprintf("in %s, the gradient of input %d", precision, i)
			if i == len(c.inputs) {
				what = "in " + precision + ", the result"
			}
			// A result that should be zero, such as the gradient of a lone key, is the difference of two rounded terms.
			floor := 0.0
			if rootMeanSquare(want[i]) < 1e-3 {
				floor = normTolerance
			}
			wantClose(t, what, got, want[i], elementTolerance, floor)
			for j := range got {
				got[j] -= want[i][j]
			}
			if miss, scale := rootMeanSquare(got), rootMeanSquare(want[i]); !(miss <= normTolerance*scale+floor) {
				t.Errorf("%s is off by %.2g of its norm", what, miss/scale)
			}
		}
	})
}

func (c opCase) checkTensorCores(t *testing.T, tables ...int) {
	c.wantTheCPUsResults(t, "bf16", bf16ElementTolerance, bf16NormTolerance, tables...)
}

func (c opCase) checkLowered(t *testing.T, tables ...int) {
	c.wantTheCPUsResults(t, "fp32", 1e-3, 1e-4, tables...)
	c.checkTensorCores(t, tables...)
}

func needsGPU(t *testing.T) {
	if !testCUDA {
		t.Skip("skipped: run make test-cuda, or make gpu-check")
	}
}

// atEachTileHeight runs a test with enough rows for each form of the product kernel.
func atEachTileHeight(t *testing.T, test func(t *testing.T, rows int)) {
	needsGPU(t)
	multiprocessors := 132 // an H100's
	if open(t, kernels.Options{Device: "cuda"}).(poisoning).Name == "CUDA emulator" {
		multiprocessors = 1
	}
	for _, each := range []int{21, 101, 301, 1101} {
		t.Run(fmt.Sprint(each, " rows each"), func(t *testing.T) { test(t, each*multiprocessors) })
	}
}

// randomLinks gives each row up to three links.
func randomLinks(random *rand.Rand, rows, sources int) [][]int32 {
	links := make([][]int32, rows)
	for r := range links {
		for range random.IntN(4) {
			links[r] = append(links[r], random.Int32N(int32(sources)))
		}
	}
	return links
}

// linksWithHubs also gives a few rows more links than a tile stages at once.
func linksWithHubs(random *rand.Rand, rows, sources int) [][]int32 {
	links := randomLinks(random, rows, sources)
	for r := range links {
		for (r%997 == 5 || r%997 == 6) && len(links[r]) < 150 {
			links[r] = append(links[r], random.Int32N(int32(sources)))
		}
	}
	return links
}

func weights(random *rand.Rand, groups, depth, width int) matrix {
	return normal(random, groups*depth, width, 0.5/math.Sqrt(float64(depth)))
}

func randomKeys(random *rand.Rand, rows int) (keys []uint32) {
	for range rows {
		keys = append(keys, random.Uint32())
	}
	return keys
}

func TestFusedMessagesByEdgeType(t *testing.T) {
	atEachTileHeight(t, func(t *testing.T, rows int) {
		const width, groups = 72, 4
		random, messages := seeded(), rows+rows/2
		senders, inboxes, keys := linksWithHubs(random, messages, rows), randomLinks(random, rows, messages), randomKeys(random, rows)
		degrees := filled(messages, 1, func() float64 { return float64(random.IntN(3)) })
		opCase{
			inputs: []matrix{
				// Small values keep the hubs from saturating tanh, whose slope a rounded result then no longer gives.
				normal(random, rows, width, 0.05), weights(random, groups, width, width), normal(random, groups, width, 0.3),
				weights(random, groups, width, width), weights(random, 1, width, width), normal(random, 1, width, 1), normal(random, 1, width, 1),
			},
			build: func(p *program.Program, in []tensor) tensor {
				gathered := p.Gather(in[0], relate(p, senders, rows))
				ends := []*program.Dim{program.Fixed(messages / 3), program.Fixed(messages / 3), program.Fixed(messages - 3), gathered.Rows()}
				scale := column(p, convert[float32](degrees.values))
				x := p.Linear(gathered, in[1], program.Affine{GroupEnds: ends, Bias: in[2], BiasScale: scale, Activation: program.Tanh})
				x = p.Gather(p.Linear(x, in[3], program.Affine{GroupEnds: ends}), relate(p, inboxes, messages))
				norm := func(x tensor, rows program.NormRows) tensor {
					return p.BatchNorm(x, program.Norm{Gain: in[5], Shift: in[6], RunningMean: p.Scale(in[5], 0), RunningVariance: p.Scale(in[5], 0)}, rows, true)
				}
				live := column(p, []int32{int32(rows - 4)})
				x = p.Linear(norm(x, program.NormRows{Live: live}), in[4], program.Affine{Add: in[0], Activation: program.Tanh})
				return norm(x, program.NormRows{Live: live, Keys: column(p, keys), Dropout: 0.1})
			},
		}.checkLowered(t)
	})
}

func TestFusedResidualBlock(t *testing.T) {
	atEachTileHeight(t, func(t *testing.T, rows int) {
		const width, hidden = 40, 136
		random := seeded()
		edges, keys := [][][]int32{linksWithHubs(random, rows, rows), randomLinks(random, rows, rows)}, randomKeys(random, rows)
		opCase{
			inputs: []matrix{
				normal(random, rows, width, 1), weights(random, 1, width, width), weights(random, 1, width, width), normal(random, 1, width, 0.3),
				weights(random, 1, width, hidden), weights(random, 1, hidden, width),
			},
			build: func(p *program.Program, in []tensor) tensor {
				normed := p.LayerNorm(in[0])
				var sum tensor
				for _, links := range edges {
					sum = p.Linear(p.Gather(normed, relate(p, links, rows)), in[1], program.Affine{Add: sum})
				}
				x := p.Linear(normed, in[2], program.Affine{Add: sum, Bias: in[3], Activation: program.ELU})
				x = p.Dropout(in[0], p.Linear(x, in[2], program.Affine{Bias: in[3]}), column(p, keys), 1, 0.2)
				wide := p.Linear(p.LayerNorm(x), in[4], program.Affine{Activation: program.Tanh})
				return p.LayerNorm(p.Linear(wide, in[5], program.Affine{Add: x}))
			},
		}.checkLowered(t)
	})
}

func TestLargeProducts(t *testing.T) {
	needsGPU(t)
	for _, tc := range []linearCase{
		{name: "large enough for cuBLAS", groups: []int{520}, depth: 512, width: 528, bias: true, added: true, activation: program.Tanh},
		{name: "depth split among blocks", groups: []int{20}, depth: 2056, width: 24, bias: true, activation: program.Tanh},
		{name: "gathered over several tiles of depth", groups: []int{130}, depth: 264, width: 16},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c, links := tc.opCase(), linksWithHubs(seeded(), tc.groups[0], tc.groups[0])
			if plain := c.build; !tc.bias {
				c.build = func(p *program.Program, in []tensor) tensor {
					return plain(p, []tensor{p.Gather(in[0], relate(p, links, tc.groups[0])), in[1]})
				}
			}
			c.checkLowered(t)
		})
	}
}

// The rows' links start and end at every kind of place within the chunks.
func TestATablesGradientSplitsItsHubs(t *testing.T) {
	needsGPU(t)
	const width = 136
	uses := []int{5, 11, 16, 0, 17, 207, 256, 15, 700, 31, 4000, 1}
	var picks [][]int32
	for word, count := range uses {
		picks = append(picks, slices.Repeat([][]int32{{int32(word)}}, count)...)
	}
	opCase{
		inputs: []matrix{normal(seeded(), len(uses), width, 1)},
		build: func(p *program.Program, in []tensor) tensor {
			reversed := slices.Clone(picks)
			slices.Reverse(reversed)
			return p.GatherOnto(p.Gather(in[0], relate(p, picks, len(uses))), in[0], relate(p, reversed, len(uses)), program.Identity)
		},
	}.checkLowered(t, 0)
}

// Each op takes the last result and a random earlier one, so ops meet in orders that no model has.
func TestRandomProgramsSurviveLowering(t *testing.T) {
	needsGPU(t)
	const rows, width, length = 70, 16, 12
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := seeded()
			c := opCase{inputs: []matrix{normal(random, rows, width, 1), weights(random, 1, width, width), normal(random, 1, width, 0.3)}}
			c.build = func(p *program.Program, in []tensor) tensor {
				random := rand.New(rand.NewPCG(seed, 0))
				made := []tensor{in[0], p.Linear(in[0], in[1], program.Affine{Bias: in[2]})}
				for range length {
					x, other := made[len(made)-1], made[random.IntN(len(made))]
					optional := func(t tensor) tensor { return []tensor{t, nil}[random.IntN(2)] }
					activation := []program.Activation{program.Identity, program.Identity, program.Tanh, program.ELU}[random.IntN(4)]
					switch random.IntN(7) {
					case 0:
						x = p.Linear(x, in[1], program.Affine{Bias: optional(in[2]), Add: optional(other), Activation: activation})
					case 1:
						x = p.Linear(other, in[1], program.Affine{Bias: optional(in[2]), Add: x, Activation: activation})
					case 2:
						x = p.GatherOnto(optional(other), x, relate(p, randomLinks(random, 5*rows, rows)[rows:2*rows], rows), activation)
					case 3:
						x = p.Combine(x, optional(other), []float64{1, 0.5}[random.IntN(2)], activation)
					case 4:
						x = p.Dropout(optional(other), x, column(p, randomKeys(random, rows)), 1, 0.2)
					case 5:
						x = p.LayerNorm(p.Add(x, in[0]))
					case 6:
						x = p.Add(x, p.MatMulT(other, in[1]))
					}
					made = append(made, x)
				}
				return made[len(made)-1]
			}
			c.wantTheCPUsResults(t, "fp32", 1e-3, 1e-4)
			// A dozen ops round three times as often as one layer.
			c.wantTheCPUsResults(t, "bf16", 3*bf16ElementTolerance, 3*bf16NormTolerance)
		})
	}
}

// Rounding moves a gradient away from fp32's. A CPU that rounds the same tensors must move it the same way.
func TestACPUCanRoundLikeAGPU(t *testing.T) {
	needsGPU(t)
	random := seeded()
	c := opCase{
		inputs: []matrix{normal(random, 50, 32, 1), weights(random, 1, 32, 32)},
		build: func(p *program.Program, in []tensor) tensor {
			hidden := p.Linear(p.Gather(in[0], relate(p, randomLinks(seeded(), 50, 50), 50)), in[1], program.Affine{Activation: program.ELU})
			return p.Linear(hidden, in[1], program.Affine{Add: in[0]})
		},
	}
	want := slices.Concat(c.results(t, open(t, kernels.Options{Device: "cuda", Precision: "bf16"}), nil)...)
	distance := func() float64 {
		got := slices.Concat(c.results(t, open(t, kernels.Options{Device: "cpu", Precision: "bf16"}), nil)...)
		for i := range got {
			got[i] -= want[i]
		}
		return rootMeanSquare(got)
	}
	usual := distance()
	t.Setenv("TANTO_CPU_ROUNDING", "gpu")
	if rounded := distance(); !(rounded < usual/10) {
		t.Errorf("the CPU is %g from the GPU, and %g with its rounding", usual, rounded)
	}
}
