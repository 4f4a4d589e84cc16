package infer

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"sync"
	"testing"

	"github.com/tanto-repair/tanto/slicer"
)

// clueNames reads the names of the constants from their source.
var clueNames = sync.OnceValue(func() (names []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "clue.go", nil, 0)
	if err != nil {
		panic(err)
	}
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.CONST && len(group.Specs) > 1 {
			for _, spec := range group.Specs[:len(group.Specs)-1] {
				names = append(names, spec.(*ast.ValueSpec).Names[0].Name)
			}
		}
	}
	return names
})

// askAll puts every question about a node, checks the bounds of the answers, and returns the clues.
func askAll(t testing.TB, f *File, n int) []Clue {
	if f.Type(n) >= MaxTypes || f.Expected(n) >= MaxTypes {
		t.Fatalf("node %d has the type %d, and is expected to have %d", n, f.Type(n), f.Expected(n))
	}
	f.Names(n)
	f.Members(n)
	f.Missing(n)
	clues := f.Clues(nil, n)
	if len(clues) > 0 && clues[len(clues)-1] >= MaxClues {
		t.Fatalf("node %d has the clues %v", n, clues)
	}
	return clues
}

var testExports = map[string][]string{"./util": {"format", "parse"}}

// marked parses TSX in which « and » enclose some text, and lists the nodes that have exactly that text, the outermost first.
func marked(t *testing.T, source string) (*File, []int) {
	t.Helper()
	before, rest, _ := strings.Cut(source, "«")
	text, after, _ := strings.Cut(rest, "»")
	tree, err := slicer.TSX.Parse([]byte(before + text + after))
	if err != nil || len(tree.SyntaxErrors()) > 0 {
		t.Fatalf("%s does not parse: %v", source, err)
	}
	var nodes []int
	for n, node := range tree.Nodes {
		if n > 0 && node.Start == len(before) && node.Stop == len(before)+len(text) {
			nodes = append(nodes, n)
		}
	}
	if len(nodes) == 0 {
		t.Fatalf("no node is marked in %s", source)
	}
	return New(tree, testExports), nodes
}
