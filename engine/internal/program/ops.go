package program

import "slices"

// Activation is a function applied to each element. The numbers are the kernels'.
type Activation int

const (
	Identity Activation = iota
	Tanh
	ELU
	ReLU
)

// Gather multiplies x by a sparse matrix.
func (p *Program) Gather(x *Tensor, r Sparse) *Tensor { return p.GatherOnto(nil, x, r, Identity) }

// gathering is the detail of a segment_sum op.
type gathering struct {
	links      Sparse
	activation Activation
	intoTable  bool // it is the gradient of a table, such as an embedding
}

// GatherOnto computes activation(base + Gather(x, r)) in one pass. base may be nil.
func (p *Program) GatherOnto(base, x *Tensor, r Sparse, activation Activation) *Tensor {
	return p.gather(base, x, gathering{links: r, activation: activation})
}

func (p *Program) gather(base, x *Tensor, g gathering) *Tensor {
	r := g.links
	out := matrix(r.rows, x.width)
	require(x.dim.matches(r.sources) && (base == nil || base.sameShape(out)), "Gather: the sparse matrix does not fit its tensors")
	o := p.emit("segment_sum", list(out), list(x, r.offsets, r.columns, base), r.rows, x.width, int(g.activation))
	o.detail, o.reusable = g, base
	return out
}

// MaxPool takes each column's maximum over each segment. Among equal rows, the
// first gets the gradient.
func (p *Program) MaxPool(x *Tensor, s Segments) *Tensor {
	require(x.dim.matches(s.members), "MaxPool: x does not have the segments' rows")
	out := matrix(s.count, x.width)
	p.emit("segment_max", list(out, like(out)), list(x, s.offsets), s.count, x.width)
	return out
}

// MaxGroups is MAX_GROUPS of the kernels.
const MaxGroups = 8

// Affine holds the optional parts of a Linear op.
type Affine struct {
	Bias       *Tensor // one row per group
	BiasScale  *Tensor // one factor per row of x; it has no gradient
	Add        *Tensor // added before the activation
	Activation Activation
	// GroupEnds cuts x's rows into runs, each with its own weights. The last is x.dim.
	GroupEnds []*Dim
}

// groupSlots returns the arguments that make up the kernels' struct row_groups.
func (a Affine) groupSlots() []any {
	slots := []any{len(a.GroupEnds)}
	for g := range MaxGroups {
		slots = append(slots, a.GroupEnds[min(g, len(a.GroupEnds)-1)])
	}
	return slots
}

// Linear computes activation(x w + bias + add). w stacks one [x.width, width]
// matrix per group.
func (p *Program) Linear(x, w *Tensor, a Affine) *Tensor {
	if a.GroupEnds == nil {
		a.GroupEnds = []*Dim{x.dim}
	}
	groups := len(a.GroupEnds)
	require(groups <= MaxGroups && a.GroupEnds[groups-1] == x.dim, "Linear: the groups do not cover x")
	require(w.dim.matches(Fixed(groups*x.width)), "Linear: w does not fit x")
	require(a.Bias == nil || a.Bias.sameShape(matrix(Fixed(groups), w.width)), "Linear: the bias does not fit w")
	require(a.BiasScale == nil || a.BiasScale.sameShape(matrix(x.dim, 1)), "Linear: the bias's scale does not fit x")
	return p.product(x, w, w.width, false, a)
}

// MatMulT computes the dot product of each row of x with each row of a table, such as an embedding's.
func (p *Program) MatMulT(x, table *Tensor) *Tensor {
	require(table.dim.fixed && table.width == x.width, "MatMulT: the table does not fit x")
	return p.product(x, table, table.dim.rows, true, Affine{GroupEnds: []*Dim{x.dim}})
}

func (p *Program) product(x, w *Tensor, width int, transposed bool, a Affine) *Tensor {
	out := matrix(x.dim, width)
	require(a.Add == nil || a.Add.sameShape(out), "Linear: the added tensor does not fit the result")
	scalars := append([]any{x.width, width, flag(transposed), int(a.Activation)}, a.groupSlots()...)
	o := p.emit("linear", list(out), list(x, w, a.Bias, a.BiasScale, a.Add, nil), scalars...)
	o.detail, o.reusable = a, a.Add
	return out
}

func flag(on bool) int {
	if on {
		return 1
	}
	return 0
}

// Norm holds the tensors of one batch norm, each one row.
type Norm struct {
	Gain, Shift                  *Tensor
	RunningMean, RunningVariance *Tensor
}

// NormRows describes the rows that a batch norm works on.
type NormRows struct {
	// Live is one integer: the rows from there on are padding, and become zero.
	Live *Tensor
	// Given a key for each row, dropout follows the norm. Which elements go depends on
	// the key, the column and the salt alone, not on the row's place in the batch.
	Keys    *Tensor
	Salt    int
	Dropout float64
}

// The defaults of PyTorch's BatchNorm1d, with which Katana was trained.
const (
	normMomentum = 0.1
	normEpsilon  = 1e-5
)

// BatchNorm normalises each column of x. In training it uses the statistics of all
// ranks' rows and moves the running ones; otherwise it uses the running ones.
func (p *Program) BatchNorm(x *Tensor, n Norm, rows NormRows, training bool) *Tensor {
	inputs := list(x, n.Gain, n.Shift, n.RunningMean, n.RunningVariance)
	for _, row := range inputs[1:] {
		require(row.sameShape(matrix(Fixed(1), x.width)), "BatchNorm: a parameter does not fit x")
	}
	require(rows.Keys == nil || rows.Keys.sameShape(matrix(x.dim, 1)) && rows.Dropout >= 0 && rows.Dropout < 1, "BatchNorm: bad dropout")
	inputs = append(inputs, rows.Live, rows.Keys)
	scalars := []any{x.dim, x.width, rows.Salt, rows.Dropout, flag(training), normMomentum, normEpsilon, p.rank, p.ranks}
	var moments *Tensor
	if training && p.ranks > 1 {
		moments = matrix(Fixed(3*p.ranks), x.width)
		p.emit("batch_norm", list(nil, nil, scratch(x.width), moments), slices.Concat(inputs, list(nil)), scalars...)
		p.ops = append(p.ops, sumOverRanks(moments, false))
	}
	out := like(x)
	p.emit("batch_norm", list(out, matrix(Fixed(2), x.width), scratch(x.width), nil), append(inputs, moments), scalars...).detail = training
	return out
}

// LayerNorm gives each row mean 0 and variance 1. It has no gain or shift,
// since a linear layer after it would absorb them.
func (p *Program) LayerNorm(x *Tensor) *Tensor {
	out := like(x)
	p.emit("layer_norm", list(out, matrix(x.dim, 1)), list(x), x.dim, x.width, normEpsilon)
	return out
}

// Dropout computes base + x, with dropout on x as in NormRows. base may be nil.
func (p *Program) Dropout(base, x, keys *Tensor, salt int, rate float64) *Tensor {
	require((base == nil || base.sameShape(x)) && keys.sameShape(matrix(x.dim, 1)) && rate >= 0 && rate < 1, "Dropout: bad dropout")
	out := like(x)
	p.emit("dropout", list(out), list(x, base, keys), x.dim, x.width, salt, rate).reusable = base
	return out
}

// Multiply computes x * y, element by element.
func (p *Program) Multiply(x, y *Tensor) *Tensor { return p.multiplyOnto(nil, x, y) }

func (p *Program) multiplyOnto(base, x, y *Tensor) *Tensor {
	require(x.sameShape(y), "Multiply: the shapes differ")
	out := like(x)
	p.emit("multiply", list(out), list(x, y, base), x.dim, x.width).reusable = base
	return out
}

// combination is the detail of a combine op.
type combination struct {
	activation Activation
	factor     float64
}

// Combine computes activation(factor * (x + y)). y may be nil.
func (p *Program) Combine(x, y *Tensor, factor float64, activation Activation) *Tensor {
	require(y == nil || x.sameShape(y), "Combine: the shapes differ")
	out := like(x)
	o := p.emit("combine", list(out), list(x, y), x.dim, x.width, int(activation), factor)
	o.detail, o.reusable = combination{activation, factor}, x
	return out
}

// Add computes x + y.
func (p *Program) Add(x, y *Tensor) *Tensor { return p.Combine(x, y, 1, Identity) }

// Scale computes factor * x.
func (p *Program) Scale(x *Tensor, factor float64) *Tensor {
	return p.Combine(x, nil, factor, Identity)
}

// GRU gates a state, given the projections of an input and of that state, each
// three times as wide. Rows whose mask is 0 keep their state; mask may be nil.
func (p *Program) GRU(fromInput, fromState, state, mask *Tensor) *Tensor {
	wide := matrix(state.dim, 3*state.width)
	require(fromInput.sameShape(wide) && fromState.sameShape(wide), "GRU: a projection does not fit the state")
	require(mask == nil || mask.sameShape(matrix(state.dim, 1)), "GRU: the mask does not fit the state")
	out := like(state)
	p.emit("gru", list(out), list(fromInput, fromState, state, mask), state.dim, state.width)
	return out
}

// GLU multiplies the first half of x's columns by the sigmoid of the second.
func (p *Program) GLU(x *Tensor) *Tensor {
	require(x.width%2 == 0, "GLU: the width is odd")
	out := matrix(x.dim, x.width/2)
	p.emit("glu", list(out), list(x), x.dim, out.width)
	return out
}

// Scores are the choices of one softmax per row: first the row's Dense scores,
// then its segment of the Ragged ones, which are one wide. Either may be nil.
type Scores struct {
	Dense, Ragged *Tensor
	Segments      Segments
}

// Row copies one row's scores out of the values of Dense and Ragged. It reads the segments' offsets, so those must not have
// been fed again.
func (s Scores) Row(row int, dense, ragged []float32) []float32 {
	var first, second []float32
	if s.Dense != nil {
		first = dense[row*s.Dense.width:][:s.Dense.width]
	}
	if s.Ragged != nil {
		offsets := fedAs[int32](s.Segments.offsets)
		second = ragged[offsets[row]:offsets[row+1]]
	}
	return slices.Concat(first, second)
}

// SoftmaxLoss returns each row's cross-entropy, 0 where its target is -1, and
// the logarithm of its softmax's denominator, which has no gradient.
func (p *Program) SoftmaxLoss(s Scores, target *Tensor) (loss, logSum *Tensor) {
	return p.softmaxLoss(s, target, target.dim)
}

// LogSumExp returns the logarithm of each row's softmax denominator, or 0 for a row without scores.
func (p *Program) LogSumExp(s Scores) *Tensor {
	rows := s.Segments.count
	if s.Dense != nil {
		rows = s.Dense.dim
	}
	sums, _ := p.softmaxLoss(s, nil, rows)
	return sums
}

func (p *Program) softmaxLoss(s Scores, target *Tensor, rows *Dim) (loss, logSum *Tensor) {
	classes := 0
	if s.Dense != nil {
		require(s.Dense.dim.matches(rows), "SoftmaxLoss: the scores do not fit the targets")
		classes = s.Dense.width
	}
	if s.Ragged != nil {
		require(s.Segments.count.matches(rows) && s.Ragged.sameShape(matrix(s.Segments.members, 1)),
			"SoftmaxLoss: the segments do not fit the scores")
	}
	loss, logSum = matrix(rows, 1), matrix(rows, 1)
	p.emit("softmax_loss", list(loss, logSum), list(s.Dense, s.Ragged, s.Segments.offsets, target), rows, classes)
	return loss, logSum
}
