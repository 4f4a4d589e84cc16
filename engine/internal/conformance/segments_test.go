package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

func gathered(x []float64, rows [][]int32, width int) []float64 {
	out := make([]float64, len(rows)*width)
	for r, sources := range rows {
		for _, source := range sources {
			for c := range width {
				out[r*width+c] += x[int(source)*width+c]
			}
		}
	}
	return out
}

func TestGather(t *testing.T) {
	for _, tc := range []struct {
		name           string
		degrees        []int
		sources, width int
	}{
		{"no rows", nil, 3, 8},
		{"no links", []int{0, 0}, 3, 4},
		{"empty row between full ones", []int{3, 0, 2}, 4, 128},
		{"hub", []int{1, 3000}, 50, 128},
		{"hubs side by side, at and over the threshold", []int{33, 32, 0, 70, 41, 1, 2, 35, 90}, 5, 140},
		{"width leaves a vector's tail", []int{2, 7}, 5, 132},
		{"width rules out 16-byte loads", []int{2, 7, 1}, 5, 7},
		{"rows for several tasks and blocks", slices.Repeat([]int{1, 2, 0}, 100), 90, 128},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random, rows := seeded(), make([][]int32, len(tc.degrees))
			for r, degree := range tc.degrees {
				for range degree {
					rows[r] = append(rows[r], random.Int32N(int32(tc.sources)))
				}
			}
			opCase{
				[]matrix{normal(random, tc.sources, tc.width, 1)},
				func(p *program.Program, in []tensor) tensor { return p.Gather(in[0], relate(p, rows, tc.sources)) },
				func(in [][]float64) []float64 { return gathered(in[0], rows, tc.width) },
			}.check(t)
			opCase{
				[]matrix{normal(random, tc.sources, tc.width, 0.1), normal(random, len(rows), tc.width, 1)},
				func(p *program.Program, in []tensor) tensor {
					return p.GatherOnto(p.Scale(in[1], 1), in[0], relate(p, rows, tc.sources), program.ELU)
				},
				func(in [][]float64) []float64 {
					sums := gathered(in[0], rows, tc.width)
					for i := range sums {
						sums[i] += in[1][i]
					}
					return activatedAll(sums, program.ELU)
				},
			}.check(t)
		})
	}
}

func pooled(x []float64, rows [][]int32, width int) []float64 {
	out := make([]float64, len(rows)*width)
	for r, members := range rows {
		for c := range width {
			for i, member := range members {
				if v := x[int(member)*width+c]; i == 0 || v > out[r*width+c] {
					out[r*width+c] = v
				}
			}
		}
	}
	return out
}

func TestMaxPool(t *testing.T) {
	for _, tc := range []struct {
		name  string
		sizes []int
		width int
		shift float64
	}{
		{"one row", []int{1}, 4, 0},
		{"empty segment", []int{3, 0, 2}, 5, 0},
		{"all negative", []int{4, 9}, 35, -2000},
		{"more rows than a tile", []int{300, 7}, 128, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			rows, total := runs(tc.sizes)
			total += 2 // padding
			// Distinct values keep finite differences away from the kinks.
			order, next := seeded().Perm(total*tc.width), -1
			x := filled(total, tc.width, func() float64 { next++; return tc.shift + float64(order[next])/64 })
			opCase{
				[]matrix{x},
				func(p *program.Program, in []tensor) tensor {
					return p.MaxPool(in[0], relate(p, rows, total).Segments())
				},
				func(in [][]float64) []float64 { return pooled(in[0], rows, tc.width) },
			}.check(t)
		})
	}
}

func TestMaxPoolGivesATieToTheFirstRow(t *testing.T) {
	// Rows 3 and 9 fall to different threads of a GPU tile, the later row to the earlier thread.
	rows, total := runs([]int{20})
	x, want := make([]float64, total), make([]float64, total)
	x[3], x[9], x[11], want[3] = 2, 2, 2, 5
	onEachDevice(t, func(t *testing.T, device program.Device) {
		b := newBench(t, device)
		in := b.input(matrix{total, 1, x})
		out := b.MaxPool(in, relate(b.Program, rows, total).Segments())
		gradient := b.output(b.Gradients(out, b.input(matrix{1, 1, []float64{5}}), in)[0], total)
		b.run()
		wantClose(t, "gradient", b.read(gradient), want, 0, 0)
	})
}

func logSumExp(scores []float64) float64 {
	if len(scores) == 0 {
		return 0
	}
	top, sum := slices.Max(scores), 0.0
	for _, score := range scores {
		sum += math.Exp(score - top)
	}
	return top + math.Log(sum)
}

func TestSoftmaxLoss(t *testing.T) {
	for _, tc := range []struct {
		name    string
		classes int
		sizes   []int // of the ragged part, if there is one
		targets []int32
		shift   float64
	}{
		{"dense", 5, nil, []int32{0, 4, 2}, 0},
		{"ragged", 0, []int{3, 1, 700}, []int32{2, 0, 699}, 0},
		{"targets on both sides of the join", 5001, []int{4, 0, 9}, []int32{5001, 5000, 5009}, 0},
		{"masked rows, one without scores", 0, []int{3, 0, 2}, []int32{-1, -1, 1}, 0},
		{"scores that overflow exp", 9, []int{2, 3}, []int32{10, 1}, 100},
		{"scores that underflow exp", 9, []int{2, 3}, []int32{10, 1}, -120},
		{"rows for several tasks", 3, slices.Repeat([]int{2}, 150), slices.Repeat([]int32{4}, 150), 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random := seeded()
			score := func() float64 { return tc.shift + 2*random.NormFloat64() }
			rows, total := runs(tc.sizes)
			total += 5 // padding
			var inputs []matrix
			if tc.classes > 0 {
				inputs = append(inputs, filled(len(tc.targets), tc.classes, score))
			}
			if tc.sizes != nil {
				inputs = append(inputs, filled(total, 1, score))
			}
			build := func(p *program.Program, in []tensor) (loss, logSum tensor) {
				var scores program.Scores
				if tc.classes > 0 {
					scores.Dense = in[0]
				}
				if tc.sizes != nil {
					scores.Ragged, scores.Segments = in[len(in)-1], relate(p, rows, total).Segments()
				}
				return p.SoftmaxLoss(scores, column(p, tc.targets))
			}
			reference := func(in [][]float64) (losses, logSums []float64) {
				for r, target := range tc.targets {
					scores := slices.Clone(in[0][r*tc.classes:][:tc.classes])
					for i := 0; tc.sizes != nil && i < len(rows[r]); i++ {
						scores = append(scores, in[len(in)-1][rows[r][i]])
					}
					losses, logSums = append(losses, 0), append(logSums, logSumExp(scores))
					if target >= 0 {
						losses[r] = logSums[r] - scores[target]
					}
				}
				return losses, logSums
			}
			c := opCase{
				inputs,
				func(p *program.Program, in []tensor) tensor { loss, _ := build(p, in); return loss },
				func(in [][]float64) []float64 { losses, _ := reference(in); return losses },
			}
			c.check(t)

			_, want := reference(c.values())
			onEachDevice(t, func(t *testing.T, device program.Device) {
				b := newBench(t, device)
				_, logSum := build(b.Program, []tensor{b.input(inputs[0]), b.input(inputs[len(inputs)-1])})
				logSum = b.output(logSum, len(want))
				b.run()
				wantClose(t, "log of the denominator", b.read(logSum), want, tolerance, 0)
			})
		})
	}
}
