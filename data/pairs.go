package data

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strconv"
	"unicode/utf8"

	fastjson "github.com/goccy/go-json"
	"github.com/klauspost/compress/gzip"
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
}

// ReadPairs streams a pairs file: JSON Lines, optionally gzipped. It stops
// after the first error, which names the file, the line and the cause. A pair
// without an id is named after its line.
//
// It also takes a folder, as Katana and Hoppity keep their data: each
// NAME_buggy.js with a NAME_fixed.js beside it is a pair, at any depth.
func ReadPairs(path string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(Pair{}, err)
			return
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			readFolderPairs(path)(yield)
			return
		}
		decodePairs(file, path)(yield)
	}
}

var (
	byteOrderMark = []byte("\uFEFF")
	gzipMagic     = []byte{0x1f, 0x8b}
)

// bufferBytes holds most lines whole.
const bufferBytes = 256 << 10

func decodePairs(r io.Reader, path string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		lines := bufio.NewReaderSize(r, bufferBytes)
		if magic, _ := lines.Peek(len(gzipMagic)); bytes.Equal(magic, gzipMagic) {
			unzipped, err := gzip.NewReader(lines)
			if err != nil {
				yield(Pair{}, fmt.Errorf("%s: damaged gzip file: %w", path, err))
				return
			}
			lines = bufio.NewReaderSize(unzipped, bufferBytes)
		}
		for number, last := 1, false; !last; number++ {
			line, err := readLine(lines)
			last = err == io.EOF
			if err != nil && !last {
				yield(Pair{}, fmt.Errorf("%s: line %d cannot be read: %w", path, number, err))
				return
			}
			// Files joined with cat have a byte order mark on any line.
			line = bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark))
			if len(line) == 0 {
				continue
			}
			pair, err := decodePair(line)
			if err != nil {
				yield(Pair{}, fmt.Errorf("%s: line %d: %w", path, number, err))
				return
			}
			if pair.ID == "" {
				pair.ID = fmt.Sprintf("line-%d", number)
			}
			if !yield(pair, nil) {
				return
			}
		}
	}
}

// label is a JSON string, or a number taken as its digits.
type label string

func (l *label) UnmarshalJSON(text []byte) error {
	var number json.Number
	if text[0] != '"' && json.Unmarshal(text, &number) == nil {
		*l = label(number)
		return nil
	}
	return json.Unmarshal(text, (*string)(l))
}

func decodePair(line []byte) (Pair, error) {
	if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
		return Pair{}, errors.New("binary data or another encoding; a pairs file is JSON Lines in UTF-8")
	}
	if line[0] != '{' {
		return Pair{}, errors.New(`not a JSON object; a pairs file has one {"id", "buggy", "fixed"} on each line`)
	}
	var fields struct {
		ID, Repo, Commit, Line label
		Buggy, Fixed           *string
		Path, Language         string
		Op, Filter             any // other tools may use these names for other things
	}
	// With whole sources in its strings, encoding/json would take five times as long. This decoder stops at
	// a NUL, but steps over its own where a line is cut within an escape, so it gets enough for the longest one.
	if err := fastjson.Unmarshal(slices.Concat(line, make([]byte, len(`\ud83d\ude00`))), &fields); err != nil {
		if mismatch, ok := errors.AsType[*fastjson.UnmarshalTypeError](err); ok {
			return Pair{}, fmt.Errorf("field %q cannot be a JSON %s", bytes.ToLower([]byte(mismatch.Field)), mismatch.Value)
		}
		return Pair{}, fmt.Errorf("broken JSON: %w", err)
	}
	if fields.Buggy == nil {
		return Pair{}, errors.New(`field "buggy" is missing`)
	}
	if fields.Fixed == nil {
		return Pair{}, errors.New(`field "fixed" is missing`)
	}
	pair := Pair{
		ID: string(fields.ID), Buggy: *fields.Buggy, Fixed: *fields.Fixed,
		Repo: string(fields.Repo), Commit: string(fields.Commit), Path: fields.Path, Language: fields.Language,
	}
	pair.Op, _ = fields.Op.(string)
	pair.Filter, _ = fields.Filter.(string)
	if fields.Line != "" {
		// Data frames write 3.0 when some rows have no line.
		number, err := strconv.ParseFloat(string(fields.Line), 64)
		pair.Line = int(number)
		if err != nil || pair.Line < 1 || float64(pair.Line) != number {
			return Pair{}, fmt.Errorf(`field "line" is %s, but lines count from 1`, fields.Line)
		}
	}
	return pair, nil
}

func encodeLine(w io.Writer, pair any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(pair)
}

// newZipper compresses at a fast level, which still finds the buggy source in the fixed one.
func newZipper(w io.Writer) *gzip.Writer {
	zipper, _ := gzip.NewWriterLevel(w, 2) // fails only for a level that does not exist
	return zipper
}
