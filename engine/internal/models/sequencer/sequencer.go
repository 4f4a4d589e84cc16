// Package sequencer is the model of Chen et al., "SequenceR: Sequence-to-Sequence Learning for End-to-End Program Repair":
// an LSTM with attention that reads a class, and writes one line of it by generating or copying tokens. docs/baselines.md describes it.
package sequencer

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/internal/models/baseline"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

func init() {
	baseline.Register(baseline.Design{
		Name: "sequencer", Reserved: reserved, Read: read, Encoders: 1, Build: build,
		Usual: func(o *model.Options) { o.Layers, o.Values, o.Rows = 2, 1000, 250 },
		Paper: func(o *model.Options) { o.Width, o.Rows, o.MaxLine, o.Dropout, o.Rate = 256, 1000, 100, 0.3, 0.001 },
		Sizes: func(width, _ int) []baseline.Size {
			return []baseline.Size{{Name: "embedding", Usual: width, Most: baseline.MaxWidth}}
		},
		CheckWidth: func(width int) error {
			if width < 2 || width > ml.MaxLSTMWidth || width%2 != 0 {
				return fmt.Errorf("the width is %d; it must be 2 to %d, and even, since the encoder's two directions share it", width, ml.MaxLSTMWidth)
			}
			return nil
		},
	})
}

type network struct {
	classes          int32
	encoder, decoder baseline.Recurrent
	// bridges make each decoder layer's first state from the last one of that layer of the encoder.
	bridges []bridge
	// Luong's general attention scores a pair by queries(state) · row.
	queries nn.Linear
	// The decoder's state and what it attends to are joined by one layer, which has a matrix for each.
	fromState, fromContext nn.Linear
	// gate gives the log-odds of copying.
	output, gate nn.Linear
}

type bridge struct{ hidden, cell nn.Linear }

func build(p *nn.Parameters, c baseline.Config, classes int) baseline.Network {
	decoder := baseline.RecurrentShape{Classes: classes, Embedding: c.Sizes["embedding"], Width: c.Width, Layers: c.Layers}
	encoder := decoder
	encoder.Width, encoder.Bidirectional, encoder.Long = c.Width/2, true, true
	n := &network{
		classes: int32(classes), encoder: baseline.NewRecurrent(p, "encoder", encoder), decoder: baseline.NewRecurrent(p, "decoder", decoder),
		queries: p.Matrix("queries", c.Width, c.Width), fromState: p.Matrix("from_state", c.Width, c.Width), fromContext: p.Matrix("from_context", c.Width, c.Width),
		output: p.Linear("output", c.Width, classes), gate: p.Linear("gate", c.Width, 1),
	}
	for i := range c.Layers {
		name := fmt.Sprint("bridges.", i)
		n.bridges = append(n.bridges, bridge{p.Linear(name+".hidden", c.Width, c.Width), p.Linear(name+".cell", c.Width, c.Width)})
	}
	return n
}

func (n *network) Encode(b *nn.Builder, in *baseline.Inputs) baseline.Encoded {
	rows, last := n.encoder.Forward(b, in.Sources[0], nil)
	encoded, rectified := baseline.Encoded{Memory: []*ml.Tensor{rows}}, ml.Affine{Activation: ml.ReLU}
	for i, layer := range n.bridges {
		encoded.First = append(encoded.First, ml.LSTMState{Hidden: layer.hidden.Forward(b, last[i].Hidden, rectified), Cell: layer.cell.Forward(b, last[i].Cell, rectified)})
	}
	return encoded
}

func (n *network) Decode(b *nn.Builder, steps *baseline.Steps, from baseline.Encoded) ml.Scores {
	rows := from.Memory[0]
	state, _ := n.decoder.Forward(b, steps.Sequences, from.First)
	attention := b.PairDots(n.queries.Forward(b, state, ml.Affine{}), rows, steps.Pairs)
	context := b.PairSums(b.SegmentSoftmax(attention, steps.Pairs.ByQuery), rows, steps.Pairs)
	joined := n.fromState.Forward(b, state, ml.Affine{Add: n.fromContext.Forward(b, context, ml.Affine{}), Activation: ml.Tanh})
	joined = steps.Dropout.Apply(b, joined)
	return mixture(b, steps, n.output.Forward(b, joined, ml.Affine{}), attention, n.gate.Forward(b, joined, ml.Affine{}))
}
