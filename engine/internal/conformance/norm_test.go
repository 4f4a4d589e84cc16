package conformance

import (
	"math"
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

func TestBatchNorm(t *testing.T) {
	for _, tc := range []struct {
		name        string
		rows, width int
		mean        float64
	}{
		{"one row has no variance", 1, 8, 0},
		{"odd width", 6, 19, 0},
		{"several partial sums", 300, 128, 0},
		{"a mean that would swamp the variance", 200, 8, 100},
		{"more rows than the scratch has partial sums", 34000, 2, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random := seeded()
			x := filled(tc.rows, tc.width, func() float64 { return tc.mean + random.NormFloat64() })
			opCase{
				[]matrix{x, normal(random, 1, tc.width, 1), normal(random, 1, tc.width, 1)},
				func(p *program.Program, in []tensor) tensor {
					// Computed tensors stand in for the running statistics, which this test ignores.
					running := program.Norm{Gain: in[1], Shift: in[2], RunningMean: p.Scale(in[1], 0), RunningVariance: p.Scale(in[1], 0)}
					return p.BatchNorm(in[0], running, true)
				},
				func(in [][]float64) []float64 {
					mean, variance := columnMoments(in[0], tc.width)
					return normalised(in[0], in[1], in[2], mean, variance)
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
		in := b.input(x)
		norm := program.Norm{Gain: b.input(gain), Shift: b.input(shift), RunningMean: b.input(mean), RunningVariance: b.input(variance)}
		b.Keep(b.BatchNorm(in, norm, true))
		inferred := b.output(b.BatchNorm(in, norm, false), rows*width)
		b.run()
		wantClose(t, "running mean", b.read(norm.RunningMean), wantMean, tolerance, 0)
		wantClose(t, "running variance", b.read(norm.RunningVariance), wantVariance, tolerance, 0)
		wantClose(t, "inference", b.read(inferred), normalised(x.values, gain.values, shift.values, wantMean, wantVariance), tolerance, 0)
	})
}
