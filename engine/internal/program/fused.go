package program

import "slices"

// fused is a fused_sum or a product: terms that add up, and then an epilogue. fused.h defines the fields.
type fused struct {
	product, transposed bool
	terms               []term
	groupEnds           []*Dim

	bias, scale *Tensor
	keys        *Tensor
	salt        int
	rate        float64
	y           *Tensor // read by one step: the layer norm's gradient, the slope, or the column sums
	normScale   *Tensor
	base        *Tensor
	factor      float64
	activation  Activation
	sloped      bool

	out, scratch           *Tensor
	normed, rowScale       *Tensor
	columnSums, mean, live *Tensor
}

type term struct {
	x, offsets, columns, with, gathered *Tensor
	keepsGathered, hasHubs              bool
}

// step is a part of an epilogue. They run in this order.
type step int

const (
	noStep step = iota
	biasStep
	dropoutStep
	normGradStep
	baseStep
	factorStep
	activationStep
	normStep // the layer norm and the column sums, which follow the writing of out
	endStep
)

// steps returns the epilogue's first and last step, or endStep and noStep if it is empty.
func (f *fused) steps() (first, last step) {
	first = endStep
	for s, taken := range [...]bool{
		biasStep: f.bias != nil, dropoutStep: f.keys != nil, normGradStep: f.normScale != nil, baseStep: f.base != nil,
		factorStep: f.factor != 1, activationStep: f.activation != Identity, normStep: f.normed != nil || f.columnSums != nil,
	} {
		if taken {
			first, last = min(first, step(s)), step(s)
		}
	}
	return first, last
}

func (f *fused) onlyAddsBeforeBase() bool { return f.keys == nil && f.normScale == nil }

func (f *fused) isBareSum() bool {
	_, last := f.steps()
	return !f.product && last == noStep
}

// asFused describes a plain op as a fused one, or returns nil if the fused kernels cannot do it.
func asFused(o *op, tensorCores bool) *fused {
	if len(o.outputs) == 0 || o.outputs[0] == nil {
		return nil
	}
	f, in := &fused{out: o.outputs[0], factor: 1}, o.inputs
	f.groupEnds = []*Dim{f.out.dim}
	switch {
	case o.kernel == "linear" && (tensorCores || f.out.width%vector == 0):
		f.product, f.transposed, f.groupEnds = true, o.scalars[linearTransposed] != flag(false), o.detail.(Affine).GroupEnds
		f.terms, f.bias, f.scale, f.base, f.y = []term{{x: in[0], with: in[1]}}, in[2], in[3], in[4], in[linearActivated]
		f.activation, f.sloped = Activation(o.scalars[linearActivation].(int)), f.y != nil
	case !fitsSum(f.out):
		return nil
	case o.kernel == "segment_sum":
		g := o.detail.(gathering)
		f.terms, f.activation = []term{{x: in[0], offsets: in[1], columns: in[2], hasHubs: g.intoTable}, {x: in[3]}}, g.activation
	case o.kernel == "combine":
		c := o.detail.(combination)
		f.terms, f.factor, f.activation = []term{{x: in[0]}, {x: in[1]}}, c.factor, c.activation
	case o.kernel == "activation_grad":
		f.terms, f.y, f.activation, f.sloped = []term{{x: in[0]}}, in[1], Activation(o.scalars[2].(int)), true
	case o.kernel == "dropout":
		f.terms, f.base, f.keys, f.salt, f.rate = []term{{x: in[0]}}, in[1], in[2], o.scalars[2].(int), o.scalars[3].(float64)
	case o.kernel == "layer_norm_grad" && f.out.width <= tileColumns:
		f.terms, f.y, f.normScale, f.base = []term{{x: in[0]}}, in[1], in[2], in[3]
	default:
		return nil
	}
	f.terms = slices.DeleteFunc(f.terms, func(t term) bool { return t.x == nil })
	return f
}

// fused returns nil for a plain op.
func (o *op) fused() *fused {
	f, _ := o.detail.(*fused)
	return f
}

// op returns the op whose arguments make up the kernels' struct fused_args.
func (f *fused) op() *op {
	o := &op{
		kernel: "fused_sum", detail: f,
		outputs: list(f.out, f.normed, f.rowScale, f.columnSums, f.scratch),
		inputs:  list(f.bias, f.scale, f.base, f.y, f.normScale, f.mean, f.keys, f.live),
		scalars: []any{
			f.out.dim, f.out.width, len(f.terms), flag(f.transposed), int(f.activation), flag(f.sloped), f.salt, f.rate, f.factor, normEpsilon,
		},
	}
	if f.product {
		o.kernel = "product"
	}
	o.arguments = slices.Concat(o.scalars, asSlots(o.tensors()), Affine{GroupEnds: f.groupEnds}.groupSlots())
	for i := range maxTerms {
		t, sizes := term{}, []any{0, 0, 0}
		if i < len(f.terms) {
			t = f.terms[i]
			sizes = []any{t.x.dim, t.x.width, flag(t.keepsGathered)}
			o.inputs, o.outputs = append(o.inputs, t.x, t.offsets, t.columns, t.with), append(o.outputs, t.gathered)
		}
		o.arguments = slices.Concat(o.arguments, asSlots(list(t.x, t.offsets, t.columns, t.with, t.gathered)), sizes)
	}
	return o
}
