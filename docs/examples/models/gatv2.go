package main

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/gnn"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// This is the network of Brody, Alon and Yahav, "How Attentive are Graph Attention Networks?", 2022.
// --width is that of one head.
func init() {
	defaults := model.Options{Width: 8, Layers: 2, Dropout: 0.6, Rate: 0.005, WeightDecay: 5e-4, Epochs: 200}
	model.Register("gatv2", gnn.Architecture(defaults, newGATv2))
}

const hiddenHeads = 8

// gatv2Conv is PyG's GATv2Conv, with the heads side by side.
type gatv2Conv struct {
	source, target  nn.Linear
	attention, bias *nn.Parameter
	heads           int
}

func newGATv2Conv(p *nn.Parameters, name string, inputs, heads, headWidth int) gatv2Conv {
	width := heads * headWidth
	return gatv2Conv{
		source:    p.Linear(name+".lin_l", inputs, width),
		target:    p.Linear(name+".lin_r", inputs, width),
		attention: p.New(name+".att", nn.Glorot(heads, headWidth), 1, width),
		bias:      p.New(name+".bias", nn.Constant(0), width),
		heads:     heads,
	}
}

func (c gatv2Conv) forward(b *nn.Builder, g *gnn.Inputs, x *ml.Tensor, activation ml.Activation) *ml.Tensor {
	edges := g.EdgesWithLoops()
	sources, targets := c.source.Forward(b, x, ml.Affine{}), c.target.Forward(b, x, ml.Affine{})
	pairs := b.Add(b.Gather(sources, edges.Sources), b.Gather(targets, edges.Targets)) // a row for each edge
	scores := b.HeadDots(b.LeakyReLU(pairs, 0.2), b.Parameter(c.attention), c.heads)
	weights := g.Dropout(b.SegmentSoftmax(scores, edges.ByTarget))
	return b.AddBias(b.GatherWeighted(sources, edges.Adjacency, weights), b.Parameter(c.bias), activation)
}

func newGATv2(p *nn.Parameters, c gnn.Config) gnn.Forward {
	var hidden []gatv2Conv
	inputs := c.Features
	for i := range c.Layers - 1 {
		hidden = append(hidden, newGATv2Conv(p, fmt.Sprint("convs.", i), inputs, hiddenHeads, c.Width))
		inputs = hiddenHeads * c.Width
	}
	output := newGATv2Conv(p, fmt.Sprint("convs.", c.Layers-1), inputs, 1, c.Classes)
	return func(b *nn.Builder, g *gnn.Inputs) *ml.Tensor {
		h := g.Features()
		for _, conv := range hidden {
			h = conv.forward(b, g, g.Dropout(h), ml.ELU)
		}
		return output.forward(b, g, g.Dropout(h), ml.Identity)
	}
}
