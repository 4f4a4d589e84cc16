package translation

import (
	"errors"
	"fmt"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/model"
)

func init() {
	for _, a := range []architecture{{false, 0}, {true, 0}, {false, paperWindow}, {true, paperWindow}} {
		model.Register(a.name(), a)
	}
}

// The paper's limits, in pieces.
const paperMaxLine, paperWindow, paperBudget = 50, linefeatures.PreparedWindow, 5000

const fewestPieces, mostPieces = 256, 1 << 16

// architecture is one of the paper's four models.
type architecture struct {
	edits  bool
	window int
}

func (a architecture) name() string { return Config{Edits: a.edits, Window: a.window}.name() }

func (a architecture) Defaults() model.Options {
	return model.Options{
		Width: 128, Layers: 2, Values: 4000, MaxLine: paperMaxLine, Rows: a.window, Batch: 256, NodeBudget: paperBudget,
		Optimizer: "adamw", WeightDecay: 0.05, Rate: 0.002, Schedule: "linear", Warmup: 100, Clip: 5, Epochs: 3,
	}
}

func (architecture) UsePaperSettings(o *model.Options) {
	o.Width, o.Layers, o.Dropout = 512, 8, 0.1
	o.Optimizer, o.WeightDecay, o.Rate, o.Schedule, o.Warmup = "adam", 0, 0.0001, "constant", 0
}

func (architecture) TuningRate() float64 { return 0.0003 }

func (a architecture) Flags() []string {
	if a.window > 0 {
		return []string{"node-budget", "max-line", "rows", "slice"}
	}
	return []string{"node-budget", "max-line"}
}

func (a architecture) config(o model.Options) Config {
	return Config{Edits: a.edits, Width: o.Width, Layers: o.Layers, MaxLine: o.MaxLine, Window: o.Rows, Slice: o.Slice}
}

func (a architecture) Check(o model.Options) error {
	if o.Values < fewestPieces || o.Values > mostPieces {
		return fmt.Errorf("--values is %d; it must be %d to %d", o.Values, fewestPieces, mostPieces)
	} else if a.window > 0 && o.Rows == 0 {
		return errors.New("--rows is 0, but a context model needs some")
	}
	return a.config(o).Check()
}

func (a architecture) New(o model.Options, from model.Corpus) (model.Network, error) {
	lines, err := corpus.AsLines(from)
	if err != nil {
		return nil, err
	}
	pieces, err := lines.LearnPieces(o.Values)
	if err != nil {
		return nil, err
	}
	return New(a.config(o), pieces), nil
}

func (a architecture) Load(header model.Header) (model.Network, error) {
	var (
		config Config
		pieces data.Pieces
	)
	if err := header.Decode(&config, &pieces); err != nil {
		return nil, err
	}
	if err := config.Check(); err != nil {
		return nil, err
	} else if config.name() != a.name() {
		return nil, fmt.Errorf("the file names model %s, but its configuration is that of %s", a.name(), config.name())
	}
	return New(config, &pieces), nil
}
