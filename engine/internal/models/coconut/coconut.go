// Package coconut is the model of Lutellier et al., "CoCoNuT: Combining Context-Aware Neural Translation Models using Ensemble
// for Program Repair": gated convolutions, with one encoder for the line and one for its function. docs/baselines.md describes it.
package coconut

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/tanto-repair/tanto/engine/internal/models/baseline"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

const usualKernel, maxKernel = 3, 32

func init() {
	baseline.Register(baseline.Design{
		Name: "coconut", Reserved: reserved, Pieces: learnedPieces, Read: read, Encoders: 2, Build: build,
		Usual: func(o *model.Options) { o.Layers, o.Values, o.Rows, o.MaxLine, o.Rate = 3, 4000, 250, 100, 0.002 },
		Paper: func(o *model.Options) {
			o.Layers, o.Sizes = 9, "decoder-kernel=10,decoder-layers=8,decoder-width=640,embedding=116,kernel=4,output=360"
			o.Values, o.Rows, o.Batch, o.Dropout, o.Clip, o.Rate, o.Epochs = 63_499, 1022, 48, 0.034, 0.75, 0.0001, 20
		},
		Sizes: func(width, layers int) []baseline.Size {
			return []baseline.Size{
				{Name: "embedding", Usual: width, Most: baseline.MaxWidth},
				{Name: "kernel", Usual: usualKernel, Most: maxKernel},
				{Name: "decoder-width", Usual: width, Most: baseline.MaxWidth},
				{Name: "decoder-layers", Usual: layers, Most: baseline.MaxLayers},
				{Name: "decoder-kernel", Usual: usualKernel, Most: maxKernel},
				{Name: "output", Usual: width, Most: baseline.MaxWidth},
			}
		},
	})
}

// convolution has a matrix for each of its taps, the earliest first, and gates their sum.
type convolution []nn.Linear

func newConvolution(p *nn.Parameters, name string, width, kernel int) (c convolution) {
	// A gate passes about a quarter of the variance, which the weights make up for.
	deviation := math.Sqrt(4 / float64(kernel*width))
	draw := func(random *rand.Rand) float64 { return deviation * random.NormFloat64() }
	for tap := range kernel {
		c = append(c, nn.Linear{Weight: p.New(fmt.Sprintf("%s.taps.%d.weight", name, tap), draw, width, 2*width)})
	}
	c[0].Bias = p.New(name+".taps.0.bias", nn.Constant(0), 2*width)
	return c
}

// forward has so many of the taps read the rows after their own.
func (c convolution) forward(b *nn.Builder, in *baseline.Sequences, x *ml.Tensor, after int) *ml.Tensor {
	var sum *ml.Tensor
	for tap, shifted := range in.Neighbours(b, in.Dropout.Apply(b, x), len(c)-1-after, after) {
		sum = c[tap].Forward(b, shifted, ml.Affine{Add: sum})
	}
	return b.GLU(sum)
}

// halved scales the sum of two tensors so that it has the variance of one.
func halved(b *nn.Builder, sum *ml.Tensor) *ml.Tensor { return b.Scale(sum, math.Sqrt(0.5)) }

// stack is what an encoder and the decoder both have: embeddings, and convolutions between two linear layers.
type stack struct {
	words, positions nn.Embedding
	longest          int
	enter, leave     nn.Linear
	convolutions     []convolution
}

type stackShape struct{ classes, longest, embedding, width, layers, kernel, outputs int }

func newStack(p *nn.Parameters, name string, shape stackShape) stack {
	const deviation = 0.03 // the original's 0.1 learns more slowly here
	s := stack{
		words:     p.Embedding(name+".words", shape.classes, shape.embedding, deviation),
		positions: p.Embedding(name+".positions", shape.longest, shape.embedding, deviation), longest: shape.longest,
		enter: p.Linear(name+".enter", shape.embedding, shape.width), leave: p.Linear(name+".leave", shape.width, shape.outputs),
	}
	for i := range shape.layers {
		s.convolutions = append(s.convolutions, newConvolution(p, fmt.Sprint(name, ".convolutions.", i), shape.width, shape.kernel))
	}
	return s
}

func (s stack) embed(b *nn.Builder, in *baseline.Sequences) *ml.Tensor {
	return in.Dropout.Apply(b, b.GatherOnto(b.Gather(s.words.Table(b), in.Words()), s.positions.Table(b), in.Positions(s.longest), ml.Identity))
}

func (s stack) encode(b *nn.Builder, in *baseline.Sequences) (keys, values *ml.Tensor) {
	embedded := s.embed(b, in)
	x := s.enter.Forward(b, embedded, ml.Affine{})
	for _, c := range s.convolutions {
		x = halved(b, b.Add(c.forward(b, in, x, len(c)/2), x))
	}
	keys = s.leave.Forward(b, x, ml.Affine{})
	return keys, halved(b, b.Add(keys, embedded))
}

// attention follows each of the decoder's convolutions.
type attention struct{ queries, output nn.Linear }

type network struct {
	encoders   []stack // of the line, and of its context
	decoder    stack
	attentions []attention
	output     nn.Linear
}

func build(p *nn.Parameters, c baseline.Config, classes int) baseline.Network {
	embedding, width := c.Sizes["embedding"], c.Sizes["decoder-width"]
	line := stackShape{classes, c.MaxLine + 1, embedding, c.Width, c.Layers, c.Sizes["kernel"], embedding}
	context := line
	context.longest = c.Rows
	decoder := stackShape{classes, c.MaxLine + 1, embedding, width, c.Sizes["decoder-layers"], c.Sizes["decoder-kernel"], c.Sizes["output"]}
	n := &network{
		encoders: []stack{newStack(p, "line", line), newStack(p, "context", context)},
		decoder:  newStack(p, "decoder", decoder), output: p.Linear("output", decoder.outputs, classes),
	}
	for i := range decoder.layers {
		name := fmt.Sprint("attentions.", i)
		n.attentions = append(n.attentions, attention{p.Linear(name+".queries", width, embedding), p.Linear(name+".output", embedding, width)})
	}
	return n
}

// Encode puts the rows of each example's context after those of its line.
func (n *network) Encode(b *nn.Builder, in *baseline.Inputs) baseline.Encoded {
	var keys, values *ml.Tensor
	for i, source := range in.Sources {
		place := in.Memory.Link(source.Rows, func(example, at int) int {
			for _, earlier := range in.Sources[:i] {
				at -= earlier.Len(example)
			}
			if at < 0 || at >= source.Len(example) {
				return -1
			}
			return source.Row(example, at)
		})
		ownKeys, ownValues := n.encoders[i].encode(b, source)
		keys, values = b.GatherOnto(keys, ownKeys, place, ml.Identity), b.GatherOnto(values, ownValues, place, ml.Identity)
	}
	return baseline.Encoded{Memory: []*ml.Tensor{keys, values}}
}

func (n *network) Decode(b *nn.Builder, steps *baseline.Steps, from baseline.Encoded) ml.Scores {
	keys, values := from.Memory[0], from.Memory[1]
	// The mean of n values has 1/n of their variance, which this factor gives back.
	factor := baseline.Column(steps.Keys, 0, func(step, _ int) float32 { return float32(math.Sqrt(float64(steps.Keys.Len(step)))) })
	embedded := n.decoder.embed(b, steps.Sequences)
	x := n.decoder.enter.Forward(b, embedded, ml.Affine{})
	for i, a := range n.attentions {
		gated := n.decoder.convolutions[i].forward(b, steps.Sequences, x, 0)
		queries := halved(b, a.queries.Forward(b, gated, ml.Affine{Add: embedded}))
		weights := b.Multiply(b.SegmentSoftmax(b.PairDots(queries, keys, steps.Pairs), steps.Pairs.ByQuery), factor)
		attended := halved(b, a.output.Forward(b, b.PairSums(weights, values, steps.Pairs), ml.Affine{Add: gated}))
		x = halved(b, b.Add(attended, x))
	}
	x = steps.Dropout.Apply(b, n.decoder.leave.Forward(b, x, ml.Affine{}))
	return ml.Scores{Dense: n.output.Forward(b, x, ml.Affine{})}
}
