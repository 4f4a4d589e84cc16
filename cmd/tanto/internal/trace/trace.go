// Package trace describes how expressions are evaluated inside a program while its tests run.
//
// One such run tells, for a thousand conditions at once, in which tests adding them would change what the
// program does. Testing each as a patch would take a thousand runs. js/trace.cjs in package testrun is the other half.
package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Point is a place at which some expressions are evaluated each time the program gets there.
type Point struct {
	// Start and End enclose a condition, after which the expressions are evaluated. If they are equal, they are the start of a statement.
	Start, End int
	// Expressions must have no side effects. They may throw.
	Expressions []string
}

// Value is one that an expression had in a failing test.
type Value struct {
	// Expression is an index into those of the point. Key is set if this is the value of one of its properties.
	Expression int
	Key        string
	// Type is what typeof gives, or "null", "array" or "NaN".
	Type string
	// Text is a short string's content, or the name of an object's class.
	Text string
}

// Tally is what happened at a point in the tests that reached it.
type Tally struct {
	// Reached counts those tests.
	Reached int
	// Tests counts the tests in which each case arose, and Times how often it did. [Case] gives the index.
	Tests, Times []int
	// Throws counts the tests in which each expression threw. That also counts as both of its truth values.
	Throws []int
}

// Case is the index for a truth value of the point's own condition, together with one of an expression.
// The condition of a statement is true.
func Case(expression int, condition, value bool) int {
	index := 4 * expression
	if condition {
		index += 2
	}
	if value {
		index++
	}
	return index
}

// Instrument returns a source that reports its points. Two conditions may be nested, but must not otherwise overlap.
func Instrument(source []byte, points []Point) []byte {
	type insertion struct {
		at int
		// order sorts insertions at one place: calls end from the inside out, then a statement's comes, then calls start from the outside in.
		order int
		text  string
	}
	var insertions []insertion
	for i, p := range points {
		var cases strings.Builder
		for j, expression := range p.Expressions {
			fmt.Fprintf(&cases, "case %d:return %s;", j, expression)
		}
		opening := fmt.Sprintf("__tantoTrace(%d,%d,(__tantoIndex)=>{switch(__tantoIndex){%s}},", i, len(p.Expressions), &cases)
		if p.Start == p.End {
			insertions = append(insertions, insertion{p.Start, 0, opening + "true);"})
		} else {
			// The space keeps the name apart from a keyword, as in return!a.
			insertions = append(insertions, insertion{p.Start, len(source) + 1 - p.End, " " + opening + "("}, insertion{p.End, -1 - p.Start, "))"})
		}
	}
	slices.SortFunc(insertions, func(a, b insertion) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order)) })
	var result []byte
	copied := 0
	for _, each := range insertions {
		result, copied = append(append(result, source[copied:each.at]...), each.text...), each.at
	}
	return append(result, source[copied:]...)
}
