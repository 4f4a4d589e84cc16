package depend

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Definitions lists the leaves whose writes to the variable of leaf n can reach it. Within n's
// function it follows the order of execution; a write in another function may happen at any call.
func (a *Analysis) Definitions(n int) (leaves []int) {
	variable, function := a.Variables[n], a.Function(n)
	place := heap.Place{Root: int32(variable.Leaf())}
	add := func(w *heap.Write) {
		for leaf := w.Node; leaf < a.Nodes[w.Node].End; leaf++ {
			if a.Variables[leaf] == variable {
				leaves = append(leaves, leaf)
				return
			}
		}
	}
	within := (&slicer{Analysis: a}).window(n, query{place: place}, true)
	fromOutside := !within.overwritten
	own, _ := a.Writes(function, place, false)
	for _, w := range own {
		switch time := a.Time(w.Node); {
		case time < within.since || time > within.until || !a.Reaches(w.Node, n):
		case w.Effect != nil:
			fromOutside = true
		default:
			add(w)
		}
	}
	if fromOutside {
		all, _ := a.Writes(heap.Anywhere, place, false)
		for _, w := range all {
			if a.Function(w.Node) != function || a.Owner(place) != function {
				add(w) // a variable from outside also keeps what an earlier call of this function wrote
			}
		}
	}
	// Parameters, imports and hoisted functions have their values from the start.
	if len(variable.Declarations) > 0 && !within.overwritten && a.Kind(a.Parent(variable.Leaf())) != syntax.Declarator {
		leaves = append(leaves, variable.Leaf())
	}
	slices.Sort(leaves)
	return slices.Compact(leaves)
}
