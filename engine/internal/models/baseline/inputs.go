package baseline

import (
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
	"github.com/tanto-repair/tanto/engine/nn"
)

// example is a view, and the decoder's steps on it.
type example struct {
	View
	// fed has the class that each step reads, and targets the one that it should write.
	fed, targets []int32
	// position is that of every step of a search, where each is the next of another hypothesis.
	position int
	key      uint64 // dropout's
}

// Inputs is a batch of examples, inside a program.
type Inputs struct {
	// Sources has each encoder's input. Memory has a run for each example, with its rows of all of them in turn.
	Sources []*Sequences
	Memory  *Runs

	builder  *nn.Builder
	classes  int32
	dropout  float64
	feeds    []func()
	examples []example
	// batch is one run, with a row for each example.
	batch *Runs
	pads  bool
}

func (m *Model) newInputs(b *nn.Builder, dropout float64) *Inputs {
	in := &Inputs{builder: b, classes: m.vocabulary.Len(), dropout: dropout}
	in.batch = &Runs{Rows: ml.Variable(), inputs: in}
	for i := range m.design.Encoders {
		in.Sources = append(in.Sources, in.newSequences(i, func(e *example) []int32 { return e.Inputs[i] }))
	}
	in.Memory = in.Sources[0].Runs
	if len(in.Sources) > 1 {
		in.Memory = in.batch.PerRow(func(_, example int) int { return in.examples[example].rows() })
	}
	return in
}

// rows counts those of all encoders.
func (v View) rows() (count int) {
	for _, input := range v.Inputs {
		count += len(input)
	}
	return count
}

func (in *Inputs) onFeed(feed func()) { in.feeds = append(in.feeds, feed) }

// feed pads the batch to round sizes, and to so many examples, unless the capacity is 0.
func (in *Inputs) feed(examples []example, capacity int) {
	in.examples, in.pads = examples, capacity > 0
	in.batch.offsets = append(in.batch.offsets[:0], 0, int32(len(examples)))
	in.batch.Rows.Set(max(len(examples), capacity))
	for _, feed := range in.feeds {
		feed()
	}
}

// Sequences has a run of classes for each example.
type Sequences struct {
	*Runs
	Dropout nn.Dropout

	classesOf func(*example) []int32
	shifts    map[int]ml.Sparse
	// state is set for the steps of a search, where each row is a sequence of its own and continues from a stored state.
	state *carried
}

// newSequences takes a number that gives the sequences dropout masks of their own.
func (in *Inputs) newSequences(number int, classesOf func(*example) []int32) *Sequences {
	s := &Sequences{classesOf: classesOf, shifts: map[int]ml.Sparse{}}
	s.Runs = in.batch.PerRow(func(_, example int) int { return len(classesOf(&in.examples[example])) })
	if in.dropout > 0 {
		s.Dropout = nn.Dropout{Rate: in.dropout, Keys: Column(s.Runs, 0, func(example, at int) uint32 {
			return uint32(model.Key(model.Key(in.examples[example].key, number), at))
		})}
	}
	return s
}

// Words looks up each row in a table of the vocabulary's classes. A class that only its own example has is Unknown there.
func (s *Sequences) Words() ml.Sparse {
	in := s.inputs
	return s.Link(ml.Fixed(int(in.classes)), func(example, at int) int {
		if class := s.classesOf(&in.examples[example])[at]; class < in.classes {
			return int(class)
		}
		return int(Unknown)
	})
}

// Positions looks up each row's place in its sequence, in a table of so many.
func (s *Sequences) Positions(count int) ml.Sparse {
	return s.Link(ml.Fixed(count), func(example, at int) int {
		if s.state != nil {
			return s.inputs.examples[example].position
		}
		return at
	})
}

// Neighbours returns x shifted by each distance from -before to after, with zeros beyond the ends of a sequence.
// A decoder must take none after.
func (s *Sequences) Neighbours(b *nn.Builder, x *ml.Tensor, before, after int) []*ml.Tensor {
	shifted := make([]*ml.Tensor, before+1+after)
	shifted[before] = x
	for i := before - 1; i >= 0; i-- {
		if s.state == nil {
			shifted[i] = b.Gather(x, s.shift(i-before))
		} else {
			shifted[i] = s.state.declare(b, x.Width())
			s.state.update(shifted[i], shifted[i+1])
		}
	}
	for distance := 1; distance <= after; distance++ {
		shifted[before+distance] = b.Gather(x, s.shift(distance))
	}
	return shifted
}

func (s *Sequences) shift(distance int) ml.Sparse {
	if _, declared := s.shifts[distance]; !declared {
		s.shifts[distance] = s.Link(s.Rows, func(example, at int) int {
			if at+distance < 0 || at+distance >= s.Len(example) {
				return -1
			}
			return s.Row(example, at+distance)
		})
	}
	return s.shifts[distance]
}

// Steps is the decoder's input.
type Steps struct {
	*Sequences
	// Keys has a run for each step, with a row for each of its example's rows of memory. Pairs is the same, for the ops.
	Keys  *Runs
	Pairs ml.Pairs
}

func (in *Inputs) newSteps() *Steps {
	s := &Steps{Sequences: in.newSequences(len(in.Sources), func(e *example) []int32 { return e.fed })}
	s.Keys = s.PerRow(func(example, _ int) int { return in.Memory.Len(example) })
	s.Pairs = ml.Pairs{Queries: s.Segments, Keys: in.Memory.Segments, ByQuery: s.Keys.Segments}
	return s
}

// View is that of an example of the batch.
func (s *Steps) View(example int) View { return s.inputs.examples[example].View }

// Target is the class that a step should write, in training.
func (s *Steps) Target(example, at int) int32 { return s.inputs.examples[example].targets[at] }
