package main

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/gnn"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// The defaults are those of Kipf and Welling, "Semi-Supervised Classification with Graph Convolutional Networks", 2017.
func init() {
	defaults := model.Options{Width: 16, Layers: 2, Dropout: 0.5, Rate: 0.01, WeightDecay: 5e-4, Epochs: 200}
	model.Register("gcn", gnn.Architecture(defaults, newGCN))
}

// gcnConv is PyG's GCNConv: D^-1/2 (A + I) D^-1/2 x W + bias.
type gcnConv struct {
	linear nn.Linear
	bias   *nn.Parameter
}

func newGCNConv(p *nn.Parameters, name string, inputs, outputs int) gcnConv {
	return gcnConv{p.Matrix(name+".lin", inputs, outputs), p.New(name+".bias", nn.Constant(0), outputs)}
}

// propagate does the rest of the layer, given x W.
func (c gcnConv) propagate(b *nn.Builder, xw *ml.Tensor, edges *gnn.Edges, activation ml.Activation) *ml.Tensor {
	return b.AddBias(b.GatherWeighted(xw, edges.Adjacency, edges.Norm), b.Parameter(c.bias), activation)
}

func newGCN(p *nn.Parameters, c gnn.Config) gnn.Forward {
	convs := make([]gcnConv, c.Layers)
	for i, inputs := 0, c.Features; i < c.Layers; i, inputs = i+1, c.Width {
		outputs := c.Width
		if i == c.Layers-1 {
			outputs = c.Classes
		}
		convs[i] = newGCNConv(p, fmt.Sprint("convs.", i), inputs, outputs)
	}
	return func(b *nn.Builder, g *gnn.Inputs) *ml.Tensor {
		edges := g.EdgesWithLoops()
		// As in the paper, the first product skips the features that are zero.
		nonzero, values := g.SparseFeatures()
		xw := b.GatherWeighted(b.Parameter(convs[0].linear.Weight), nonzero, g.Dropout(values))
		for i, next := range convs[1:] {
			h := convs[i].propagate(b, xw, edges, ml.ReLU)
			xw = next.linear.Forward(b, g.Dropout(h), ml.Affine{})
		}
		return convs[c.Layers-1].propagate(b, xw, edges, ml.Identity)
	}
}
