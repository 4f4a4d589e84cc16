package ml

import "github.com/tanto-repair/tanto/engine/internal/program"

// Scores are the logits of one softmax for each row. A row's classes are first its columns of Dense,
// and then its segment of Ragged. Either may be nil.
type Scores struct {
	// Dense has a column for each class that all rows have.
	Dense *Tensor
	// Ragged has one column, and a row for each further candidate, such as the nodes that a pointer may choose.
	Ragged *Tensor
	// Segments gives each row its candidates in Ragged.
	Segments Segments
}

func (s Scores) inner() program.Scores {
	return program.Scores{Dense: s.Dense.inner(), Ragged: s.Ragged.inner(), Segments: s.Segments.inner()}
}

// SoftmaxLoss returns each row's cross-entropy, and the logarithm of its softmax's denominator, which has no
// gradient. targets is an input with each row's true class as an int32, or -1 for a row whose loss is 0.
func (p *Program) SoftmaxLoss(s Scores, targets *Tensor) (loss, logSum *Tensor) {
	losses, logSums := p.inner().SoftmaxLoss(s.inner(), targets.inner())
	return (*Tensor)(losses), (*Tensor)(logSums)
}

// LogSumExp returns the logarithm of each row's softmax denominator, with a gradient. A row without scores gets 0.
// It has no ONNX form.
func (p *Program) LogSumExp(s Scores) *Tensor { return (*Tensor)(p.inner().LogSumExp(s.inner())) }

// Choice is one softmax of a loss, whose accuracy validation reports.
type Choice struct {
	// Scores and Targets are those given to [Program.SoftmaxLoss].
	Scores
	Targets *Tensor
	// Samples groups the rows by example. Without it, each row is an example.
	Samples *Segments
	// Accepts, if set, says whether a class is as right as a row's target, in the batch that was last fed.
	Accepts func(row, class int) bool
}
