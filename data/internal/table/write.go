package table

import (
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"
	"github.com/apache/arrow/go/v16/arrow/ipc"
	"github.com/apache/arrow/go/v16/arrow/memory"
)

// Writer streams rows into an Arrow IPC file, compressed with zstd. Append a
// cell to each Field, then call EndRow.
type Writer struct {
	*array.RecordBuilder
	file             *ipc.FileWriter
	size, recordSize int
}

// NewWriter starts a file whose record batches end once the sizes of their rows add up to recordSize.
func NewWriter(w io.WriteSeeker, columns []arrow.Field, recordSize int, metadata map[string]string) (*Writer, error) {
	keys, values := slices.Sorted(maps.Keys(metadata)), []string{}
	for _, key := range keys {
		values = append(values, metadata[key])
	}
	sorted := arrow.NewMetadata(keys, values)
	schema := arrow.NewSchema(columns, &sorted)
	file, err := ipc.NewFileWriter(w, ipc.WithSchema(schema), ipc.WithZstd())
	if err != nil {
		return nil, err
	}
	return &Writer{RecordBuilder: array.NewRecordBuilder(memory.DefaultAllocator, schema), file: file, recordSize: recordSize}, nil
}

// EndRow takes the row's size, which must be positive.
func (w *Writer) EndRow(size int) error {
	if w.size += size; w.size < w.recordSize {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if w.size == 0 {
		return nil
	}
	w.size = 0
	record := w.NewRecord()
	defer record.Release()
	return w.file.Write(record)
}

// Close finishes the table, and leaves its file open.
func (w *Writer) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.file.Close()
}
