// Package infer guesses types and names from one file, without a compiler.
package infer

import "github.com/tanto-repair/tanto/slicer"

// Type is a rough class of values. Stored weights depend on the numbers, which are under MaxTypes.
type Type uint8

// Unknown is the type of most nodes.
const Unknown Type = 0

// MaxTypes bounds the numbers of types.
const MaxTypes = 32

// Clue is something that a node's surroundings say about it. Stored weights depend on the numbers, which are under MaxClues.
type Clue uint8

// MaxClues bounds the numbers of clues.
const MaxClues = 96

// File answers questions about a tree, and remembers the answers. One goroutine may use it at a time.
type File struct{}

// New takes what the tree's relative imports export, which may be nil.
func New(tree *slicer.Tree, exports map[string][]string) *File { return &File{} }

// Type is that of an expression, or of the variable or member that a leaf declares.
func (f *File) Type(n int) Type { return Unknown }

// Expected is the type that an expression's place calls for.
func (f *File) Expected(n int) Type { return Unknown }

// Clues appends those of a node.
func (f *File) Clues(to []Clue, n int) []Clue { return to }

// Names lists the values that are known to fit in the place of a leaf, apart from the file's variables. Strings have double quotes.
// The list is shared, and must not be modified. It is complete if nothing else can be right there.
func (f *File) Names(leaf int) (names []string, complete bool) { return nil, false }

// Members is Names for a property of expression n that is not written yet.
func (f *File) Members(n int) (names []string, complete bool) { return nil, false }

// IsStandard reports whether ECMAScript, the DOM, Node.js or React has a global, member or attribute of that name.
func IsStandard(name string) bool { return false }

// SimilarStandard lists a few other standard names that are spelt like a name, the nearest first.
func SimilarStandard(name string) []string { return nil }
