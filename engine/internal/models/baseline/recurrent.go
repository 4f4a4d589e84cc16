package baseline

import (
	"fmt"

	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// RecurrentShape describes a [Recurrent].
type RecurrentShape struct {
	// Width is that of one direction's state.
	Classes, Embedding, Width, Layers int
	Bidirectional                     bool
	// DropsEmbedding applies dropout before the first layer too, and not only between the layers.
	DropsEmbedding bool
	// Long says that a batch has several thousand rows.
	Long bool
}

// Recurrent is an embedding, and layers of LSTMs.
type Recurrent struct {
	shape  RecurrentShape
	words  nn.Embedding
	layers [][]direction
}

type direction struct{ input, state nn.Linear }

// NewRecurrent adds the weights.
func NewRecurrent(p *nn.Parameters, name string, shape RecurrentShape) Recurrent {
	const gates, deviation = 4, 1
	r := Recurrent{shape: shape, words: p.Embedding(name+".words", shape.Classes, shape.Embedding, deviation)}
	directions, inputs := []string{"onward"}, shape.Embedding
	if shape.Bidirectional {
		directions = append(directions, "reverse")
	}
	for i := range shape.Layers {
		var layer []direction
		for _, d := range directions {
			prefix := fmt.Sprintf("%s.layers.%d.%s", name, i, d)
			layer = append(layer, direction{p.Linear(prefix+".input", inputs, gates*shape.Width), p.Matrix(prefix+".state", shape.Width, gates*shape.Width)})
		}
		r.layers, inputs = append(r.layers, layer), len(directions)*shape.Width
	}
	return r
}

// smallVocabulary is well under the rows of a batch of long sequences.
const smallVocabulary = 1024

// Forward returns the top layer's output, and each layer's last state. Without first states, all start from zeros.
func (r Recurrent) Forward(b *nn.Builder, in *Sequences, first []ml.LSTMState) (*ml.Tensor, []ml.LSTMState) {
	// The first layer's projection depends on the word alone. So it is cheaper to project the table, and then to look up the rows.
	projectsTable := b.Training && r.shape.Long && r.shape.Classes <= smallVocabulary && (!r.shape.DropsEmbedding || in.Dropout.Rate == 0)
	x, words := r.words.Table(b), in.Words()
	if !projectsTable {
		x = b.Gather(x, words)
	}
	states := make([]ml.LSTMState, len(r.layers))
	copy(states, first)
	for i, layer := range r.layers {
		if i > 0 || r.shape.DropsEmbedding {
			x = in.Dropout.Apply(b, x)
		}
		var directions []ml.LSTMDirection
		for _, d := range layer {
			projected := d.input.Forward(b, x, ml.Affine{})
			if i == 0 && projectsTable {
				projected = b.Gather(projected, words)
			}
			directions = append(directions, ml.LSTMDirection{FromInput: projected, Weights: b.Parameter(d.state.Weight)})
		}
		x, states[i] = r.run(b, in, states[i], directions)
	}
	return x, states
}

func (r Recurrent) run(b *nn.Builder, in *Sequences, first ml.LSTMState, directions []ml.LSTMDirection) (*ml.Tensor, ml.LSTMState) {
	if in.state == nil {
		return b.LSTM(in.Segments, first, directions...)
	}
	if first.Hidden == nil {
		first = ml.LSTMState{Hidden: in.state.declare(b, r.shape.Width), Cell: in.state.declare(b, r.shape.Width)}
	}
	out, last := b.LSTM(in.state.eachRow, first, directions...)
	in.state.update(first.Hidden, last.Hidden)
	in.state.update(first.Cell, last.Cell)
	return out, last
}
