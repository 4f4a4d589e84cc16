package table

import (
	"slices"
	"unsafe"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Column ties a column of an example file to a field of the Go type T.
type Column[T any] struct {
	field arrow.Field
	// buffers counts those that the column has in a record batch. The first is its validity bitmap, which is empty.
	buffers int
	// write returns the cell's size in bytes.
	write func(array.Builder, *T) int
	read  func(b buffers, row int, into *T)
}

// Number is the type of a cell, or of a list's elements.
type Number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

const offsetSize = 4

// Scalar is a column with one number in each row.
func Scalar[T any, N Number](name string, field func(*T) *N) Column[T] {
	return Column[T]{
		field: arrow.Field{Name: name, Type: arrow.GetDataType[N]()}, buffers: 2,
		write: func(b array.Builder, e *T) int {
			b.(interface{ Append(N) }).Append(*field(e))
			return int(unsafe.Sizeof(N(0)))
		},
		read: func(b buffers, row int, into *T) { *field(into) = arrow.GetData[N](b.at(1))[row] },
	}
}

// List is a column with a list of numbers in each row. Reading reuses the field's memory.
func List[T any, N Number](name string, field func(*T) *[]N) Column[T] {
	return Column[T]{
		field: arrow.Field{Name: name, Type: arrow.ListOf(arrow.GetDataType[N]())}, buffers: 4,
		write: func(b array.Builder, e *T) int {
			AppendList(b, *field(e))
			return offsetSize + len(*field(e))*int(unsafe.Sizeof(N(0)))
		},
		read: func(b buffers, row int, into *T) {
			start, end := b.offsets(1, row)
			*field(into) = append((*field(into))[:0], arrow.GetData[N](b.at(3))[start:end]...)
		},
	}
}

// String is a column with text in each row, which must be UTF-8.
func String[T any](name string, field func(*T) *string) Column[T] {
	return Column[T]{
		field: arrow.Field{Name: name, Type: arrow.BinaryTypes.String}, buffers: 3,
		write: func(b array.Builder, e *T) int {
			b.(*array.StringBuilder).Append(*field(e))
			return offsetSize + len(*field(e))
		},
		read: func(b buffers, row int, into *T) {
			start, end := b.offsets(1, row)
			*field(into) = string(b.at(2)[start:end])
		},
	}
}

// Strings is a column with a list of texts in each row. Reading reuses the list, but not its strings.
func Strings[T any](name string, field func(*T) *[]string) Column[T] {
	return Column[T]{
		field: arrow.Field{Name: name, Type: arrow.ListOf(arrow.BinaryTypes.String)}, buffers: 5,
		write: func(b array.Builder, e *T) int {
			AppendList(b, *field(e))
			size := offsetSize
			for _, text := range *field(e) {
				size += offsetSize + len(text)
			}
			return size
		},
		read: func(b buffers, row int, into *T) {
			start, end := b.offsets(1, row)
			offsets := arrow.GetData[int32](b.at(3))[start : end+1]
			first := offsets[0]
			joined := string(b.at(4)[first:offsets[end-start]])
			list := slices.Grow((*field(into))[:0], int(end-start))
			for i := range end - start {
				list = append(list, joined[offsets[i]-first:offsets[i+1]-first])
			}
			*field(into) = list
		},
	}
}

// AppendList adds a cell to a list column whose elements have the type E.
func AppendList[E any](column array.Builder, elements []E) {
	list := column.(*array.ListBuilder)
	list.Append(true)
	list.ValueBuilder().(interface{ AppendValues([]E, []bool) }).AppendValues(elements, nil)
}

// buffers gives the buffers of an uncompressed record batch in place. Arrow's reader would copy them,
// and build arrays for all rows, which takes longer than reading the batch.
type buffers struct{ places, body []byte }

// bufferSize is that of the struct Buffer in Arrow's Schema.fbs: an offset into the body, and a length.
const bufferSize = 16

// buffersOf takes a record batch's message, or as much of its start as holds the buffers that will be used.
func buffersOf(content []byte) (b buffers, rows int) {
	m := parseMessage(content)
	header := m.header()
	return buffers{structs(header, batchBuffers, bufferSize), content[m.size:]}, int(header.GetInt64Slot(batchRows, 0))
}

func (b buffers) place(i int) (start, end int64) {
	start = flatbuffers.GetInt64(b.places[i*bufferSize:])
	return start, start + flatbuffers.GetInt64(b.places[i*bufferSize+8:])
}

func (b buffers) at(i int) []byte {
	start, end := b.place(i)
	return b.body[start:end:end]
}

func (b buffers) offsets(i, row int) (start, end int32) {
	offsets := arrow.GetData[int32](b.at(i))
	return offsets[row], offsets[row+1]
}

func decode[T any](columns []Column[T], b buffers, row int, into *T) {
	for i := range columns {
		columns[i].read(b, row, into)
		b.places = b.places[columns[i].buffers*bufferSize:]
	}
}
