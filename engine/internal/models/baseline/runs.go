package baseline

import (
	"iter"

	"github.com/tanto-repair/tanto/engine/internal/pad"
	"github.com/tanto-repair/tanto/engine/ml"
	"github.com/tanto-repair/tanto/engine/model"
)

// Runs is rows that are packed end to end, in one run for each row of a parent: the tokens of each example, say,
// or the keys of each step.
//
// A network declares an input by a function that gives each row's value, from the number of its run and its place
// there. Before each batch those functions are called for every row, in the order in which they were declared.
type Runs struct {
	Rows     *ml.Dim
	Segments ml.Segments

	inputs  *Inputs
	parent  *Runs
	offsets []int32
}

// Len counts the rows of a run.
func (r *Runs) Len(run int) int { return int(r.offsets[run+1] - r.offsets[run]) }

// Row is the number of a run's row among all.
func (r *Runs) Row(run, at int) int { return int(r.offsets[run]) + at }

// all yields the run and the place of each row but the padding.
func (r *Runs) all() iter.Seq2[int, int] {
	return func(yield func(run, at int) bool) {
		for run := range len(r.offsets) - 1 {
			for at := range r.Len(run) {
				if !yield(run, at) {
					return
				}
			}
		}
	}
}

// PerRow declares a run for each row.
func (r *Runs) PerRow(length func(run, at int) int) *Runs {
	in := r.inputs
	child := &Runs{Rows: ml.Variable(), inputs: in, parent: r}
	child.Segments = in.builder.Segments(r.Rows, child.Rows)
	in.onFeed(func() {
		rows := 0
		child.offsets = append(child.offsets[:0], 0)
		for run, at := range r.all() {
			rows += length(run, at)
			child.offsets = append(child.offsets, int32(rows))
		}
		child.offsets = pad.To(child.offsets, r.Rows.Len()+1, int32(rows))
		child.Segments.Feed(child.offsets)
		if in.pads {
			rows = model.Bucket(rows + 1)
		}
		child.Rows.Set(rows)
	})
	return child
}

// Link declares a matrix that gathers one of the sources into each row, or nothing where source returns -1.
func (r *Runs) Link(sources *ml.Dim, source func(run, at int) int) ml.Sparse {
	sparse, links := r.inputs.builder.Sparse(r.Rows, sources), &ml.CSR{}
	r.inputs.onFeed(func() {
		links.Reset()
		for run, at := range r.all() {
			if from := source(run, at); from >= 0 {
				links.Sources = append(links.Sources, int32(from))
			}
			links.AddRow()
		}
		links.Pad(r.Rows.Len())
		links.Finish(sources.Len())
		sparse.Feed(links)
	})
	return sparse
}

// Owners gathers each row of the parent into all the rows of its run. Transposed, it adds up each run.
func (r *Runs) Owners() ml.Sparse { return r.Link(r.parent.Rows, func(run, _ int) int { return run }) }

// Column declares an input with one value for each row.
func Column[T float32 | int32 | uint32](r *Runs, padding T, value func(run, at int) T) *ml.Tensor {
	input := r.inputs.builder.Input(r.Rows, 1)
	var values []T
	r.inputs.onFeed(func() {
		values = values[:0]
		for run, at := range r.all() {
			values = append(values, value(run, at))
		}
		values = pad.To(values, r.Rows.Len(), padding)
		ml.Feed(input, values)
	})
	return input
}
