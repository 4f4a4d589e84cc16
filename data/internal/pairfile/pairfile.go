// Package pairfile reads and writes pairs files: JSON Lines, optionally gzipped.
package pairfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/tanto-repair/tanto/slicer"
)

// Pair is data.Pair, which documents it.
type Pair struct {
	ID       string `json:"id"`
	Buggy    string `json:"buggy"`
	Fixed    string `json:"fixed"`
	Line     int    `json:"line,omitempty"`
	Repo     string `json:"repo,omitempty"`
	Commit   string `json:"commit,omitempty"`
	Path     string `json:"path,omitempty"`
	Language string `json:"language,omitempty"`
	Op       string `json:"op,omitempty"`
	Filter   string `json:"filter,omitempty"`
	Kind     string `json:"kind,omitempty"`

	ImportedExports string `json:"imported_exports,omitempty"`
	Date            string `json:"date,omitempty"`
}

// Record is one line of a pairs file. It may lack the fixed source.
type Record struct {
	Pair
	Number   int    // of the line, from 1
	RawID    []byte // the JSON of its id, or nil
	HasFixed bool
	Err      error // what is wrong with this line
}

// MaxLineBytes is the limit on one line.
const MaxLineBytes = 8 * slicer.MaxSourceBytes

// bufferBytes holds most lines whole.
const bufferBytes = 256 << 10

var (
	byteOrderMark = []byte("\uFEFF")
	gzipMagic     = []byte{0x1f, 0x8b}
	arrayStart    = regexp.MustCompile(`^\[\s*(\{|\]?\s*$)`)

	errTooLong = fmt.Errorf("it is longer than the limit of %d MiB", MaxLineBytes>>20)
)

// Read streams the pairs of a file, and stops after the first error.
func Read(path string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(Pair{}, err)
			return
		}
		defer file.Close()
		for record, err := range Records(file) {
			switch {
			case err != nil:
			case record.Err == errTooLong:
				err = fmt.Errorf("line %d cannot be read: %w", record.Number, record.Err)
			case record.Err != nil:
				err = fmt.Errorf("line %d: %w", record.Number, record.Err)
			case !record.HasFixed:
				err = fmt.Errorf(`line %d: field "fixed" is missing, or not a string`, record.Number)
			}
			if err != nil {
				yield(Pair{}, fmt.Errorf("%s: %w", path, err))
				return
			}
			if record.ID == "" {
				record.ID = fmt.Sprintf("line-%d", record.Number)
			}
			if !yield(record.Pair, nil) {
				return
			}
		}
	}
}

// Records yields each line that is not blank as soon as it has arrived, whether it is valid or not.
// An error, which ends the sequence, means that the input as a whole cannot be read.
func Records(r io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		lines := bufio.NewReaderSize(r, bufferBytes)
		if magic, _ := lines.Peek(len(gzipMagic)); bytes.Equal(magic, gzipMagic) {
			unzipped, err := gzip.NewReader(lines)
			if err != nil {
				yield(Record{}, fmt.Errorf("damaged gzip file: %w", err))
				return
			}
			lines = bufio.NewReaderSize(unzipped, bufferBytes)
		}
		for number, first := 1, true; ; number++ {
			line, err := readLine(lines)
			// Files joined with cat have a byte order mark on any line.
			line = bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark))
			if len(line) > 0 && (err == nil || err == io.EOF) || err == errTooLong {
				record := Record{Err: errTooLong}
				if err != errTooLong {
					record = decode(line)
				}
				if first && record.Err != nil {
					if err := checkLayout(line, record.Err, lines); err != nil {
						yield(Record{}, err)
						return
					}
				}
				record.Number, first = number, false
				if !yield(record, nil) {
					return
				}
			}
			for err == errTooLong { // skip the rest of the line
				_, err = readLine(lines)
			}
			if err == io.ErrUnexpectedEOF {
				err = fmt.Errorf("the file is cut short: %w", err)
			}
			if err != nil {
				if err != io.EOF {
					yield(Record{}, fmt.Errorf("line %d cannot be read: %w", number, err))
				}
				return
			}
		}
	}
}

// checkLayout recognises JSON that is not JSON Lines by its first line, which failed to decode.
// It looks only at input that has arrived, so that it does not wait on a pipe.
func checkLayout(line []byte, cause error, rest *bufio.Reader) error {
	next, _ := rest.Peek(rest.Buffered())
	switch {
	case arrayStart.Match(line):
		return errors.New("it is a JSON array, but must be JSON Lines, with one object on each line; convert it with jq -c '.[]'")
	case errors.Is(cause, errUnfinished) && bytes.HasPrefix(bytes.TrimLeft(next, ", \t\r\n"), []byte(`"`)):
		return errors.New("it is pretty-printed JSON, but must be JSON Lines, with each object on a single line; convert it with jq -c '.'")
	}
	return nil
}

// readLine is ReadBytes up to a line end. Of a line over the limit it returns only the start,
// and leaves the line end unread.
func readLine(lines *bufio.Reader) ([]byte, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := lines.ReadSlice('\n')
		size += len(bytes.TrimSuffix(part, []byte("\n")))
		if size > MaxLineBytes {
			if err == nil {
				_ = lines.UnreadByte() // cannot fail after a read
			}
			return parts[0], errTooLong
		} else if err != bufio.ErrBufferFull {
			return slices.Concat(append(parts, part)...), err
		}
		parts = append(parts, slices.Clone(part))
	}
}

// WriteLine writes a value as one line of JSON.
func WriteLine(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// NewGzipWriter compresses at a fast level, which still finds the buggy source in the fixed one.
func NewGzipWriter(w io.Writer) *gzip.Writer {
	zipper, _ := gzip.NewWriterLevel(w, 2) // fails only for a level that does not exist
	return zipper
}
