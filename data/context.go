package data

import (
	"fmt"

	"github.com/tanto-repair/tanto/slicer"
)

// Context says which part of a file a graph covers.
type Context string

// The dual contexts use the fixed source, so they differ from Single in
// training graphs alone.
const (
	// Dual is the buggy line's slice, with the values of the fixed line's slice.
	Dual Context = "dual"
	// DualUnion is Dual, and also keeps what the fixed line depends on.
	DualUnion Context = "dual-union"
	// Single is the buggy line's slice.
	Single Context = "single"
	// File is a window of the unsliced file around the line.
	File Context = "file"
	// Function is the function around the line, or else its top-level statement.
	Function Context = "function"
	// Class is the class around the line, or else the whole file.
	Class Context = "class"
	// Line is the line alone.
	Line Context = "line"
)

// ParseContext returns the context of that name.
func ParseContext(name string) (Context, error) {
	switch context := Context(name); context {
	case Dual, DualUnion, Single, File, Function, Class, Line:
		return context, nil
	}
	return "", fmt.Errorf("unknown context %q; choose %s, %s, %s, %s, %s, %s or %s",
		name, Dual, DualUnion, Single, File, Function, Class, Line)
}

// Cut returns the context of a line where no fixed source is known, so [Dual]
// and [DualUnion] give the single slice.
func (c Context) Cut(tree *slicer.Tree, line int) (*slicer.Slice, error) {
	switch c {
	case File:
		return tree.Window(line)
	case Function:
		return tree.Enclosing(line, slicer.FunctionUnit)
	case Class:
		return tree.Enclosing(line, slicer.ClassUnit)
	case Line:
		return tree.Enclosing(line, slicer.LineUnit)
	}
	return tree.Slice(line)
}

// Sliced reports whether the context follows dependences.
func (c Context) Sliced() bool { return c == Dual || c == DualUnion || c == Single }
