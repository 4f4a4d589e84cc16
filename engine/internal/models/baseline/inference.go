package baseline

import (
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// carried is the tensors by which a decoder remembers its earlier steps in a search. Each has a row for each hypothesis.
type carried struct {
	rows *ml.Dim
	// eachRow makes a sequence of every row.
	eachRow ml.Segments
	// The value of next[i] is that of inputs[i] in the following step.
	inputs, next []*ml.Tensor
	values       [][]float32
}

// declare adds a tensor, which is zero in the first step unless the encoder gave it a value.
func (c *carried) declare(b *nn.Builder, width int) *ml.Tensor {
	input := b.Input(c.rows, width)
	c.inputs, c.next, c.values = append(c.inputs, input), append(c.next, input), append(c.values, nil)
	return input
}

func (c *carried) update(input, next *ml.Tensor) { c.next[slices.Index(c.inputs, input)] = next }

func (c *carried) feed(searches []*lineSearch) {
	for i, input := range c.inputs {
		c.values[i] = c.values[i][:0]
		for _, s := range searches {
			for _, h := range s.open {
				if i < len(h.State.carried) {
					c.values[i] = append(c.values[i], h.State.carried[i]...)
				} else {
					c.values[i] = append(c.values[i], make([]float32, input.Width())...)
				}
			}
		}
		ml.Feed(input, c.values[i])
	}
}

// NewDecoder runs the encoders once for a line, and the decoder on one new class of each hypothesis at a time.
func (m *Model) NewDecoder(r *search.Runtime) search.Decoder { return m.newDecoder(r) }

func (m *Model) newDecoder(r *search.Runtime) *decoder {
	encode, encoded := m.compileEncoder(r)
	return &decoder{model: m, encode: encode, step: m.compileStep(r, encoded)}
}

// examplesOf gives each search a step for each of its open hypotheses.
func examplesOf(searches []*lineSearch) []example {
	examples := make([]example, len(searches))
	for i, s := range searches {
		examples[i] = example{View: s.view, position: s.steps}
		for _, h := range s.open {
			examples[i].fed = append(examples[i].fed, h.State.last)
		}
	}
	return examples
}

func (m *Model) compileEncoder(r *search.Runtime) (func(*lineSearch) error, Encoded) {
	b := r.NewBuilder()
	in := m.newInputs(b, 0)
	encoded := m.network.Encode(b, in)
	var first []*ml.Tensor // in the order in which compileStep declares them
	for _, state := range encoded.First {
		first = append(first, state.Hidden, state.Cell)
	}
	return search.Program[*lineSearch]{
		Builder: b, Wanted: slices.Concat(encoded.Memory, first),
		Feed: func(searches []*lineSearch) { in.feed(examplesOf(searches), 0) },
		Collect: func(searches []*lineSearch, outputs search.Outputs) {
			for i, s := range searches {
				s.memory = search.Cut(outputs, encoded.Memory, in.Memory.offsets[i], in.Memory.offsets[i+1])
				s.open = []hypothesis{{State: state{last: Start, carried: search.Cut(outputs, first, int32(i), int32(i+1))}}}
			}
		},
	}.Compile(r), encoded
}

func (m *Model) compileStep(r *search.Runtime, encoded Encoded) func(*lineSearch) error {
	b := r.NewBuilder()
	in := m.newInputs(b, 0)
	steps, memory := in.newSteps(), search.NewMemory(b, encoded.Memory, in.Memory.Rows)
	c := &carried{rows: steps.Rows, eachRow: b.Segments(steps.Rows, steps.Rows)}
	steps.state = c
	from := Encoded{Memory: memory.Inputs}
	for _, state := range encoded.First {
		from.First = append(from.First, ml.LSTMState{Hidden: c.declare(b, state.Hidden.Width()), Cell: c.declare(b, state.Cell.Width())})
	}
	head := r.NewHead(b, m.network.Decode(b, steps, from), steps.Rows)

	var numbers []int32 // from 0 up
	feed := func(searches []*lineSearch) {
		in.feed(examplesOf(searches), 0)
		memory.Feed(len(searches), func(i int) search.Encoded { return searches[i].memory })
		for len(numbers) <= steps.Rows.Len() {
			numbers = append(numbers, int32(len(numbers)))
		}
		c.eachRow.Feed(numbers[:steps.Rows.Len()+1])
		c.feed(searches)
		head.Feed()
	}
	collect := func(searches []*lineSearch, outputs search.Outputs) {
		for i, s := range searches {
			for at := range s.open {
				e, row := &s.open[at].State, steps.Row(i, at)
				e.softmax, e.carried = head.Softmax(row, outputs), search.Cut(outputs, c.next, int32(row), int32(row+1))
			}
			s.steps++
		}
	}
	return search.Program[*lineSearch]{Builder: b, Wanted: append(head.Tensors(), c.next...), Feed: feed, Collect: collect}.Compile(r)
}
