package translation

import (
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// NewDecoder runs the encoder once for a line, and the decoder on one new piece of each hypothesis at a time.
func (m *Model) NewDecoder(r *search.Runtime) search.Decoder { return m.newDecoder(r) }

func (m *Model) newDecoder(r *search.Runtime) *decoder {
	encode, encoded := m.compileEncoder(r)
	return &decoder{model: m, encode: encode, step: m.compileStep(r, encoded)}
}

// compileEncoder's results are the rows, and then each decoder layer's keys and values of them.
func (m *Model) compileEncoder(r *search.Runtime) (encode func(*lineSearch) error, results []tensor) {
	b := r.NewBuilder()
	inputs, packed := m.newSequenceInputs(b, ml.Variable()), &sequences{}
	from := m.memoryOf(b, m.encode(b, inputs, &nn.Dropout{}))
	results = []tensor{from.rows}
	for _, keys := range from.layers {
		results = append(results, keys.Key, keys.Value)
	}
	var pointerScores []tensor
	for i := 0; i < pointers && m.Config.Edits; i++ {
		pointerScores = append(pointerScores, m.score[i].Forward(b, from.rows, affine{}))
	}
	feed := func(searches []*lineSearch) {
		packed.reset()
		for _, s := range searches {
			packed.addView(m, s.view)
		}
		packed.finish(m, len(searches), packed.len())
		inputs.feed(packed)
	}
	collect := func(searches []*lineSearch, outputs search.Outputs) {
		for i, s := range searches {
			first := packed.offsets[i]
			s.encoded = search.Cut(outputs, results, first, packed.offsets[i+1])
			s.pointerScores = search.Cut(outputs, pointerScores, first+int32(s.view.First), first+int32(s.view.Last+1))
		}
	}
	return search.Program[*lineSearch]{Builder: b, Wanted: append(pointerScores, results...), Feed: feed, Collect: collect}.Compile(r), results
}

func (m *Model) compileStep(r *search.Runtime, encoded []tensor) func(*lineSearch) error {
	b, lines, rows := r.NewBuilder(), ml.Variable(), ml.Variable()
	fed, lineRows := search.NewMemory(b, encoded, rows), b.Segments(lines, rows)
	from := memory{rows: fed.Inputs[0]}
	for i := range m.decoder {
		from.layers = append(from.layers, nn.Keys{Key: fed.Inputs[1+2*i], Value: fed.Inputs[2+2*i]})
	}
	inputs, packed := m.newStepInputs(b, lines, rows), &steps{}
	// Each hypothesis is a sequence of one new step.
	hypotheses, cache := b.Segments(inputs.rows, inputs.rows), nn.NewKVCache(b, inputs.rows, inputs.rows)
	scores := m.decode(b, inputs, hypotheses, cache, from, lineRows, &nn.Dropout{})
	head := r.NewHead(b, ml.Scores{Dense: scores}, inputs.rows)

	feed := func(searches []*lineSearch) {
		packed.reset()
		cache.Reset()
		starts, each := []int32{0}, []int32{0}
		for i, s := range searches {
			for _, h := range s.open {
				packed.add(m, s.view, int(starts[i]), h.State.span, h.State.written)
				cache.Add(h.State.history, 1)
				each = append(each, int32(len(each)))
			}
			packed.end()
			starts = append(starts, starts[i]+int32(len(s.view.Pieces)))
		}
		packed.finish(m, len(searches), packed.len(), int(starts[len(searches)]))
		inputs.feed(packed)
		fed.Feed(len(searches), func(i int) search.Encoded { return searches[i].encoded })
		lineRows.Feed(starts)
		hypotheses.Feed(each)
		cache.Feed()
		head.Feed()
	}
	collect := func(searches []*lineSearch, outputs search.Outputs) {
		row := 0
		for _, s := range searches {
			for i := range s.open {
				e := &s.open[i].State
				e.softmax, e.history = head.Softmax(row, outputs), cache.Extend(e.history, row, outputs)
				row++
			}
		}
	}
	return search.Program[*lineSearch]{Builder: b, Wanted: append(head.Tensors(), cache.Results()...), Feed: feed, Collect: collect}.Compile(r)
}
