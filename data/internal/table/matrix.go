package table

import (
	"fmt"
	"math"

	"github.com/apache/arrow/go/v16/arrow"
	"github.com/apache/arrow/go/v16/arrow/array"
)

// Bools appends a cell's list of booleans to list; null adds nothing. It also takes 0 and 1.
func (r *Row) Bools(list []bool, column string) []bool {
	return appendList(r, list, column, "a list of booleans", func(cells arrow.Array, i int) (bool, bool) {
		if bools, is := cells.(*array.Boolean); is {
			return bools.Value(i), true
		}
		value, ok := integer(cells, i)
		return value == 1, ok && (value == 0 || value == 1)
	})
}

// Matrix returns a cell's list of equally long lists of finite numbers, row after row. Null has no rows.
func (r *Row) Matrix(column string) (values []float32, rows int) {
	const want = "a list of lists of numbers"
	cells := r.column(column)
	if cells == nil {
		return nil, 0
	}
	outer, ok := cells.(array.ListLike)
	if !ok {
		r.refuse(column, cells, want)
		return nil, 0
	}
	first, last := outer.ValueOffsets(r.Index)
	if first == last {
		return nil, 0
	}
	inner, ok := outer.ListValues().(array.ListLike)
	if !ok || !isNumeric(inner.ListValues().DataType().ID()) {
		r.refuse(column, cells, want)
		return nil, 0
	}
	numbers, width := inner.ListValues(), 0
	for i := int(first); i < int(last); i++ {
		start, end := inner.ValueOffsets(i)
		if rows == 0 {
			width = int(end - start)
			// The stored numbers bound what damaged offsets can make us allocate.
			values = make([]float32, 0, max(0, min(width*int(last-first), stored(numbers))))
		}
		switch {
		case inner.IsNull(i) || start >= end:
			r.fail(fmt.Errorf("column %q has no numbers in its list %d", column, rows))
		case int(end-start) != width:
			r.fail(fmt.Errorf("column %q has %d numbers in its list %d, but %d in the first", column, end-start, rows, width))
		case len(values)+width > cap(values):
			r.fail(damaged("a list claims more numbers than it holds"))
		case !appendFloats(&values, numbers, int(start), int(end)):
			r.fail(fmt.Errorf("column %q has a null or a number that is not a finite float32 in its list %d", column, rows))
		}
		if r.Err != nil {
			return nil, 0
		}
		rows++
	}
	return values, rows
}

func isNumeric(id arrow.Type) bool {
	return arrow.IsFloating(id) || arrow.IsInteger(id) || id == arrow.BOOL
}

// stored counts the numbers that an array's buffer can hold.
func stored(numbers arrow.Array) int {
	buffer := numbers.Data().Buffers()[1]
	if buffer == nil {
		return 0
	}
	return 8 * buffer.Len() / numbers.DataType().(arrow.FixedWidthDataType).BitWidth()
}

func appendFloats(to *[]float32, numbers arrow.Array, start, end int) (finite bool) {
	values, before := *to, len(*to)
	if floats, is := numbers.(*array.Float32); is {
		values = append(values, floats.Float32Values()[start:end]...)
	} else {
		for i := start; i < end; i++ {
			values = append(values, number(numbers, i))
		}
	}
	*to = values
	if numbers.NullN() != 0 {
		for i := start; i < end; i++ {
			if numbers.IsNull(i) {
				return false
			}
		}
	}
	const exponent = 0x7f800000
	for _, value := range values[before:] {
		if math.Float32bits(value)&exponent == exponent {
			return false
		}
	}
	return true
}

func number(cells arrow.Array, i int) float32 {
	switch cells := cells.(type) {
	case *array.Float64:
		return float32(cells.Value(i))
	case *array.Float16:
		return cells.Value(i).Float32()
	case *array.Boolean:
		if cells.Value(i) {
			return 1
		}
		return 0
	}
	value, _ := integer(cells, i)
	return float32(value)
}
