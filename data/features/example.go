package features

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
}

// Choice returns the true class of a choice, or -1 if it is to be ignored, and where its options end.
func (e *Example) Choice(i int) (label int32, optionsEnd int) {
	return e.labels[i], int(e.optionEnds[i])
}

// usualOptions is a capacity that most examples fit in.
const usualOptions = 160

// addChoice appends a choice, with its input and its true class.
func (e *Example) addChoice(input []ID, candidates *Candidates, class int) {
	e.Inputs.end(input...)
	for i := range candidates.Options.Len() {
		e.Options.end(candidates.Options.At(i)...)
	}
	e.labels, e.optionEnds = append(e.labels, int32(class)), append(e.optionEnds, int32(e.Options.Len()))
}
