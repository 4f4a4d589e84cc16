// Package baseline is what Katana's three baselines share: the models in the folders tufano, sequencer and coconut.
// docs/baselines.md describes them.
//
// Each is an encoder-decoder over a vocabulary of whole words, and differs from the others in a [Design]: how it turns
// a line into a [View], and its [Network]. This package adds the options, the datasets, the loss and the search.
package baseline

import (
	"fmt"

	"github.com/tanto-repair/tanto/data/linefeatures"
	"github.com/tanto-repair/tanto/engine/internal/corpus"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// Design is one of the models.
type Design struct {
	Name string
	// Usual and Paper set the options in which the model differs from the others: by default, and then for --preset paper.
	Usual, Paper func(*model.Options)
	// Sizes lists those that --sizes can set, for a network of a width and so many layers.
	Sizes func(width, layers int) []Size
	// CheckWidth refuses one that the network cannot have. It may be nil.
	CheckWidth func(width int) error

	// Reserved counts the classes that stand for no word of the vocabulary. It is at least FirstOwnClass.
	Reserved int32
	// Pieces cuts a line's tokens into what the decoder writes, with "" for a reserved class. If it is nil, each token is one piece.
	Pieces func(tokens []string) []string
	// Read turns a line into what the network reads: at most so many rows for each of its Encoders.
	Read     func(v *Vocabulary, line Line, rows int) View
	Encoders int

	// Build adds the network's weights.
	Build func(p *nn.Parameters, c Config, classes int) Network
}

// Line is a line and its surroundings, as words: tokens, each with a space before it if it stands apart.
type Line = linefeatures.Line

// View is a line in a network's classes.
type View struct {
	// Inputs has a sequence for each encoder. None is empty.
	Inputs [][]int32
	// The decoder writes Before, the fixed line, and After. A search is given Before, and ends at the first class of After.
	Before, After []int32
	Codec
}

// Codec translates between one line's tokens and the classes that the decoder writes.
type Codec interface {
	Encode(tokens []string) []int32
	// Decode lists the lines that some classes may stand for, which count as equally likely. There may be none.
	Decode(classes []int32) [][]string
	// CanWrite says whether a class can be part of a line.
	CanWrite(class int32) bool
}

// Network is the forward pass, which serves both training and the search.
type Network interface {
	Encode(b *nn.Builder, in *Inputs) Encoded
	// Decode scores the class that follows each step.
	Decode(b *nn.Builder, steps *Steps, from Encoded) ml.Scores
}

// Encoded is what the decoder takes from the encoders.
type Encoded struct {
	// Memory has the tensors that it attends to, whose rows are those of [Inputs.Memory].
	Memory []*ml.Tensor
	// First, unless it is empty, has the state from which each layer of a [Recurrent] decoder starts.
	First []ml.LSTMState
}

// Register makes a design a model.
func Register(d Design) { model.Register(d.Name, architecture{&d}) }

type architecture struct{ *Design }

func (a architecture) Defaults() model.Options {
	o := model.Options{
		Width: 128, MaxLine: 50, Batch: 32,
		Optimizer: "adamw", WeightDecay: 0.05, Rate: 0.003, Schedule: "linear", Warmup: 100, Clip: 5, Epochs: 3,
	}
	a.Usual(&o)
	return o
}

func (a architecture) UsePaperSettings(o *model.Options) {
	o.Optimizer, o.WeightDecay, o.Schedule, o.Warmup = "adam", 0, "constant", 0
	a.Paper(o)
}

func (architecture) TuningRate() float64 { return 0.0003 }

func (architecture) Flags() []string { return []string{"sizes", "max-line", "rows"} }

const fewestClasses, mostClasses = 256, 1 << 16

func (a architecture) Check(o model.Options) error {
	if o.Values < fewestClasses || o.Values > mostClasses {
		return fmt.Errorf("--values is %d; it must be %d to %d", o.Values, fewestClasses, mostClasses)
	}
	_, err := a.config(o)
	return err
}

// Open reads the files that `tanto prepare` writes for the translation models, whose words serve any vocabulary.
func (a architecture) Open(folders []string) (model.Corpus, error) {
	return corpus.OpenLines(a.Name, folders, true)
}

func (a architecture) New(o model.Options, from model.Corpus) (model.Network, error) {
	config, err := a.config(o)
	if err != nil {
		return nil, err
	}
	lines, err := corpus.AsLines(from)
	if err != nil {
		return nil, err
	}
	words, err := a.commonestWords(lines.Sample(), o.Values-int(a.Reserved))
	if err != nil {
		return nil, err
	}
	return newModel(a.Design, config, words), nil
}

func (a architecture) Load(header model.Header) (model.Network, error) {
	var (
		config Config
		words  []string
	)
	if err := header.Decode(&config, &words); err != nil {
		return nil, err
	}
	if err := a.check(config); err != nil {
		return nil, err
	}
	return newModel(a.Design, config, words), nil
}
