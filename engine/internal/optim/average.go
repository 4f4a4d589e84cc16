package optim

import "github.com/tanto-repair/tanto/engine/internal/program"

// addAveraging moves the average toward the new weights. It covers batch norm's running statistics too.
func (o *Optimizer) addAveraging(b *program.Program) {
	o.averaging.tensor = b.BlendInput()
	floats := o.parameters.Floats()
	b.Store(b.Blend(span(b, o.weights, 0, floats), span(b, o.Average, 0, floats), nil, o.averaging.tensor), program.Place{Buffer: o.Average})
}

// feedAveraging starts with a low decay, so that the initial weights are soon forgotten. Until the decay
// reaches its full value, the average mostly covers the last tenth of the steps.
func (o *Optimizer) feedAveraging(step int) {
	decay := min(o.options.Average, float64(1+step)/float64(10+step))
	o.averaging.feed(program.BlendSettings{XFactor: 1 - decay, YFactor: decay})
}
