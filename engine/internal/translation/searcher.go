package translation

import (
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/engine/internal/nn"
	"github.com/tanto-repair/tanto/engine/internal/program"
)

// Searcher runs the encoder once for a line, and the decoder on one new piece of each
// hypothesis at a time. The keys and values of all that came before stay on the device.
type Searcher struct {
	model   *Model
	device  program.Device
	weights *program.Buffer

	// These are made for a beam of `width`, by the first search that needs one.
	width            int
	cache            *program.Buffer
	encoder, decoder *program.Executable
	viewInputs       sequenceInputs
	stepInputs       *stepInputs
	placed           []tensor
	viewRows         program.Segments
	// Each hypothesis has a run of the cache's rows: those that it recalls, and then its newest.
	recalled, newest program.Relation
	each, histories  program.Segments
	noTargets        tensor
	scores, logSums  tensor

	view               sequences
	steps              steps
	recalls, newests   data.Links
	scored, scoredSums []float32
}

// NewSearcher binds the model and its weights to a device.
func (m *Model) NewSearcher(device program.Device, weights *program.Buffer) *Searcher {
	return &Searcher{model: m, device: device, weights: weights}
}

// Close frees the programs' memory.
func (s *Searcher) Close() {
	if s.width > 0 {
		s.encoder.Close()
		s.decoder.Close()
		s.cache.Close()
		s.width = 0
	}
}

func (s *Searcher) historyRows() int { return s.width * (s.model.Config.MaxLine + 1) }

func (s *Searcher) compile(width int) (err error) {
	s.Close()
	m, c := s.model, s.model.Config
	// Tensors start on 16-byte boundaries, as kernels need.
	viewFloats, historyFloats := (c.mostRows()*c.Width+3)&^3, (width*(c.MaxLine+1)*c.Width+3)&^3
	if s.cache, err = program.EmptyBuffer(s.device, viewFloats+2*c.Layers*(viewFloats+historyFloats)); err != nil {
		return err
	}
	s.width = width
	used := 0
	take := func(floats int) program.Place {
		used += floats
		return program.Place{Buffer: s.cache, Offset: used - floats}
	}
	e, d, one := nn.NewBuilder(s.weights, false), nn.NewBuilder(s.weights, false), program.Fixed(1)
	handOver := func(t tensor) tensor {
		place := take(viewFloats)
		e.Store(t, place)
		return d.At(place, c.mostRows(), c.Width)
	}
	s.viewInputs = m.newSequenceInputs(e, one)
	rows := m.encode(e, s.viewInputs, &nn.Dropout{})
	from := m.remember(e, rows)
	from.rows = handOver(rows)
	for i, keys := range from.layers {
		from.layers[i] = nn.Keys{Key: handOver(keys.Key), Value: handOver(keys.Value)}
	}
	s.stepInputs, s.placed = m.newStepInputs(d, one, from.rows.Rows), nil
	for i := range s.stepInputs.pointed {
		s.placed = append(s.placed, m.score[i].Forward(e, rows, affine{}))
	}
	e.Keep(s.placed...)

	open, history := s.stepInputs.rows, program.Variable()
	s.recalled, s.newest = d.Relation(history, program.Fixed(s.historyRows())), d.Relation(history, open)
	s.each, s.histories, s.viewRows = d.Segments(open, open), d.Segments(open, history), d.Segments(one, from.rows.Rows)
	recall := func(newest tensor) tensor {
		place := take(historyFloats)
		all := d.GatherOnto(d.Gather(d.At(place, s.historyRows(), c.Width), s.recalled), newest, s.newest, program.Identity)
		d.Store(d.Scale(all, 1), place) // a gather cannot write where it reads
		return all
	}
	past := nn.Past{Sight: program.Sight{Queries: s.each, Keys: s.histories}, Recall: func(k nn.Keys) nn.Keys {
		return nn.Keys{Key: recall(k.Key), Value: recall(k.Value)}
	}}
	s.scores = m.decode(d, s.stepInputs, func(int) nn.Past { return past }, from, program.Sight{Queries: s.stepInputs.segments, Keys: s.viewRows}, &nn.Dropout{})
	s.noTargets = d.Input(open, 1)
	_, s.logSums = d.SoftmaxLoss(program.Scores{Dense: s.scores}, s.noTargets)
	d.Keep(s.scores, s.logSums)
	s.encoder, s.decoder = e.Compile(s.device), d.Compile(s.device)
	return nil
}

// look encodes a view, and returns each pointer's scores of the line's places.
func (s *Searcher) look(v *View) (scores [][]float32, err error) {
	s.view.reset()
	s.view.addView(s.model, v)
	s.view.finish(s.model, 1, len(v.pieces))
	s.viewInputs.feed(&s.view)
	if err := s.encoder.Run(); err != nil {
		return nil, err
	}
	for _, placed := range s.placed {
		all, err := s.encoder.Read(placed, nil)
		if err != nil {
			return nil, err
		}
		scores = append(scores, all[v.first:v.last+1])
	}
	return scores, nil
}

// advance scores the next piece of each hypothesis. All have written as many, and each one's
// parent is its place in the call before.
func (s *Searcher) advance(v *View, open []hypothesis) (err error) {
	s.steps.reset()
	s.recalls.Reset()
	s.newests.Reset()
	length := len(open[0].written)
	each, histories := []int32{0}, []int32{0}
	for i, h := range open {
		s.steps.add(s.model, v, 0, h.span, h.written)
		for step := range length {
			s.recalls.AddRow(int32(h.parent*length + step))
			s.newests.AddRow()
		}
		s.recalls.AddRow()
		s.newests.AddRow(int32(i))
		each, histories = append(each, int32(i+1)), append(histories, int32(s.recalls.Len()))
	}
	s.steps.end()
	s.steps.finish(s.model, 1, len(open), s.model.Config.mostRows())
	s.recalls.Finish(s.historyRows())
	s.newests.Finish(len(open))
	s.stepInputs.feed(&s.steps)
	s.recalled.Feed(&s.recalls)
	s.newest.Feed(&s.newests)
	s.each.Feed(each)
	s.histories.Feed(histories)
	s.viewRows.Feed(s.view.offsets)
	program.Feed(s.noTargets, slices.Repeat([]int32{-1}, len(open)))
	if err := s.decoder.Run(); err != nil {
		return err
	}
	if s.scored, err = s.decoder.Read(s.scores, s.scored); err != nil {
		return err
	}
	if s.scoredSums, err = s.decoder.Read(s.logSums, s.scoredSums); err != nil {
		return err
	}
	if slices.ContainsFunc(s.scoredSums, func(sum float32) bool { return sum-sum != 0 }) {
		return model.ErrNotFinite
	}
	return nil
}
