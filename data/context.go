package data

import "fmt"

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
)

// ParseContext returns the context of that name.
func ParseContext(name string) (Context, error) {
	switch context := Context(name); context {
	case Dual, DualUnion, Single, File:
		return context, nil
	}
	return "", fmt.Errorf("unknown context %q; choose %s, %s, %s or %s", name, Dual, DualUnion, Single, File)
}
