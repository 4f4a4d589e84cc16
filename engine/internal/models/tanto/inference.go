package tanto

import (
	"github.com/tanto-repair/tanto/engine/internal/bridge"
	"github.com/tanto-repair/tanto/engine/internal/search"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/nn"
)

// Export adds the encoder and the decoder, which reads each partial edit from its first step.
func (m *Model) Export(b *nn.Builder) { m.export(b) }

func (m *Model) export(b *nn.Builder) (*graphInputs, *choiceInputs, ml.Scores) {
	graphs := m.newGraphInputs(b)
	choices := m.newChoiceInputs(b, graphs.count, graphs.rows)
	from := m.memoryOf(b, m.encode(b, graphs, &nn.Dropout{}), graphs.graphs)
	scores := m.decode(b, from, choices, nil, &nn.Dropout{})
	b.Output("piece_scores", scores.Dense)
	b.Output("option_scores", scores.Ragged)
	return graphs, choices, scores
}

// NewDecoder runs the encoder once for each line, and the decoder once for each choice.
// An outside runtime keeps nothing, so it runs both each time.
func (m *Model) NewDecoder(r *search.Runtime) search.Decoder {
	p, b := &stepProgram{model: m}, r.NewBuilder()
	d := &decoder{model: m, encode: func(*lineSearch) error { return nil }}
	var scores ml.Scores
	if r.IsExternal() {
		p.graphs, p.choices, scores = m.export(b)
	} else {
		var encoded []tensor
		d.encode, encoded = m.compileEncoder(r)
		scores = p.addCachedDecoder(b, encoded)
	}
	p.head = r.NewHead(b, scores, p.choices.targets.Rows())
	wanted := p.head.Tensors()
	if p.cache != nil {
		wanted = append(wanted, p.cache.Results()...)
	}
	d.step = search.Program[*lineSearch]{Builder: b, Wanted: wanted, Feed: p.feed, Collect: p.collect}.Compile(r)
	return d
}

// compileEncoder's results are the rows, and then each decoder layer's keys and values of them.
func (m *Model) compileEncoder(r *search.Runtime) (encode func(*lineSearch) error, results []tensor) {
	b := r.NewBuilder()
	inputs, packed := m.newGraphInputs(b), &packedGraphs{}
	results = []tensor{m.encode(b, inputs, &nn.Dropout{})}
	for _, layer := range m.decoder {
		keys := layer.Memory(b, results[0])
		results = append(results, keys.Key, keys.Value)
	}
	feed := func(searches []*lineSearch) {
		packed.pack(m, searches)
		inputs.feed(packed)
	}
	collect := func(searches []*lineSearch, outputs search.Outputs) {
		for i, s := range searches {
			s.encoded = search.Cut(outputs, results, packed.offsets[i], packed.offsets[i+1])
		}
	}
	return search.Program[*lineSearch]{Builder: b, Wanted: results, Feed: feed, Collect: collect}.Compile(r), results
}

func (p *packedGraphs) pack(m *Model, searches []*lineSearch) {
	p.reset()
	for _, s := range searches {
		p.add(&s.context.Graph)
	}
	p.finish(m.Featuriser, len(searches), p.bags.len(), false)
}

// stepProgram scores the next choice of each open hypothesis. It has either graphs to encode, or a memory and a cache.
type stepProgram struct {
	model      *Model
	graphs     *graphInputs
	memory     *search.Memory
	memoryRows ml.Segments
	cache      *nn.KVCache
	choices    *choiceInputs
	head       search.Head

	packedGraphs  packedGraphs
	packedChoices packedChoices
}

func (p *stepProgram) addCachedDecoder(b *nn.Builder, encoded []tensor) ml.Scores {
	lines, rows := ml.Variable(), ml.Variable()
	p.memory, p.memoryRows, p.choices = search.NewMemory(b, encoded, rows), b.Segments(lines, rows), p.model.newChoiceInputs(b, lines, rows)
	p.cache = nn.NewKVCache(b, p.choices.editCount, p.choices.stepRows)
	in := p.memory.Inputs
	keys := func(layer int) nn.Keys { return nn.Keys{Key: in[1+2*layer], Value: in[2+2*layer]} }
	return p.model.decode(b, memory{in[0], p.memoryRows, keys}, p.choices, p.cache, &nn.Dropout{})
}

func (p *stepProgram) feed(searches []*lineSearch) {
	packed, starts := &p.packedChoices, []int32{0}
	packed.reset()
	for i, s := range searches {
		for _, h := range s.open {
			for _, input := range h.State.uncached() {
				packed.steps.add(input, starts[i])
			}
			packed.addChoice(&h.State.candidates.Options, 0, h.State.candidates.Options.Len(), starts[i], -1)
			packed.endEdit()
		}
		packed.endGraph()
		starts = append(starts, starts[i]+int32(s.context.Rows.Len()))
	}
	packed.finish(p.model.Featuriser, packed.shape(int(starts[len(searches)])), false)
	p.choices.feed(packed)
	p.head.Feed()
	if p.cache == nil {
		p.packedGraphs.pack(p.model, searches)
		p.graphs.feed(&p.packedGraphs)
		return
	}
	p.memory.Feed(len(searches), func(i int) search.Encoded { return searches[i].encoded })
	p.memoryRows.Feed(starts)
	p.cache.Reset()
	for _, s := range searches {
		for _, h := range s.open {
			p.cache.Add(h.State.history, len(h.State.uncached()))
		}
	}
	p.cache.Feed()
}

// collect gives each hypothesis the scores of its options, after those of the pieces if it may choose one.
func (p *stepProgram) collect(searches []*lineSearch, outputs search.Outputs) {
	options := p.head.Scores
	options.Dense = nil
	row := 0
	for _, s := range searches {
		for i := range s.open {
			e := &s.open[i].State
			if e.candidates.IsOpen() {
				e.softmax = p.head.Softmax(row, outputs)
			} else {
				e.softmax = search.NewSoftmax(bridge.Scores(options).Row(row, nil, outputs[options.Ragged]))
			}
			if p.cache != nil {
				e.history = p.cache.Extend(e.history, row, outputs)
			}
			row++
		}
	}
}
