package testrun

import (
	"cmp"
	"slices"

	"github.com/tanto-repair/tanto/slicer"
)

// guardCall is written for the oldest parsers, and does nothing where js/guard.cjs is not loaded.
const guardCall = `typeof __tantoGuard==="function"&&__tantoGuard();`

// guarded returns a tree's source with a call of the guard in each loop and function. Lines keep their numbers.
func guarded(tree *slicer.Tree) []byte {
	type insertion struct {
		at   int
		text string
	}
	var insertions []insertion
	for n, body := range tree.Nodes {
		if body.Field != "body" {
			continue
		}
		switch tree.Nodes[body.Parent].Kind {
		case "for_statement", "for_in_statement", "for_of_statement", "while_statement", "do_statement":
			insertions = append(insertions, insertion{body.Start, "{" + guardCall}, insertion{body.Stop, "}"})
		case "function_declaration", "function_expression", "arrow_function", "method_definition":
			if body.Kind == "statement_block" && !mustStayFirst(tree, n) {
				insertions = append(insertions, insertion{body.Start + 1, guardCall})
			}
		}
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	var result []byte
	copied := 0
	for _, each := range insertions {
		result, copied = append(append(result, tree.Source[copied:each.at]...), each.text...), each.at
	}
	result = append(result, tree.Source[copied:]...)
	if tree.Language == slicer.TypeScript || tree.Language == slicer.TSX {
		result = append(result, "\ndeclare var __tantoGuard: (() => void) | undefined;\n"...)
	}
	return result
}

// mustStayFirst reports whether a block starts with a directive such as "use strict", or with a call of super.
func mustStayFirst(tree *slicer.Tree, block int) bool {
	for n := block + 1; n < tree.Nodes[block].End; n++ {
		if node := tree.Nodes[n]; node.End == n+1 {
			return node.Start == tree.Nodes[block+1].Start && (node.Kind == "string" || node.Kind == "super")
		}
	}
	return false
}
