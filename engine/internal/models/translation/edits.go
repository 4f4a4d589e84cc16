package translation

import "slices"

// span is where an edit's pointers stand in the line. For a whole line both are 0.
type span [pointers]int

// label returns where the pointers stand and what the decoder writes, to turn a line into another.
func (m *Model) label(old, fixed []int32) (span, []int32) {
	if !m.Config.Edits {
		return span{}, fixed
	}
	prefix, suffix, shortest := 0, 0, min(len(old), len(fixed))
	for prefix < shortest && old[prefix] == fixed[prefix] {
		prefix++
	}
	for prefix+suffix < shortest && old[len(old)-1-suffix] == fixed[len(fixed)-1-suffix] {
		suffix++
	}
	return span{prefix, len(old) - suffix}, fixed[prefix : len(fixed)-suffix]
}

// apply is the inverse of label. It returns the text of the fixed line.
func (m *Model) apply(old []int32, at span, written []int32) string {
	if m.Config.Edits {
		written = slices.Concat(old[:at[startPointer]], written, old[at[endPointer]:])
	}
	return m.Pieces.Text(written)
}
