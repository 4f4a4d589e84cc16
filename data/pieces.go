package data

import (
	"iter"

	"github.com/tanto-repair/tanto/data/internal/bpe"
)

// Pieces is a byte pair encoding, whose first 256 pieces are the bytes.
type Pieces struct{ vocabulary bpe.Vocabulary }

// LearnPieces learns an encoding of at most size pieces from lines of words.
func LearnPieces(lines iter.Seq[[]string], size int) *Pieces { return &Pieces{*bpe.Learn(lines, size)} }

// Len is the number of pieces.
func (p *Pieces) Len() int { return p.vocabulary.Len() }

// Append encodes words, and appends their pieces.
func (p *Pieces) Append(pieces []int32, words []string) []int32 {
	return p.vocabulary.Append(pieces, words)
}

// Text decodes pieces.
func (p *Pieces) Text(pieces []int32) string { return p.vocabulary.Text(pieces) }

// MarshalJSON writes the list of merges.
func (p *Pieces) MarshalJSON() ([]byte, error) { return p.vocabulary.MarshalJSON() }

// UnmarshalJSON reads and checks a list of merges.
func (p *Pieces) UnmarshalJSON(text []byte) error { return p.vocabulary.UnmarshalJSON(text) }
