package templates

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// ingredient is code of the file that could be written at some place.
type ingredient struct {
	option // the weight says how near it is
	node   int
	kind   valueType
}

// ingredients are what is at hand at one place, nearest first.
type ingredients struct {
	variables   []ingredient
	expressions []ingredient // short ones, neither variables nor literals
	conditions  []ingredient
	statements  []ingredient
}

const (
	// Code is borrowed from this many nodes before and after a place: some 150 lines each way.
	reach = 1500
	// maxBorrowedNodes and maxBorrowedBytes bound one borrowed expression.
	maxBorrowedNodes, maxBorrowedBytes = 16, 80
	maxIngredients                     = 60
)

// near yields the range of nodes from which code is borrowed for n.
func (t tree) near(n int) (first, end int) { return max(n-reach, 1), min(n+reach, len(t.Nodes)) }

// nearness is 1 for code next to n, and falls with the distance and outside n's function.
func (t tree) nearness(n, other int) float64 {
	lines := math.Abs(float64(t.Line(t.Nodes[n].Start) - t.Line(t.Nodes[other].Start)))
	weight := 1 / (1 + lines/12)
	if !t.contains(t.function(n), other) {
		weight *= 0.6
		if function := t.function(other); function == 0 || !t.contains(function, n) {
			weight *= 0.4
		}
	}
	return weight
}

// at returns the ingredients for node n.
func (s *site) at(n int) *ingredients {
	// All of a statement sees the same variables, apart from the functions and loop headers in it.
	for s.parent(n) > 0 && !s.isListed(n) && !s.is(s.parent(n), functionKinds...) && !s.is(s.parent(n), loopKinds...) {
		n = s.parent(n)
	}
	if s.scopes[n] == nil {
		s.scopes[n] = s.gather(n)
	}
	return s.scopes[n]
}

func (s *site) gather(n int) *ingredients {
	found, usable := &ingredients{}, map[int]bool{}
	for _, declaration := range s.Visible(n) {
		parent := s.parent(declaration)
		tooEarly := declaration > n && s.function(declaration) == s.function(n) && !s.is(parent, "function_declaration")
		if tooEarly || s.is(declaration, "type_identifier") {
			continue
		}
		usable[declaration] = true
		weight := s.nearness(n, declaration)
		for _, use := range s.Uses(declaration) {
			weight = max(weight, s.nearness(n, use))
		}
		if s.isUnused(declaration) {
			weight *= 2.5 // it was declared for something
		}
		found.variables = append(found.variables, ingredient{option{atom(s.text(declaration)), weight}, declaration, s.variableType(declaration)})
	}
	first, end := s.near(n)
	for other := first; other < end; other++ {
		isStatement := s.is(other, "expression_statement") || s.is(other, "if_statement") && s.isListed(other)
		if !isStatement && (!s.isValue(other) || s.is(other, literalKinds...)) || !s.canBorrow(other, usable) {
			continue
		}
		borrowed := ingredient{option{s.code(other), s.nearness(n, other)}, other, s.typeOf(other)}
		switch {
		case isStatement:
			found.statements = append(found.statements, borrowed)
		case s.is(other, "parenthesized_expression", "assignment_expression", "update_expression"):
		case s.isCondition(other) || s.isComparison(other):
			found.conditions = append(found.conditions, borrowed)
		case s.size(other) > 1:
			borrowed.weight /= math.Sqrt(float64(s.size(other)) / 3)
			found.expressions = append(found.expressions, borrowed)
		}
	}
	for _, list := range []*[]ingredient{&found.variables, &found.expressions, &found.conditions, &found.statements} {
		*list = nearest(*list)
	}
	return found
}

// isUnused reports whether a local variable or a parameter is never used.
func (t tree) isUnused(declaration int) bool {
	return len(t.Uses(declaration)) == 0 && t.function(declaration) != 0 && !t.is(t.parent(declaration), functionKinds...)
}

// canBorrow reports whether node n is short, and each of its names would mean the same variable.
func (t tree) canBorrow(n int, usable map[int]bool) bool {
	if t.size(n) > maxBorrowedNodes || t.Nodes[n].Stop-t.Nodes[n].Start > maxBorrowedBytes || strings.Contains(t.text(n), "\n") {
		return false
	}
	for leaf := n; leaf < t.Nodes[n].End; leaf++ {
		if declaration := t.Declaration(leaf); declaration != none && !usable[declaration] && !t.contains(n, declaration) {
			return false
		}
	}
	return true
}

// nearest keeps the best ingredients, each text once.
func nearest(all []ingredient) []ingredient {
	slices.SortStableFunc(all, func(a, b ingredient) int { return cmp.Compare(b.weight, a.weight) })
	seen := map[string]bool{}
	all = slices.DeleteFunc(all, func(i ingredient) bool {
		repeated := seen[i.code.text]
		seen[i.code.text] = true
		return repeated
	})
	return all[:min(len(all), maxIngredients)]
}

// ofType weighs ingredients by their chance to have a type.
func ofType(all []ingredient, wanted valueType) []option {
	return weighed(all, func(i ingredient) float64 { return i.kind.chance(wanted) })
}

func weighed(all []ingredient, factor func(ingredient) float64) []option {
	options := make([]option, len(all))
	for i, one := range all {
		options[i] = option{one.code, one.weight * factor(one)}
	}
	return options
}

// leavesNear lists the distinct leaves of a kind around n, nearest first.
func (s *site) leavesNear(n int, kind string) []ingredient {
	var leaves []ingredient
	first, end := s.near(n)
	for other := first; other < end; other++ {
		if s.kind(other) == kind && s.Nodes[other].Value != s.Nodes[n].Value && s.field(other) != "source" {
			leaves = append(leaves, ingredient{option{atom(s.text(other)), s.nearness(n, other)}, other, s.ownType(other)})
		}
	}
	return nearest(leaves)
}

// likeness is 1 for unrelated names, and up to 9 for those that share most pairs of letters.
func likeness(a, b string) float64 {
	a, b = strings.ToLower(a), strings.ToLower(b)
	if min(len(a), len(b)) < 3 {
		return 1
	}
	shared := 0
	for i := range len(a) - 1 {
		if strings.Contains(b, a[i:i+2]) {
			shared++
		}
	}
	overlap := min(1, 2*float64(shared)/float64(len(a)+len(b)-2))
	return 1 + 8*overlap*overlap
}
