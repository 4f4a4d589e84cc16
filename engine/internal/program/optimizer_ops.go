package program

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
