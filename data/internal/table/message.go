package table

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/apache/arrow/go/v16/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Slots of the tables in Arrow's Message.fbs.
const (
	messageVersion, messageKind, messageHeader, messageBody = 4, 6, 8, 10
	dictionaryID, dictionaryData, dictionaryIsDelta         = 4, 6, 8
	batchRows, batchNodes, batchBuffers, batchViewCounts    = 4, 6, 8, 12
)

// prefixSize covers the continuation marker and the length that come before a message's flatbuffer.
const prefixSize = 8

var (
	continuation = []byte{0xff, 0xff, 0xff, 0xff}
	endOfStream  = []byte{0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0}

	errTruncated = errors.New("the file is truncated")
)

// span is the place of some bytes in a file.
type span struct{ start, end int64 }

// read overwrites buffer with the span's bytes.
func (s span) read(file *os.File, buffer []byte) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], int(s.end-s.start))[:s.end-s.start]
	_, err := file.ReadAt(buffer, s.start)
	if errors.Is(err, io.EOF) {
		err = errTruncated
	}
	return buffer, err
}

// message is a schema, a dictionary or a record batch, without its body.
type message struct {
	flatbuffers.Table
	size int // the distance from its start to its body
}

// parseMessage takes bytes that start with a message's prefix. Before Arrow 0.15 that had no continuation marker.
func parseMessage(content []byte) message {
	rest := bytes.TrimPrefix(content, continuation)
	flat := rest[flatbuffers.SizeUint32:len(rest):len(rest)][:flatbuffers.GetUint32(rest)]
	return message{root(flat), len(content) - len(rest) + flatbuffers.SizeUint32 + len(flat)}
}

func (m message) kind() ipc.MessageType { return ipc.MessageType(m.GetByteSlot(messageKind, 0)) }

func (m message) header() *flatbuffers.Table { return child(&m.Table, messageHeader) }

// isEmptyBatch asks the columns' own lengths too, so that one altered byte does not hide a batch.
func (m message) isEmptyBatch() bool {
	const nodeSize = 16 // a length and a count of nulls
	nodes := structs(m.header(), batchNodes, nodeSize)
	return m.header().GetInt64Slot(batchRows, 0) == 0 && len(nodes) > 0 && len(bytes.Trim(nodes, "\x00")) == 0
}

// viewCountsFit bounds the numbers of buffers that the view columns of a batch or dictionary claim,
// for which Arrow's reader allocates on trust.
func (m message) viewCountsFit() bool {
	batch := m.header()
	if m.kind() == ipc.MessageDictionaryBatch {
		batch = child(batch, dictionaryData)
	}
	for count := range slices.Chunk(structs(batch, batchViewCounts, flatbuffers.SizeUint64), flatbuffers.SizeUint64) {
		if flatbuffers.GetUint64(count) > uint64(len(m.Bytes)) {
			return false
		}
	}
	return true
}

// readHeader overwrites buffer with the message at the start of a span, up to its body. It gives io.EOF for the end marker.
func readHeader(file *os.File, within span, buffer []byte) ([]byte, error) {
	prefix, err := span{within.start, within.start + prefixSize}.read(file, buffer)
	switch {
	case err != nil:
		return nil, err
	case bytes.Equal(prefix, endOfStream):
		return nil, io.EOF
	case !bytes.HasPrefix(prefix, continuation):
		return nil, damaged("a message lacks its marker")
	}
	end := within.start + prefixSize + int64(flatbuffers.GetUint32(prefix[len(continuation):]))
	if end > within.end {
		return nil, errTruncated
	}
	return span{within.start, end}.read(file, prefix)
}
