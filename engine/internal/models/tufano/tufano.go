// Package tufano is the model of Tufano et al., "An Empirical Study on Learning Bug-Fixing Patches in the Wild via
// Neural Machine Translation": an LSTM with attention that rewrites an abstracted function. docs/baselines.md describes it.
package tufano

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/internal/models/baseline"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

func init() {
	baseline.Register(baseline.Design{
		Name: "tufano", Reserved: reserved, Read: read, Encoders: 1, Build: build,
		Usual: func(o *model.Options) { o.Layers, o.Values, o.Rows = 1, 815, 100 },
		Paper: func(o *model.Options) {
			o.Width, o.Sizes, o.Dropout, o.Rate = 256, "attention=512,decoder-layers=2,embedding=512", 0.2, 0.0001
		},
		Sizes: func(width, layers int) []baseline.Size {
			return []baseline.Size{
				{Name: "embedding", Usual: width, Most: baseline.MaxWidth},
				{Name: "attention", Usual: width, Most: baseline.MaxWidth},
				{Name: "decoder-layers", Usual: layers, Most: baseline.MaxLayers},
			}
		},
		CheckWidth: func(width int) error {
			if width < 1 || width > ml.MaxLSTMWidth {
				return fmt.Errorf("the width is %d; it must be 1 to %d", width, ml.MaxLSTMWidth)
			}
			return nil
		},
	})
}

type network struct {
	encoder, decoder baseline.Recurrent
	// Bahdanau's attention scores a pair by vector · tanh(queries(state) + keys(row)).
	queries, keys, vector nn.Linear
	// The decoder's state and what it attends to are joined by one layer, which has a matrix for each.
	fromState, fromContext, output nn.Linear
}

func build(p *nn.Parameters, c baseline.Config, classes int) baseline.Network {
	encoder := baseline.RecurrentShape{Classes: classes, Embedding: c.Sizes["embedding"], Width: c.Width, Layers: c.Layers, DropsEmbedding: true, Long: true}
	decoder, attention := encoder, c.Sizes["attention"]
	encoder.Bidirectional, decoder.Layers = true, c.Sizes["decoder-layers"]
	return &network{
		encoder: baseline.NewRecurrent(p, "encoder", encoder), decoder: baseline.NewRecurrent(p, "decoder", decoder),
		queries: p.Linear("queries", c.Width, attention), keys: p.Matrix("keys", 2*c.Width, attention), vector: p.Matrix("vector", 1, attention),
		fromState: p.Linear("from_state", c.Width, c.Width), fromContext: p.Matrix("from_context", 2*c.Width, c.Width),
		output: p.Linear("output", c.Width, classes),
	}
}

// Encode gives the decoder no first state, so it starts from zeros.
func (n *network) Encode(b *nn.Builder, in *baseline.Inputs) baseline.Encoded {
	rows, _ := n.encoder.Forward(b, in.Sources[0], nil)
	return baseline.Encoded{Memory: []*ml.Tensor{n.keys.Forward(b, rows, ml.Affine{}), rows}}
}

func (n *network) Decode(b *nn.Builder, steps *baseline.Steps, from baseline.Encoded) ml.Scores {
	keys, rows := from.Memory[0], from.Memory[1]
	state, _ := n.decoder.Forward(b, steps.Sequences, nil)
	scores := b.AdditiveScores(n.queries.Forward(b, state, ml.Affine{}), keys, b.Parameter(n.vector.Weight), steps.Pairs)
	context := b.PairSums(b.SegmentSoftmax(scores, steps.Pairs.ByQuery), rows, steps.Pairs)
	joined := n.fromState.Forward(b, state, ml.Affine{Add: n.fromContext.Forward(b, context, ml.Affine{}), Activation: ml.Tanh})
	return ml.Scores{Dense: n.output.Forward(b, joined, ml.Affine{})}
}
