// Package table writes Arrow IPC files, and reads those that any program may have written.
//
// It takes the file and the stream format, gives columns by meaning (text, integer, list)
// whatever their width or encoding, and turns damage into errors. Record batches are read
// one at a time, in any order.
package table

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"
	"github.com/apache/arrow/go/v16/arrow/ipc"
	"github.com/apache/arrow/go/v16/arrow/memory"
)

// Read calls begin with the file's schema, then visit with each record batch.
func Read(file *os.File, begin func(*arrow.Schema) error, visit func(arrow.Record) error) (err error) {
	defer Recover(&err)
	schema, blocks, err := Index(file)
	if err == nil {
		err = begin(schema)
	}
	for i := 0; i < len(blocks) && err == nil; i++ {
		var record arrow.Record
		if record, _, err = blocks[i].Load(file); err == nil {
			err = visit(record)
		}
	}
	return err
}

// Recover must be deferred by whoever reads cells: Arrow checks offsets only when a value is used, and then by panicking.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(cause)
	}
}

func damaged(cause any) error {
	return fmt.Errorf("the file is damaged: %v", cause)
}

// Load returns the block's rows, which are safe for concurrent use, and a checksum of its bytes.
func (b Block) Load(file *os.File) (record arrow.Record, checksum uint32, err error) {
	defer Recover(&err)
	reader, checksum, err := b.open(file)
	if err != nil {
		return nil, 0, err
	}
	if !reader.Next() {
		return nil, 0, damaged(reader.Err())
	}
	record = reader.Record()
	for _, column := range record.Columns() {
		if settle(column); int64(column.Len()) != record.NumRows() || column.Len() < 0 {
			return nil, 0, damaged("its columns differ in length")
		}
	}
	return record, checksum, nil
}

// settle builds what a dictionary column would otherwise build at its first use, without a lock.
func settle(cells arrow.Array) {
	switch cells := cells.(type) {
	case *array.Dictionary:
		settle(cells.Dictionary())
	case array.ListLike:
		settle(cells.ListValues())
	}
}

// open leaves its buffers to the garbage collector, so nothing needs releasing.
func (b Block) open(file *os.File) (*ipc.Reader, uint32, error) {
	size := int64(0)
	for _, m := range b.messages {
		size += m.end - m.start
	}
	stream := make([]byte, 0, size+int64(len(endOfStream)))
	for _, m := range b.messages {
		room := stream[len(stream) : int64(len(stream))+m.end-m.start]
		if _, err := file.ReadAt(room, m.start); err != nil {
			return nil, 0, damaged(err)
		}
		stream = stream[:len(stream)+len(room)]
	}
	allocator := ipc.WithAllocator(boundedAllocator{memory.NewGoAllocator(), size})
	reader, err := ipc.NewReaderFromMessageReader(ipc.NewMessageReader(bytes.NewReader(append(stream, endOfStream...)), allocator), allocator)
	if err != nil {
		return nil, 0, damaged(err)
	}
	return reader, crc32.ChecksumIEEE(stream), nil
}

// boundedAllocator refuses the sizes that a damaged length asks for: running
// out of memory ends the process, whereas a panic can be recovered.
type boundedAllocator struct {
	memory.Allocator
	stored int64
}

// One compressed buffer may grow to maxUnpacked, and zstd packs no tighter than tightestPacking to one.
const maxUnpacked, tightestPacking = 1 << 30, 1 << 15

func (a boundedAllocator) Allocate(size int) []byte {
	if int64(size) > max(a.stored, min(maxUnpacked, a.stored*tightestPacking)) {
		panic(fmt.Sprintf("a buffer claims %d bytes; if that is true, write smaller record batches", size))
	}
	return a.Allocator.Allocate(size)
}
