package gnn

import (
	"fmt"

	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

type network struct {
	config     Config
	parameters nn.Parameters
	forward    Forward
}

func (n *network) Parameters() *nn.Parameters { return &n.parameters }

func (n *network) Header() (model.Header, error) { return model.NewHeader(n.config, nil) }

func (n *network) CopySize(to *model.Options) { to.Width, to.Layers = n.config.Width, n.config.Layers }

// record adds the forward pass to b, and returns logits with a row for each thing that can have a label.
func (n *network) record(b *nn.Builder, dropout float64) (*Inputs, *ml.Tensor) {
	g := newInputs(b, n.config.Shape, dropout)
	logits := n.forward(b, g)
	if !n.config.NodeLabels && logits.Rows() == g.nodes.dim {
		logits = g.MeanPool(logits)
	}
	if logits.Width() != n.config.Classes || logits.Rows() != g.labelled(n.config.NodeLabels).dim {
		panic(fmt.Sprintf("gnn: the logits must have %d columns, and a row for each node or, unless Config.NodeLabels is set, each graph", n.config.Classes))
	}
	return g, logits
}

func (n *network) Datasets(from model.Corpus, o model.Options) (train, valid model.Dataset, err error) {
	corpus, is := from.(*graphs.Corpus)
	if !is {
		return nil, nil, errNoGraphs
	} else if err := n.config.Accepts(corpus.Shape); err != nil {
		return nil, nil, fmt.Errorf("the model cannot train on this data: %w", err)
	}
	// Batches hold only what the network asks for, so record it once to find out. A benchmark may
	// run inference on training batches, and those therefore serve both kinds of program.
	training, _ := n.record(bridge.NewBuilder(nil, true), o.Dropout)
	inference, _ := n.record(bridge.NewBuilder(nil, false), 0)
	return &dataset{graphs: corpus.Train, split: graphs.Train, shape: n.config.Shape, needs: needsOf(training, inference)},
		&dataset{graphs: corpus.Valid, split: graphs.Valid, shape: n.config.Shape, needs: needsOf(inference)}, nil
}

func (n *network) Loss(b *nn.Builder, dropout float64) model.Objective {
	g, logits := n.record(b, dropout)
	labels := ml.Variable()
	rows, owners, classes := b.Sparse(labels, logits.Rows()), b.Sparse(g.graphs.dim, labels), b.Input(labels, 1)
	shares, byGraph := b.Input(owners.Links(), 1), owners.Segments()
	scores := ml.Scores{Dense: b.Gather(logits, rows)}
	losses, _ := b.SoftmaxLoss(scores, classes)
	return model.Objective{
		Loss:    b.GatherWeighted(losses, owners, shares),
		Choices: []ml.Choice{{Scores: scores, Targets: classes, Samples: &byGraph}},
		Feed: func(collated model.Batch) {
			batch := collated.(*batch)
			g.feed(batch.packed, batch.keys)
			rows.Feed(&batch.labels.rows)
			owners.Feed(&batch.labels.owners)
			ml.Feed(classes, batch.labels.classes)
			ml.Feed(shares, batch.labels.shares)
		},
	}
}

func (n *network) Export(b *nn.Builder) { n.recordExport(b) }

func (n *network) recordExport(b *nn.Builder) (*Inputs, *ml.Tensor) {
	g, logits := n.record(b, 0)
	b.Output("logits", logits)
	return g, logits
}
