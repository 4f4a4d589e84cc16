package main

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/gnn"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// The typed model uses what the three examples do not: edge types, edge features, reversed edges and pooling by maximum.
func init() { model.Register("typed", gnn.Architecture(model.Options{Dropout: 0.1}, newTyped)) }

func newTyped(p *nn.Parameters, c gnn.Config) gnn.Forward {
	relations := make([]nn.Linear, c.EdgeTypes)
	for t := range relations {
		relations[t] = p.Matrix(fmt.Sprint("relations.", t), c.Features, c.Width)
	}
	types, edgeLayer := p.Embedding("types", c.EdgeTypes, c.Width, 0.1), p.Linear("edges", c.EdgeFeatures, c.Width)
	head := p.Linear("head", c.Width, c.Classes)
	return func(b *nn.Builder, g *gnn.Inputs) (h *ml.Tensor) {
		for t, relation := range relations {
			h = relation.Forward(b, b.Gather(g.Features(), g.Edges(t).Adjacency), ml.Affine{Add: h})
		}
		h = b.Activate(h, ml.Tanh)
		edges := g.Edges()
		gates := edgeLayer.Forward(b, edges.Features, ml.Affine{Add: b.Gather(types.Table(b), edges.Types)})
		h = b.Add(h, b.GatherWeighted(h, edges.Adjacency.Transposed(), g.Dropout(gates)))
		if !c.NodeLabels {
			h = b.MaxPool(h, g.Members.Segments())
		}
		return head.Forward(b, h, ml.Affine{})
	}
}
