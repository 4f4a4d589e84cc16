package features

import (
	"github.com/tanto-repair/tanto/data"
)

// Example is a line's graph, with the choices that lead to its true edit.
type Example struct {
	// ID is that of its pair.
	ID string
	// Graph is what the encoder reads.
	Graph
	// Inputs has the decoder's input for each choice, and Options the options of one choice after another.
	Inputs, Options Bags
	labels          []int32
	optionEnds      []int32

	// Only prepared examples have these. For each row: its node, and 1 if that is in the line's backward slice.
	nodes   []int32
	inSlice []uint8
	// Each def-use edge goes from a row that writes a variable to one that can read that value.
	definitions, uses []int16
}

// Choice returns the true class of a choice, or -1 if it is to be ignored, and where its options end.
func (e *Example) Choice(i int) (label int32, optionsEnd int) {
	return e.labels[i], int(e.optionEnds[i])
}

// usualOptions is a capacity that most examples fit in.
const usualOptions = 160

// label makes the choices that lead to an edit, as far as they reach. The op None stands for a sound line.
func (c *Context) label(truth data.Edit, origin origin) *Example {
	e, candidates := &Example{Graph: c.Graph}, &c.file.listed
	if truth.Op != data.None {
		e.Options.grow(usualOptions)
	}
	p, input := Start()
	p.origin = origin
	for p.stage != done {
		c.listCandidates(candidates, p)
		class := c.labelChoice(p, candidates, truth)
		if class < 0 {
			break
		}
		e.Inputs.end(input...)
		for i := range candidates.Options.Len() {
			e.Options.end(candidates.Options.At(i)...)
		}
		e.labels, e.optionEnds = append(e.labels, int32(class)), append(e.optionEnds, int32(e.Options.Len()))
		p, input = c.Choose(p, candidates, class)
	}
	// The rest of a value that is too long to spell is noise.
	if kept := int(pieceStage) + 1; p.stage != done && len(e.labels) >= kept {
		e.labels, e.optionEnds = e.labels[:kept], e.optionEnds[:kept]
		e.Inputs.truncate(kept)
		e.Options.truncate(int(e.optionEnds[kept-1]))
	}
	if origin == anyChange {
		e.labels[0] = -1 // such a change says nothing of whether the line was broken
	}
	return e
}

// addDependences adds what the slicer knows of a context's rows.
func (e *Example) addDependences(c *Context) error {
	slice, err := c.file.tree.Slice(c.line)
	if err != nil {
		return err
	}
	e.nodes, e.inSlice = make([]int32, len(c.nodes)), make([]uint8, len(c.nodes))
	for row, n := range c.nodes {
		e.nodes[row] = int32(n)
		if slice.Has(n) {
			e.inSlice[row] = 1
		}
		for _, leaf := range c.file.tree.Definitions(n) {
			if definition, shown := c.rowOf(leaf); shown {
				e.definitions, e.uses = append(e.definitions, int16(definition)), append(e.uses, int16(row))
			}
		}
	}
	return nil
}
