package sequencer

import (
	"slices"

	"github.com/tanto-repair/tanto/engine/internal/models/baseline"
)

// The marks on either side of the buggy line.
const (
	lineStart = baseline.FirstOwnClass + iota
	lineEnd
	reserved
)

// read takes the line's class, with twice as much from before the line as from after it where not all fits.
// Each token that the vocabulary lacks gets a class after the vocabulary's, which only copying can write.
func read(v *baseline.Vocabulary, line baseline.Line, rows int) baseline.View {
	line = baseline.InClass(line)
	own := baseline.Tokens(line.Buggy)
	above, below := baseline.Fit(baseline.Tokens(line.Above), baseline.Tokens(line.Below), rows-len(own)-2, 2.0/3)
	lexicon, next := baseline.NewLexicon(v), v.Len()
	for _, token := range slices.Concat(above, own, below) {
		if lexicon.Class(token) == baseline.Unknown {
			lexicon.Bind(token, next)
			next++
		}
	}
	input := slices.Concat(lexicon.Encode(above), []int32{lineStart}, lexicon.Encode(own), []int32{lineEnd}, lexicon.Encode(below))
	return baseline.View{Inputs: [][]int32{input}, After: []int32{baseline.End}, Codec: lexicon}
}
