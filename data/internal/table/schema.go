package table

import flatbuffers "github.com/google/flatbuffers/go"

// Slots of the tables in Arrow's Schema.fbs.
const (
	schemaFields   = 6
	schemaMetadata = 8
	fieldChildren  = 14
	fieldMetadata  = 16
)

// fieldsFit bounds the number of fields and metadata entries that a schema
// claims. Arrow's reader allocates for them on trust, outside its
// allocator, so one altered byte could exhaust memory.
func fieldsFit(schema flatbuffers.Table) bool {
	// Every true entry takes several bytes of the message.
	budget := len(schema.Bytes)
	var fits func(table flatbuffers.Table, children, metadata flatbuffers.VOffsetT) bool
	fits = func(table flatbuffers.Table, children, metadata flatbuffers.VOffsetT) bool {
		count := vectorLength(table, children)
		if budget -= count + vectorLength(table, metadata); budget < 0 {
			return false
		}
		for i := range count {
			slot := table.Vector(flatbuffers.UOffsetT(table.Offset(children))) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)
			if !fits(flatbuffers.Table{Bytes: schema.Bytes, Pos: table.Indirect(slot)}, fieldChildren, fieldMetadata) {
				return false
			}
		}
		return true
	}
	return fits(schema, schemaFields, schemaMetadata)
}
