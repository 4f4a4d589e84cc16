// Package gnn is all of a graph classifier apart from its layers: the corpus, datasets, batches, loss and ONNX
// export, and what `tanto eval` and `tanto predict` need. The graphs come from the Arrow files of package graphs.
//
//	func init() { model.Register("mine", gnn.Architecture(model.Options{Width: 64}, build)) }
//
//	func build(p *nn.Parameters, c gnn.Config) gnn.Forward {
//		hidden, output := p.Linear("hidden", c.Features, c.Width), p.Linear("output", c.Width, c.Classes)
//		return func(b *nn.Builder, g *gnn.Inputs) *ml.Tensor {
//			h := hidden.Forward(b, g.Features(), ml.Affine{Activation: ml.ReLU})
//			return output.Forward(b, b.Gather(h, g.Edges().Adjacency), ml.Affine{})
//		}
//	}
//
// docs/adding-a-model.md is the guide.
package gnn

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tanto-repair/tanto/data/graphs"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// Config is a network's size, which checkpoints store.
type Config struct {
	// Shape comes from the training data.
	graphs.Shape
	// Width and Layers are the flags --width and --layers.
	Width  int `json:"width"`
	Layers int `json:"layers"`
}

const maxWidth, maxLayers = 8192, 256

func (c Config) check() error {
	if c.Width < 1 || c.Width > maxWidth {
		return fmt.Errorf("the width is %d; it must be 1 to %d", c.Width, maxWidth)
	} else if c.Layers < 1 || c.Layers > maxLayers {
		return fmt.Errorf("the number of layers is %d; it must be 1 to %d", c.Layers, maxLayers)
	}
	return c.Shape.Check()
}

// Forward records a network's ops, and returns its logits: a column for each class, and a row for each node or
// for each graph. Where whole graphs have the labels, the rows of nodes are averaged. It is called once for each program.
type Forward func(b *nn.Builder, g *Inputs) *ml.Tensor

// Architecture returns what model.Register takes. build adds a network's parameters, and returns its forward pass.
// The loss is the cross-entropy, averaged over each graph's labels and then over the graphs.
//
// Where defaults has no value, the network has 2 layers of width 64, and Adam trains it
// at a constant rate of 0.01 for 100 epochs, in batches of 32 graphs.
func Architecture(defaults model.Options, build func(*nn.Parameters, Config) Forward) model.Architecture {
	o := defaults
	o.Width, o.Layers, o.Batch = cmp.Or(o.Width, 64), cmp.Or(o.Layers, 2), cmp.Or(o.Batch, 32)
	o.Optimizer, o.Rate, o.Schedule = cmp.Or(o.Optimizer, "adam"), cmp.Or(o.Rate, 0.01), cmp.Or(o.Schedule, "constant")
	if o.Steps == 0 {
		o.Epochs = cmp.Or(o.Epochs, 100)
	}
	return architecture{o, build}
}

type architecture struct {
	defaults model.Options
	build    func(*nn.Parameters, Config) Forward
}

func (a architecture) Defaults() model.Options { return a.defaults }

func (architecture) Flags() []string { return []string{"node-budget"} }

// GraphColumns makes it a search.GraphReader.
func (architecture) GraphColumns() []string { return graphs.Columns() }

func smallest(o model.Options) Config {
	return Config{graphs.Shape{Features: 1, EdgeTypes: 1, Classes: 1}, o.Width, o.Layers}
}

func (architecture) Check(o model.Options) error { return smallest(o).check() }

func (architecture) Open(paths []string) (model.Corpus, error) {
	corpus, err := graphs.Open(paths)
	if err != nil {
		return nil, err
	}
	return corpus, nil
}

var errNoGraphs = errors.New("the data set has no graphs with features")

func (a architecture) New(o model.Options, from model.Corpus) (model.Network, error) {
	config := smallest(o)
	if corpus, is := from.(*graphs.Corpus); is {
		config.Shape = corpus.Shape
	} else if from != nil {
		return nil, errNoGraphs
	}
	return a.newNetwork(config), nil
}

func (a architecture) Load(header model.Header) (model.Network, error) {
	var config Config
	if err := header.Decode(&config, nil); err != nil {
		return nil, err
	} else if err := config.check(); err != nil {
		return nil, err
	}
	return a.newNetwork(config), nil
}

func (a architecture) newNetwork(config Config) *network {
	n := &network{config: config}
	n.forward = a.build(&n.parameters, config)
	return n
}
