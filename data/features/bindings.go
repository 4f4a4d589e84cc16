package features

import (
	"slices"
	"strings"
)

// binding is what a leaf is to the variable that it names.
type binding uint8

const (
	unbound           binding = iota // a global, or no variable
	declaredElsewhere                // unbound here, but a variable of that name is out of reach
	unusedDeclaration
	usedDeclaration
	onlyUse
	oneOfSeveralUses
	useBeforeDeclaration
	bindings
)

// usesScanned bounds the work that one very common value can cause.
const usesScanned = 200

func (e *entry) someUses() []int32 { return e.uses[:min(len(e.uses), usesScanned)] }

func (f *File) bindingOf(n int, e *entry) binding {
	if e.sort != name {
		return unbound
	}
	declaration, others, declared := f.Tree.Declaration(n), 0, false
	if f.Tree.UsedInMarkup(n) {
		others++
	}
	for _, place := range e.someUses() {
		m := int(f.leaves[place].node)
		target := f.Tree.Declaration(m)
		declared = declared || target >= 0
		if target == declaration && m != n && m != declaration {
			others++
		}
	}
	switch {
	case declaration < 0 && declared:
		return declaredElsewhere
	case declaration < 0:
		return unbound
	case declaration == n && others == 0:
		return unusedDeclaration
	case declaration == n:
		return usedDeclaration
	case declaration > n:
		return useBeforeDeclaration
	case others == 0:
		return onlyUse
	}
	return oneOfSeveralUses
}

func (f *File) isReassigned(declaration int, e *entry) bool {
	return slices.ContainsFunc(e.someUses(), func(place int32) bool {
		n := int(f.leaves[place].node)
		around := f.Tree.Nodes[f.parent(n)].Kind
		return f.Tree.Declaration(n) == declaration && (around == "update_expression" || around == "assignment_expression" && f.parent(n) == n-1)
	})
}

// reach is what a name would mean at some node.
type reach uint8

const (
	noVariable reach = iota
	outOfScope
	declaredLater
	beingDeclared
	inScope
	inScopeUnused
	reaches
)

// reachOf also returns the declaration that the name would refer to, or -1.
func (f *File) reachOf(e *entry, at int) (state reach, declaration int) {
	declaration = -1
	if e.sort != name {
		return noVariable, -1
	}
	innermost := -1
	for _, place := range e.someUses() {
		n := int(f.leaves[place].node)
		if f.Tree.Declaration(n) != n {
			continue
		}
		state = outOfScope
		if scope := f.scopeOf(n); f.holds(scope, at) && scope > innermost {
			innermost, declaration = scope, n
		}
	}
	switch {
	case declaration < 0:
		return state, -1
	case declaration > at:
		return declaredLater, declaration
	case f.Tree.Nodes[f.parent(declaration)].Kind == "variable_declarator" && f.holds(f.parent(declaration), at):
		return beingDeclared, declaration
	case f.bindingOf(declaration, e) == unusedDeclaration:
		return inScopeUnused, declaration
	}
	return inScope, declaration
}

func (f *File) holds(outer, n int) bool { return outer <= n && n < f.Tree.Nodes[outer].End }

func isFunction(kind string) bool {
	return kind == "arrow_function" || kind == "method_definition" || kind == "function_expression" || kind == "function_declaration"
}

// scopeOf is the node within which a declaration can be seen. It is near enough for a feature.
func (f *File) scopeOf(declaration int) int {
	n, hoisted := f.parent(declaration), false
	if n > 0 && f.Tree.Nodes[n].Kind == "function_declaration" {
		n, hoisted = f.parent(n), true
	}
	for ; n > 0; n = f.parent(n) {
		kind := f.Tree.Nodes[n].Kind
		hoisted = hoisted || kind == "var_declaration"
		if isFunction(kind) || !hoisted && (kind == "statement_block" || kind == "catch_clause" || strings.HasPrefix(kind, "for_")) {
			return n
		}
	}
	return 0
}

// functionsBetween counts the functions around a node that do not also hold a declaration.
func (f *File) functionsBetween(declaration, at int) (count int) {
	for n := at; n > 0 && !f.holds(n, declaration); n = f.parent(n) {
		if isFunction(f.Tree.Nodes[n].Kind) {
			count++
		}
	}
	return count
}

// isImport reports whether a declaration comes from an import or a require.
func (f *File) isImport(declaration int) bool {
	statement := f.statementOf(declaration)
	if f.Tree.Nodes[statement].Kind == "import_statement" {
		return true
	}
	declarator := declaration
	for declarator > statement && f.Tree.Nodes[declarator].Kind != "variable_declarator" {
		declarator = f.parent(declarator)
	}
	if declarator == statement {
		return false
	}
	value := f.entryAt(int(f.before[f.Tree.Nodes[declarator+1].End]))
	return value >= 0 && f.entries[value].value == "require"
}

// statementOf is the innermost statement that holds a node.
func (f *File) statementOf(n int) int {
	for ; n > 0; n = f.parent(n) {
		if kind := f.Tree.Nodes[n].Kind; strings.HasSuffix(kind, "_statement") || strings.HasSuffix(kind, "_declaration") {
			break
		}
	}
	return n
}

// ownerOf is the place of the leaf that names the function around a node, or -1.
func (f *File) ownerOf(n int) int {
	for n > 0 && !isFunction(f.Tree.Nodes[n].Kind) {
		n = f.parent(n)
	}
	if n <= 0 {
		return -1
	}
	for _, child := range f.Tree.Children(n) {
		if f.Tree.Nodes[child].Field == "name" {
			return f.placeOf(child)
		}
	}
	place := int(f.before[n]) - 1
	for place >= 0 && f.entries[f.leaves[place].entry].sort == symbol {
		place--
	}
	return place
}
