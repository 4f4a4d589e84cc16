package table

import (
	"iter"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow keeps its generated flatbuffer code internal, so this package reaches the few fields that it needs by their
// slots. The functions that read panic on a damaged offset; [Recover] turns that into an error.

func root(content []byte) flatbuffers.Table {
	return flatbuffers.Table{Bytes: slices.Clip(content), Pos: flatbuffers.GetUOffsetT(content)}
}

func child(table *flatbuffers.Table, slot flatbuffers.VOffsetT) *flatbuffers.Table {
	return &flatbuffers.Table{Bytes: table.Bytes, Pos: table.Indirect(table.Pos + flatbuffers.UOffsetT(table.Offset(slot)))}
}

func vectorLength(table *flatbuffers.Table, slot flatbuffers.VOffsetT) int {
	offset := table.Offset(slot)
	if offset == 0 {
		return 0
	}
	return table.VectorLen(flatbuffers.UOffsetT(offset))
}

// structs returns the bytes of a vector whose elements have the given size.
func structs(table *flatbuffers.Table, slot flatbuffers.VOffsetT, size int) []byte {
	length := vectorLength(table, slot)
	if length == 0 {
		return nil
	}
	return table.Bytes[table.Vector(flatbuffers.UOffsetT(table.Offset(slot))):][:length*size]
}

func stringAt(table *flatbuffers.Table, slot flatbuffers.VOffsetT) string {
	return string(structs(table, slot, 1))
}

// tables yields the elements of a vector of tables.
func tables(table *flatbuffers.Table, slot flatbuffers.VOffsetT) iter.Seq[*flatbuffers.Table] {
	return func(yield func(*flatbuffers.Table) bool) {
		for i := range vectorLength(table, slot) {
			element := table.Vector(flatbuffers.UOffsetT(table.Offset(slot))) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)
			if !yield(&flatbuffers.Table{Bytes: table.Bytes, Pos: table.Indirect(element)}) {
				return
			}
		}
	}
}

func slotNumber(slot flatbuffers.VOffsetT) int { return int(slot-4) / 2 }

// addStructs is the inverse of structs.
func addStructs(b *flatbuffers.Builder, content []byte, size int) flatbuffers.UOffsetT {
	b.StartVector(size, len(content)/size, 8)
	for _, c := range slices.Backward(content) {
		b.PlaceByte(c)
	}
	return b.EndVector(len(content) / size)
}

// addTable copies a table by copying its whole flatbuffer, whose offsets are all relative.
func addTable(b *flatbuffers.Builder, table *flatbuffers.Table) flatbuffers.UOffsetT {
	return addStructs(b, table.Bytes, 1) - flatbuffers.SizeUint32 - table.Pos
}
