package render

import (
	"github.com/tanto-repair/tanto/slicer/internal/scope"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Complete adds to a set of nodes those without which it is not a program: the
// ancestors and required children of each, and the declarations of private and
// exported names.
func Complete(tree *syntax.Tree, variables []*scope.Variable, kept []bool) {
	var work []int
	add := func(n int) {
		if n != syntax.None && !kept[n] {
			kept[n], work = true, append(work, n)
		}
	}
	for n, keep := range kept {
		if keep {
			work = append(work, n)
		}
	}
	for len(work) > 0 {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		add(tree.Parent(n))
		empty := true
		for c := range tree.Children(n) {
			if !tree.Optional(c) {
				add(c)
			} else if kept[c] {
				empty = false
			}
		}
		kind := tree.Kind(n)
		if empty && (syntax.IsDeclaration(kind) || kind == syntax.ImportClause) {
			add(tree.Last(n))
		}
		mustExist := kind == syntax.PrivateProperty || tree.Kind(tree.Parent(n)) == syntax.ExportSpecifier
		if variable := variables[n]; mustExist && variable != nil {
			add(variable.Leaf())
		}
	}
}
