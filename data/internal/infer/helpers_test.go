package infer

import (
	"go/ast"
	"go/parser"
	"go/token"
	"sync"
	"testing"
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
