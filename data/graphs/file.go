package graphs

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/data/internal/table"
)

// Read streams a file's graphs, one record batch at a time. An error names the file and the row, and comes last.
func Read(path string) iter.Seq2[*Graph, error] {
	return func(yield func(*Graph, error) bool) {
		for b, err := range readBlocks(path) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, g := range b.graphs {
				if !yield(g, nil) {
					return
				}
			}
		}
	}
}

// block is a record batch of a file.
type block struct {
	path     string
	batch    table.Block
	firstRow int
	checksum uint32
	// graphs is nil while the block is not in memory.
	graphs []*Graph
}

func index(path string) (columns []string, batches []table.Block, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	schema, batches, err := table.Index(file)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, field := range schema.Fields() {
		columns = append(columns, field.Name)
	}
	return columns, batches, nil
}

// ColumnsOf lists the columns of any Arrow file, without reading its rows.
func ColumnsOf(path string) ([]string, error) {
	columns, _, err := index(path)
	return columns, err
}

func readBlocks(path string) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		columns, batches, err := index(path)
		required := Columns()[:3]
		for _, name := range required {
			if err == nil && !slices.Contains(columns, name) {
				err = fmt.Errorf("%s: column %q is missing; this model's graphs need %s", path, name, strings.Join(required, ", "))
			}
		}
		for i, row := 0, 0; i < len(batches) && err == nil; i++ {
			b := block{path: path, batch: batches[i], firstRow: row}
			if b.graphs, b.checksum, err = b.load(); err == nil && !yield(b, nil) {
				return
			}
			row += len(b.graphs)
		}
		if err != nil {
			yield(block{}, err)
		}
	}
}

func (b block) load() (graphs []*Graph, checksum uint32, err error) {
	file, err := os.Open(b.path)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	record, checksum, err := b.batch.Load(file)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", b.path, err)
	}
	for row := range int(record.NumRows()) {
		g, err := decode(&table.Row{Record: record, Index: row})
		if err != nil {
			return nil, 0, b.errorAt(row, err)
		}
		graphs = append(graphs, g)
	}
	return graphs, checksum, nil
}

func (b block) errorAt(row int, err error) error {
	return fmt.Errorf("%s: row %d: %w", b.path, b.firstRow+row, err)
}

// Files lists a split's files in a folder: SPLIT.arrow, or numbered shards such as SPLIT-0001.arrow, in name order.
func Files(folder string, split Split) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	name := regexp.MustCompile(`^` + regexp.QuoteMeta(string(split)) + `(-[0-9]+(-of-[0-9]+)?)?\.arrow$`)
	for _, entry := range entries {
		if name.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, err
}
