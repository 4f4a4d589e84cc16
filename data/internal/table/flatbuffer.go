package table

import (
	"iter"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow keeps its generated flatbuffer code internal, so this package reads the few fields that it needs by their
// slots. All of these functions panic on a damaged offset; [Recover] turns that into an error.

// Slots of the tables in Arrow's Message.fbs.
const (
	messageKind, messageHeader, messageBody = 6, 8, 10
	dictionaryID, dictionaryIsDelta         = 4, 8
	batchRows, batchBuffers                 = 4, 8
)

// prefixSize covers the continuation marker and the length that come before a message's flatbuffer.
const prefixSize = 8

// message is a schema, a dictionary or a record batch, without its body.
type message struct{ flatbuffers.Table }

// parseMessage takes bytes that start with a message's prefix.
func parseMessage(content []byte) message {
	content = content[prefixSize:][:flatbuffers.GetUint32(content[len(continuation):])]
	return message{flatbuffers.Table{Bytes: content, Pos: flatbuffers.GetUOffsetT(content)}}
}

func (m message) header() flatbuffers.Table { return child(m.Table, messageHeader) }

// size is the distance from the message's start to its body.
func (m message) size() int { return prefixSize + len(m.Bytes) }

func slotNumber(slot flatbuffers.VOffsetT) int { return int(slot-4) / 2 }

func child(table flatbuffers.Table, slot flatbuffers.VOffsetT) flatbuffers.Table {
	return flatbuffers.Table{Bytes: table.Bytes, Pos: table.Indirect(table.Pos + flatbuffers.UOffsetT(table.Offset(slot)))}
}

func vectorLength(table flatbuffers.Table, slot flatbuffers.VOffsetT) int {
	offset := table.Offset(slot)
	if offset == 0 {
		return 0
	}
	return table.VectorLen(flatbuffers.UOffsetT(offset))
}

// structs returns the bytes of a vector whose elements have the given size.
func structs(table flatbuffers.Table, slot flatbuffers.VOffsetT, size int) []byte {
	length := vectorLength(table, slot)
	if length == 0 {
		return nil
	}
	return table.Bytes[table.Vector(flatbuffers.UOffsetT(table.Offset(slot))):len(table.Bytes):len(table.Bytes)][:length*size]
}

func stringAt(table flatbuffers.Table, slot flatbuffers.VOffsetT) string {
	return string(structs(table, slot, 1))
}

// tables yields the elements of a vector of tables.
func tables(table flatbuffers.Table, slot flatbuffers.VOffsetT) iter.Seq[flatbuffers.Table] {
	return func(yield func(flatbuffers.Table) bool) {
		for i := range vectorLength(table, slot) {
			element := table.Vector(flatbuffers.UOffsetT(table.Offset(slot))) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)
			if !yield(flatbuffers.Table{Bytes: table.Bytes, Pos: table.Indirect(element)}) {
				return
			}
		}
	}
}
