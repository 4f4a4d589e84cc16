package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

func TestLengthOfMoreThanTheScratchCovers(t *testing.T) {
	x := normal(seeded(), 1, 4_200_001, 1)
	onEachDevice(t, func(t *testing.T, device program.Device) {
		b := newBench(t, device)
		length := b.output(b.L2Norm(b.input(x)), 1)
		b.run()
		wantClose(t, "length", b.read(length), []float64{math.Sqrt(dot(x.values, x.values))}, tolerance, 0)
	})
}

func TestAdam(t *testing.T) {
	for _, tc := range []struct {
		name                     string
		count, decayed           int
		clip, coupled, decoupled float32
		spoiler                  float64 // added to one element of the gradient
	}{
		{name: "plain", count: 37},
		{name: "clipped", count: 70_000, clip: 5},
		{name: "under the clip", count: 8, clip: 500},
		{name: "L2 decay ends inside a vector", count: 100, decayed: 43, coupled: 0.3},
		{name: "AdamW", count: 70_000, decayed: 40_001, clip: 5, decoupled: 0.3},
		{name: "an infinite gradient changes nothing", count: 64, clip: 5, spoiler: math.Inf(1)},
		{name: "a NaN gradient changes nothing", count: 64, spoiler: math.NaN()},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random := seeded()
			weights, mean, gradient := normal(random, 1, tc.count, 1), normal(random, 1, tc.count, 0.1), normal(random, 1, tc.count, 1)
			square := filled(1, tc.count, func() float64 { return 0.01 + 0.01*random.Float64() })
			gradient.values[3] += tc.spoiler
			settings := program.AdamSettings{
				program.Rate: 0.5, program.Beta1: 0.9, program.Beta2: 0.99, program.Epsilon: 0.01, program.Correction1: 3, program.Correction2: 20,
				program.Clip: tc.clip, program.CoupledDecay: tc.coupled, program.DecoupledDecay: tc.decoupled,
			}

			w, m, v, s := slices.Clone(weights.values), slices.Clone(mean.values), slices.Clone(square.values), convert[float64](settings[:])
			clipping := 1.0
			if tc.clip > 0 {
				clipping = min(1, s[program.Clip]/math.Sqrt(dot(gradient.values, gradient.values)))
			}
			for i := 0; tc.spoiler == 0 && i < tc.count; i++ {
				g := clipping * gradient.values[i]
				if i < tc.decayed {
					g += s[program.CoupledDecay] * w[i]
					w[i] *= 1 - s[program.Rate]*s[program.DecoupledDecay]
				}
				m[i] = s[program.Beta1]*m[i] + (1-s[program.Beta1])*g
				v[i] = s[program.Beta2]*v[i] + (1-s[program.Beta2])*g*g
				w[i] -= s[program.Rate] * s[program.Correction1] * m[i] / (math.Sqrt(s[program.Correction2]*v[i]) + s[program.Epsilon])
			}

			onEachDevice(t, func(t *testing.T, device program.Device) {
				b := newBench(t, device)
				gotW, gotM, gotV, g := b.input(weights), b.input(mean), b.input(square), b.input(gradient)
				b.Adam(gotW, gotM, gotV, g, b.L2Norm(g), column(b.Program, settings[:]), tc.decayed)
				b.run()
				wantClose(t, "weights", b.read(gotW), w, tolerance, 0)
				wantClose(t, "mean", b.read(gotM), m, tolerance, 0)
				wantClose(t, "square", b.read(gotV), v, tolerance, 0)
			})
		})
	}
}

func TestBlend(t *testing.T) {
	for _, tc := range []struct {
		name     string
		count    int
		settings program.BlendSettings
		withY    bool
	}{
		{"a SIMD tail", 37, program.BlendSettings{XFactor: -0.5, YFactor: 0.75}, true},
		{"clipped, over several tasks", 70_000, program.BlendSettings{XFactor: 2, YFactor: 0.5, Clip: 5}, true},
		{"under the clip", 8, program.BlendSettings{XFactor: 2, YFactor: 0.5, Clip: 500}, true},
		{"without y", 100, program.BlendSettings{XFactor: 4, YFactor: 3, Clip: 0.25}, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			random, s := seeded(), tc.settings
			x, y := normal(random, 1, tc.count, 1), normal(random, 1, tc.count, 1)
			if s.Clip > 0 {
				s.XFactor *= min(1, s.Clip/math.Sqrt(dot(x.values, x.values)))
			}
			want := make([]float64, tc.count)
			for i := range want {
				want[i] = s.XFactor * x.values[i]
				if tc.withY {
					want[i] += s.YFactor * y.values[i]
				}
			}
			onEachDevice(t, func(t *testing.T, device program.Device) {
				b, settings := newBench(t, device), tc.settings.Values()
				var gotY, norm tensor
				gotX := b.input(x)
				if tc.withY {
					gotY = b.input(y)
				}
				if s.Clip > 0 {
					norm = b.L2Norm(gotX)
				}
				out := b.output(b.Blend(gotX, gotY, norm, column(b.Program, settings[:])), tc.count)
				b.run()
				wantClose(t, "blend", b.read(out), want, tolerance, 0)
			})
		})
	}
}
