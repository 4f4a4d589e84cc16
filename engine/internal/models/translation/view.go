package translation

import (
	"fmt"
	"slices"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/slicer"
)

// View is what the encoder reads: a line and its end, and for a context model the code around them.
type View struct {
	pieces      []int32
	first, last int    // the line's pieces; its end is at last
	kinds       []byte // of each piece, for a context model
}

func (v *View) line() []int32 { return v.pieces[v.first:v.last] }

func lineView(line []int32) *View {
	return &View{pieces: append(slices.Clip(line), endPiece), last: len(line)}
}

// View reads a line. Only a model that takes slices uses the tree.
func (m *Model) View(code data.Code, tree *slicer.Tree, line int) (*View, error) {
	v := lineView(m.Pieces.Append(nil, code.Words(line)))
	switch {
	case v.last == 0:
		return nil, fmt.Errorf("line %d has no code: it is blank or holds only a comment", line)
	case v.last > m.Config.MaxLine:
		return nil, fmt.Errorf("line %d is too long for this model: it has %d pieces, and the limit is %d", line, v.last, m.Config.MaxLine)
	case m.Config.Window == 0:
		return v, nil
	}
	shown := func(int) bool { return true }
	if m.Config.Slice {
		slice, err := tree.Slice(line)
		if err != nil {
			return nil, err
		}
		_, kept := slice.Print()
		shown = func(line int) bool { _, found := slices.BinarySearch(kept, line); return found }
	}
	room := m.Config.Window - len(v.pieces)
	nearest := func(step int) (lines [][]int32) {
		for at, count := line+step, 0; at >= 1 && at <= code.Lines() && count < room; at += step {
			if words := code.Words(at); len(words) > 0 && shown(at) {
				lines = append(lines, append(m.Pieces.Append(nil, words), endPiece))
				count += len(lines[len(lines)-1])
			}
		}
		return lines
	}
	above := nearest(-1)
	slices.Reverse(above)
	before, after := slices.Concat(above...), slices.Concat(nearest(1)...)
	// Each side gets half of the room, and what the other leaves.
	before = before[max(0, len(before)-max(room/2, room-len(after))):]
	after = after[:min(len(after), room-len(before))]
	v = &View{pieces: slices.Concat(before, v.pieces, after), first: len(before), last: len(before) + v.last}
	v.kinds = make([]byte, len(v.pieces))
	for i := v.first; i <= v.last; i++ {
		v.kinds[i] = inLine
	}
	return v, nil
}

// answer returns where the pointers stand and what the decoder writes, to turn a line into another.
func (m *Model) answer(old, fixed []int32) (span, []int32) {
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

// result is the inverse of answer.
func (m *Model) result(old []int32, at span, written []int32) string {
	if m.Config.Edits {
		written = slices.Concat(old[:at[startPointer]], written, old[at[endPointer]:])
	}
	return m.Pieces.Text(written)
}
