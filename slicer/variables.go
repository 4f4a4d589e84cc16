package slicer

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/review"
	"github.com/tanto-repair/tanto/slicer/internal/scope"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// Rebindings says what giving leaf n another name would do, without parsing again. It maps
// each leaf whose [Tree.Declaration] would then differ to the new one.
func (t *Tree) Rebindings(n int, name string) map[int]int {
	changed, before := map[int]int{}, t.variables()
	note := func(leaf int, now *scope.Variable) {
		if declarationOf(now) != declarationOf(before[leaf]) {
			changed[leaf] = declarationOf(now)
		}
	}
	// A use affects no other leaf. Types, JSX tags and exports have rules of their own.
	if t.isUse(n) && !t.syntax.HasTypes() && t.syntax.Page == nil && t.Nodes[n].Field != "name" && name != "arguments" {
		note(n, t.lookUp(name, n))
		return changed
	}
	for leaf, variable := range scope.ResolveRenamed(t.syntax, n, name) {
		note(leaf, variable)
	}
	return changed
}

func declarationOf(variable *scope.Variable) int {
	if variable == nil || len(variable.Declarations) == 0 {
		return syntax.None
	}
	return variable.Declarations[0]
}

// isUse reports whether node n names a variable, global or not, without declaring it.
func (t *Tree) isUse(n int) bool {
	variable := t.variables()[n]
	return variable != nil && !slices.Contains(variable.Declarations, n)
}

// NamesVariable reports whether node n is a leaf that declares or uses a variable or a type, global or not.
func (t *Tree) NamesVariable(n int) bool { return t.variables()[n] != nil }

// Uses lists the leaves that name the same variable as leaf n, apart from its declarations. The list must not be modified.
func (t *Tree) Uses(n int) []int {
	if variable := t.variables()[n]; variable != nil {
		return variable.Uses
	}
	return nil
}

// Visible lists, in order, the [Tree.Declaration] of each variable and type that a name at node n could refer to.
func (t *Tree) Visible(n int) []int {
	innermost := map[string]*scope.Variable{}
	for leaf, variable := range t.variables() {
		if declarationOf(variable) != leaf || !t.inScope(variable, n) {
			continue
		}
		if outer := innermost[variable.Name]; outer == nil || variable.Scope > outer.Scope {
			innermost[variable.Name] = variable
		}
	}
	declarations := make([]int, 0, len(innermost))
	for _, variable := range innermost {
		declarations = append(declarations, declarationOf(variable))
	}
	slices.Sort(declarations)
	return declarations
}

// lookUp returns the innermost declared variable of that name whose scope contains node n, or nil.
func (t *Tree) lookUp(name string, n int) (found *scope.Variable) {
	for _, variable := range t.variables() {
		if variable != nil && variable.Name == name && len(variable.Declarations) > 0 && t.inScope(variable, n) && (found == nil || variable.Scope > found.Scope) {
			found = variable
		}
	}
	return found
}

func (t *Tree) inScope(variable *scope.Variable, n int) bool {
	// The scope of parameters goes on to the end of their function.
	if start := &t.Nodes[variable.Scope]; start.Field == "parameters" {
		return variable.Scope <= n && n < t.Nodes[start.Parent].End
	}
	return t.syntax.Contains(variable.Scope, n)
}

// Definitions lists, in order, the leaves that can have given its value to the variable that leaf n
// reads: its def-use edges. Each is a declaration or an assignment's target. Writes to the value's
// properties are not among them. A node that reads no variable has none.
func (t *Tree) Definitions(n int) []int {
	if parent := t.Nodes[n].Parent; !t.isUse(n) || review.IsAssigned(t.syntax, n) && t.Nodes[parent].Kind != syntax.Update && !t.isCompound(parent) {
		return nil
	}
	return t.analysis().Definitions(n)
}

func (t *Tree) isCompound(assignment int) bool {
	return t.Nodes[assignment].Kind == syntax.Assignment && t.syntax.Operator(assignment) != "="
}
