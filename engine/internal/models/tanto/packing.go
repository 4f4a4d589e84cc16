package tanto

import (
	"slices"

	"github.com/tanto-repair/tanto/data/features"
	"github.com/tanto-repair/tanto/engine/ml"
)

// packedSlots links each slot to its rows of each table.
type packedSlots [features.Roles]ml.CSR

func (p *packedSlots) reset() {
	for role := range p {
		p[role].Reset()
	}
}

func (p *packedSlots) len() int { return p[features.Feature].Len() }

// add appends a slot whose scene starts at a row.
func (p *packedSlots) add(slot []features.ID, firstRow int32) {
	for _, id := range slot {
		index, links := id.Index(), &p[id.Role()]
		if id.Role() == features.Row {
			index += firstRow
		}
		links.Sources = append(links.Sources, index)
	}
	for role := range p {
		p[role].AddRow()
	}
}

// finish builds the links back from the tables only for training, since they are as long as the vocabulary.
func (p *packedSlots) finish(v *features.Vocabulary, slots, rows int, training bool) {
	for role, sources := range [features.Roles]int{v.FeatureRows(), v.WordRows(), v.WordRows(), rows} {
		if p[role].Pad(slots); training || features.Role(role) == features.Row {
			p[role].Finish(sources)
		} else if len(p[role].Sources) > 0 && int(slices.Max(p[role].Sources)) >= sources {
			panic("tanto: a slot lies outside its table")
		}
	}
}

// packedScenes is what the encoder reads.
type packedScenes struct {
	slots                packedSlots
	edges                [features.EdgeTypes]ml.CSR
	offsets, kindOffsets []int32
	kinds                []byte
}

func (p *packedScenes) reset() {
	p.slots.reset()
	for edge := range p.edges {
		p.edges[edge].Reset()
	}
	p.offsets, p.kindOffsets, p.kinds = append(p.offsets[:0], 0), p.kindOffsets[:0], p.kinds[:0]
}

// add returns the scene's first row.
func (p *packedScenes) add(layout *features.Layout) int32 {
	first := int32(p.slots.len())
	for row := range layout.Rows.Len() {
		p.slots.add(layout.Rows.At(row), first)
		layout.EachEdge(row, func(edge features.Edge, from int) {
			p.edges[edge].Sources = append(p.edges[edge].Sources, first+int32(from))
		})
		for edge := range p.edges {
			p.edges[edge].AddRow()
		}
	}
	p.offsets, p.kindOffsets = append(p.offsets, int32(p.slots.len())), append(p.kindOffsets, int32(len(p.kinds)))
	p.kinds = layout.AppendKinds(p.kinds)
	return first
}

func (p *packedScenes) finish(v *features.Vocabulary, scenes, rows int, training bool) {
	p.slots.finish(v, rows, rows, training)
	for edge := range p.edges {
		p.edges[edge].Pad(rows)
		p.edges[edge].Finish(rows)
	}
	p.offsets, p.kindOffsets = padded(p.offsets, scenes+1, p.offsets[len(p.offsets)-1]), padded(p.kindOffsets, scenes, 0)
	p.kinds = padded(p.kinds, (len(p.kinds)+3)&^3, 0)
}

func padded[T any](list []T, length int, with T) []T {
	for len(list) < length {
		list = append(list, with)
	}
	return list
}

// packedChoices is what the decoder reads: drafts, each a run of steps, and the questions asked at some steps.
type packedChoices struct {
	steps, options  packedSlots
	drafts, byScene []int32 // where their steps start
	asked, owners   ml.CSR
	targets         []int32
}

func (p *packedChoices) reset() {
	p.steps.reset()
	p.options.reset()
	p.asked.Reset()
	p.owners.Reset()
	p.drafts, p.byScene, p.targets = append(p.drafts[:0], 0), append(p.byScene[:0], 0), p.targets[:0]
}

// ask adds a question at the last step, with the options from `first` up to `last`.
func (p *packedChoices) ask(options *features.Slots, first, last int, firstRow, target int32) {
	for i := first; i < last; i++ {
		p.owners.Sources = append(p.owners.Sources, int32(p.options.len()))
		p.options.add(options.At(i), firstRow)
	}
	p.owners.AddRow()
	p.asked.AddRow(int32(p.steps.len() - 1))
	p.targets = append(p.targets, target)
}

func (p *packedChoices) endDraft() { p.drafts = append(p.drafts, int32(p.steps.len())) }
func (p *packedChoices) endScene() { p.byScene = append(p.byScene, int32(p.steps.len())) }

// shape is every size of a batch that a kernel's launch depends on.
type shape struct{ scenes, rows, drafts, steps, questions, options int }

func (p *packedChoices) shape(rows int) shape {
	return shape{len(p.byScene) - 1, rows, len(p.drafts) - 1, p.steps.len(), len(p.targets), p.options.len()}
}

func (p *packedChoices) finish(v *features.Vocabulary, s shape, training bool) {
	live := int32(p.steps.len())
	p.drafts, p.byScene, p.targets = padded(p.drafts, s.drafts+1, live), padded(p.byScene, s.scenes+1, live), padded(p.targets, s.questions, -1)
	p.steps.finish(v, s.steps, s.rows, training)
	p.options.finish(v, s.options, s.rows, training)
	p.asked.Pad(s.questions)
	p.asked.Finish(s.steps)
	p.owners.Pad(s.questions)
	p.owners.Finish(s.options)
}
