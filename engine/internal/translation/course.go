package translation

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/engine/internal/model"
	"github.com/tanto-repair/tanto/slicer"
)

// Change is a rewritten line to learn from.
type Change struct {
	ID       string
	Language slicer.Language
	// Source and Line are for the context models.
	Source string
	Line   int
	// Old and New are the line's words, each followed by a line end.
	Old, New string
}

// ChangeOf keeps what a model needs of a change within one line.
func ChangeOf(c data.LineChange, withSource bool) Change {
	language, _ := c.SourceLanguage() // a change with a line has one
	join := func(words []string) string { return strings.Join(append(words, ""), "\n") }
	change := Change{ID: c.ID, Language: language, Line: c.Line, Old: join(c.Code.Words(c.Line)), New: join(c.New)}
	if withSource {
		change.Source = c.Buggy
	}
	return change
}

func wordsOf(joined string) []string { return strings.Split(joined, "\n") }

// learnedFrom bounds the time that learning the pieces takes.
const learnedFrom = 100_000

// LearnPieces learns from the lines of an even sample of the changes.
func LearnPieces(changes []Change, size int) *data.Pieces {
	return data.LearnPieces(func(yield func([]string) bool) {
		for i := 0; i < len(changes); i += 1 + len(changes)/learnedFrom {
			if !yield(wordsOf(changes[i].Old)) || !yield(wordsOf(changes[i].New)) {
				return
			}
		}
	}, size)
}

// Batching says how changes become batches.
type Batching struct {
	// A batch closes at so many samples, or before it has more pieces than this. A window counts in full.
	Size, Pieces int
	Seed         uint64
	// Pad gives batches few shapes.
	Pad bool
}

// Course is a model.Course of changes.
type Course struct {
	tooLong  int
	model    *Model
	batching Batching
	samples  []sample
}

type sample struct {
	*Change
	old, fixed []int32
}

// NewCourse returns the course of some changes.
func (m *Model) NewCourse(changes []Change, batching Batching) *Course {
	c := &Course{model: m, batching: batching}
	for i := range changes {
		s := sample{&changes[i], m.Pieces.Append(nil, wordsOf(changes[i].Old)), m.Pieces.Append(nil, wordsOf(changes[i].New))}
		if max(len(s.old), len(s.fixed)) > m.Config.MaxLine {
			c.tooLong++
		} else {
			c.samples = append(c.samples, s)
		}
	}
	return c
}

// NewBatch returns an empty batch.
func (c *Course) NewBatch() model.Batch { return &batch{} }

// LeftOut counts the changes with a line over the model's limit.
func (c *Course) LeftOut() int { return c.tooLong }

func (c *Course) size(sample int) int {
	s := c.samples[sample]
	_, written := c.model.answer(s.old, s.fixed)
	return max(c.model.Config.Window, len(s.old)+1) + len(written) + 1
}

// Sizes counts pieces.
func (c *Course) Sizes(sizes, samples []int) []int {
	for _, sample := range samples {
		sizes = append(sizes, c.size(sample))
	}
	return sizes
}

// Epoch deals one shuffled pass.
func (c *Course) Epoch(number int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		order := rand.New(rand.NewPCG(c.batching.Seed, uint64(number))).Perm(len(c.samples))
		for first, last := 0, 0; first < len(order); first = last {
			for pieces := 0; last < len(order) && last-first < c.batching.Size; last++ {
				if pieces += c.size(order[last]); pieces > c.batching.Pieces && last > first {
					break
				}
			}
			if !yield(order[first:last]) {
				return
			}
		}
	}
}

// view is nil for a source that is past the parser's limits.
func (c *Course) view(s sample) *View {
	if c.model.Config.Window == 0 {
		return lineView(s.old)
	}
	var (
		tree *slicer.Tree
		view *View
	)
	code, err := data.ReadCode(s.Language, s.Source)
	if err == nil && c.model.Config.Slice {
		tree, err = s.Language.Parse([]byte(s.Source))
	}
	if err == nil {
		view, _ = c.model.View(code, tree, s.Line)
	}
	return view
}

// Pack leaves out a sample that has no view.
func (c *Course) Pack(packed model.Batch, share model.Share) error {
	b, size := packed.(*batch), 0
	b.reset()
	for i, number := range share.Samples {
		s := c.samples[number]
		b.firstID = cmp.Or(b.firstID, s.ID)
		if view := c.view(s); view != nil {
			b.add(c.model, view, s.fixed, model.Key(model.Key(model.Key(c.batching.Seed, 0), share.Step), share.Places[i]))
		}
	}
	if c.batching.Pad || b.samples == 0 {
		size = c.batching.Size
	}
	b.finish(c.model, size, share.Weight())
	return nil
}

// Sample is a change as the network sees it.
type Sample struct {
	// Pieces are the encoder's. The line starts at First, and its end is at Last.
	Pieces []int32 `json:"pieces"`
	First  int     `json:"first"`
	Last   int     `json:"last"`
	// Pointers count from First.
	Pointers span    `json:"pointers"`
	Written  []int32 `json:"written"`
}

// Describe lists what Pack would put in a batch.
func (c *Course) Describe(samples []int) (described []Sample) {
	for _, i := range samples {
		if v := c.view(c.samples[i]); v != nil {
			at, written := c.model.answer(v.line(), c.samples[i].fixed)
			described = append(described, Sample{v.pieces, v.first, v.last, at, append([]int32{}, written...)})
		}
	}
	return described
}
