// Package table writes Arrow IPC files, and reads those that any program may have written.
//
// It takes the file and the stream format, gives columns by meaning (text, integer, list)
// whatever their width or encoding, and turns damage into errors. Record batches are read
// one at a time, in any order. Example files, which only we write, are read by row: see [Examples].
package table

import (
	"fmt"
	"hash/crc32"
	"io"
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
// If the file states a checksum, it must be that one.
func (b Block) Load(file *os.File) (record arrow.Record, checksum uint32, err error) {
	defer Recover(&err)
	var (
		contents [][]byte
		size     int64
	)
	for _, place := range b.messages {
		content, err := place.read(file, nil)
		if err != nil {
			return nil, 0, err
		}
		contents, size = append(contents, content), size+int64(len(content))
		checksum = crc32.Update(checksum, castagnoli, content)
	}
	if b.checksum != nil && checksum != *b.checksum {
		return nil, 0, errChecksum
	}
	reader, err := newReader(b.schema, contents, size)
	if err != nil {
		return nil, 0, err
	}
	// An empty batch may come before its dictionaries, which the library would miss.
	if batch := parseMessage(contents[len(contents)-1]); batch.isEmptyBatch() {
		return array.NewRecordBuilder(memory.DefaultAllocator, reader.Schema()).NewRecord(), checksum, nil
	}
	if !reader.Next() {
		return nil, 0, damaged(reader.Err())
	}
	record = reader.Record()
	for _, column := range record.Columns() {
		if initialise(column); int64(column.Len()) != record.NumRows() || column.Len() < 0 {
			return nil, 0, damaged("its columns differ in length")
		}
	}
	return record, checksum, nil
}

// Verify is [Block.Load] without unpacking or returning the rows. It reads into the buffer.
func (b Block) Verify(file *os.File, buffer *[]byte) (checksum uint32, err error) {
	for _, place := range b.messages {
		if *buffer, err = place.read(file, *buffer); err != nil {
			return 0, err
		}
		checksum = crc32.Update(checksum, castagnoli, *buffer)
	}
	if b.checksum != nil && checksum != *b.checksum {
		return 0, errChecksum
	}
	return checksum, nil
}

// initialise builds what a dictionary column would otherwise build at its first use, without a lock.
func initialise(cells arrow.Array) {
	switch cells := cells.(type) {
	case *array.Dictionary:
		initialise(cells.Dictionary())
	case *array.RunEndEncoded:
		initialise(cells.Values())
	case array.ListLike:
		initialise(cells.ListValues())
	}
}

// newReader gives Arrow's stream reader a schema and some whole messages, of so many bytes together.
// It leaves its buffers to the garbage collector, so nothing needs releasing.
func newReader(schema message, contents [][]byte, size int64) (*ipc.Reader, error) {
	list := messageList{ipc.NewMessage(memory.NewBufferBytes(schema.Bytes), memory.NewBufferBytes(nil))}
	for _, content := range contents {
		m := parseMessage(content)
		if !m.viewCountsFit() {
			return nil, damaged("a column claims more buffers than it holds")
		}
		list = append(list, ipc.NewMessage(memory.NewBufferBytes(m.Bytes), memory.NewBufferBytes(content[m.size:])))
	}
	reader, err := ipc.NewReaderFromMessageReader(&list, ipc.WithAllocator(boundedAllocator{memory.NewGoAllocator(), size}))
	if err != nil {
		return nil, damaged(err)
	}
	return reader, nil
}

// messageList is an ipc.MessageReader of messages that are in memory.
type messageList []*ipc.Message

func (l *messageList) Message() (next *ipc.Message, err error) {
	if len(*l) == 0 {
		return nil, io.EOF
	}
	next, *l = (*l)[0], (*l)[1:]
	return next, nil
}

func (*messageList) Retain()  {}
func (*messageList) Release() {}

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
