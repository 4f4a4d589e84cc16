package katana

import (
	"cmp"
	"errors"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/model"
)

func init() { model.Register("katana", architecture{}) }

type architecture struct{}

// Defaults are the paper's settings.
func (architecture) Defaults() model.Options {
	return model.Options{
		Width: 128, Layers: 4, Values: 5000, Dropout: 0.1, Batch: 10,
		Optimizer: "adam", Rate: 0.001, Schedule: "constant", Clip: 5, Epochs: 10,
	}
}

func (architecture) UsePaperSettings(*model.Options) {}

func (architecture) Flags() []string { return []string{"balance", "node-budget"} }

func configOf(o model.Options) Config { return Config{Width: o.Width, Layers: o.Layers} }

func (architecture) Check(o model.Options) error { return configOf(o).Check() }

var errNoGraphs = errors.New("the data set has no training graphs")

func (a architecture) New(o model.Options, from model.Corpus) (model.Network, error) {
	if from == nil {
		from = a.OpenGraphs(&data.Dataset{})
	}
	graphs, is := from.(*graphCorpus)
	if !is {
		return nil, errNoGraphs
	}
	return New(configOf(o), graphs.Train.Vocabulary(o.Values), graphs.Context), nil
}

func (architecture) Load(header model.Header) (model.Network, error) {
	var (
		config     Config
		vocabulary data.Vocabulary
	)
	if err := header.Decode(&config, &vocabulary); err != nil {
		return nil, err
	}
	context, err := data.ParseContext(header.Context)
	if err := cmp.Or(config.Check(), err); err != nil {
		return nil, err
	}
	return New(config, &vocabulary, context), nil
}

// graphCorpus leaves its graphs in their files.
type graphCorpus struct{ data.GraphSplits }

func (architecture) Open(folders []string) (model.Corpus, error) {
	splits, err := data.OpenDataset(folders, nil)
	if err != nil {
		return nil, err
	}
	return &graphCorpus{*splits}, nil
}

// OpenGraphs is Open for graphs that are in memory.
func (architecture) OpenGraphs(set *data.Dataset) model.Corpus {
	return &graphCorpus{data.GraphSplits{Context: cmp.Or(set.Context, data.Single), Train: data.NewGraphDataset(set.Train), Valid: data.NewGraphDataset(set.Valid)}}
}

func (c *graphCorpus) Len() (train, valid int) { return c.Train.Len(), c.Valid.Len() }

func (c *graphCorpus) Hash() string { return c.Train.Hash() }
