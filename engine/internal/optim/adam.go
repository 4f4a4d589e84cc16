package optim

import (
	"math"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/program"
)

const (
	beta1       = 0.9
	beta2       = 0.999
	adamEpsilon = 1e-8
)

type adamInput struct {
	tensor   *program.Tensor
	settings program.AdamSettings
}

// addAdam updates the parameters that are not Muon's, with one op for each stretch of them.
func (o *Optimizer) addAdam(b *program.Program, norm *program.Tensor) {
	o.adam.tensor = b.Input(program.Fixed(1), len(o.adam.settings))
	update := func(start, end int) {
		if start < end {
			of := func(buffer *program.Buffer) *program.Tensor { return span(b, buffer, start, end) }
			decayed := max(0, min(end, o.parameters.DecayedFloats())-start)
			b.Adam(of(o.weights), of(o.Mean), of(o.Square), of(o.Gradient), norm, o.adam.tensor, decayed)
		}
	}
	end := o.parameters.TrainedFloats()
	start := end
	for _, p := range slices.Backward(o.parameters.Trained()) {
		if slices.Contains(o.options.Muon, p) {
			update(start, end)
			end = p.Offset
		}
		start = p.Offset
	}
	update(start, end)
}

func (o *Optimizer) feedAdam(step int, rate float64) {
	o.adam.settings = program.AdamSettings{
		program.Rate:        float32(rate),
		program.Beta1:       beta1,
		program.Beta2:       beta2,
		program.Epsilon:     adamEpsilon,
		program.Correction1: float32(1 / (1 - math.Pow(beta1, float64(step)))),
		program.Correction2: float32(1 / (1 - math.Pow(beta2, float64(step)))),
		program.Clip:        float32(o.options.Clip),
	}
	decay := program.CoupledDecay
	if o.options.Decoupled {
		decay = program.DecoupledDecay
	}
	o.adam.settings[decay] = float32(o.options.WeightDecay)
	program.Feed(o.adam.tensor, o.adam.settings[:])
}
