package data

import (
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/apache/arrow/go/v16/arrow"

	"github.com/tanto-repair/tanto/data/internal/table"
)

// GraphColumns lists the columns of a graph file that are read.
func GraphColumns() (names []string) {
	for _, column := range graphColumns {
		names = append(names, column.Name)
	}
	return names
}

var labelColumns = []string{"op", "node"}

// ReadGraphs streams the graphs of one file, and checks each. Without withEdits, the file needs
// no labels, and each graph's Edit is empty. An error names the file and the row, and comes last.
func ReadGraphs(path string, withEdits bool) iter.Seq2[*Graph, error] {
	return func(yield func(*Graph, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		required, row := slices.Clone(requiredColumns), 0
		if !withEdits {
			required = slices.DeleteFunc(required, func(name string) bool { return slices.Contains(labelColumns, name) })
		}
		schema, batches, err := table.Index(file)
		if err == nil {
			err = checkSchema(schema, "a graph file", required)
		}
		for i := 0; i < len(batches) && err == nil; i++ {
			var record arrow.Record
			record, _, err = batches[i].Load(file)
			reader := graphReader{interned: map[string]string{}, skipEdits: !withEdits}
			for at := 0; err == nil && at < int(record.NumRows()); at, row = at+1, row+1 {
				var g Graph
				if g, err = reader.decode(record, at); err != nil {
					err = fmt.Errorf("row %d: %w", row, err)
				} else if !yield(&g, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(nil, fmt.Errorf("%s: %w", path, err))
		}
	}
}
