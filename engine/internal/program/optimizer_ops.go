package program

import "slices"

// L2Norm computes the Euclidean norm of all of x, which has fixed rows. It has no gradient.
func (p *Program) L2Norm(x *Tensor) *Tensor {
	require(x.dim.fixed, "L2Norm: x has variable rows")
	out := matrix(Fixed(1), 1)
	p.emit("norm", list(out, scratch(1)), list(x), x.dim.rows*x.width)
	return out
}

// AdamSettings are the inputs of one optimiser step, in the kernels' order.
type AdamSettings [9]float32

// The positions in AdamSettings.
const (
	Rate = iota
	Beta1
	Beta2
	Epsilon
	Correction1 // 1 / (1 - beta1^step)
	Correction2
	Clip // the largest gradient norm; 0 for none
	CoupledDecay
	DecoupledDecay
)

// Adam updates the weights and both moments in place. It clips the gradient by its norm, and changes nothing when that is
// not finite. Only the first `decayed` weights get weight decay.
func (p *Program) Adam(weights, mean, square, gradient, norm, settings *Tensor, decayed int) {
	require(weights.dim.fixed && weights.sameShape(mean) && weights.sameShape(square) && weights.sameShape(gradient),
		"Adam: the shapes differ")
	p.emit("adam", nil, list(weights, mean, square, gradient, norm, settings), weights.dim.rows*weights.width, decayed)
}

// BlendSettings are the inputs of a Blend op, in the kernels' order.
type BlendSettings struct {
	XFactor, YFactor float64
	// Clip is the largest norm that x may have; 0 for no limit.
	Clip float64
}

// BlendInput declares the settings of Blend ops.
func (p *Program) BlendInput() *Tensor { return p.Input(Fixed(1), 3) }

// Values is what a BlendInput is fed.
func (s BlendSettings) Values() [3]float32 {
	return [3]float32{float32(s.XFactor), float32(s.YFactor), float32(s.Clip)}
}

// Blend computes XFactor * min(1, Clip/norm) * x + YFactor * y. Its factors are inputs, so they may change with every run.
// y may be nil, and so may norm if Clip is 0. The result may be stored in y's place. It has no gradient.
func (p *Program) Blend(x, y, norm, settings *Tensor) *Tensor {
	require(x.dim.fixed && (y == nil || x.sameShape(y)), "Blend: the shapes differ")
	out := like(x)
	p.emit("blend", list(out), list(x, y, norm, settings), x.dim.rows*x.width)
	return out
}

// transposedSymmetric is TRANSPOSED_SYMMETRIC of the kernels.
const transposedSymmetric = 2

// SymmetricProduct takes its tensors as stacks of so many matrices, and computes X Yᵀ + Add for each. That result
// must be symmetric, which spares a CPU almost half of the work. add may be nil. It has no gradient.
func (p *Program) SymmetricProduct(x, y, add *Tensor, count int) *Tensor {
	require(x.sameShape(y), "SymmetricProduct: the shapes differ")
	out := p.product(x, y, x.dim.rows/count, true, Affine{Add: add, GroupEnds: EvenGroups(x, count)})
	p.ops[len(p.ops)-1].scalars[linearTransposed] = transposedSymmetric
	return out
}

// ColumnGram takes x as a stack of so many matrices, and computes Xᵀ X for each. It has no gradient.
func (p *Program) ColumnGram(x *Tensor, count int) *Tensor {
	// That is the gradient of a linear layer's weights, where X is both its input and its result's gradient.
	out, groups := matrix(Fixed(count*x.width), x.width), Affine{GroupEnds: EvenGroups(x, count)}
	p.emit("linear_grad", list(out, nil, nil), list(x, x, nil, nil, nil), append([]any{x.width, x.width}, groups.groupSlots()...)...)
	return out
}

// EvenGroups cuts a tensor's fixed rows into so many equal groups, and returns their ends.
func EvenGroups(t *Tensor, count int) (ends []*Dim) {
	require(t.dim.fixed && count <= MaxGroups && t.dim.rows%count == 0, "EvenGroups: the rows do not divide into the groups")
	for group := 1; group < count; group++ {
		ends = append(ends, Fixed(group*t.dim.rows/count))
	}
	return append(ends, t.dim)
}

// HiddenMatrices lists those of the parameters that the ops so far use only as the weights of hidden linear layers.
// That leaves out embeddings, vectors, matrices of one row or column, and the layers whose results a softmax loss reads.
func (p *Program) HiddenMatrices(parameters []*Parameter) []*Parameter {
	const weightsInput = 1
	scores, otherUse := map[*Tensor]bool{}, map[*Tensor]bool{}
	for _, o := range slices.Backward(p.ops) {
		hidden := o.kernel == "linear" && o.scalars[linearTransposed] == flag(false) && !scores[o.outputs[0]]
		for i, t := range o.inputs {
			scores[t] = scores[t] || o.kernel == "softmax_loss"
			otherUse[t] = otherUse[t] || !hidden || i != weightsInput
		}
	}
	return slices.DeleteFunc(slices.Clone(parameters), func(of *Parameter) bool {
		axes := len(of.Shape)
		return of.Role != Decayed || otherUse[p.Parameter(of)] || min(of.Shape[axes-2], of.Shape[axes-1]) == 1
	})
}
