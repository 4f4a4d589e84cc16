// Package concrete runs tree-sitter and copies its tree into Go memory.
//
// The Go binding costs about eight cgo calls a node and sends every allocation
// through Go, which together outweigh the parse. Here the walk is one C call.
package concrete

// #include "flatten.h"
import "C"

import (
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/tanto-repair/tanto/slicer/internal/dialect"
)

// Node is a node of the grammar's own tree, punctuation and comments included.
// Its layout is that of flat_node in flatten.h.
type Node struct {
	Start, Stop uint32 // byte span
	End         uint32 // index past the subtree
	symbol      uint16
	field       uint8
	Missing     bool // assumed by error recovery, and absent from the source
}

// Error is the kind of a node that holds what the grammar could not place.
const Error = "ERROR"

// grammar is a tree-sitter language, with its place in the tables that all grammars share.
type grammar struct {
	language              unsafe.Pointer
	firstKind, firstField int
}

var (
	kinds, fields []string
	named         []bool
	grammars      = []grammar{
		dialect.JavaScript: load(javascript.Language()),
		dialect.TypeScript: load(typescript.LanguageTypescript()),
		dialect.TSX:        load(typescript.LanguageTSX()),
		dialect.Java:       load(java.Language()),
	}
)

func init() { C.use_libc_allocator() }

func load(pointer unsafe.Pointer) grammar {
	loaded, language := grammar{pointer, len(kinds), len(fields)}, sitter.NewLanguage(pointer)
	for id := range uint16(language.NodeKindCount()) {
		kinds = append(kinds, language.NodeKindForId(id))
		named = append(named, language.NodeKindIsNamed(id))
	}
	for id := range uint16(language.FieldCount() + 1) {
		fields = append(fields, language.FieldNameForId(id))
	}
	return loaded
}

// Kind is the name of the node's rule, or the text of an anonymous token.
func (n *Node) Kind() string {
	if int(n.symbol) >= len(kinds) {
		return Error
	}
	return kinds[n.symbol]
}

// Named tells rules from anonymous tokens, such as "class" from class.
func (n *Node) Named() bool { return int(n.symbol) >= len(named) || named[n.symbol] }

// Field is the node's role in its parent, or empty.
func (n *Node) Field() string { return fields[n.field] }

// Parse returns the nodes of source in preorder, and whether any is in
// error. Past the TimeLimit it gives up, and returns no nodes.
func Parse(d dialect.Dialect, source []byte) (nodes []Node, broken bool) {
	// Joining a false run can make the later ones false too, so only the first guess is corrected.
	runs := commentRuns(source)
	for try := 0; try < 2 && len(runs) > 0; try++ {
		nodes, broken = parse(d, joining(source, runs))
		right := confirmed(runs, nodes)
		if len(right) == len(runs) || nodes == nil {
			return nodes, broken
		}
		runs = right
	}
	return parse(d, source)
}

// TimeLimit says in words what over_time_limit in flatten.c enforces.
const TimeLimit = "1 s, and 4 s more for each MB"

func parse(d dialect.Dialect, source []byte) (nodes []Node, broken bool) {
	g := grammars[d]
	text := (*C.char)(unsafe.Pointer(unsafe.SliceData(source)))
	parsed := C.parse_source(g.language, text, C.uint32_t(len(source)))
	if parsed.tree == nil {
		return nil, true
	}
	nodes = make([]Node, parsed.count)
	C.flatten_and_free(parsed.tree, (*C.flat_node)(unsafe.Pointer(&nodes[0])), C.uint16_t(g.firstKind), C.uint8_t(g.firstField))
	if d == dialect.TypeScript || d == dialect.TSX {
		regroup(nodes)
	}
	return nodes, bool(parsed.broken)
}
