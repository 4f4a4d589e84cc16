package katana

import (
	"cmp"
	"errors"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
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

func (architecture) New(o model.Options, from model.Corpus) (model.Network, error) {
	graphs, is := cmp.Or[model.Corpus](from, &graphCorpus{}).(*graphCorpus)
	if !is {
		return nil, errNoGraphs
	}
	return New(configOf(o), graphs.words.Vocabulary(o.Values), graphs.Context), nil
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

// graphCorpus leaves its graphs in their files. It reads the training graphs once, for their words and their hash.
type graphCorpus struct {
	data.ShelvedDataset
	*corpus.Hasher
	words data.WordCounts
}

func (architecture) Open(folders []string) (model.Corpus, error) {
	c := &graphCorpus{Hasher: corpus.NewHasher()}
	set, err := data.OpenDataset(folders, func(g *data.Graph, heldOut bool) {
		if !heldOut {
			c.count(g)
		}
	})
	if err != nil {
		return nil, err
	}
	c.ShelvedDataset = *set
	return c, nil
}

// OpenGraphs is Open for graphs that are in memory.
func (architecture) OpenGraphs(set *data.Dataset) model.Corpus {
	c := &graphCorpus{Hasher: corpus.NewHasher()}
	c.Context, c.Train, c.Valid = cmp.Or(set.Context, data.Single), data.ShelfOf(set.Train), data.ShelfOf(set.Valid)
	for i := range set.Train {
		c.count(&set.Train[i])
	}
	return c
}

func (c *graphCorpus) Len() (train, valid int) { return c.Train.Len(), c.Valid.Len() }

func (c *graphCorpus) count(g *data.Graph) {
	c.words.Add(g)
	for _, list := range [][]string{g.Types, g.Values, g.FixedValues, {g.Edit.Type, g.Edit.Value}} {
		c.Words(list...)
	}
	c.Numbers(int(g.Edit.Op), g.Edit.Node, g.Edit.Sibling, len(g.Edges))
	for _, edge := range g.Edges {
		c.Numbers(int(edge.Source), int(edge.Target), int(edge.Type))
	}
	c.EndSample()
}
