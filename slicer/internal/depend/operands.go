package depend

import (
	"slices"

	"github.com/tanto-repair/tanto/slicer/internal/flow"
	"github.com/tanto-repair/tanto/slicer/internal/heap"
	"github.com/tanto-repair/tanto/slicer/internal/syntax"
)

// evaluate demands what node n needs of its children, other than skip, and of the rest of the file.
func (s *slicer) evaluate(n int, level need, skip int) {
	for c := range s.Children(n) {
		if wanted := s.operandNeed(n, c, level); wanted != unneeded && (c != skip || s.isHeader(c)) {
			s.demand(c, wanted)
		} else if wanted > run && s.isDecisive(c) {
			s.demand(c, shallow)
		}
	}
	if s.HasTypes() {
		s.evaluateTypeScript(n, level, skip)
	}
	switch s.Kind(n) {
	case syntax.Identifier, syntax.Shorthand, syntax.ShorthandPattern, syntax.PrivateProperty:
		s.declare(n, level)
		s.read(n, s.Places(n), level)
	case syntax.This:
		s.read(n, s.Places(n), level)
	case syntax.Member, syntax.Subscript:
		s.read(n, s.Places(n), level)
		s.call(n, level, skip)
	case syntax.Call, syntax.New:
		s.call(n, level, skip)
		s.read(n, s.Places(n), level)
	case syntax.JSXOpening, syntax.JSXSelfClosing:
		s.call(n, level, skip)
	case syntax.Declarator, syntax.Assignment, syntax.Update:
		s.readParts(n, s.First(n), s.Places(s.Last(n)), level)
		s.call(n, run, skip)
	case syntax.ForOf, syntax.Catch:
		s.runGetters(s.boundPattern(n), deep)
	case syntax.Parameters:
		for parameter := range s.Children(n) {
			s.readParts(n, parameter, []heap.Place{s.ParameterPlace(parameter)}, level)
		}
	case syntax.Function, syntax.FunctionDeclaration, syntax.Arrow, syntax.Method:
		if level == deep {
			s.results(n, deep)
			// Any code that holds a function can call it. Reading a getter only runs it there.
			if !s.HasKeyword(n, "get") || len(s.function(n).sites) == 0 {
				s.markEscaping(n)
			}
		}
	case syntax.FieldDefinition:
		s.markEscaping(n)
	}
}

// isHeader reports whether n decides which statements run, and so matters in full.
func (s *slicer) isHeader(n int) bool {
	node := &s.Nodes[n]
	switch s.Kind(node.Parent) {
	case syntax.If, syntax.While, syntax.Do, syntax.For, syntax.Switch, syntax.Case, syntax.ForIn, syntax.ForOf:
		return node.Field == "condition" || node.Field == "value" || node.Field == "right"
	}
	return false
}

// isDecisive reports whether the value of n, which is kept for what it does or
// holds, also decides what its parent runs or whether that fails.
func (s *slicer) isDecisive(n int) bool {
	parent, field := s.Parent(n), s.Nodes[n].Field
	switch s.Kind(parent) {
	case syntax.Ternary:
		return field == "condition"
	case syntax.Binary:
		return field == "left" && flow.IsLogical(s.Operator(parent))
	case syntax.Arguments:
		if kind := s.Kind(n); kind == syntax.Array || kind == syntax.Spread {
			return slices.ContainsFunc(s.SitesAt(s.Parent(parent)), func(site *heap.Site) bool { return site.Kind == heap.Direct && site.Opaque })
		}
		receiver, _ := s.Method(s.Parent(parent))
		return s.GlobalName(receiver) == "Object" && s.isComputed(n)
	case syntax.Declarator, syntax.Assignment:
		kind := s.Kind(s.First(parent))
		return (kind == syntax.ObjectPattern || kind == syntax.ArrayPattern) && s.isComputed(n)
	}
	return (field == "object" || field == "callee" || s.Kind(parent) == syntax.Spread) && s.isComputed(n)
}

// isComputed reports whether expression n can lose its value when parts of the file are left out.
func (s *slicer) isComputed(n int) bool {
	switch n = s.Unwrap(n); s.Kind(n) {
	case syntax.Await:
		return s.isComputed(s.First(n))
	case syntax.Call:
		return s.Resolved(n)
	case syntax.Ternary, syntax.Binary, syntax.Sequence, syntax.Subscript:
		return true
	}
	return false
}

// operandNeed is how much of child c matters when its parent n is needed to a level.
func (s *slicer) operandNeed(n, c int, level need) need {
	kind, field := s.Kind(n), s.Nodes[c].Field
	value := max(level, shallow)
	if s.Optional(c) {
		return s.optionalNeed(n, level)
	}
	switch kind {
	case syntax.Declarator, syntax.Pair, syntax.FieldDefinition:
		return pick(field == "value", value, run)
	case syntax.Assignment:
		if operator := s.Operator(n); operator != "=" {
			return pick(flow.IsLogical(operator), value, deep)
		}
		return pick(field == "right", value, run)
	case syntax.Member, syntax.Subscript:
		return pick(field == "index", deep, shallow)
	case syntax.Parenthesized, syntax.Await, syntax.Return, syntax.JSXAttribute:
		return level
	case syntax.Sequence:
		return pick(s.Nodes[c].End == s.Nodes[n].End, level, run)
	case syntax.Ternary:
		return pick(field == "condition", shallow, level)
	case syntax.Binary, syntax.Unary:
		switch s.Operator(n) {
		case "&&", "||", "??":
			return value
		case "===", "!==", "==", "!=", "instanceof", "!", "typeof", "void", "delete":
			return shallow
		}
		return deep
	case syntax.Call, syntax.New:
		return s.callOperandNeed(n, c)
	case syntax.Arguments:
		return s.argumentNeed(s.Parent(n), c)
	case syntax.Arrow:
		return pick(field == "body" && s.Kind(c) != syntax.Block, shallow, run)
	case syntax.If, syntax.While, syntax.Do, syntax.For, syntax.Switch, syntax.Case, syntax.Heritage:
		return pick(kind == syntax.Heritage || s.isHeader(c), shallow, run)
	case syntax.ForIn, syntax.ForOf, syntax.With, syntax.DefaultPattern, syntax.ShorthandDefault:
		return pick(field == "right" || field == "object", deep, run)
	case syntax.Class, syntax.ClassDeclaration:
		return pick(field == "body", level, run)
	case syntax.JSXElement:
		return pick(field == "open_tag", pick(level > run, deep, run), run)
	case syntax.JSXOpening, syntax.JSXSelfClosing:
		return pick(level > run && !s.Resolved(n), deep, shallow)
	case syntax.Export, syntax.ExportSpecifier:
		return pick(s.Kind(c) == syntax.ClassDeclaration, run, level)
	case syntax.Spread, syntax.Template, syntax.Substitution, syntax.ComputedName, syntax.Update,
		syntax.Throw, syntax.Yield, syntax.JSXExpression, syntax.Error:
		return deep
	}
	return run
}

// optionalNeed is how much a node needs the children that it could do without.
func (s *slicer) optionalNeed(n int, level need) need {
	switch s.Kind(n) {
	case syntax.Object, syntax.ClassBody:
		return pick(level == deep, deep, unneeded)
	case syntax.ObjectPattern:
		return pick(level == deep, run, unneeded)
	case syntax.Array:
		return pick(level > run, level, unneeded) // each element holds the place of those after it
	case syntax.JSXElement, syntax.JSXOpening, syntax.JSXSelfClosing:
		return pick(level > run, deep, unneeded)
	case syntax.Var, syntax.Let, syntax.Const, syntax.Using:
		return pick(level == shallow, shallow, unneeded)
	}
	return unneeded
}

func pick(condition bool, yes, no need) need {
	if condition {
		return yes
	}
	return no
}

func (s *slicer) callOperandNeed(call, c int) need {
	if s.Nodes[c].Field == "callee" {
		return shallow
	}
	return pick(s.Kind(c) == syntax.Template, deep, run)
}

// argumentNeed is shallow where a function of this file will ask for the parts that it reads.
func (s *slicer) argumentNeed(call, argument int) need {
	if s.Kind(argument) == syntax.This {
		return shallow // handing over this is too common to mean that every member matters
	}
	if s.Inherits(call) && s.Kind(argument) != syntax.Object || s.OnlyWrites(call, argument) {
		return shallow
	}
	sites := s.SitesAt(call)
	isCallback := slices.ContainsFunc(sites, func(site *heap.Site) bool {
		return site.Kind != heap.Direct && site.Arguments[0] == argument
	})
	unmatched := slices.ContainsFunc(sites, func(site *heap.Site) bool { return site.Kind == heap.Direct && !s.Matched(site) })
	return pick(isCallback || s.Resolved(call) && !unmatched, shallow, deep)
}

// declare keeps the declaration of a variable, so that the slice binds the name as the file does.
func (s *slicer) declare(leaf int, level need) {
	variable := s.Variables[leaf]
	if variable == nil || len(variable.Declarations) == 0 {
		return
	}
	// Of a repeated var, the nearest declaration will do.
	all := variable.Declarations
	after, isDeclaration := slices.BinarySearch(all, leaf)
	if isDeclaration {
		return
	}
	nearest := max(0, after-1)
	for i := max(0, nearest-maxRepeats); i < min(len(all), nearest+maxRepeats); i++ {
		declaration := all[i]
		switch owner := s.Parent(declaration); {
		case s.Kind(owner) == syntax.FunctionDeclaration || s.Kind(owner) == syntax.Function:
			s.later(func() { s.demand(owner, level) })
		case !s.kept[declaration] && (i == nearest || s.Kind(leaf) == syntax.PrivateProperty):
			s.later(func() { s.keep(declaration) })
		}
	}
}

// How many declarations of one name, on either side of a use, are searched for functions.
const maxRepeats = 16

// readParts reads the properties that a pattern takes from values.
func (s *slicer) readParts(at, pattern int, values []heap.Place, level need) {
	whole := s.parts(pattern, values, level, func(places []heap.Place, level need) { s.read(at, places, level) })
	s.runGetters(pattern, max(level, shallow))
	if whole && s.Kind(at) != syntax.Parameters {
		s.demand(s.Last(at), deep)
	}
}

// boundPattern is the pattern in the header of a loop or a catch.
func (s *slicer) boundPattern(n int) int {
	pattern := max(s.Child(n, "left"), s.Child(n, "parameter"))
	if syntax.IsDeclaration(s.Kind(pattern)) {
		return s.First(s.Last(pattern))
	}
	return pattern
}

// runGetters follows the properties of a pattern into their getters.
func (s *slicer) runGetters(pattern int, level need) {
	s.Destructure(pattern, nil, func(part int, _ []heap.Place) {
		if s.Kind(part) == syntax.ObjectPattern {
			for property := range s.Children(part) {
				s.call(property, level, syntax.None)
			}
		}
	})
}

// parts visits the places that a pattern reads, and reports whether it reads any value in full.
func (s *slicer) parts(pattern int, values []heap.Place, level need, read func([]heap.Place, need)) (whole bool) {
	if pattern = s.Untyped(pattern); s.Kind(pattern) == syntax.DefaultPattern {
		pattern = s.First(pattern)
	}
	if kind := s.Kind(pattern); kind != syntax.ObjectPattern && kind != syntax.ArrayPattern {
		return false
	}
	s.Destructure(pattern, values, func(part int, values []heap.Place) {
		switch {
		case s.Kind(s.Parent(part)) == syntax.RestPattern:
			read(values, deep)
			whole = true
		case s.Kind(part) == syntax.ArrayPattern:
			read(values, shallow)
			for _, p := range values {
				read(s.ImplicitMethods(p), deep)
			}
		case s.Kind(part) == syntax.ObjectPattern:
			read(values, shallow)
		default:
			read(values, max(level, shallow))
		}
	})
	return whole
}
