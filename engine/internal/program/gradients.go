package program

import "slices"

// Gradients appends the backward pass of sum(weight * out), and returns the
// gradient of each wanted tensor.
func (p *Program) Gradients(out, weight *Tensor, wanted ...*Tensor) []*Tensor {
	require(out.sameShape(weight), "Gradients: the weight does not fit the output")
	b := &backward{p, map[*Tensor]*Tensor{out: weight}, map[*Tensor]bool{}, len(p.ops)}
	for _, t := range wanted {
		b.needed[t] = true
	}
	var forward []*op
	for _, o := range p.ops {
		if len(o.outputs) > 0 && o.outputs[0] != nil && slices.ContainsFunc(o.inputs, func(t *Tensor) bool { return b.needed[t] }) {
			for _, t := range o.results() {
				b.needed[t] = true
			}
			forward = append(forward, o)
		}
	}
	for _, o := range slices.Backward(forward) {
		if slices.ContainsFunc(o.results(), func(t *Tensor) bool { return b.gradient[t] != nil }) {
			require(rules[o.kernel] != nil, o.kernel+" has no gradient")
			rules[o.kernel](b, o, b.gradient[o.outputs[0]])
		}
	}
	gradients := make([]*Tensor, len(wanted))
	for i, t := range wanted {
		gradients[i] = b.gradient[t]
		require(gradients[i] != nil, "the loss does not depend on the parameter "+p.names[t])
	}
	return gradients
}

type backward struct {
	*Program
	gradient   map[*Tensor]*Tensor // the sum so far
	needed     map[*Tensor]bool
	forwardOps int
}

// accumulate adds a term to t's gradient. Where a kernel has a base argument, its rule passes the sum so far there instead,
// which saves an op.
func (b *backward) accumulate(t, share *Tensor) {
	if !b.needed[t] {
		return
	}
	if sum := b.gradient[t]; sum != nil {
		share = b.Add(sum, share)
	}
	b.gradient[t] = share
}

// Indices into an op's inputs and scalars, which are in the order of the kernels' arguments.
const (
	linearTransposed                                                = 2
	linearActivated, linearActivation                               = 5, 3
	normGradX, normGradActivation                                   = 1, 4
	normRunningMean, normTraining                                   = 3, 4
	attentionWidth, attentionHeads, attentionKinds, attentionCausal = 3, 4, 5, 6
)

// beforeActivation turns dy, the complete gradient of y = activation(z), into that of z. If it can, it fuses the derivative
// into the op that computes dy.
func (b *backward) beforeActivation(dy, y *Tensor, activation Activation) *Tensor {
	if activation == Identity {
		return dy
	}
	switch source := b.soleSource(dy, y); {
	case source != nil && source.kernel == "linear":
		source.inputs[linearActivated], source.scalars[linearActivation] = y, int(activation)
		return dy
	case source != nil && source.kernel == "batch_norm_grad" && source.inputs[normGradX] == y:
		source.scalars[normGradActivation] = int(activation)
		return dy
	}
	dx := like(dy)
	b.emit("activation_grad", list(dx), list(dy, y), y.dim, y.width, int(activation)).reusable = dy
	return dx
}

// soleSource returns the backward op that computes dy, if dy is the gradient of y and has no other use.
func (b *backward) soleSource(dy, y *Tensor) *op {
	for t, gradient := range b.gradient {
		if gradient == dy && t != y {
			return nil
		}
	}
	for _, o := range slices.Backward(b.ops[b.forwardOps:]) {
		if slices.Contains(o.inputs, dy) {
			return nil
		} else if len(o.outputs) > 0 && o.outputs[0] == dy {
			return o
		}
	}
	return nil
}

// rules has a gradient rule for each kernel. Given dy, the gradient of an op's first output, it appends the ops that compute
// the gradients of its inputs.
var rules = map[string]func(b *backward, o *op, dy *Tensor){
	"segment_sum": func(b *backward, o *op, dy *Tensor) {
		x, g := o.inputs[0], o.detail.(gathering)
		dy = b.beforeActivation(dy, o.outputs[0], g.activation)
		b.accumulate(o.inputs[3], dy)
		b.gradient[x] = b.gather(b.gradient[x], dy, gathering{links: g.links.Transposed(), intoTable: x.place != nil})
	},

	"weighted_sum": weightedSumGradient,

	"segment_softmax": func(b *backward, o *op, dy *Tensor) {
		dx := like(dy)
		b.emit("segment_softmax_grad", list(dx), list(dy, o.outputs[0], o.inputs[1]), o.scalars...)
		b.accumulate(o.inputs[0], dx)
	},

	"add_bias": func(b *backward, o *op, dy *Tensor) {
		dy = b.beforeActivation(dy, o.outputs[0], o.detail.(Activation))
		dbias := like(o.inputs[1])
		b.emit("column_sums", list(dbias, scratch(dy.width)), list(dy), dy.dim, dy.width)
		b.accumulate(o.inputs[0], dy)
		b.accumulate(o.inputs[1], dbias)
	},

	"segment_max": func(b *backward, o *op, dy *Tensor) {
		x, dx := o.inputs[0], like(o.inputs[0])
		b.emit("segment_max_grad", list(dx), list(dy, o.outputs[1], b.gradient[x]), dy.dim, x.dim, x.width).reusable = b.gradient[x]
		b.gradient[x] = dx
	},

	"linear": func(b *backward, o *op, dy *Tensor) {
		x, w, a, transposed := o.inputs[0], o.inputs[1], o.detail.(Affine), o.scalars[linearTransposed] == flag(true)
		dy = b.beforeActivation(dy, o.outputs[0], a.Activation)
		b.accumulate(a.Add, dy)
		if b.needed[w] || b.needed[a.Bias] {
			outputs := list(like(w), like(a.Bias), nil)
			if a.Bias != nil {
				outputs[2] = scratch(w.width)
			}
			left, right := x, dy
			if transposed {
				left, right = dy, x
			}
			b.emit("linear_grad", outputs, list(left, right, a.BiasScale, b.gradient[w], b.gradient[a.Bias]),
				append([]any{left.width, right.width}, a.groupSlots()...)...)
			b.gradient[w], b.gradient[a.Bias] = outputs[0], outputs[1]
		}
		if b.needed[x] {
			b.gradient[x] = b.product(dy, w, x.width, !transposed, Affine{Add: b.gradient[x], GroupEnds: a.GroupEnds})
		}
	},

	"batch_norm": func(b *backward, o *op, dy *Tensor) {
		require(o.detail.(bool), "BatchNorm has a gradient only in training")
		x, gain, shift := o.inputs[0], o.inputs[1], o.inputs[2]
		dx, dgain, dshift := like(x), like(gain), like(shift)
		emit := func(outputs []*Tensor, sums *Tensor) *op {
			return b.emit("batch_norm_grad", outputs, list(dy, x, gain, o.outputs[1], o.inputs[5], o.inputs[6], sums), append(slices.Clone(o.scalars[:4]), int(Identity))...)
		}
		if b.ranks > 1 {
			sums := matrix(Fixed(3), x.width)
			emit(list(nil, dgain, dshift, scratch(x.width), sums), nil)
			b.ops = append(b.ops, sumOverRanks(sums, false))
			emit(list(dx, nil, nil, nil, nil), sums).reusable = dy
		} else {
			emit(list(dx, dgain, dshift, scratch(x.width), nil), nil).reusable = dy
		}
		b.accumulate(x, dx)
		b.accumulate(gain, dgain)
		b.accumulate(shift, dshift)
	},

	"layer_norm": func(b *backward, o *op, dy *Tensor) {
		x, dx := o.inputs[0], like(dy)
		b.emit("layer_norm_grad", list(dx), list(dy, o.outputs[0], o.outputs[1], b.gradient[x]), x.dim, x.width).reusable = b.gradient[x]
		b.gradient[x] = dx
	},

	"dropout": func(b *backward, o *op, dy *Tensor) {
		b.accumulate(o.inputs[0], b.Dropout(nil, dy, o.inputs[2], o.scalars[2].(int), o.scalars[3].(float64)))
		b.accumulate(o.inputs[1], dy)
	},

	"attention": func(b *backward, o *op, dy *Tensor) {
		shares := list(like(o.inputs[0]), like(o.inputs[1]), like(o.inputs[2]), like(o.inputs[3]))
		b.emit("attention_grad", append(shares, like(o.outputs[1])), slices.Concat(list(dy), o.outputs, o.inputs), o.scalars...)
		for i, share := range shares {
			b.accumulate(o.inputs[i], share)
		}
	},

	"multiply": func(b *backward, o *op, dy *Tensor) {
		x, y := o.inputs[0], o.inputs[1]
		b.gradient[x] = b.multiplyOnto(b.gradient[x], dy, y)
		b.gradient[y] = b.multiplyOnto(b.gradient[y], dy, x)
	},

	"combine": func(b *backward, o *op, dy *Tensor) {
		c := o.detail.(combination)
		dy = b.beforeActivation(dy, o.outputs[0], c.activation)
		if c.factor != 1 {
			dy = b.Scale(dy, c.factor)
		}
		b.accumulate(o.inputs[0], dy)
		b.accumulate(o.inputs[1], dy)
	},

	"gru": func(b *backward, o *op, dy *Tensor) {
		shares := list(like(o.inputs[0]), like(o.inputs[1]), like(o.inputs[2]))
		b.emit("gru_grad", shares, append(list(dy), o.inputs...), o.scalars...)
		for i, share := range shares {
			b.accumulate(o.inputs[i], share)
		}
	},

	"lstm":            lstmGradient,
	"pair_dots":       pairDotsGradient,
	"pair_sums":       pairSumsGradient,
	"additive_scores": additiveScoresGradient,

	"glu": func(b *backward, o *op, dy *Tensor) {
		x, dx := o.inputs[0], like(o.inputs[0])
		b.emit("glu_grad", list(dx), list(dy, x), o.scalars...)
		b.accumulate(x, dx)
	},

	"softmax_loss": func(b *backward, o *op, dy *Tensor) {
		shares := list(like(o.inputs[0]), like(o.inputs[1]))
		raggedRows := Fixed(0)
		if shares[1] != nil {
			raggedRows = shares[1].dim
		}
		b.emit("softmax_loss_grad", shares, append(list(dy, o.outputs[1]), o.inputs...), append(slices.Clone(o.scalars), raggedRows)...)
		for i, share := range shares {
			b.accumulate(o.inputs[i], share)
		}
	},
}
