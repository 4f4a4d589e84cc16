package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"
	"github.com/apache/arrow/go/v16/arrow/ipc"
	"github.com/apache/arrow/go/v16/arrow/memory"
)

// Writer streams rows into an Arrow IPC file with checksums. Append a cell to each Field, then call EndRow.
type Writer struct {
	*array.RecordBuilder
	// BatchRows counts the rows of each record batch so far.
	BatchRows []int
	// FooterMetadata may be added to until Close. Other programs do not copy it into the files that they derive from ours.
	FooterMetadata map[string]string

	size, recordSize int

	out     io.Writer
	written int64
	// The encoder writes the schema's message and then each record batch's into pending.
	encoder *ipc.Writer
	pending bytes.Buffer
	schema  []byte
	// observe is shown each record batch's message.
	observe func([]byte)

	// These go into the footer.
	batches, checksums []byte
}

// NewWriter starts a file, compressed with zstd, whose record batches end once the sizes of their rows add up
// to recordSize. No column may be a dictionary.
func NewWriter(out io.Writer, columns []arrow.Field, recordSize int, metadata map[string]string) (*Writer, error) {
	return newWriter(out, columns, recordSize, metadata, ipc.WithZstd())
}

func newWriter(out io.Writer, columns []arrow.Field, recordSize int, metadata map[string]string, options ...ipc.Option) (*Writer, error) {
	keys, values := slices.Sorted(maps.Keys(metadata)), []string{}
	for _, key := range keys {
		values = append(values, metadata[key])
	}
	sorted := arrow.NewMetadata(keys, values)
	schema := arrow.NewSchema(columns, &sorted)
	w := &Writer{RecordBuilder: array.NewRecordBuilder(memory.DefaultAllocator, schema), recordSize: recordSize, out: out, FooterMetadata: map[string]string{}}
	w.encoder = ipc.NewWriter(&w.pending, append(options, ipc.WithSchema(schema))...)
	w.schema = encodeSchema(schema)
	return w, w.write(slices.Concat(ipc.Magic, []byte{0, 0}, w.schema))
}

// encodeSchema returns a schema's message.
func encodeSchema(schema *arrow.Schema) []byte {
	var stream bytes.Buffer
	_ = ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close() // a buffer takes every write
	return bytes.TrimSuffix(stream.Bytes(), endOfStream)
}

func (w *Writer) write(content []byte) error {
	w.written += int64(len(content))
	_, err := w.out.Write(content)
	return err
}

// EndRow takes the row's size, which must be positive.
func (w *Writer) EndRow(size int) error {
	if w.size += size; w.size < w.recordSize {
		return nil
	}
	return w.Flush()
}

// MaxSize is the most that the file takes if it is closed now, given that its rows take no more than EndRow was told.
func (w *Writer) MaxSize() int {
	// The schema comes again in the footer. Its size also covers a batch's header and padding, which grow with the columns too.
	const footerPerBatch = 32
	return int(w.written) + w.size + w.size/128 + footerPerBatch*len(w.BatchRows) + 4*len(w.schema)
}

// Flush ends the record batch, unless it is empty.
func (w *Writer) Flush() error {
	if w.size == 0 {
		return nil
	}
	w.size = 0
	record := w.NewRecord()
	defer record.Release()
	w.BatchRows = append(w.BatchRows, int(record.NumRows()))
	w.pending.Reset()
	if err := w.encoder.Write(record); err != nil {
		return err
	}
	content := bytes.TrimPrefix(w.pending.Bytes(), w.schema)
	header := parseMessage(content).size
	for _, field := range []int{int(w.written), header, len(content) - header} {
		w.batches = binary.LittleEndian.AppendUint64(w.batches, uint64(field))
	}
	w.checksums = binary.BigEndian.AppendUint32(w.checksums, crc32.Checksum(content, castagnoli))
	if w.observe != nil {
		w.observe(content)
	}
	return w.write(content)
}

// Close finishes the table, and leaves its file open.
func (w *Writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	w.FooterMetadata[checksumsKey] = fmt.Sprintf("%08x%x", schemaChecksum(w.schema, w.FooterMetadata), w.checksums)
	footer := encodeFooter(w.schema, w.batches, w.FooterMetadata)
	return w.write(slices.Concat(endOfStream, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), ipc.Magic))
}
