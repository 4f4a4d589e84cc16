package table

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v16/arrow"
)

// An example file holds featurised examples, for a full shuffle. Its record batches are small and uncompressed,
// so reading any row costs one pread and one checksum. The file is not mapped, because mapped pages count
// as the process's memory. In memory there are 20 bytes for each record batch, and nothing for a row.
//
// The scalar columns before any other are the summary: what a sampler must know of every row, such as its
// cost. They lie at the start of each batch, and opening the file reads only them.

// A record batch ends at so many bytes or rows, which balances the cost of reading a row against the size of the index.
const exampleBatchBytes, exampleBatchRows = 48 << 10, 64

// summariesKey names, in the footer's metadata, one checksum of all batches' headers and summaries.
const summariesKey = "tanto.summaries.crc32c"

// ErrLayout is the error for a sound Arrow file that an [ExampleWriter] with the same columns did not write.
var ErrLayout = errors.New("it is not an example file of this version of tanto; run 'tanto prepare' again")

// ExampleWriter streams examples into a file. Its output needs no buffering.
type ExampleWriter[T any] struct {
	table   *Writer
	columns []Column[T]
}

// NewExampleWriter starts an example file.
func NewExampleWriter[T any](out io.Writer, columns []Column[T]) (*ExampleWriter[T], error) {
	w, err := newWriter(out, fieldsOf(columns), exampleBatchBytes, nil)
	summary, sum := summaryOf(columns), uint32(0)
	w.FooterMetadata[summariesKey] = fmt.Sprint(sum)
	w.observe = func(content []byte) {
		sum = crc32.Update(sum, castagnoli, content[:summaryEnd(content, len(summary))])
		w.FooterMetadata[summariesKey] = fmt.Sprint(sum)
	}
	return &ExampleWriter[T]{w, columns}, err
}

// Append copies an example.
func (w *ExampleWriter[T]) Append(example *T) error {
	size := 0
	for i := range w.columns {
		size += w.columns[i].write(w.table.Field(i), example)
	}
	return w.table.EndRow(max(size, exampleBatchBytes/exampleBatchRows))
}

// Close stores metadata, which may be nil, in the footer. It leaves the output open.
func (w *ExampleWriter[T]) Close(metadata map[string]string) error {
	maps.Copy(w.table.FooterMetadata, metadata)
	return w.table.Close()
}

func fieldsOf[T any](columns []Column[T]) (fields []arrow.Field) {
	for _, column := range columns {
		fields = append(fields, column.field)
	}
	return fields
}

func summaryOf[T any](columns []Column[T]) []Column[T] {
	count := 0
	for count < len(columns) && arrow.IsPrimitive(columns[count].field.Type.ID()) {
		count++
	}
	return columns[:count]
}

// summaryEnd takes a record batch's header, and returns where in the message its first scalar columns end.
func summaryEnd(header []byte, scalars int) int64 {
	var end int64
	if b, _ := buffersOf(header); scalars > 0 {
		_, end = b.place(2*scalars - 1)
	}
	return int64(parseMessage(header).size) + end
}

// Examples is an open example file. It is safe for concurrent use.
type Examples[T any] struct {
	// Metadata is what the writer's Close was given.
	Metadata map[string]string

	file    *os.File
	columns []Column[T]
	// Batch i has the bytes from starts[i] and the rows from firstRows[i], up to those of batch i+1.
	starts    []int64
	firstRows []int
	checksums []uint32
}

// OpenExamples opens a file that was written with the same columns. Unless visit is nil, it is shown
// each row in turn, with only the summary's fields set; if opening fails, those may have been wrong.
func OpenExamples[T any](path string, columns []Column[T], visit func(*T)) (*Examples[T], error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	e := &Examples[T]{file: file, columns: columns}
	if err := e.index(visit); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return e, nil
}

func (e *Examples[T]) index(visit func(*T)) (err error) {
	defer Recover(&err)
	info, err := e.file.Stat()
	if err != nil {
		return err
	}
	footer, err := readFooter(e.file, info.Size())
	if err != nil {
		return err
	}
	batches, err := footer.messages(footerBatches)
	if err != nil {
		return err
	}
	e.Metadata = footer.metadata()
	wantedSum := e.Metadata[summariesKey]
	if wantedSum == "" || e.Metadata[checksumsKey] == "" {
		return ErrLayout
	}
	schema, checksums, err := footer.schema(e.file, e.Metadata)
	if err != nil {
		return err
	}
	e.checksums = checksums
	delete(e.Metadata, checksumsKey)
	delete(e.Metadata, summariesKey)
	if reader, err := newReader(schema, nil, 0); err != nil || !reader.Schema().Equal(arrow.NewSchema(fieldsOf(e.columns), nil)) {
		return ErrLayout
	}
	sum, err := e.readSummaries(batches, visit)
	if err == nil && fmt.Sprint(sum) != wantedSum {
		return errChecksum
	}
	return err
}

// readSummaries fills the index, and returns the checksum of what it read.
func (e *Examples[T]) readSummaries(batches []span, visit func(*T)) (sum uint32, err error) {
	e.starts, e.firstRows = make([]int64, len(batches)+1), make([]int, 1, len(batches)+1)
	summary, example, content := summaryOf(e.columns), new(T), []byte(nil)
	for i, batch := range batches {
		if i > 0 && batch.start != e.starts[i] {
			return 0, damaged("its record batches do not follow each other")
		}
		e.starts[i], e.starts[i+1] = batch.start, batch.end
		if content, err = readHeader(e.file, batch, content); err != nil {
			return 0, err
		}
		batch.end = min(batch.end, batch.start+summaryEnd(content, len(summary)))
		if content, err = batch.read(e.file, content); err != nil {
			return 0, err
		}
		sum = crc32.Update(sum, castagnoli, content)
		b, rows := buffersOf(content)
		if rows < 1 || rows > exampleBatchBytes {
			return 0, errChecksum
		}
		e.firstRows = append(e.firstRows, e.Len()+rows)
		for row := 0; row < rows && visit != nil; row++ {
			decode(summary, b, row, example)
			visit(example)
		}
	}
	return sum, nil
}

// Len counts the rows.
func (e *Examples[T]) Len() int { return e.firstRows[len(e.firstRows)-1] }

var readBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Read overwrites the columns' fields of an example with a row. It verifies the row's record batch each time,
// so it also fails if the file has changed since it was opened.
func (e *Examples[T]) Read(row int, into *T) error {
	batch, isFirst := slices.BinarySearch(e.firstRows, row)
	if !isFirst {
		batch--
	}
	buffer := readBuffers.Get().(*[]byte)
	defer readBuffers.Put(buffer)
	b, err := e.load(batch, buffer)
	if err == nil {
		decode(e.columns, b, row-e.firstRows[batch], into)
	}
	return err
}

func (e *Examples[T]) load(batch int, buffer *[]byte) (b buffers, err error) {
	*buffer, err = span{e.starts[batch], e.starts[batch+1]}.read(e.file, *buffer)
	if err != nil || crc32.Checksum(*buffer, castagnoli) != e.checksums[batch] {
		return b, fmt.Errorf("%s: %w", e.file.Name(), cmp.Or(err, errChecksum))
	}
	b, _ = buffersOf(*buffer)
	return b, nil
}

// All yields the rows in order, each in memory of its own, and reads each record batch once.
// An error is the last thing yielded.
func (e *Examples[T]) All() iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		var buffer []byte
		for batch := range e.checksums {
			b, err := e.load(batch, &buffer)
			if err != nil {
				yield(nil, err)
				return
			}
			for row := range e.firstRows[batch+1] - e.firstRows[batch] {
				example := new(T)
				decode(e.columns, b, row, example)
				if !yield(example, nil) {
					return
				}
			}
		}
	}
}

// Close closes the file.
func (e *Examples[T]) Close() error { return e.file.Close() }
