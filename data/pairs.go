package data

import (
	"io"
	"iter"
	"os"

	"github.com/tanto-repair/tanto/data/internal/pairfile"
)

// Pair is a source before and after a fix: one line of a pairs file.
type Pair struct {
	ID    string `json:"id"`
	Buggy string `json:"buggy"`
	Fixed string `json:"fixed"`
	// Line is the buggy line, from 1, or 0 where it is not given.
	Line     int    `json:"line,omitempty"`
	Repo     string `json:"repo,omitempty"`
	Commit   string `json:"commit,omitempty"`
	Path     string `json:"path,omitempty"`
	Language string `json:"language,omitempty"`
	// Op is the name of the change's [Op], where that is known.
	Op string `json:"op,omitempty"`
	// Filter is "paper" for a pair that [Mine] finds by default, and else the
	// options that it needs, such as "any-message+hunks".
	Filter string `json:"filter,omitempty"`
	// Kind names the kind of bug, in a set that labels them. Evaluation scores each kind apart.
	Kind string `json:"kind,omitempty"`
	// ImportedExports is what the buggy source's relative imports export, as [FormatExports] writes it.
	ImportedExports string `json:"imported_exports,omitempty"`
	// Date is when the fix was committed, in RFC 3339. [ByTime] splits by it.
	Date string `json:"date,omitempty"`
}

// ReadPairs streams a pairs file: JSON Lines, optionally gzipped. It stops
// after the first error, which names the file, the line and the cause. A pair
// without an id is named after its line.
//
// It also takes a folder, as Katana and Hoppity keep their data: each
// NAME_buggy.js with a NAME_fixed.js beside it is a pair, at any depth.
func ReadPairs(path string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			readFolderPairs(path)(yield)
			return
		}
		for pair, err := range pairfile.Read(path) {
			if !yield(Pair(pair), err) {
				return
			}
		}
	}
}

// PairLine is one line of a pairs file, which may be broken or lack the fixed source.
type PairLine struct {
	Pair Pair
	// Number is the line's number in its file, from 1.
	Number int
	// RawID is the JSON of the line's id, whatever its type, or nil. It may be set despite an Err.
	RawID []byte
	// HasFixed tells an empty fixed source from none.
	HasFixed bool
	// Err says what is wrong with the line, if anything.
	Err error
}

// ReadPairLines reads a pairs file as [ReadPairs] does, but goes on after a broken line, and yields each
// line that is not blank as soon as it arrives. An error means that the input as a whole cannot be read, and comes last.
func ReadPairLines(r io.Reader) iter.Seq2[PairLine, error] {
	return func(yield func(PairLine, error) bool) {
		for record, err := range pairfile.Records(r) {
			if !yield(PairLine{Pair(record.Pair), record.Number, record.RawID, record.HasFixed, record.Err}, err) {
				return
			}
		}
	}
}
