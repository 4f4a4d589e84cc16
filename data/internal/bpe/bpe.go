// Package bpe cuts words into pieces by byte pair encoding. Pieces 0 to 255 are the bytes, so any text has pieces.
package bpe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

const (
	bytePieces = 256
	// A piece lies within a chunk, which bounds the work on a long string.
	longestChunk = 32
)

type pair = [2]int32

// Vocabulary is a list of merges, each of two earlier pieces. In JSON it is that list.
type Vocabulary struct {
	merges  []pair
	texts   []string
	merged  map[pair]int32
	numbers map[string]int32
	// mergedBytes repeats merged for pairs of bytes, which are most of the look-ups.
	mergedBytes *[bytePieces][bytePieces]int32
}

func newVocabulary() *Vocabulary {
	v := &Vocabulary{merges: []pair{}, merged: map[pair]int32{}, numbers: map[string]int32{}, mergedBytes: new([bytePieces][bytePieces]int32)}
	for b := range bytePieces {
		v.texts = append(v.texts, string([]byte{byte(b)}))
	}
	return v
}

func (v *Vocabulary) add(p pair) int32 {
	piece, text := int32(len(v.texts)), v.texts[p[0]]+v.texts[p[1]]
	v.merges, v.texts, v.merged[p], v.numbers[text] = append(v.merges, p), append(v.texts, text), piece, piece
	if max(p[0], p[1]) < bytePieces {
		v.mergedBytes[p[0]][p[1]] = piece
	}
	return piece
}

// Len counts the pieces.
func (v *Vocabulary) Len() int { return len(v.texts) }

// Text joins pieces.
func (v *Vocabulary) Text(pieces []int32) string {
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(v.texts[piece])
	}
	return text.String()
}

// Append appends the pieces of some words.
func (v *Vocabulary) Append(pieces []int32, words []string) []int32 {
	for chunk := range chunks(words) {
		if len(chunk) == 1 {
			pieces = append(pieces, int32(chunk[0]))
		} else if piece, whole := v.numbers[chunk]; whole {
			pieces = append(pieces, piece)
		} else {
			pieces = v.appendMerged(pieces, chunk)
		}
	}
	return pieces
}

// appendMerged starts from a chunk's bytes, and makes the earliest merge that applies until none does.
func (v *Vocabulary) appendMerged(result []int32, chunk string) []int32 {
	const none = math.MaxInt32
	var memory [2][longestChunk]int32
	// merges[i] is the piece that pieces[i] and the next one would become.
	pieces, merges := appendBytes(memory[0][:0], chunk), memory[1][:len(chunk)]
	update := func(i int) {
		if merges[i] = none; i+1 < len(pieces) {
			merges[i] = cmp.Or(v.merged[pair{pieces[i], pieces[i+1]}], none)
		}
	}
	for i := range len(chunk) - 1 {
		merges[i] = cmp.Or(v.mergedBytes[chunk[i]][chunk[i+1]], none)
	}
	update(len(chunk) - 1)
	for best := slices.Min(merges); best != none; best = slices.Min(merges) {
		at := slices.Index(merges, best)
		pieces[at] = best
		pieces, merges = slices.Delete(pieces, at+1, at+2), slices.Delete(merges, at+1, at+2)
		update(at)
		if at > 0 {
			update(at - 1)
		}
	}
	return append(result, pieces...)
}

func appendBytes(pieces []int32, text string) []int32 {
	for i := range len(text) {
		pieces = append(pieces, int32(text[i]))
	}
	return pieces
}

// merge replaces a pair in place.
func merge(pieces []int32, p pair, merged int32) []int32 {
	kept := pieces[:0]
	for i := 0; i < len(pieces); i++ {
		if i+1 < len(pieces) && p == (pair{pieces[i], pieces[i+1]}) {
			kept, i = append(kept, merged), i+1
		} else {
			kept = append(kept, pieces[i])
		}
	}
	return kept
}

// chunks cuts words into runs of letters, of digits and of other bytes. A space starts a run.
func chunks(words []string) iter.Seq[string] {
	class := func(b byte) int {
		switch {
		case b >= 0x80 || 'a' <= b|0x20 && b|0x20 <= 'z':
			return 1
		case '0' <= b && b <= '9':
			return 2
		}
		return 0
	}
	return func(yield func(string) bool) {
		for _, word := range words {
			for word != "" {
				end := 1
				for end < min(len(word), longestChunk) && word[end] != ' ' && (word[end-1] == ' ' || class(word[end]) == class(word[end-1])) {
					end++
				}
				if !yield(word[:end]) {
					return
				}
				word = word[end:]
			}
		}
	}
}

// MarshalJSON writes the merges.
func (v *Vocabulary) MarshalJSON() ([]byte, error) { return json.Marshal(v.merges) }

// UnmarshalJSON reads and checks them.
func (v *Vocabulary) UnmarshalJSON(text []byte) error {
	var merges []pair
	if err := json.Unmarshal(text, &merges); err != nil {
		return err
	}
	*v = *newVocabulary()
	for i, p := range merges {
		if min(p[0], p[1]) < 0 || int(max(p[0], p[1])) >= v.Len() || len(v.texts[v.add(p)]) > longestChunk {
			return fmt.Errorf("merge %d is not of two earlier pieces, or is over %d bytes", i, longestChunk)
		}
	}
	return nil
}
