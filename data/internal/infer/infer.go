// Package infer guesses types and names from one file, without a compiler.
//
// In
//
//	const user = users.find(u => u.id === id)
//	return user.name.toLowercase()
//
// it notes that user may be null if users is an array, and that toLowercase is spelt like a standard name.
// The answers are features for a model, so a wrong one costs little. A variable has one type in the whole
// file, apart from checks for null, and generic types of the file's own are not instantiated.
// docs/clues.md lists what is known.
package infer

import (
	"github.com/tanto-repair/tanto/data/internal/infer/standard"
	"github.com/tanto-repair/tanto/slicer"
)

// File answers questions about a tree, and remembers the answers. One goroutine may use it at a time.
type File struct {
	tree    *slicer.Tree
	nodes   []slicer.Node
	exports map[string][]string

	values, expectations []*value // by node
	depth                int      // of the inferences in progress
	shapes               map[shapeKey]*shape
	functions            map[int]*function
	variables            map[int]*variable // by declaration
	dependencies         map[int][]string  // by call of a hook
	misspelt             map[string]bool
	accesses             map[string][]int // by property name
	repeated             map[int][]int
	declarations         map[string][]int // by name
	roles                []roles          // by node
}

// New takes the whole list of exports of each relative import that is known. The map may be nil.
func New(tree *slicer.Tree, exports map[string][]string) *File {
	return &File{tree: tree, nodes: tree.Nodes, exports: exports}
}

// Type is that of an expression, or of the variable or member that a leaf declares.
func (f *File) Type(n int) Type { return f.value(n).class }

// Expected is the type that an expression's place calls for.
func (f *File) Expected(n int) Type { return f.expected(n).class }

// IsStandard reports whether ECMAScript, the DOM, Node.js or React has a global, member or attribute of that name.
func IsStandard(name string) bool {
	return standard.Has(name) || slicer.IsGlobal(name, false) || slicer.IsGlobal(name, true)
}

// SimilarStandard lists a few other standard names that are spelt like a name, the nearest first.
func SimilarStandard(name string) []string { return standard.Similar(name) }

// remember returns what a table holds for a key, and computes it first if need be.
func remember[K comparable, V any](table *map[K]V, key K, compute func() V) V {
	if known, ok := (*table)[key]; ok {
		return known
	}
	if *table == nil {
		*table = map[K]V{}
	}
	result := compute()
	(*table)[key] = result
	return result
}
