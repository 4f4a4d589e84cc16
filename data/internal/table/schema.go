package table

import (
	"fmt"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Slots of the tables in Arrow's Schema.fbs.
const (
	schemaFields, schemaMetadata                                     = 6, 8
	fieldName, fieldTypeTag, fieldType, fieldChildren, fieldMetadata = 4, 8, 10, 14, 16
	intWidth                                                         = 4
)

// Tags of the union Type in Arrow's Schema.fbs.
const (
	intTag, decimalTag, listTag, fixedSizeBinaryTag, mapTag = 2, 7, 12, 15, 17
	lastTag                                                 = 26
)

// adaptSchema makes a schema safe for Arrow's Go library, in place.
//
// The library refuses a whole file for one column that it cannot represent: 32- and 64-bit decimals, Polars's
// 128-bit integers, and maps with nullable entries. Those get the tag of a type with the same buffers,
// which no caller reads, so that they can be passed over.
//
// It also allocates on trust for the fields and metadata that a schema claims, outside its allocator, so one
// altered byte could exhaust memory. Their number is bounded by the size of the message.
func adaptSchema(schema message) error {
	budget := len(schema.Bytes)
	var adapt func(parent *flatbuffers.Table, children, metadata flatbuffers.VOffsetT, depth int) error
	adapt = func(parent *flatbuffers.Table, children, metadata flatbuffers.VOffsetT, depth int) error {
		budget -= vectorLength(parent, children) + vectorLength(parent, metadata)
		if budget < 0 || depth > maxDepth {
			return damaged("its schema claims more fields than it holds")
		}
		for field := range tables(parent, children) {
			switch tag := field.GetByteSlot(fieldTypeTag, 0); {
			case tag == decimalTag, tag == intTag && child(field, fieldType).GetInt32Slot(intWidth, 0) > 64:
				field.MutateByteSlot(fieldTypeTag, fixedSizeBinaryTag)
			case tag == mapTag:
				field.MutateByteSlot(fieldTypeTag, listTag)
			case tag > lastTag:
				return fmt.Errorf("column %q has type number %d, whose layout is not in version 1.5 of the Arrow format; write the file without it", stringAt(field, fieldName), tag)
			}
			if err := adapt(field, fieldChildren, fieldMetadata, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return adapt(schema.header(), schemaFields, schemaMetadata, 0)
}

// maxDepth is the library's limit on nested types.
const maxDepth = 64
