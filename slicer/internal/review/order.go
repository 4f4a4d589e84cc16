package review

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/scope"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

func enclosingFunctions(t *syntax.Tree) []int32 {
	functions := make([]int32, len(t.Nodes))
	for n := 1; n < len(t.Nodes); n++ {
		parent := t.Nodes[n].Parent
		kind := t.Nodes[parent].Kind
		if syntax.IsFunction(kind) && t.Nodes[n].Field != "name" || kind == syntax.FieldDefinition && !t.HasKeyword(parent, "static") {
			functions[n] = int32(parent)
		} else {
			functions[n] = functions[parent]
		}
	}
	return functions
}

func (f *File) function(n int) int { return int(f.functions[n]) }

// callOrder finds out when the code of a nested function first runs.
type callOrder struct {
	*File
	firstCalls map[int]int
}

// runsAt is the node of an enclosing function at which node n first runs, or None if that is not known.
func (o callOrder) runsAt(n, function int) int {
	for n != syntax.None && o.function(n) != function {
		if o.function(n) == 0 {
			return syntax.None
		}
		n = o.firstCall(o.function(n))
	}
	return n
}

// callsBack lists the methods that run their callback before they return.
var callsBack = words("map flatMap forEach filter find findIndex findLast findLastIndex some every reduce reduceRight sort replace replaceAll")

// firstCall is the earliest node that runs a function, in the function around it, or None.
func (o callOrder) firstCall(function int) int {
	if first, known := o.firstCalls[function]; known {
		return first
	}
	o.firstCalls[function] = syntax.None // ends a recursion
	if !syntax.IsFunction(o.Kind(function)) || o.Kind(function) == syntax.Method || o.HasKeyword(function, "async") || o.HasKeyword(function, "*") {
		return syntax.None
	}
	mentions, name := []int{function}, o.Child(function, "name")
	if parent := o.Parent(o.Wrapped(function)); o.Kind(parent) == syntax.Declarator {
		name = o.First(parent)
	}
	if name != syntax.None && o.variables[name] != nil {
		mentions = append(mentions, o.variables[name].Uses...)
	}
	first := syntax.None
	for _, mention := range mentions {
		if at := o.runsAt(o.callOf(o.Wrapped(mention)), o.function(function)); at != syntax.None && (first == syntax.None || at < first) {
			first = at
		}
	}
	o.firstCalls[function] = first
	return first
}

// callOf is the call that runs expression n at once, or None.
func (f *File) callOf(n int) int {
	parent := f.Parent(n)
	if f.Nodes[n].Field == "callee" {
		return parent
	}
	if f.Kind(parent) == syntax.Arguments {
		if callee := f.Child(f.Parent(parent), "callee"); f.Kind(callee) == syntax.Member && callsBack[f.Value(f.Last(callee))] {
			return f.Parent(parent)
		}
	}
	return syntax.None
}

// checkInitialised finds the uses that run before a variable's declaration has.
func (o callOrder) checkInitialised(v *scope.Variable, keyword string) {
	declaration := v.Declarations[0]
	switch keyword {
	case syntax.Let, syntax.Const, syntax.Using, syntax.ClassDeclaration, syntax.Enum, syntax.Parameters, syntax.Var:
	default:
		return
	}
	for _, use := range v.Uses {
		at := o.runsAt(use, o.function(declaration))
		if at == syntax.None || !o.precedes(at, declaration) || o.inType(use) || o.Kind(o.Parent(use)) == syntax.ExportSpecifier || o.isReactive(use) {
			continue
		}
		if keyword != syntax.Var {
			o.report("uses a name before its declaration", v.Name, use, declaration)
		} else if o.readsUnsetVar(v, use, at) {
			o.report("reads a var before its declaration", v.Name, use, declaration)
		}
	}
}

// isReactive reports whether a use is in one of Svelte's `$:` statements, which run after the rest of the script.
func (f *File) isReactive(use int) bool {
	return f.Page != nil && f.Value(f.First(f.ancestor(use, syntax.Labeled))) == "$"
}

// precedes reports whether node n runs before a declaring leaf has its value.
func (f *File) precedes(n, declaration int) bool {
	holder, pattern := f.holder(declaration)
	switch {
	case f.Kind(holder) == syntax.ClassDeclaration:
		return n < f.Child(holder, "body")
	case f.Contains(pattern, n): // a default value, which may use the names to its left
		element := declaration
		if kind := f.Kind(f.Parent(element)); kind == syntax.DefaultPattern || kind == syntax.ShorthandDefault {
			element = f.Parent(element)
		}
		return n < f.Nodes[element].End
	case f.Kind(holder) != syntax.Declarator:
		return n < declaration
	case f.Nodes[f.Parent(holder)].Field == "left":
		return n < f.Child(f.Parent(f.Parent(holder)), "body")
	}
	return n < f.Nodes[holder].End
}

// readsUnsetVar reports whether a use that runs at a node before a var's declaration surely finds it undefined, and does not expect to.
func (f *File) readsUnsetVar(v *scope.Variable, use, at int) bool {
	parent := f.Parent(use)
	operator := f.Operator(parent)
	expected := operator == "typeof" || (operator == "||" || operator == "??") && f.Nodes[use].Field == "left" // var app = app || {}
	if expected || !f.isRead(use) || !f.startsWithValue(v.Declarations[0]) {
		return false
	}
	for n := f.Parent(at); n != f.function(at); n = f.Parent(n) {
		if syntax.IsLoop(f.Kind(n)) && f.Contains(n, v.Declarations[0]) && f.Contains(f.Child(n, "body"), at) {
			return false // a later turn finds the value of an earlier one
		}
	}
	setEarlier := func(other int) bool {
		return other != use && f.isAssigned(other) && (other < at || f.function(other) != f.function(at))
	}
	hoisted := func(other int) bool { return f.keyword(other) != syntax.Var }
	return !slices.ContainsFunc(v.Uses, setEarlier) && !slices.ContainsFunc(v.Declarations, hoisted)
}
