// Package table writes Arrow IPC files, and reads those that any program may have written.
//
// Read takes the file and the stream format, gives columns by meaning (text,
// integer, list) whatever their width or encoding, and turns damage into
// errors. It holds one record batch in memory at a time.
package table

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/ipc"
	"github.com/apache/arrow/go/v16/arrow/memory"
)

var (
	continuation = []byte{0xff, 0xff, 0xff, 0xff}
	endOfStream  = []byte{0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0}

	errTruncated = errors.New("the file is truncated")
)

// Read calls begin with the file's schema, then visit with each record batch,
// which is valid until visit returns.
func Read(file *os.File, begin func(*arrow.Schema) error, visit func(arrow.Record) error) (err error) {
	// Arrow checks offsets only when a value is used, and then by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
	}()
	stream, err := messagesOf(file)
	if err != nil {
		return err
	}
	if err := checkSchema(stream); err != nil {
		return err
	}
	// The file format's end marker is optional, so always supply one.
	source := bufio.NewReader(io.MultiReader(stream, bytes.NewReader(endOfStream)))
	allocator := ipc.WithAllocator(boundedAllocator{memory.NewGoAllocator(), stream.Size()})
	reader, err := ipc.NewReaderFromMessageReader(strictMessages{ipc.NewMessageReader(source, allocator)}, allocator)
	if err != nil {
		return damaged(err)
	}
	defer reader.Release()
	if err := begin(reader.Schema()); err != nil {
		return err
	}
	for reader.Next() {
		record := reader.Record()
		for _, column := range record.Columns() {
			if int64(column.Len()) != record.NumRows() {
				return damaged("its columns differ in length")
			}
		}
		if err := visit(record); err != nil {
			return err
		}
	}
	if err := reader.Err(); err != nil {
		return damaged(err)
	}
	if rest, _ := source.Peek(len(endOfStream) + 1); len(rest) > len(endOfStream) {
		return damaged("data follows its end marker")
	}
	return nil
}

func damaged(cause any) error {
	return fmt.Errorf("the file is damaged: %v", cause)
}

// messagesOf finds the stream of messages. The file format is that stream
// between a magic string and an index, which sequential reading does not need.
func messagesOf(file *os.File) (*io.SectionReader, error) {
	const padded, trailer = 8, 10
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size := info.Size()
	head, tail := make([]byte, padded), make([]byte, trailer)
	if _, err := file.ReadAt(head, 0); err != nil && err != io.EOF {
		return nil, err
	}
	isFile := bytes.HasPrefix(head, ipc.Magic)
	if !isFile && !bytes.HasPrefix(head, continuation) {
		return nil, errors.New("not an Arrow IPC file or stream")
	}
	if size < padded+trailer {
		return nil, errTruncated
	}
	if _, err := file.ReadAt(tail, size-trailer); err != nil {
		return nil, err
	}
	if !isFile {
		if !bytes.HasSuffix(tail, endOfStream) {
			return nil, errTruncated
		}
		return io.NewSectionReader(file, 0, size), nil
	}
	length := size - padded - trailer - int64(binary.LittleEndian.Uint32(tail))
	if !bytes.HasSuffix(tail, ipc.Magic) || length < 0 {
		return nil, errTruncated
	}
	return io.NewSectionReader(file, padded, length), nil
}

// strictMessages reports a message that is cut short. Arrow's reader would
// take it for the end of the data, and lose rows in silence.
type strictMessages struct{ ipc.MessageReader }

func (m strictMessages) Message() (*ipc.Message, error) {
	message, err := m.MessageReader.Message()
	if err != io.EOF && errors.Is(err, io.EOF) {
		return nil, errTruncated
	}
	return message, err
}

// boundedAllocator refuses the sizes that a damaged length asks for: running
// out of memory ends the process, whereas a panic can be recovered.
type boundedAllocator struct {
	memory.Allocator
	fileSize int64
}

// maxUnpacked bounds what one compressed buffer may grow to.
const maxUnpacked = 1 << 30

func (a boundedAllocator) Allocate(size int) []byte {
	if int64(size) > max(a.fileSize, maxUnpacked) {
		panic(fmt.Sprintf("a buffer claims %d bytes; if that is true, write smaller record batches", size))
	}
	return a.Allocator.Allocate(size)
}
