package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/model"
)

// Data is what a model learns from.
type Data struct {
	corpus model.Corpus
	graphs *data.Dataset
}

// graphReader is an architecture that learns from the graphs of package data.
type graphReader interface {
	OpenGraphs(*data.Dataset) model.Corpus
}

// ReadsGraphs says whether a model can train on [GraphData].
func ReadsGraphs(name string) bool {
	architecture, _ := model.Lookup(name)
	_, reads := architecture.(graphReader)
	return reads
}

// GraphData is for a model that reads graphs. They must be valid, as those of [data.ReadDataset] are.
func GraphData(set *data.Dataset) *Data { return &Data{graphs: set} }

// ReadData opens what a model needs of folders that [data.Prepare] wrote. For the tanto model one
// may also be a tree of sources, which are taken to be right. The files must stay until it is closed.
func ReadData(name, folder string, more ...string) (*Data, error) {
	architecture, err := model.Lookup(name)
	if err != nil {
		return nil, err
	}
	corpus, err := architecture.Open(append([]string{folder}, more...))
	if err != nil {
		return nil, err
	}
	return &Data{corpus: corpus}, nil
}

// Featurise adds each model's own files to a folder that [data.Prepare] wrote, which spares training that work.
func Featurise(ctx context.Context, folder string) error {
	for _, name := range model.Names() {
		architecture, _ := model.Lookup(name)
		if preparer, is := architecture.(model.Preparer); is {
			if err := preparer.Prepare(ctx, folder); err != nil {
				return fmt.Errorf("featurise for %s: %w", name, err)
			}
		}
	}
	return nil
}

func (d *Data) count() (train, valid int) {
	switch {
	case d.corpus != nil:
		return d.corpus.Len()
	case d.graphs != nil:
		return len(d.graphs.Train), len(d.graphs.Valid)
	}
	return 0, 0
}

// Samples counts the graphs, sources or lines to train on.
func (d *Data) Samples() int {
	train, _ := d.count()
	return train
}

// HeldOut counts those to validate on.
func (d *Data) HeldOut() int {
	_, valid := d.count()
	return valid
}

// Close releases any open or temporary files.
func (d *Data) Close() error {
	if closer, is := d.corpus.(io.Closer); is {
		return closer.Close()
	}
	return nil
}

func (d *Data) corpusFor(o Options) (model.Corpus, error) {
	if err := o.Check(); err != nil || d.corpus != nil {
		return d.corpus, err
	}
	architecture, _ := model.Lookup(o.Model)
	reader, reads := architecture.(graphReader)
	if !reads || d.graphs == nil {
		return nil, fmt.Errorf("the data set has nothing that the %s model can train on", o.Model)
	}
	return reader.OpenGraphs(d.graphs), nil
}
