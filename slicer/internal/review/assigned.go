package review

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// IsAssigned reports whether expression n is the target of an assignment, an update or a loop. It reviews nothing.
func IsAssigned(tree *syntax.Tree, n int) bool { return (&File{Tree: tree}).isAssigned(n) }
