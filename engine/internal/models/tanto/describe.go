package tanto

import "github.com/tanto-repair/tanto/engine/ml"

// description is an unpadded batch, as another implementation of the network reads it.
type description struct {
	// Rows, Steps and Options each have a matrix for each features.Table, and Edges one for each type of edge.
	Rows    []csr `json:"rows"`
	Steps   []csr `json:"steps"`
	Options []csr `json:"options"`
	Edges   []csr `json:"edges"`
	// Example i has the rows from RowOffsets[i] up to RowOffsets[i+1]. Steps are cut by example, and options by step.
	RowOffsets    []int32 `json:"row_offsets"`
	StepOffsets   []int32 `json:"step_offsets"`
	OptionOffsets []int32 `json:"option_offsets"`
	// Kinds has a byte for each pair of rows of each example.
	Kinds   []byte  `json:"kinds"`
	Targets []int32 `json:"targets"`
	// Weight multiplies the sum of the losses, for the gradient.
	Weight float32 `json:"weight"`
}

// csr is a sparse matrix of ones.
type csr struct {
	Offsets []int32 `json:"offsets"`
	Columns []int32 `json:"columns"`
}

// Describe is for a batch without padding, of a step of so many examples. It shares the batch's memory.
func (b *batch) Describe(examples int) any {
	matrices := func(all []ml.CSR) (described []csr) {
		for _, links := range all {
			described = append(described, csr{links.Offsets, append([]int32{}, links.Sources...)})
		}
		return described
	}
	return description{
		Rows: matrices(b.graphs.bags[:]), Steps: matrices(b.choices.steps[:]), Options: matrices(b.choices.options[:]), Edges: matrices(b.graphs.edges[:]),
		RowOffsets: b.graphs.offsets, StepOffsets: b.choices.byGraph, OptionOffsets: b.choices.owners.Offsets,
		Kinds: b.graphs.kinds, Targets: b.choices.targets, Weight: 1 / float32(examples),
	}
}
