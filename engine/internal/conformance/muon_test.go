package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tanto-repair/tanto/engine/internal/optim"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

func (m matrix) transposed() matrix {
	out := matrix{m.width, m.rows, make([]float64, len(m.values))}
	for i, value := range m.values {
		out.values[i%m.width*m.rows+i/m.width] = value
	}
	return out
}

// timesTransposed computes m otherᵀ.
func (m matrix) timesTransposed(other matrix) matrix {
	out := matrix{rows: m.rows, width: other.rows}
	for row := range slices.Chunk(m.values, m.width) {
		for column := range slices.Chunk(other.values, other.width) {
			out.values = append(out.values, dot(row, column))
		}
	}
	return out
}

// newtonSchulz is the published iteration, in the one form that suits every shape.
func newtonSchulz(m matrix) []float64 {
	x, norm := matrix{m.rows, m.width, slices.Clone(m.values)}, max(math.Sqrt(dot(m.values, m.values)), 1e-7)
	for i := range x.values {
		x.values[i] /= norm
	}
	for range 5 {
		gram := x.timesTransposed(x)
		cube := gram.timesTransposed(x.transposed())
		fifth := gram.timesTransposed(cube.transposed())
		for i := range x.values {
			x.values[i] = 3.4445*x.values[i] - 4.775*cube.values[i] + 2.0315*fifth.values[i]
		}
	}
	return x.values
}

func TestSymmetricProduct(t *testing.T) {
	for _, tc := range []struct {
		name               string
		count, size, depth int
	}{
		{"smaller than a tile", 3, 5, 7},
		{"several blocks of rows in each group", 2, 104, 8},
		{"wider and deeper than a slab", 1, 291, 270},
	} {
		t.Run(tc.name, func(t *testing.T) {
			x, add := normal(seeded(), tc.count*tc.size, tc.depth, 1), matrix{rows: tc.count * tc.size, width: tc.size}
			var want []float64
			for values := range slices.Chunk(x.values, tc.size*tc.depth) {
				one := matrix{tc.size, tc.depth, values}
				for i, value := range one.timesTransposed(one).values {
					added := float64(i/tc.size + i%tc.size)
					add.values, want = append(add.values, added), append(want, value+added)
				}
			}
			onEachDevice(t, func(t *testing.T, device program.Device) {
				b := newBench(t, device)
				gotX := b.input(x)
				out := b.output(b.SymmetricProduct(gotX, gotX, b.input(add), tc.count), len(want))
				b.run()
				wantClose(t, "product", b.read(out), want, tolerance, 0)
			})
		})
	}
}

// muonReference takes steps of Muon, AdamW and the moving average in float64.
type muonReference struct {
	parameters                     *program.Parameters
	options                        optim.Options
	weights, mean, square, average []float64
}

func (r *muonReference) step(number int, rate float64, gradient []float64) {
	clipping, step := min(1, r.options.Clip/math.Sqrt(dot(gradient, gradient))), float64(number)
	for _, p := range r.parameters.Trained() {
		direction := make([]float64, p.Size())
		isMuon := slices.Contains(r.options.Muon, p)
		for i := range direction {
			g, mean, square := clipping*gradient[p.Offset+i], &r.mean[p.Offset+i], &r.square[p.Offset+i]
			if isMuon {
				*mean = 0.95**mean + g
				direction[i] = g + 0.95**mean
			} else {
				*mean, *square = 0.9**mean+0.1*g, 0.999**square+0.001*g*g
				direction[i] = *mean / (1 - math.Pow(0.9, step)) / (math.Sqrt(*square/(1-math.Pow(0.999, step))) + 1e-8)
			}
		}
		if isMuon {
			rows, columns := p.Shape[len(p.Shape)-2], p.Shape[len(p.Shape)-1]
			for values := range slices.Chunk(direction, rows*columns) {
				for i, value := range newtonSchulz(matrix{rows, columns, values}) {
					values[i] = 0.2 * math.Sqrt(float64(max(rows, columns))) * value
				}
			}
		}
		for i, d := range direction {
			if p.Role == program.Decayed {
				r.weights[p.Offset+i] *= 1 - rate*r.options.WeightDecay
			}
			r.weights[p.Offset+i] -= rate * d
		}
	}
	decay := min(r.options.Average, (1+step)/(10+step))
	for i, weight := range r.weights {
		r.average[i] = decay*r.average[i] + (1-decay)*weight
	}
}

// muonErrorInBF16 bounds the error of a matrix's movement. PyTorch's Muon iterates in bfloat16, and on these shapes
// its error is 2% on average, and up to 6%.
const muonErrorInBF16 = 0.06

func TestMuonWithAveraging(t *testing.T) {
	var parameters program.Parameters
	add := func(name string, role program.Role, shape ...int) *program.Parameter {
		return parameters.Add(name, role, func(r *rand.Rand) float64 { return 0.1 * r.NormFloat64() }, shape...)
	}
	add("an embedding before", program.Decayed, 11, 6)
	muon := []*program.Parameter{add("square, more than one stack", program.Decayed, 9, 16, 16), add("wide", program.Decayed, 2, 8, 40)}
	add("an output layer between", program.Decayed, 8, 5)
	muon = append(muon, add("tall", program.Decayed, 2, 136, 16), add("odd and tall", program.Decayed, 2, 7, 3), add("odd and wide", program.Decayed, 2, 3, 5))
	muon = append(muon, add("without a gradient", program.Decayed, 16, 16))
	add("a bias", program.Undecayed, 9)
	add("a running mean", program.Statistic, 4)

	// The decay's warm-up ends at step 2, and only that step is clipped.
	options, rates, spreads := optim.Options{Clip: 100, WeightDecay: 0.3, Decoupled: true, Muon: muon, Average: 0.25}, []float64{0.1, 0.3, 0.2}, []float64{1, 3, 0.5}
	initial, trained := parameters.Initial(1), parameters.TrainedFloats()
	want := muonReference{&parameters, options, convert[float64](initial), make([]float64, trained), make([]float64, trained), convert[float64](initial)}
	var gradients [][]float32
	for i, random := 0, seeded(); i < len(rates); i++ {
		gradient := make([]float32, trained)
		for _, p := range parameters.Trained() {
			if p != muon[len(muon)-1] {
				copy(p.In(gradient), convert[float32](normal(random, 1, p.Size(), spreads[i]).values))
			}
		}
		gradients = append(gradients, gradient)
		want.step(i+1, rates[i], convert[float64](gradient))
	}

	for _, precision := range []string{"fp32", "bf16"} {
		t.Run(precision, func(t *testing.T) {
			onEachDeviceIn(t, precision, func(t *testing.T, device program.Device) {
				weights, err := program.NewBuffer(device, initial)
				must(t, err)
				defer weights.Close()
				optimizer, err := optim.New(device, &parameters, weights, options, nil)
				must(t, err)
				defer optimizer.Close()
				p := program.New()
				optimizer.Update(p)
				update := p.Compile(device)
				defer update.Close()
				for i, gradient := range gradients {
					must(t, optimizer.Gradient.Write(0, gradient))
					optimizer.Feed(i+1, rates[i])
					must(t, update.Run())
				}
				got, err := weights.Read()
				must(t, err)
				state, err := optimizer.State()
				must(t, err)
				wantClose(t, "momentum", convert[float64](state.Mean), want.mean, tolerance, 0)
				if precision == "fp32" {
					wantClose(t, "weights", convert[float64](got), want.weights, tolerance, 0)
					wantClose(t, "average", convert[float64](state.Average), want.average, tolerance, 0)
					return
				}
				for _, p := range parameters.Trained() {
					var moved, missed []float64
					for i := p.Offset; i < p.Offset+p.Size(); i++ {
						moved, missed = append(moved, want.weights[i]-float64(initial[i])), append(missed, float64(got[i])-want.weights[i])
					}
					if share := rootMeanSquare(missed) / rootMeanSquare(moved); !(share < muonErrorInBF16) {
						t.Errorf("the error of %q is %g of its movement", p.Name, share)
					}
				}
			})
		})
	}
}
