package review

import (
	"strconv"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// bound is base.length + offset, or a plain number where base is None.
type bound struct{ base, offset int }

// boundOf reads a whole number, a length, or their sum, also through a variable that keeps its first value.
func (f *File) boundOf(n int) (b bound, known bool) {
	sum, offset := f.splitOffset(n)
	n, more := f.splitOffset(f.definition(sum))
	switch offset += more; f.Kind(n) {
	case syntax.Number:
		value, err := strconv.Atoi(f.Value(n))
		return bound{syntax.None, value + offset}, err == nil
	case syntax.Member:
		return bound{f.First(n), offset}, f.Value(f.Last(n)) == "length"
	}
	return b, false
}

// splitOffset takes `x + 1` or `x - 1` apart. Any other expression has the offset 0.
func (f *File) splitOffset(n int) (rest, offset int) {
	n = f.Unwrap(n)
	if f.Kind(n) != syntax.Binary || f.Operator(n) != "+" && f.Operator(n) != "-" {
		return n, 0
	}
	offset, err := strconv.Atoi(f.Operator(n) + f.Value(f.Last(n)))
	if err != nil {
		return n, 0
	}
	return f.Unwrap(f.First(n)), offset
}

var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<="}

// startOf is the value that a for loop's header gives to a counter, or None.
func (f *File) startOf(loop, counter int) int {
	header := f.Child(loop, "initializer")
	for n := header; n != syntax.None && n < f.Nodes[header].End; n++ {
		if f.Kind(n) == syntax.Declarator && f.variables[f.First(n)] == f.variables[counter] {
			return f.Child(n, "value")
		} else if f.Kind(n) == syntax.Assignment && f.variables[f.First(n)] == f.variables[counter] {
			return f.Last(n)
		}
	}
	return syntax.None
}

// checkLoop works out the highest value of a loop's counter, where that depends on an array's length, and compares the two.
func (f *File) checkLoop(loop int) {
	conditions := []int{f.Unwrap(f.Child(loop, "condition"))}
	for i := 0; i < len(conditions); i++ {
		test := conditions[i]
		if f.Kind(test) != syntax.Binary {
			continue
		}
		left, right := f.Unwrap(f.First(test)), f.Unwrap(f.Last(test))
		if operator := f.Operator(test); operator == "&&" {
			conditions = append(conditions, left, right)
		} else if mirrored[operator] != "" {
			f.checkCounter(loop, left, operator, right)
			f.checkCounter(loop, right, mirrored[operator], left)
		}
	}
}

const readsPastEnd = "reads past the end of an array"

func (f *File) checkCounter(loop, counter int, operator string, limit int) {
	if f.Kind(counter) != syntax.Identifier || f.variables[counter] == nil {
		return
	}
	start, hasStart := f.boundOf(f.startOf(loop, counter))
	highest, known := f.boundOf(limit)
	if operator == "<" {
		highest.offset--
	} else if operator != "<=" { // it counts down
		highest, known = start, hasStart && f.Child(loop, "increment") != syntax.None
	}
	if !known || highest.base == syntax.None {
		return
	}
	// Reading ahead, as in a[i + 1], is mostly deliberate, so only a[i] and a[i - k] are considered.
	index, offset := syntax.None, 0
	for n := f.Child(loop, "body"); n != syntax.None && n < f.Nodes[loop].End; n++ {
		if f.Kind(n) != syntax.Subscript || !f.sameReference(f.First(n), highest.base) {
			continue
		}
		if at, k := f.splitOffset(f.Last(n)); at != syntax.None && f.variables[at] == f.variables[counter] && k <= 0 && (index == syntax.None || k > offset) {
			index, offset = n, k
		}
	}
	switch {
	case highest.offset+offset < 0:
		f.boundedLoops = append(f.boundedLoops, counter)
	case index != syntax.None:
		f.overruns = append(f.overruns, counter)
		f.report(readsPastEnd, f.text(highest.base), index, counter)
	case hasStart && start == bound{syntax.None, 0}:
		// One turn more than there are elements can be meant, so this is worth repairing but no reason to refuse a patch.
		f.overruns = append(f.overruns, counter)
	}
}
