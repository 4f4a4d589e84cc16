// Package linefeatures is the featuriser of the models that rewrite one line.
//
// A [View] is what a translation model reads: a line's pieces and, for a context model, those around it.
// A model with a vocabulary of another kind takes the words of a [Line].
// [NewView] makes one from a source. For training, [Prepare] lexes and slices every change once and stores
// the words, and [Open] streams them. Words become pieces only when they are read, because the pieces
// depend on a run's options. docs/translation.md describes the files.
package linefeatures

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/lines"
	"github.com/tanto-repair/tanto/slicer"
)

// EndPiece follows each line. It is a byte that no word has.
const EndPiece = '\n'

// Settings say how much of a source a model reads.
type Settings struct {
	// MaxLine is the most pieces that a line may have.
	MaxLine int
	// Window is the most pieces of a view, or 0 for the line alone.
	Window int
	// Slice fills the window from the line's slice, and not from the nearest lines.
	Slice bool
}

// View is an encoder's input.
type View struct {
	Pieces []int32
	// The line starts at First, and its EndPiece is at Last.
	First, Last int
}

// Line returns the line's own pieces.
func (v *View) Line() []int32 { return v.Pieces[v.First:v.Last] }

// NewView returns that of a line. The tree is used only for a slice.
func NewView(pieces *data.Pieces, settings Settings, code data.Code, tree *slicer.Tree, line int) (*View, error) {
	own := pieces.Append(nil, code.Words(line))
	if err := CheckLength(line, len(own), settings.MaxLine); err != nil {
		return nil, err
	}
	var around surroundings
	if settings.Slice {
		kept, err := lines.SliceRuns(tree, line)
		if err != nil {
			return nil, err
		}
		around = surroundingsOf(code, line, settings.Window, kept.Has)
	} else if settings.Window > 0 {
		around = surroundingsOf(code, line, settings.Window, everyLine)
	}
	return around.view(pieces, own, settings.Window), nil
}

// CheckLength refuses a line of no pieces, or of too many.
func CheckLength(line, pieces, most int) error {
	if pieces == 0 {
		return fmt.Errorf("line %d has no code: it is blank or holds only a comment", line)
	} else if pieces > most {
		return fmt.Errorf("line %d is too long for this model: it has %d pieces, and the limit is %d", line, pieces, most)
	}
	return nil
}

func everyLine(int) bool { return true }

// surroundings are the words above and below a line. An empty word ends each of their lines.
type surroundings struct{ above, below []string }

// surroundingsOf takes, from the lines that are kept, enough words to fill a window of at most
// that size with any pieces. That works because every word is at least one piece.
func surroundingsOf(code data.Code, line, window int, keeps func(line int) bool) surroundings {
	nearest := func(step int) (found [][]string) {
		for at, count := line+step, 0; at >= 1 && at <= code.Lines() && count < window; at += step {
			if !keeps(at) {
				continue
			}
			if words := code.Words(at); len(words) > 0 {
				found = append(found, append(words, ""))
				count += len(words) + 1
			}
		}
		return found
	}
	upwards := nearest(-1)
	slices.Reverse(upwards)
	above, below := slices.Concat(upwards...), slices.Concat(nearest(1)...)
	half := window/2 + 1
	return surroundings{lastOf(above, max(half, window-len(below))), firstOf(below, max(half, window-len(above)))}
}

// view puts a line between its surroundings. Each side gets half of the space that is left, and what the other side does not use.
func (s surroundings) view(pieces *data.Pieces, line []int32, window int) *View {
	space := max(0, window-len(line)-1)
	// Encoding takes most of the time, so each side stops when it has enough.
	below, unread := encodeForwards(pieces, make([]int32, 0, window), s.below, space-space/2)
	above := encodeBackwards(pieces, s.above, max(space/2, space-len(below)))
	below, _ = encodeForwards(pieces, below, unread, space-len(above))
	below = firstOf(below, space-len(above))
	return &View{Pieces: slices.Concat(above, line, []int32{EndPiece}, below), First: len(above), Last: len(above) + len(line)}
}

// encodeForwards appends the pieces of whole words until there are enough. It also returns the words that are left.
func encodeForwards(pieces *data.Pieces, encoded []int32, words []string, enough int) ([]int32, []string) {
	for ; len(words) > 0 && len(encoded) < enough; words = words[1:] {
		if words[0] == "" {
			encoded = append(encoded, EndPiece)
		} else {
			encoded = pieces.Append(encoded, words[:1])
		}
	}
	return encoded, words
}

// encodeBackwards returns at most so many of the words' last pieces.
func encodeBackwards(pieces *data.Pieces, words []string, most int) []int32 {
	reversed := make([]int32, 0, 2*most)
	for i := len(words) - 1; i >= 0 && len(reversed) < most; i-- {
		start := len(reversed)
		reversed, _ = encodeForwards(pieces, reversed, words[i:i+1], most)
		slices.Reverse(reversed[start:])
	}
	reversed = firstOf(reversed, most)
	slices.Reverse(reversed)
	return reversed
}

func firstOf[T any](list []T, most int) []T { return list[:min(len(list), most)] }

func lastOf[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }

// joinWords puts a line feed after each word. No word has one.
func joinWords(words []string) string { return strings.Join(append(slices.Clip(words), ""), "\n") }

// splitWords is quicker than strings.Split on words this short.
func splitWords(joined string) []string {
	words, start := make([]string, 0, strings.Count(joined, "\n")), 0
	for i := range len(joined) {
		if joined[i] == '\n' {
			words, start = append(words, joined[start:i]), i+1
		}
	}
	return words
}
