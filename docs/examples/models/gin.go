package main

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/gnn"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// The layers are those of GIN-0 in Xu, Hu, Leskovec and Jegelka, "How Powerful are Graph Neural Networks?", 2019.
// Only the last one is pooled.
func init() {
	defaults := model.Options{Width: 32, Layers: 4, Dropout: 0.5, Rate: 0.01, Epochs: 100}
	model.Register("gin", gnn.Architecture(defaults, newGIN))
}

// ginConv is PyG's GINConv, with a ReLU after it: MLP(x + the sum of the neighbours' x).
type ginConv struct {
	hidden, output nn.Linear
	norm           nn.BatchNorm
}

func newGINConv(p *nn.Parameters, name string, inputs, width int) ginConv {
	return ginConv{
		hidden: p.Matrix(name+".nn.0", inputs, width), // the norm would cancel a bias
		norm:   p.BatchNorm(name+".nn.1", width),
		output: p.Linear(name+".nn.3", width, width),
	}
}

func (c ginConv) forward(b *nn.Builder, g *gnn.Inputs, x *ml.Tensor) *ml.Tensor {
	h := c.hidden.Forward(b, b.Add(x, b.Gather(x, g.Edges().Adjacency)), ml.Affine{})
	h = b.Activate(c.norm.Forward(b, h, g.NormRows(h)), ml.ReLU)
	return c.output.Forward(b, h, ml.Affine{Activation: ml.ReLU})
}

func newGIN(p *nn.Parameters, c gnn.Config) gnn.Forward {
	convs := make([]ginConv, c.Layers)
	for i, inputs := 0, c.Features; i < c.Layers; i, inputs = i+1, c.Width {
		convs[i] = newGINConv(p, fmt.Sprint("convs.", i), inputs, c.Width)
	}
	head := p.Linear("head", c.Width, c.Classes)
	return func(b *nn.Builder, g *gnn.Inputs) *ml.Tensor {
		h := g.Features()
		for _, conv := range convs {
			h = conv.forward(b, g, h)
		}
		if !c.NodeLabels {
			h = b.Gather(h, g.Members) // the sum over each graph's nodes
		}
		return head.Forward(b, g.Dropout(h), ml.Affine{})
	}
}
