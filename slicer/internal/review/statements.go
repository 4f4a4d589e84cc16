package review

import (
	"errors"
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

func (f *File) checkStatement(n int) {
	switch kind := f.Kind(n); {
	case f.HasTypes() && f.ancestor(n, syntax.Ambient) != syntax.None:
		f.report("puts a statement among declarations", kind, n, n)
	case kind == syntax.Return && f.function(n) == 0:
		f.report("returns outside a function", kind, n, n)
	case kind == syntax.ExpressionStatement:
		if f.hasNoEffect(f.Unwrap(f.First(n))) {
			f.report("leaves a statement that does nothing", kind, n, n)
		}
	case kind != syntax.Debugger:
		f.checkJump(n)
	}
}

var comparisons = words("== === != !== < <= > >=")

// hasNoEffect leaves out strings, which may be directives, and members, whose getters run assertions in some test libraries.
func (f *File) hasNoEffect(n int) bool {
	switch f.Kind(n) {
	case syntax.Identifier, syntax.This, syntax.Number, syntax.Boolean, syntax.Null, syntax.JSXElement, syntax.JSXSelfClosing:
		return f.Page == nil // Svelte names a variable to depend on it
	case syntax.Binary:
		return comparisons[f.Operator(n)]
	}
	return false
}

var hoistedKinds = []string{syntax.FunctionDeclaration, syntax.TypeAlias, syntax.Interface}

// checkJump finds code after a jump, other than the break that habit puts after a return.
func (f *File) checkJump(jump int) {
	list := f.Parent(jump)
	if !syntax.HoldsStatements(f.Kind(list)) {
		return
	}
	for next := f.Nodes[jump].End; next < f.Nodes[list].End; next = f.Nodes[next].End {
		if f.Kind(next) == syntax.Break && f.Kind(jump) != syntax.Break {
			return
		} else if !slices.Contains(hoistedKinds, f.Kind(next)) {
			f.report("leaves code that cannot be reached", f.Kind(list), next, jump)
			return
		}
	}
}

// emptiesSource finds the removal of a file's only statement, where that holds a function, as a wrapper around a whole script does.
func (c change) emptiesSource() error {
	if len(c.new.Nodes) == 1 && slices.ContainsFunc(c.old.Nodes, func(n syntax.Node) bool { return syntax.IsFunction(n.Kind) }) {
		return errors.New("the patch removes all the code")
	}
	return nil
}
