package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

func columnMoments(x []float64, width int) (mean, variance []float64) {
	mean, variance = make([]float64, width), make([]float64, width)
	rows := float64(len(x) / width)
	for i, v := range x {
		mean[i%width] += v / rows
	}
	for i, v := range x {
		variance[i%width] += (v - mean[i%width]) * (v - mean[i%width]) / rows
	}
	return mean, variance
}

func normalised(x, gain, shift, mean, variance []float64) (out []float64) {
	for i, v := range x {
		c := i % len(gain)
		out = append(out, (v-mean[c])/math.Sqrt(variance[c]+1e-5)*gain[c]+shift[c])
	}
	return out
}

func mix(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

func kept(key uint32, salt, column int, rate float64) bool {
	return mix(mix(key^uint32(salt))+uint32(column)*0x9e3779b9) >= uint32(rate*(1<<32))
}

func TestDropoutsHashDropsItsShare(t *testing.T) {
	const side = 300
	var byRow, byColumn [side]float64
	for i := range side * side {
		if !kept(uint32(i/side), 3, i%side, 0.25) {
			byRow[i/side] += 1.0 / side
			byColumn[i%side] += 1.0 / side
		}
	}
	// Four standard deviations.
	wantClose(t, "share dropped", append(byRow[:], byColumn[:]...), slices.Repeat([]float64{0.25}, 2*side), 0, 0.1)
}

func TestBatchNorm(t *testing.T) {
	const salt = 3
	for _, tc := range []struct {
		name                 string
		live, padding, width int
		mean, dropout        float64
		activation           program.Activation // before the norm, whose gradient takes in its slope
	}{
		{name: "one row has no variance", live: 1, width: 8},
		{name: "odd width", live: 6, width: 19},
		{name: "several partial sums", live: 300, width: 128},
		{name: "a mean that would swamp the variance", live: 200, width: 8, mean: 100},
		{name: "more rows than the scratch has partial sums", live: 34000, width: 2},
		{name: "padding counts for nothing", live: 7, padding: 300, width: 12},
		{name: "dropout with a tail", live: 40, width: 37, dropout: 0.25},
		{name: "a layer's end", live: 150, padding: 5, width: 128, dropout: 0.1, activation: program.Tanh},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random, keys := seeded(), make([]uint32, tc.live+tc.padding)
			for i := range keys {
				keys[i] = random.Uint32()
			}
			x := filled(len(keys), tc.width, func() float64 { return tc.mean + random.NormFloat64() })
			opCase{
				[]matrix{x, normal(random, 1, tc.width, 1), normal(random, 1, tc.width, 1)},
				func(p *program.Program, in []tensor) tensor {
					// Computed tensors stand in for the running statistics, which this test ignores.
					norm := program.Norm{Gain: in[1], Shift: in[2], RunningMean: p.Scale(in[1], 0), RunningVariance: p.Scale(in[1], 0)}
					rows := program.NormRows{Live: column(p, []int32{int32(tc.live)})}
					if tc.dropout > 0 {
						rows.Keys, rows.Salt, rows.Dropout = column(p, keys), salt, tc.dropout
					}
					return p.BatchNorm(p.Combine(in[0], nil, 1, tc.activation), norm, rows, true)
				},
				func(in [][]float64) []float64 {
					live := activatedAll(in[0][:tc.live*tc.width], tc.activation)
					mean, variance := columnMoments(live, tc.width)
					out := make([]float64, len(in[0]))
					for i, y := range normalised(live, in[1], in[2], mean, variance) {
						if kept(keys[i/tc.width], salt, i%tc.width, tc.dropout) {
							out[i] = y / (1 - tc.dropout)
						}
					}
					return out
				},
			}.check(t)
		})
	}
}

func TestBatchNormRunningStatistics(t *testing.T) {
	const rows, width = 10, 21
	random := seeded()
	x, gain, shift, mean := normal(random, rows, width, 2), normal(random, 1, width, 1), normal(random, 1, width, 1), normal(random, 1, width, 1)
	variance := filled(1, width, func() float64 { return 0.5 + random.Float64() })
	wantMean, wantVariance := columnMoments(x.values, width)
	for c := range width {
		wantMean[c] = 0.9*mean.values[c] + 0.1*wantMean[c]
		wantVariance[c] = 0.9*variance.values[c] + 0.1*wantVariance[c]*rows/(rows-1)
	}
	onEachDevice(t, func(t *testing.T, device program.Device) {
		b := newBench(t, device)
		in, all := b.input(x), program.NormRows{Live: column(b.Program, []int32{rows})}
		norm := program.Norm{Gain: b.input(gain), Shift: b.input(shift), RunningMean: b.input(mean), RunningVariance: b.input(variance)}
		b.Keep(b.BatchNorm(in, norm, all, true))
		inferred := b.output(b.BatchNorm(in, norm, all, false), rows*width)
		b.run()
		wantClose(t, "running mean", b.read(norm.RunningMean), wantMean, tolerance, 0)
		wantClose(t, "running variance", b.read(norm.RunningVariance), wantVariance, tolerance, 0)
		wantClose(t, "inference", b.read(inferred), normalised(x.values, gain.values, shift.values, wantMean, wantVariance), tolerance, 0)
	})
}

func TestLayerNorm(t *testing.T) {
	for _, tc := range []struct {
		name         string
		rows, width  int
		mean, spread float64
	}{
		{"a width that leaves a tail", 9, 13, 0, 1},
		{"several tasks", 200, 96, 0, 3},
		{"a mean that would swamp the variance", 3, 40, 20, 1},
		{"rows of padding stay finite", 2, 8, 0, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random := seeded()
			x := filled(tc.rows, tc.width, func() float64 { return tc.mean + tc.spread*random.NormFloat64() })
			// The residual makes the gradient add onto a base.
			opCase{[]matrix{x}, func(p *program.Program, in []tensor) tensor { return p.Add(in[0], p.LayerNorm(in[0])) },
				func(in [][]float64) (out []float64) {
					for row := range slices.Chunk(in[0], tc.width) {
						mean, variance := columnMoments(row, 1)
						for i, y := range normalised(row, []float64{1}, []float64{0}, mean, variance) {
							out = append(out, row[i]+y)
						}
					}
					return out
				}}.check(t)
		})
	}
}

func TestDropout(t *testing.T) {
	const salt, rate = 5, 0.3
	for _, width := range []int{1, 11, 64} {
		random, keys := seeded(), []uint32{7, 8, 1 << 31, 0, 1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 14, 15, 16, 17}
		opCase{[]matrix{normal(random, len(keys), width, 1), normal(random, len(keys), width, 1)},
			func(p *program.Program, in []tensor) tensor {
				return p.Dropout(in[0], in[1], column(p, keys), salt, rate)
			},
			func(in [][]float64) []float64 {
				out := slices.Clone(in[0])
				for i, x := range in[1] {
					if kept(keys[i/width], salt, i%width, rate) {
						out[i] += x / (1 - rate)
					}
				}
				return out
			}}.check(t)
	}
}
