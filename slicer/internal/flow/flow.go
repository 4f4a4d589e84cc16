// Package flow answers queries about the order in which nodes run.
//
// JavaScript has no goto, so the tree's structure stands in for a control flow
// graph, and a query costs the depth of the tree at most. Conditions are
// never evaluated: every branch can be taken, and every loop can repeat.
package flow

import "github.com/tanto-repair/tanto/slicer/internal/syntax"

// Flow describes control within each function of a tree. The file's top level
// and the initialiser of an instance field count as functions too.
type Flow struct {
	*syntax.Tree
	// Jumps lists every break, continue, return and throw in source order.
	Jumps []Jump
	// Results holds the return statements, yields or expression body of each function.
	Results map[int][]int

	facts    []facts
	leavesTo map[int]int // blocks that always end in one jump, and its target
}

// Jump is a node that can skip the rest of its target: a loop, switch, label, try or function.
type Jump struct{ Node, Target int }

type facts struct {
	depth, function int32
	loop            int32 // the innermost one in the same function, the node itself included
	catcher         int32 // the innermost try whose catch guards the node
	inTry           bool
	branches        int32 // break and continue statements before the node
}

// New analyses the control flow of a tree.
func New(tree *syntax.Tree) *Flow {
	f := &Flow{Tree: tree, Results: map[int][]int{}, leavesTo: map[int]int{}, facts: make([]facts, len(tree.Nodes))}
	outermost := facts{loop: syntax.None, catcher: syntax.None}
	f.facts[0] = outermost
	branches := int32(0)
	for n := 1; n < len(tree.Nodes); n++ {
		node := &tree.Nodes[n]
		own := f.facts[node.Parent]
		if f.startsFunction(node.Parent) && node.Kind != syntax.ComputedName { // a member's name is computed with its class
			own = outermost
			own.function = int32(node.Parent)
		}
		own.depth, own.branches = f.facts[node.Parent].depth+1, branches
		if syntax.IsLoop(node.Kind) {
			own.loop = int32(n)
		}
		if f.Kind(node.Parent) == syntax.Try {
			own.inTry = true
			if node.Field == "body" && f.Child(node.Parent, "handler") != syntax.None {
				own.catcher = int32(node.Parent)
			}
		}
		f.facts[n] = own
		if node.Kind == syntax.Break || node.Kind == syntax.Continue {
			branches++
		}
		f.record(n)
	}
	return f
}

func (f *Flow) startsFunction(n int) bool {
	kind := f.Kind(n)
	return syntax.IsFunction(kind) || kind == syntax.FieldDefinition && !f.HasKeyword(n, "static")
}

func (f *Flow) record(n int) {
	node, function := &f.Nodes[n], f.Function(n)
	concise := node.Field == "body" && node.Kind != syntax.Block && f.Kind(node.Parent) == syntax.Arrow
	if concise || node.Kind == syntax.Return || node.Kind == syntax.Yield {
		f.Results[function] = append(f.Results[function], n)
	}
	var target int
	switch node.Kind {
	case syntax.Return:
		target = function
	case syntax.Throw:
		target = f.ThrowTarget(n)
	case syntax.Break, syntax.Continue:
		target = f.branchTarget(n)
	default:
		return
	}
	f.Jumps = append(f.Jumps, Jump{n, target})
	block := node.Parent
	if syntax.HoldsStatements(f.Kind(block)) && !f.facts[n].inTry && f.facts[n].branches == f.facts[block].branches &&
		node.End == f.Nodes[block].End {
		f.leavesTo[block] = target
	}
}

func (f *Flow) branchTarget(jump int) int {
	label, isBreak := f.Value(f.First(jump)), f.Kind(jump) == syntax.Break
	loop := syntax.None
	for n := jump; n != f.Function(jump); n = f.Parent(n) {
		switch kind := f.Kind(n); {
		case label == "" && (syntax.IsLoop(kind) || isBreak && kind == syntax.Switch):
			return n
		case syntax.IsLoop(kind):
			loop = n
		case kind == syntax.Labeled && f.Value(f.First(n)) == label:
			if isBreak || loop == syntax.None {
				return n
			}
			return loop
		}
	}
	return f.Function(jump)
}

// Function is the innermost function around n, or the root.
func (f *Flow) Function(n int) int { return int(f.facts[n].function) }

// ThrowTarget is the try that catches what n throws, or else n's function.
func (f *Flow) ThrowTarget(n int) int {
	if catcher := f.facts[n].catcher; catcher != syntax.None {
		return int(catcher)
	}
	return f.Function(n)
}

// Time orders nodes as they finish in straight-line code: children first.
func (f *Flow) Time(n int) int { return f.Nodes[n].End - int(f.facts[n].depth) }

// LoopAround is the innermost loop of n's function that strictly contains n, or None.
func (f *Flow) LoopAround(n int) int {
	if n == 0 || f.Parent(n) == f.Function(n) {
		return syntax.None
	}
	return int(f.facts[f.Parent(n)].loop)
}

// Reaches reports whether node to can run after node from in one call of their function.
func (f *Flow) Reaches(from, to int) bool {
	straight := f.Time(from) <= f.Time(to)
	n := from
	for ; !f.Contains(n, to); n = f.Parent(n) {
		if target, leaves := f.leavesTo[n]; leaves && f.Contains(target, to) {
			if target == f.Function(from) {
				return false
			}
			straight = false
		}
		straight = straight && !f.excludes(n, to)
	}
	return straight || f.facts[n].loop != syntax.None
}

// Exclusive reports whether the earlier node and the later one lie in opposite branches of an if.
func (f *Flow) Exclusive(earlier, later int) bool {
	for n := earlier; !f.Contains(n, later); n = f.Parent(n) {
		if f.excludes(n, later) {
			return true
		}
	}
	return false
}

func (f *Flow) excludes(branch, other int) bool {
	node := &f.Nodes[branch]
	return node.Field == "consequence" && other >= node.End && f.Contains(node.Parent, other)
}

// Discarded reports whether nothing uses the value of expression n.
func (f *Flow) Discarded(n int) bool {
	for {
		node := &f.Nodes[n]
		switch f.Kind(node.Parent) {
		case syntax.ExpressionStatement:
			return true
		case syntax.For:
			return node.Field != "condition"
		case syntax.Sequence:
			if node.End < f.Nodes[node.Parent].End {
				return true
			}
		case syntax.Parenthesized, syntax.Await, syntax.As, syntax.Satisfies, syntax.NonNull, syntax.Assertion:
		case syntax.Ternary:
			if node.Field == "condition" {
				return false
			}
		case syntax.Binary:
			if node.Field != "right" || !IsLogical(f.Operator(node.Parent)) {
				return false
			}
		default:
			return false
		}
		n = node.Parent
	}
}

// IsLogical reports whether the operator, alone or with =, yields one of its operands.
func IsLogical(operator string) bool {
	switch operator {
	case "&&", "||", "??", "&&=", "||=", "??=":
		return true
	}
	return false
}
