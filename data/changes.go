package data

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"

	"github.com/tanto-repair/tanto/data/internal/hunks"
	"github.com/tanto-repair/tanto/data/internal/lines"
	"github.com/tanto-repair/tanto/data/internal/table"
)

// The Arrow schema of changes tables, which docs/data.md describes.
var changeColumns = []arrow.Field{
	{Name: "id", Type: arrow.BinaryTypes.String},
	{Name: "repo", Type: arrow.BinaryTypes.String},
	{Name: "commit", Type: arrow.BinaryTypes.String},
	{Name: "path", Type: arrow.BinaryTypes.String},
	{Name: "language", Type: arrow.BinaryTypes.String},
	{Name: "filter", Type: arrow.BinaryTypes.String},
	{Name: "op", Type: arrow.BinaryTypes.String},
	{Name: "line", Type: arrow.PrimitiveTypes.Int32},
	{Name: "buggy", Type: arrow.BinaryTypes.String},
	{Name: "start", Type: arrow.PrimitiveTypes.Int32},
	{Name: "end", Type: arrow.PrimitiveTypes.Int32},
	{Name: "text", Type: arrow.BinaryTypes.String},
	{Name: "imported_exports", Type: arrow.BinaryTypes.String},
}

var requiredChangeColumns = []string{"op", "line", "buggy", "start", "end", "text"}

const (
	changesSuffix = ".changes.arrow"
	// bytesPerRecord bounds the memory that writing or reading one record batch takes.
	bytesPerRecord = 4 << 20
)

func newChangeWriter(w io.Writer, recordBytes int) (*table.Writer, error) {
	columns := append(slices.Clip(changeColumns), arrow.Field{Name: lines.SliceColumn, Type: arrow.ListOf(arrow.PrimitiveTypes.Int32), Nullable: true})
	return table.NewWriter(w, columns, recordBytes, map[string]string{versionKey: strconv.Itoa(formatVersion)})
}

// writeChange takes nil for a slice that was not made.
func writeChange(w *table.Writer, pair Pair, slice lines.Runs) error {
	patch := patchBetween(pair.Buggy, pair.Fixed)
	cells := []any{
		pair.ID, pair.Repo, pair.Commit, pair.Path, pair.Language, pair.Filter, pair.Op,
		pair.Line, pair.Buggy, patch.Start, patch.End, patch.Text, pair.ImportedExports,
	}
	size := 0
	for column, cell := range cells {
		switch cell := cell.(type) {
		case string:
			w.Field(column).(*array.StringBuilder).Append(cell)
			size += len(cell) + 4
		case int:
			w.Field(column).(*array.Int32Builder).Append(int32(cell))
			size += 4
		}
	}
	if column := w.Field(len(cells)); slice == nil {
		column.AppendNull()
	} else {
		table.AppendList(column, slice)
	}
	return w.EndRow(size + 4*len(slice))
}

// changeBytes is at least what a pair adds to a changes table.
func changeBytes(pair Pair) int {
	labels := pair.ID + pair.Repo + pair.Commit + pair.Path + pair.Language + pair.Filter + pair.Op + pair.ImportedExports
	return len(labels) + len(pair.Buggy) + len(patchBetween(pair.Buggy, pair.Fixed).Text) + 8*len(changeColumns)
}

// patchBetween is the shortest patch, of whole characters, that gives exactly the fixed source.
func patchBetween(buggy, fixed string) Patch {
	prefix, suffix := hunks.CommonEnds(buggy, fixed)
	for !startsCharacter(buggy, prefix) {
		prefix--
	}
	for !startsCharacter(buggy, len(buggy)-suffix) {
		suffix--
	}
	return Patch{Start: prefix, End: len(buggy) - suffix, Text: fixed[prefix : len(fixed)-suffix]}
}

func startsCharacter(text string, offset int) bool {
	return offset == 0 || offset == len(text) || utf8.RuneStart(text[offset])
}

// ReadChanges streams the changes of a split, "train", "valid" or "test", from
// a folder that [Prepare] or [Pack] wrote. Each pair has its Op, and a Line within its
// buggy source. It stops after the first error, which names the file and the
// row. For a split without changes, the error is [os.ErrNotExist].
func ReadChanges(folder, split string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		paths, err := changesFiles(folder, split)
		if err != nil {
			yield(Pair{}, err)
			return
		}
		for _, path := range paths {
			if !readChangesFile(path, yield) {
				return
			}
		}
	}
}

// readChangesFile reports whether to go on to the next file.
func readChangesFile(path string, yield func(Pair, error) bool) bool {
	file, err := os.Open(path)
	if err != nil {
		yield(Pair{}, err)
		return false
	}
	defer file.Close()
	// Pulling keeps the caller's loop, and its panics, out of table.Read, which takes those for damage.
	next, stop := iter.Pull2(decodeChanges(file))
	defer stop()
	for {
		if pair, err, more := next(); !more {
			return true
		} else if !yield(pair, err) || err != nil {
			return false
		}
	}
}

func decodeChanges(file *os.File) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		rows, stopped := 0, errors.New("stopped")
		err := table.Read(file, func(schema *arrow.Schema) error {
			return checkSchema(schema, "a changes table", requiredChangeColumns)
		}, func(record arrow.Record) error {
			for i := range int(record.NumRows()) {
				pair, err := decodeChange(&table.Row{Record: record, Index: i})
				if err != nil {
					return fmt.Errorf("row %d: %w", rows, err)
				}
				if rows++; !yield(pair, nil) {
					return stopped
				}
			}
			return nil
		})
		if err != nil && err != stopped {
			yield(Pair{}, fmt.Errorf("%s: %w", file.Name(), err))
		}
	}
}

func decodeChange(row *table.Row) (Pair, error) {
	label := func(column string) string { return strings.Clone(row.Label(column)) }
	pair := Pair{
		ID: label("id"), Repo: label("repo"), Commit: label("commit"), Path: label("path"), Language: label("language"),
		Filter: label("filter"), Op: label("op"), Buggy: strings.Clone(row.Text("buggy")), Line: int(row.Int("line", 0)),
		ImportedExports: label("imported_exports"),
	}
	start, end, text := row.Int("start", -1), row.Int("end", -1), row.Text("text")
	switch {
	case row.Err != nil:
		return Pair{}, row.Err
	case !slices.Contains(opNames, pair.Op):
		return Pair{}, fmt.Errorf("op is %q, but must be one of %s", pair.Op, strings.Join(opNames, ", "))
	case !pair.hasLine():
		return Pair{}, fmt.Errorf("line %d is not a line of the buggy source", pair.Line)
	case start < 0 || start > end || end > int64(len(pair.Buggy)):
		return Pair{}, fmt.Errorf("the patch runs from %d to %d, but the buggy source from 0 to %d", start, end, len(pair.Buggy))
	case !startsCharacter(pair.Buggy, int(start)) || !startsCharacter(pair.Buggy, int(end)):
		return Pair{}, fmt.Errorf("the patch from %d to %d cuts a character; offsets count bytes of UTF-8", start, end)
	}
	pair.Fixed = pair.Buggy[:start] + text + pair.Buggy[end:]
	return pair, nil
}

// hasLine reports whether Line is within the buggy source.
func (p *Pair) hasLine() bool {
	return 1 <= p.Line && p.Line <= strings.Count(strings.TrimSuffix(p.Buggy, "\n"), "\n")+1
}
