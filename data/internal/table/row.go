package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"
)

// Row reads the cells of one row by column name. A missing column reads as
// null. The first cell of the wrong type is kept in Err. Strings point into
// the record batch, so clone those that must outlive it.
type Row struct {
	Record arrow.Record
	Index  int
	Err    error
}

// Text returns a cell's string, or "" for null.
func (r *Row) Text(column string) string {
	cells := r.column(column)
	if cells == nil {
		return ""
	}
	value, ok := text(cells, r.Index)
	if !ok {
		r.refuse(column, cells, "a string")
	}
	return value
}

// Label is Text that also takes an integer, as its digits.
func (r *Row) Label(column string) string {
	if cells := r.column(column); cells != nil {
		if value, ok := integer(cells, r.Index); ok {
			return strconv.FormatInt(value, 10)
		}
	}
	return r.Text(column)
}

// Int returns a cell's integer, or otherwise for null.
func (r *Row) Int(column string, otherwise int64) int64 {
	cells := r.column(column)
	if cells == nil {
		return otherwise
	}
	value, ok := integer(cells, r.Index)
	if !ok {
		r.refuse(column, cells, "an integer")
	}
	return value
}

// Texts appends a cell's list of strings to list; null adds nothing.
func (r *Row) Texts(list []string, column string) []string {
	return appendList(r, list, column, "a list of strings", text)
}

// Ints appends a cell's list of integers to list; null adds nothing.
func (r *Row) Ints(list []int64, column string) []int64 {
	// Our own files have these two types, and a graph has thousands of edges.
	if lists, is := r.column(column).(*array.List); is && lists.ListValues().NullN() == 0 {
		start, end := lists.ValueOffsets(r.Index)
		switch elements := lists.ListValues().(type) {
		case *array.Int32:
			return appendWidened(list, slices.Clip(elements.Int32Values())[start:end])
		case *array.Uint8:
			return appendWidened(list, slices.Clip(elements.Uint8Values())[start:end])
		}
	}
	return appendList(r, list, column, "a list of integers", integer)
}

func appendWidened[N int32 | uint8](list []int64, elements []N) []int64 {
	list = slices.Grow(list, len(elements))
	for _, element := range elements {
		list = append(list, int64(element))
	}
	return list
}

// mostReserved bounds what is allocated on the word of offsets that may be damaged.
const mostReserved = 1 << 16

func appendList[T any](r *Row, list []T, column, want string, element func(arrow.Array, int) (T, bool)) []T {
	cells := r.column(column)
	if cells == nil {
		return list
	}
	lists, ok := cells.(array.ListLike)
	// With run-end encoding, a few bytes could claim a list that fills the memory.
	if !ok || lists.ListValues().DataType().ID() == arrow.RUN_END_ENCODED {
		r.refuse(column, cells, want)
		return list
	}
	elements := lists.ListValues()
	start, end := lists.ValueOffsets(r.Index)
	list = slices.Grow(list, max(0, min(int(end-start), mostReserved)))
	for i := int(start); i < int(end); i++ {
		if isNull(elements, i) {
			r.fail(fmt.Errorf("column %q has a null in its list", column))
			break
		}
		value, ok := element(elements, i)
		if !ok {
			r.refuse(column, cells, want)
			break
		}
		list = append(list, value)
	}
	return list
}

// IsNull tells a missing cell from an empty one.
func (r *Row) IsNull(column string) bool { return r.column(column) == nil }

// column returns nil where this row has no value.
func (r *Row) column(name string) arrow.Array {
	indices := r.Record.Schema().FieldIndices(name)
	if len(indices) == 0 || isNull(r.Record.Column(indices[0]), r.Index) {
		return nil
	}
	return r.Record.Column(indices[0])
}

func (r *Row) refuse(column string, cells arrow.Array, want string) {
	name := cells.DataType().String()
	if strings.Contains(name, "fixed_size_binary") { // see adaptSchema
		name = "decimal, int128 or fixed_size_binary"
	}
	r.fail(fmt.Errorf("column %q has type %s, but must hold %s", column, name, want))
}

func (r *Row) fail(err error) {
	if r.Err == nil {
		r.Err = err
	}
}

// isNull also covers the nulls that are not in a validity bitmap.
func isNull(cells arrow.Array, i int) bool {
	switch cells := cells.(type) {
	case *array.Null:
		return true
	case *array.Dictionary:
		return cells.IsNull(i) || isNull(cells.Dictionary(), cells.GetValueIndex(i))
	case *array.RunEndEncoded:
		return isNull(cells.Values(), cells.GetPhysicalIndex(i))
	}
	return cells.IsNull(i)
}

func text(cells arrow.Array, i int) (string, bool) {
	switch cells := cells.(type) {
	case *array.Dictionary:
		return text(cells.Dictionary(), cells.GetValueIndex(i))
	case *array.RunEndEncoded:
		return text(cells.Values(), cells.GetPhysicalIndex(i))
	case interface{ Value(int) string }:
		return cells.Value(i), true
	}
	return "", false
}

func integer(cells arrow.Array, i int) (int64, bool) {
	switch cells := cells.(type) {
	case *array.Int8:
		return int64(cells.Value(i)), true
	case *array.Int16:
		return int64(cells.Value(i)), true
	case *array.Int32:
		return int64(cells.Value(i)), true
	case *array.Int64:
		return cells.Value(i), true
	case *array.Uint8:
		return int64(cells.Value(i)), true
	case *array.Uint16:
		return int64(cells.Value(i)), true
	case *array.Uint32:
		return int64(cells.Value(i)), true
	case *array.Uint64:
		return int64(min(cells.Value(i), math.MaxInt64)), true
	case *array.Float32:
		value := int64(cells.Value(i))
		return value, float32(value) == cells.Value(i)
	case *array.Float64: // what JavaScript makes of integers, and pandas of those with gaps
		value := int64(cells.Value(i))
		return value, float64(value) == cells.Value(i)
	case *array.Dictionary:
		return integer(cells.Dictionary(), cells.GetValueIndex(i))
	case *array.RunEndEncoded:
		return integer(cells.Values(), cells.GetPhysicalIndex(i))
	}
	return 0, false
}
