package baseline

import (
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// Model is a design at one size, with its vocabulary.
type Model struct {
	design     *Design
	config     Config
	vocabulary *Vocabulary
	parameters nn.Parameters
	network    Network
}

func newModel(d *Design, config Config, words []string) *Model {
	m := &Model{design: d, config: config, vocabulary: NewVocabulary(d.Reserved, words)}
	m.network = d.Build(&m.parameters, config, int(m.vocabulary.Len()))
	return m
}

// Parameters lists the weights.
func (m *Model) Parameters() *nn.Parameters { return &m.parameters }

// Header has the configuration and the words.
func (m *Model) Header() (model.Header, error) { return model.NewHeader(m.config, m.vocabulary.words) }

// CopySize sets the options that Config holds.
func (m *Model) CopySize(to *model.Options) {
	c := m.config
	to.Width, to.Layers, to.Sizes, to.MaxLine, to.Rows = c.Width, c.Layers, c.sizesFlag(), c.MaxLine, c.Rows
}

func (m *Model) read(line Line) View { return m.design.Read(m.vocabulary, line, m.config.Rows) }

// Copier is a Network that can also write a class by copying a row of its memory. Its scores are
// those of the vocabulary and then those of the rows, so several of them may write one class.
type Copier interface {
	// Loss returns each step's loss, and the choice that validation scores.
	Loss(b *nn.Builder, steps *Steps, scores ml.Scores) (*ml.Tensor, ml.Choice)
	// Merge turns one step's softmax into one over classes.
	Merge(v View, softmax search.Softmax) search.Softmax
}

// Loss adds the forward pass to b, with the true classes fed to the decoder.
func (m *Model) Loss(b *nn.Builder, dropout float64) model.Objective {
	in := m.newInputs(b, dropout)
	steps := in.newSteps()
	scores := m.network.Decode(b, steps, m.network.Encode(b, in))
	var (
		losses *ml.Tensor
		choice ml.Choice
	)
	if copier, copies := m.network.(Copier); copies {
		losses, choice = copier.Loss(b, steps, scores)
	} else {
		choice = ml.Choice{Scores: scores, Targets: Column(steps.Runs, -1, steps.Target)}
		losses, _ = b.SoftmaxLoss(scores, choice.Targets)
	}
	choice.Samples = &steps.Segments
	return model.Objective{Loss: b.Gather(losses, steps.Owners().Transposed()), Choices: []ml.Choice{choice}, Feed: func(collated model.Batch) {
		batch := collated.(*batch)
		in.feed(batch.examples, batch.capacity)
	}}
}
