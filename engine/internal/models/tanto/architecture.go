package tanto

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/model"
)

const name = "tanto"

func init() { model.Register(name, architecture{}) }

type architecture struct{}

func (architecture) Defaults() model.Options {
	return model.Options{
		Width: 96, Layers: 2, Values: 8000, Rows: 64, Batch: 32, Mutants: 0.4, Wide: 1, Removals: 0.15, Spans: features.MaxSpans, Novel: 0.15, Multiline: 1,
		Optimizer: "adamw", WeightDecay: 0.05, Rate: 0.002, Schedule: "linear", Warmup: 20, Clip: 5, Epochs: 3,
	}
}

func (architecture) TuningRate() float64 { return 0.0003 }

func (architecture) SetNodes(o *model.Options, nodes int) { o.Rows = nodes }

func (architecture) Flags() []string {
	return []string{"rows", "without", "pretrain", "mutants", "wide", "broad", "removals", "spans", "novel", "multiline"}
}

func configOf(o model.Options) Config {
	without := strings.FieldsFunc(o.Without, func(r rune) bool { return r == ',' })
	return Config{Width: o.Width, Layers: o.Layers, Rows: o.Rows, Spans: o.Spans, Without: without}
}

func (architecture) Check(o model.Options) error {
	if o.Values > features.MaxWords {
		return fmt.Errorf("--values is %d; it must be at most %d", o.Values, features.MaxWords)
	}
	return configOf(o).Check()
}

var errNoSources = errors.New("the data set has no training sources")

func (architecture) New(o model.Options, from model.Corpus) (model.Network, error) {
	sources, is := cmp.Or[model.Corpus](from, &features.Corpus{}).(*features.Corpus)
	if !is {
		return nil, errNoSources
	}
	vocabulary, err := sources.Vocabulary(o.Values)
	if err != nil {
		return nil, err
	}
	return New(configOf(o), vocabulary), nil
}

func (architecture) Load(header model.Header) (model.Network, error) {
	var (
		config     Config
		vocabulary features.Vocabulary
	)
	if err := header.Decode(&config, &vocabulary); err != nil {
		return nil, err
	}
	if err := config.Check(); err != nil {
		return nil, err
	}
	return New(config, &vocabulary), nil
}
