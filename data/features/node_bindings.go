package features

import (
	"slices"
	"strings"

	"github.com/tanto-repair/tanto/slicer"
)

// binding is what a leaf is to the variable that it names. Which variable that is, the slicer says.
type binding uint8

const (
	unbound           binding = iota // a global, or no variable
	declaredElsewhere                // unbound here, but a variable of that name is out of scope
	unusedDeclaration
	usedDeclaration
	onlyUse
	oneOfSeveralUses
	useBeforeDeclaration
	bindings
)

func (f *nodeFile) bindingAt(position int) binding {
	v, n, declaration := f.valueAt(position), f.leaves[position], f.declarations[position]
	switch {
	case v.category != name:
		return unbound
	case declaration < 0 && f.isDeclared(v):
		return declaredElsewhere
	case declaration < 0:
		return unbound
	case declaration > n:
		return useBeforeDeclaration
	}
	hasOtherUse := f.tree.UsedInMarkup(int(n)) || slices.ContainsFunc(f.someUses(v.id), func(use int32) bool {
		return f.declarations[use] == declaration && f.leaves[use] != n && f.leaves[use] != declaration
	})
	switch {
	case declaration == n && hasOtherUse:
		return usedDeclaration
	case declaration == n:
		return unusedDeclaration
	case hasOtherUse:
		return oneOfSeveralUses
	}
	return onlyUse
}

// isDeclared reports whether the file has a variable of that name anywhere.
func (f *nodeFile) isDeclared(v *value) bool {
	return slices.ContainsFunc(f.someUses(v.id), func(use int32) bool { return f.declarations[use] >= 0 })
}

// isReassigned reports whether the variable that is declared at a position is the whole target of an assignment or an update.
func (f *nodeFile) isReassigned(position int) bool {
	return slices.ContainsFunc(f.someUses(f.idAt(position)), func(use int32) bool {
		n := int(f.leaves[use])
		around := f.tree.Nodes[f.parent(n)].Kind
		return f.declarations[use] == f.leaves[position] && (around == "update_expression" || around == "assignment_expression" && f.parent(n) == n-1)
	})
}

// visibility is what a name would mean if it were written at some node.
type visibility uint8

const (
	noVariable visibility = iota
	outOfScope
	declaredLater
	beingDeclared
	inScope
	inScopeUnused
	visibilities
)

// visibilityOf also returns the declaration that the name would refer to, or -1.
func (f *nodeFile) visibilityOf(v *value, at int) (state visibility, declaration int) {
	declaration = -1
	innermost := -1
	for _, use := range f.someUses(v.id) {
		if n := int(f.leaves[use]); v.category == name && int(f.declarations[use]) == n {
			state = outOfScope
			if block := f.blockOf(n); f.contains(block, at) && block > innermost {
				innermost, declaration = block, n
			}
		}
	}
	switch declarator := f.parent(declaration); {
	case declaration < 0:
		return state, -1
	case declaration > at:
		return declaredLater, declaration
	case f.tree.Nodes[declarator].Kind == "variable_declarator" && f.contains(declarator, at):
		return beingDeclared, declaration
	case f.bindingAt(f.positionOf(declaration)) == unusedDeclaration:
		return inScopeUnused, declaration
	}
	return inScope, declaration
}

// blockOf is the block or function around a declaration; for a var or a function, always the function. That is
// a little wider than the slicer's scope, as for a let in a switch, and stored weights were trained with it.
func (f *nodeFile) blockOf(declaration int) int {
	n, hoisted := f.parent(declaration), false
	if n > 0 && f.tree.Nodes[n].Kind == "function_declaration" {
		n, hoisted = f.parent(n), true
	}
	for ; n > 0; n = f.parent(n) {
		kind := f.tree.Nodes[n].Kind
		hoisted = hoisted || kind == "var_declaration"
		if isFunction(kind) || !hoisted && (kind == "statement_block" || kind == "catch_clause" || strings.HasPrefix(kind, "for_")) {
			return n
		}
	}
	return 0
}

func (f *nodeFile) contains(outer, n int) bool { return outer <= n && n < f.tree.Nodes[outer].End }

func isFunction(kind string) bool {
	return kind == "arrow_function" || kind == "method_definition" || kind == "function_expression" || kind == "function_declaration"
}

// functionsBetween counts the functions around a node that do not also contain a declaration.
func functionsBetween(tree *slicer.Tree, declaration, at int) (count int) {
	for n := at; n > 0 && (declaration < n || declaration >= tree.Nodes[n].End); n = tree.Nodes[n].Parent {
		if isFunction(tree.Nodes[n].Kind) {
			count++
		}
	}
	return count
}

// isImport reports whether a declaration is in an import, or has a require as its value.
func (f *nodeFile) isImport(declaration int) bool {
	statement := f.statementOf(declaration)
	if f.tree.Nodes[statement].Kind == "import_statement" {
		return true
	}
	declarator := declaration
	for declarator > statement && f.tree.Nodes[declarator].Kind != "variable_declarator" {
		declarator = f.parent(declarator)
	}
	if declarator == statement {
		return false
	}
	first := f.valueAt(int(f.before[f.tree.Nodes[declarator+1].End]))
	return first != nil && first.text == "require"
}

// statementOf is the innermost statement that contains a node.
func (f *nodeFile) statementOf(n int) int {
	for ; n > 0; n = f.parent(n) {
		if kind := f.tree.Nodes[n].Kind; strings.HasSuffix(kind, "_statement") || strings.HasSuffix(kind, "_declaration") {
			break
		}
	}
	return n
}

// functionName is the position of the leaf that names the function around a node, or -1.
func (f *nodeFile) functionName(n int) int {
	nodes := f.tree.Nodes
	for n > 0 && !isFunction(nodes[n].Kind) {
		n = f.parent(n)
	}
	if n <= 0 {
		return -1
	}
	for child := n + 1; child < nodes[n].End; child = nodes[child].End {
		if nodes[child].Field == "name" {
			return f.positionOf(child)
		}
	}
	position := int(f.before[n]) - 1
	for position >= 0 && f.valueAt(position).category == symbol {
		position--
	}
	return position
}
