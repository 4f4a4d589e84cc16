package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

var (
	continuation = []byte{0xff, 0xff, 0xff, 0xff}
	endOfStream  = []byte{0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0}

	errTruncated = errors.New("the file is truncated")
)

// span is the place of some bytes in a file.
type span struct{ start, end int64 }

// Block is a record batch that can be read by itself: its message, after those of the schema and its dictionaries.
type Block struct{ messages []span }

// Index finds a file's record batches, without reading their bodies.
func Index(file *os.File) (schema *arrow.Schema, blocks []Block, err error) {
	defer Recover(&err)
	rest, err := messagesOf(file)
	if err != nil {
		return nil, nil, err
	}
	var first span
	dictionaries := map[int64][]span{}
	for rest.start < rest.end {
		root, place, err := nextMessage(file, rest)
		if rest.start = place.end; err == io.EOF && rest.start < rest.end {
			return nil, nil, damaged("data follows its end marker")
		} else if err == io.EOF {
			break
		} else if err != nil {
			return nil, nil, err
		}
		var header flatbuffers.Table
		root.Union(&header, flatbuffers.UOffsetT(root.Offset(messageHeader)))
		switch kind := ipc.MessageType(root.GetByteSlot(messageKind, 0)); {
		case kind == ipc.MessageSchema && first == span{}:
			if first = place; !fieldsFit(header) {
				return nil, nil, damaged("its schema claims more fields than it holds")
			}
		case kind == ipc.MessageDictionaryBatch:
			id := header.GetInt64Slot(dictionaryID, 0)
			if !header.GetBoolSlot(dictionaryIsDelta, false) {
				dictionaries[id] = nil
			}
			dictionaries[id] = append(dictionaries[id], place)
		case kind == ipc.MessageRecordBatch:
			block := Block{[]span{first}}
			for _, id := range slices.Sorted(maps.Keys(dictionaries)) {
				block.messages = append(block.messages, dictionaries[id]...)
			}
			blocks = append(blocks, Block{append(block.messages, place)})
		default:
			return nil, nil, damaged("it has a message of another kind than a table's")
		}
	}
	if (first == span{}) || len(blocks) > 0 && blocks[0].messages[0] != first {
		return nil, nil, damaged("it does not start with a schema")
	}
	reader, _, err := Block{[]span{first}}.open(file)
	if err != nil {
		return nil, nil, err
	}
	return reader.Schema(), blocks, nil
}

// nextMessage gives io.EOF for the end marker.
func nextMessage(file *os.File, rest span) (root flatbuffers.Table, place span, err error) {
	place = span{rest.start, rest.start}
	take := func(length int64) (fits bool) {
		fits = length >= 0 && length <= rest.end-place.end
		place.end += length
		return fits
	}
	prefix := make([]byte, len(endOfStream))
	if !take(int64(len(prefix))) {
		return root, place, errTruncated
	} else if _, err := file.ReadAt(prefix, place.start); err != nil {
		return root, place, damaged(err)
	} else if bytes.Equal(prefix, endOfStream) {
		return root, place, io.EOF
	} else if !bytes.HasPrefix(prefix, continuation) {
		return root, place, damaged("a message lacks its marker")
	}
	length := int64(binary.LittleEndian.Uint32(prefix[len(continuation):]))
	if !take(length) {
		return root, place, errTruncated
	}
	root.Bytes = make([]byte, length)
	if _, err := file.ReadAt(root.Bytes, place.end-length); err != nil {
		return root, place, damaged(err)
	}
	if root.Pos = flatbuffers.GetUOffsetT(root.Bytes); !take(root.GetInt64Slot(messageBody, 0)) {
		return root, place, errTruncated
	}
	return root, place, nil
}

// messagesOf finds the stream of messages. The file format is that stream between a magic string and a footer.
func messagesOf(file *os.File) (span, error) {
	const padded, trailer = 8, 10
	info, err := file.Stat()
	if err != nil {
		return span{}, err
	}
	size := info.Size()
	head, tail := make([]byte, padded), make([]byte, trailer)
	if _, err := file.ReadAt(head, 0); err != nil && err != io.EOF {
		return span{}, err
	}
	isFile := bytes.HasPrefix(head, ipc.Magic)
	if !isFile && !bytes.HasPrefix(head, continuation) {
		return span{}, errors.New("not an Arrow IPC file or stream")
	}
	if size < padded+trailer {
		return span{}, errTruncated
	}
	if _, err := file.ReadAt(tail, size-trailer); err != nil {
		return span{}, err
	}
	if !isFile {
		if !bytes.HasSuffix(tail, endOfStream) {
			return span{}, errTruncated
		}
		return span{0, size}, nil
	}
	end := size - trailer - int64(binary.LittleEndian.Uint32(tail))
	if !bytes.HasSuffix(tail, ipc.Magic) || end < padded {
		return span{}, errTruncated
	}
	return span{padded, end}, nil
}
