package sequencer

import (
	"math"
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/models/baseline"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// A step copies with the probability sigmoid(gate): it then picks a row of the input by the attention's weights.
// Otherwise it picks a word of the vocabulary. A word or a row is an action, and several may write one class.

// mixture returns one softmax over all actions. It shifts the attention's scores until the sum of their
// exponentials is exp(gate) times that of the words'. Unlike a sum of probabilities, that cannot underflow.
func mixture(b *nn.Builder, steps *baseline.Steps, words, attention, gate *ml.Tensor) ml.Scores {
	byStep := steps.Pairs.ByQuery
	shift := subtract(b, b.Add(gate, b.LogSumExp(ml.Scores{Dense: words})), b.LogSumExp(ml.Scores{Ragged: attention, Segments: byStep}))
	return ml.Scores{Dense: words, Ragged: b.GatherOnto(attention, shift, steps.Keys.Owners(), ml.Identity), Segments: byStep}
}

func subtract(b *nn.Builder, x, y *ml.Tensor) *ml.Tensor { return b.Add(x, b.Scale(y, -1)) }

// appendActions appends those that write a class. There is always one, since a class past the vocabulary comes from the input.
func (n *network) appendActions(actions []int32, v baseline.View, class int32) []int32 {
	if class < n.classes {
		actions = append(actions, class)
	}
	for row, copied := range v.Inputs[0] {
		if copied == class {
			actions = append(actions, n.classes+int32(row))
		}
	}
	return actions
}

// Loss is the negative logarithm of the probability of all the actions that write the target.
func (n *network) Loss(b *nn.Builder, steps *baseline.Steps, scores ml.Scores) (*ml.Tensor, ml.Choice) {
	var actions [][]int32 // the right ones of each step
	right := steps.PerRow(func(example, at int) int {
		step := steps.Row(example, at)
		actions = slices.Grow(actions[:step], 1)[:step+1]
		actions[step] = n.appendActions(actions[step][:0], steps.View(example), steps.Target(example, at))
		return len(actions[step])
	})
	// A gather cannot pick a word's column. Only a step's first action can be a word, and its score follows from its cross-entropy.
	first := baseline.Column(steps.Runs, -1, func(example, at int) int32 { return actions[steps.Row(example, at)][0] })
	firstLoss, _ := b.SoftmaxLoss(scores, first)
	all := b.LogSumExp(scores)
	firstScores := b.Gather(subtract(b, all, firstLoss), right.Link(steps.Rows, func(step, i int) int {
		if i > 0 {
			return -1
		}
		return step
	}))
	rightScores := b.GatherOnto(firstScores, scores.Ragged, right.Link(steps.Keys.Rows, func(step, i int) int {
		if i == 0 {
			return -1
		}
		return steps.Keys.Row(step, int(actions[step][i]-n.classes))
	}), ml.Identity)
	accepts := func(step, action int) bool { return slices.Contains(actions[step], int32(action)) }
	return subtract(b, all, b.LogSumExp(ml.Scores{Ragged: rightScores, Segments: right.Segments})), ml.Choice{Scores: scores, Targets: first, Accepts: accepts}
}

// Merge adds up the probabilities of the actions that write each class.
func (n *network) Merge(v baseline.View, actions search.Softmax) search.Softmax {
	input := v.Inputs[0]
	scores := slices.Clone(actions.Scores[:n.classes])
	for row, class := range input {
		if copying := actions.Scores[int(n.classes)+row]; int(class) == len(scores) { // new classes are numbered by their first appearance
			scores = append(scores, copying)
		} else {
			high, low := max(scores[class], copying), min(scores[class], copying)
			scores[class] = high + float32(math.Log1p(math.Exp(float64(low-high))))
		}
	}
	return search.Softmax{Scores: scores, LogSum: actions.LogSum}
}
