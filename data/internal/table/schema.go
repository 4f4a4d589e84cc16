package table

import (
	"encoding/binary"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Slots of the tables in Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader  = 8
	schemaFields   = 6
	schemaMetadata = 8
	fieldChildren  = 14
	fieldMetadata  = 16
)

// checkSchema bounds the number of fields and metadata entries that the first
// message claims. Arrow's reader allocates for them on trust, outside its
// allocator, so one altered byte could exhaust memory.
func checkSchema(stream *io.SectionReader) error {
	prefix := make([]byte, 8)
	if _, err := stream.ReadAt(prefix, 0); err != nil {
		return errTruncated
	}
	size := int64(binary.LittleEndian.Uint32(prefix[4:]))
	if binary.LittleEndian.Uint32(prefix) != binary.LittleEndian.Uint32(continuation) || size > stream.Size() {
		return damaged("it does not start with a schema")
	}
	message := make([]byte, size)
	if _, err := stream.ReadAt(message, int64(len(prefix))); err != nil {
		return errTruncated
	}
	root := flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}
	var schema flatbuffers.Table
	root.Union(&schema, flatbuffers.UOffsetT(root.Offset(messageHeader)))

	// Every true entry takes several bytes of the message.
	budget := len(message)
	var fits func(table flatbuffers.Table, children, metadata flatbuffers.VOffsetT) bool
	fits = func(table flatbuffers.Table, children, metadata flatbuffers.VOffsetT) bool {
		count := vectorLength(table, children)
		if budget -= count + vectorLength(table, metadata); budget < 0 {
			return false
		}
		for i := range count {
			slot := table.Vector(flatbuffers.UOffsetT(table.Offset(children))) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)
			if !fits(flatbuffers.Table{Bytes: message, Pos: table.Indirect(slot)}, fieldChildren, fieldMetadata) {
				return false
			}
		}
		return true
	}
	if !fits(schema, schemaFields, schemaMetadata) {
		return damaged("its schema claims more fields than it holds")
	}
	return nil
}

func vectorLength(table flatbuffers.Table, slot flatbuffers.VOffsetT) int {
	offset := table.Offset(slot)
	if offset == 0 {
		return 0
	}
	return table.VectorLen(flatbuffers.UOffsetT(offset))
}
