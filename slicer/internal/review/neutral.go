package review

import (
	"slices"
	"strconv"

	"github.com/tanto-repair/tanto/slicer/internal/markup"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// isNeutral recognises the common patches that cannot change what a program does. It errs towards false:
// an unused import can have effects, and libraries read the number of a callback's parameters.
func (c change) isNeutral() bool {
	if c.replacesOneNode() {
		old, patched := c.old.Kind(c.first), c.new.Kind(c.first)
		switch {
		case old != patched && syntax.IsDeclaration(old) && syntax.IsDeclaration(patched):
			return c.keepsBindings()
		case old == syntax.Number && patched == syntax.Number:
			before, oldErr := strconv.ParseFloat(c.old.Value(c.first), 64)
			after, newErr := strconv.ParseFloat(c.new.Value(c.first), 64)
			isOctal := func(text string) bool { return len(text) > 1 && text[0] == '0' && text[1] != '.' }
			return oldErr == nil && newErr == nil && before == after && !isOctal(c.old.Value(c.first)) && !isOctal(c.new.Value(c.first))
		case syntax.IsCast(old) && syntax.IsCast(patched), c.old.isUnused(c.first) && c.new.isUnused(c.first):
			return true
		}
	}
	return c.old.allInert(c.first, c.oldEnd) && c.new.allInert(c.first, c.newEnd) && (c.first < c.oldEnd || c.first < c.newEnd)
}

// keepsBindings reports whether a declaration means the same with its new keyword, given that this adds no defect.
func (c change) keepsBindings() bool {
	f := c.old
	if c.new.Kind(c.first) == syntax.Var {
		f = c.new
	} else if f.Kind(c.first) != syntax.Var {
		return f.Kind(c.first) != syntax.Using && c.new.Kind(c.first) != syntax.Using
	}
	loop := f.ancestor(c.first, syntax.For, syntax.ForIn, syntax.ForOf, syntax.While, syntax.Do)
	repeats := loop != syntax.None && f.function(loop) == f.function(c.first)
	return !slices.ContainsFunc(f.declaredBy(c.first), func(leaf int) bool {
		v, block := f.variables[leaf], f.lexicalBlock(leaf)
		captured := slices.ContainsFunc(v.Uses, func(use int) bool { return f.Contains(block, use) && f.function(use) != f.function(leaf) })
		shared := slices.ContainsFunc(v.Declarations, func(other int) bool {
			return other != leaf && (f.Contains(block, other) || f.Contains(f.lexicalBlock(other), leaf))
		})
		// In a loop a let is new on each turn, and a var keeps its value.
		return shared || f.usedOutsideBlock(leaf) || repeats && (captured || !f.startsWithValue(leaf))
	})
}

// isUnused reports whether leaf n declares a local variable or a parameter that nothing uses, and whose name means nothing.
func (f *File) isUnused(n int) bool {
	v := f.variables[n]
	if v == nil || len(v.Uses) > 0 || len(v.Declarations) != 1 || f.Kind(n) != syntax.Identifier || f.markupUse(v) != markup.Unused {
		return false
	}
	switch f.keyword(n) {
	case syntax.Var, syntax.Let, syntax.Const:
		return v.Scope != 0 && !f.isExported(n)
	case syntax.Parameters, syntax.Catch:
		return f.ancestor(n, syntax.ModifiedParameter) == syntax.None // that one is a field too
	}
	return false
}

// allInert reports whether each node of a run is part of something that does nothing.
func (f *File) allInert(first, end int) bool {
	for n := first; n < end; {
		if f.isInert(n) {
			n = f.Nodes[n].End
		} else if f.isErased(n) {
			n++
		} else {
			return false
		}
	}
	return true
}

func (f *File) isInert(n int) bool {
	switch kind := f.Kind(n); kind {
	case syntax.Var, syntax.Let, syntax.Const:
		return f.IsStatement(n) && f.allInert(n+1, f.Nodes[n].End)
	case syntax.Declarator:
		value := f.Child(n, "value")
		return f.isUnused(f.First(n)) && (value == syntax.None || f.First(value) == syntax.None && f.variables[value] == nil)
	case syntax.ExpressionStatement:
		return f.Value(f.First(n)) == `"use strict"` && f.isStrict(n)
	case syntax.Return, syntax.Continue, syntax.Break:
		return f.First(n) == syntax.None && f.jumpsToNext(n)
	}
	return false
}

// jumpsToNext reports whether a bare return, continue or break is the last thing that its function, loop or switch does anyway.
func (f *File) jumpsToNext(jump int) bool {
	for n := jump; n > 0; n = f.Parent(n) {
		parent := f.Parent(n)
		switch kind := f.Kind(parent); {
		case syntax.IsFunction(kind):
			return f.Kind(jump) == syntax.Return
		case syntax.IsLoop(kind):
			return f.Kind(jump) == syntax.Continue
		case kind == syntax.If, kind == syntax.Else:
		case f.Nodes[n].End != f.Nodes[parent].End:
			return false
		case kind == syntax.SwitchBody && f.Kind(jump) == syntax.Break:
			return true
		case kind != syntax.Block && kind != syntax.Case && kind != syntax.Default:
			return false
		}
	}
	return false
}

var typeModifiers = words("public private protected readonly override type ? !")

// isErased reports whether node n is part of the types, which a compiler removes. A declaration that is nothing but
// types does not count: there the types are the behaviour, and no other patch should go before one that changes them.
func (f *File) isErased(n int) bool {
	if !f.HasTypes() || f.ancestor(n, syntax.TypeAlias, syntax.Interface, syntax.Ambient) != syntax.None {
		return false
	} else if f.Kind(n) == syntax.Keyword && typeModifiers[f.Value(n)] {
		return f.Kind(f.Parent(n)) != syntax.ModifiedParameter // there it also makes a field
	}
	for ; n > 0; n = f.Parent(n) {
		if kind := f.Kind(n); f.Nodes[n].Field == "type" || kind == syntax.TypeParameters || kind == "type_arguments" || slices.Contains(typeContexts, kind) {
			return true
		}
	}
	return false
}
