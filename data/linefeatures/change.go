package linefeatures

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"sync"

	"github.com/apache/arrow/go/v16/arrow"

	"github.com/tanto-repair/tanto/data"
	"github.com/tanto-repair/tanto/data/internal/lines"
	"github.com/tanto-repair/tanto/data/internal/table"
	"github.com/tanto-repair/tanto/slicer"
)

// change is a row of the changes table, and the rows that it gives, if any.
type change struct {
	pair     data.Pair
	number   int32
	language slicer.Language
	// slice is nil if it has not been made, and empty if it cannot be.
	slice lines.Runs
	parse func() (*slicer.Tree, error)

	line   *lineRow
	window *windowRow
}

// changes reads the changes table. The hunks of one file follow each other, and share a parse.
func (l location) changes() iter.Seq2[*change, error] {
	return func(yield func(*change, error) bool) {
		nextSlice, stop := iter.Pull2(l.storedSlices)
		defer stop()
		previous := &change{number: -1}
		for pair, err := range data.ReadChanges(l.folder, l.split) {
			language, _ := pair.SourceLanguage() // a pair in an unknown one gives no rows
			c := &change{pair: pair, number: previous.number + 1, language: language, parse: previous.parse}
			if c.parse == nil || pair.Buggy != previous.pair.Buggy || language != previous.language {
				c.parse = sync.OnceValues(func() (*slicer.Tree, error) { return language.Parse([]byte(pair.Buggy)) })
			}
			if err == nil {
				c.slice, err, _ = nextSlice()
			}
			if !yield(c, err) {
				return
			}
			previous = c
		}
	}
}

// storedSlices yields each change's slice, which a data.Pair does not hold. It yields nothing if the table has no such column.
func (l location) storedSlices(yield func(lines.Runs, error) bool) {
	file, err := os.Open(l.path(changesSuffix))
	if errors.Is(err, os.ErrNotExist) { // packed changes have no slices
		return
	} else if err != nil {
		yield(nil, err)
		return
	}
	defer file.Close()
	stopped := errors.New("stopped")
	err = table.Read(file, func(schema *arrow.Schema) error {
		if !schema.HasField(lines.SliceColumn) {
			return stopped
		}
		return nil
	}, func(record arrow.Record) error {
		for i := range int(record.NumRows()) {
			row := &table.Row{Record: record, Index: i}
			var runs lines.Runs
			if !row.IsNull(lines.SliceColumn) {
				runs = lines.Runs{}
			}
			for _, line := range row.Ints(nil, lines.SliceColumn) {
				runs = append(runs, int32(line))
			}
			if row.Err != nil {
				return row.Err
			} else if !yield(runs, nil) {
				return stopped
			}
		}
		return nil
	})
	if err != nil && err != stopped {
		yield(nil, fmt.Errorf("%s: %w", file.Name(), err))
	}
}

func (c *change) featurise(settings Settings) {
	found := c.pair.LineChange()
	if found.Line == 0 {
		return
	}
	c.line = &lineRow{c.pair.ID, c.number, int32(found.Line), uint8(c.language), joinWords(found.Code.Words(found.Line)), joinWords(found.New)}
	if settings.Window == 0 {
		return
	}
	if c.slice == nil && settings.Slice {
		// A source that is past the parser's limits gets no slice, and a model of slices leaves it out of its batch.
		c.slice = lines.Runs{}
		if tree, err := c.parse(); err == nil {
			c.slice, _ = lines.SliceRuns(tree, found.Line)
		}
	}
	all := []surroundings{surroundingsOf(found.Code, found.Line, settings.Window, everyLine)}
	if len(c.slice) > 0 {
		all = append(all, surroundingsOf(found.Code, found.Line, settings.Window, c.slice.Has))
	}
	c.window = packWindows(all)
}
